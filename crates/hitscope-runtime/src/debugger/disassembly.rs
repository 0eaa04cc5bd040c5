//! The program as rows of instructions. What has run is known to be code, and the rest falls into step with it.

use std::collections::HashSet;

use hitscope_core::{Console, Instruction, Memory};
use hitscope_lua::Location;

use super::past::step_through;
use crate::Replay;

/// The smallest bank of nearly every board.
const BANK: usize = 0x2000;

/// Where instructions have been seen to begin.
#[derive(Default)]
pub struct CodeLog(HashSet<Location>);

fn location(console: &Console, address: u16) -> Location {
    console
        .prg_offset(address)
        .map_or(Location::Cpu(address), Location::Prg)
}

impl CodeLog {
    /// Adds all that runs in the replay, up to the moment that `present` is at.
    pub fn learn(&mut self, replay: &Replay, present: &Console) {
        let mut last_seen = vec![None; 0x10000];
        step_through(replay, present, |console| {
            let pc = console.registers().pc;
            let place = location(console, pc);
            if last_seen[usize::from(pc)].replace(place) != Some(place) {
                self.0.insert(place);
            }
        });
    }
}

pub struct CodeRow {
    pub instruction: Instruction,
    /// Fewer than the instruction needs, if they are data in front of known code.
    pub bytes: Vec<u8>,
    pub location: Location,
    pub has_run: bool,
    pub is_data: bool,
}

/// The CPU's whole address space, or one bank that is not mapped now.
pub struct Disassembly {
    first_address: u16,
    bytes: Vec<u8>,
    locations: Vec<Location>,
    /// The index of each row's first byte, and whether it has run.
    rows: Vec<(usize, bool)>,
}

impl Disassembly {
    /// `centre` is taken to begin an instruction. With `prg`, it is the code at that offset, mapped now or not.
    pub fn around(console: &Console, centre: u16, prg: Option<u32>, log: &CodeLog) -> Self {
        let mut code = Self {
            first_address: 0,
            bytes: Vec::new(),
            locations: Vec::new(),
            rows: Vec::new(),
        };
        let mapped = console.prg_offset(centre).map(|offset| offset.0);
        if let Some(offset) = prg.filter(|_| prg != mapped) {
            let within = usize::from(centre) % BANK;
            code.first_address = centre - within as u16;
            let first = (offset as usize).saturating_sub(within);
            for offset in first..first + BANK {
                code.bytes.push(console.read(Memory::PrgRom, offset).unwrap_or(0));
                code.locations
                    .push(Location::Prg(hitscope_core::PrgOffset(offset as u32)));
            }
        } else {
            for address in 0..=u16::MAX {
                code.bytes.push(console.peek(address));
                code.locations.push(location(console, address));
            }
        }
        code.split_into_rows(usize::from(centre - code.first_address), log);
        code
    }

    fn decode(&self, index: usize) -> Instruction {
        let byte_at = |address: u16| self.bytes.get(usize::from(address.wrapping_sub(self.first_address)));
        Instruction::decode(self.first_address + index as u16, |address| {
            byte_at(address).copied().unwrap_or(0)
        })
    }

    fn length_at(&self, index: usize) -> usize {
        let instruction = self.decode(index);
        instruction.next_address().wrapping_sub(instruction.address).into()
    }

    fn split_into_rows(&mut self, centre: usize, log: &CodeLog) {
        let has_run: Vec<bool> = self.locations.iter().map(|place| log.0.contains(place)).collect();
        let is_start = |index: usize| index == centre || has_run.get(index) == Some(&true);
        let mut index = 0;
        while index < self.bytes.len() {
            self.rows.push((index, has_run[index]));
            let end = index + self.length_at(index);
            index = (index + 1..end).find(|&inner| is_start(inner)).unwrap_or(end);
        }
    }

    pub fn row_count(&self) -> usize {
        self.rows.len()
    }

    pub fn row_of(&self, address: u16) -> usize {
        let index = usize::from(address.saturating_sub(self.first_address));
        self.rows
            .partition_point(|&(start, _)| start <= index)
            .saturating_sub(1)
    }

    pub fn row(&self, row: usize) -> CodeRow {
        let (start, has_run) = self.rows[row];
        let end = self.rows.get(row + 1).map_or(self.bytes.len(), |&(next, _)| next);
        CodeRow {
            instruction: self.decode(start),
            bytes: self.bytes[start..end].to_vec(),
            location: self.locations[start],
            has_run,
            is_data: !has_run && end - start < self.length_at(start),
        }
    }
}
