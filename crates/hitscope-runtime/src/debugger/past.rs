//! Questions about the past, answered by replaying it on a bare console.

use std::collections::VecDeque;

use anyhow::Result;
use hitscope_core::{Access, Console, Instruction, Memory, Registers, Stop, Watch};

use super::ValueType;
use crate::{Progress, Replay};

const SPRITE_DMA: u16 = 0x4014;

/// One instruction as it was about to run.
#[derive(Clone, Copy)]
pub struct Executed {
    pub frame: u64,
    pub cycle: u64,
    pub registers: Registers,
    pub instruction: Instruction,
    pub prg: Option<u32>,
}

/// The moment at which a replay is to end, within its last frame.
fn has_reached(console: &Console, present: &Console) -> bool {
    console.frame() == present.frame() && console.cycle() >= present.cycle()
}

/// Calls `each` before each instruction of the replay, up to the moment that `present` is at.
pub(super) fn step_through(replay: &Replay, present: &Console, mut each: impl FnMut(&Console)) {
    let mut console = replay.console();
    for frame in replay.frames().start..=present.frame() {
        replay.begin_frame(&mut console);
        while console.frame() == frame && !has_reached(&console, present) {
            if !console.interrupt_pending() {
                each(&console);
            }
            console.step();
        }
    }
}

/// The last `count` instructions before the present, the oldest first.
pub fn last_instructions(replay: &Replay, present: &Console, count: usize) -> Vec<Executed> {
    let mut log = VecDeque::with_capacity(count + 1);
    step_through(replay, present, |console| {
        let registers = console.registers();
        log.push_back(Executed {
            frame: console.frame(),
            cycle: console.cycle(),
            registers,
            instruction: console.instruction_at(registers.pc),
            prg: console.prg_offset(registers.pc).map(|offset| offset.0),
        });
        if log.len() > count {
            log.pop_front();
        }
    });
    log.into()
}

/// The last write to `address` before this frame and cycle, with its frame.
pub fn last_write(
    replay: &Replay,
    address: u16,
    before: (u64, u64),
    progress: &Progress,
) -> Result<Option<(u64, Access)>> {
    let mut console = replay.console();
    let mirrors = if address < 0x2000 {
        (address & 0x7FF..0x2000).step_by(0x800).collect()
    } else {
        vec![address]
    };
    for mirror in mirrors {
        console.watch(mirror..=mirror, Watch::WRITE);
    }
    let mut found = None;
    let (last_frame, _) = before;
    progress.add_work(last_frame.saturating_sub(replay.frames().start));
    for frame in replay.frames().start..=last_frame {
        replay.begin_frame(&mut console);
        while console.frame() == frame {
            console.run();
            let earlier = console
                .accesses()
                .iter()
                .rfind(|access| (frame, access.cycle) <= before);
            found = earlier.map(|&access| (frame, access)).or(found);
        }
        progress.tick()?;
    }
    Ok(found)
}

/// For each address, its value at the end of each of the replay's frames.
pub fn values_over_time(replay: &Replay, watched: &[(u16, ValueType)], progress: &Progress) -> Result<Vec<Vec<i32>>> {
    let mut console = replay.console();
    let mut values = vec![Vec::new(); watched.len()];
    progress.add_work(replay.frames().count() as u64);
    for _ in replay.frames() {
        replay.take().run_frame(&mut console)?;
        for (series, &(address, value_type)) in values.iter_mut().zip(watched) {
            series.push(value_type.read(&console, address));
        }
        progress.tick()?;
    }
    Ok(values)
}

/// The page of RAM that is most like the sprites on screen.
fn sprite_page(console: &Console) -> u16 {
    let sprites = console.chip(Memory::Oam);
    let likeness = |page: &u16| {
        (0..256)
            .filter(|&at| console.peek(page << 8 | at) == sprites[usize::from(at)])
            .count()
    };
    (0..8).chain(0x60..0x80).max_by_key(likeness).unwrap_or(2)
}

/// The instructions that last wrote a sprite's Y, tile, attributes and X before they were uploaded.
pub fn sprite_writers(replay: &Replay, console: &Console, sprite: u8) -> [Option<u16>; 4] {
    let first = sprite_page(console) << 8 | u16::from(sprite & 63) << 2;
    let mut scratch = replay.console();
    scratch.watch(first..=first + 3, Watch::WRITE);
    scratch.watch(SPRITE_DMA..=SPRITE_DMA, Watch::WRITE);
    let mut written = [None; 4];
    let mut uploaded = [None; 4];
    for _ in replay.frames() {
        replay.begin_frame(&mut scratch);
        loop {
            let stop = scratch.run();
            for access in scratch.accesses() {
                match access.address {
                    SPRITE_DMA => uploaded = written,
                    address => written[usize::from(address - first)] = Some(access.pc),
                }
            }
            if stop.contains(Stop::FRAME) {
                break;
            }
        }
    }
    uploaded
}
