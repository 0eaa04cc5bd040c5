//! How BizHawk's two cores start and reset.
//!
//! Their frames begin with the blanking flag just raised, where ours begin a line before that. A game whose first look
//! at the flag only clears it therefore loses a frame there after a reset. QuickNES starts that way at power-on too,
//! where a console has no blanking for a frame, so there a game that heeds its first look gains a frame.

use hitscope_core::{Console, Memory, Mnemonic, Outputs, Rom, Status, Stop, Watch};

use crate::{Change, Edit, Moment, MovieFrame, Take};

const PPU_STATUS: u16 = 0x2002;
/// Twenty lines, after which the flag falls by itself.
const BLANKING_CYCLES: u64 = 2273;
const SCANLINE_CYCLES: u64 = 114;
/// The bytes in which QuickNES's RAM is not `$FF` at power-on.
const QUICKNES_RAM: [(usize, u8); 4] = [(0x08, 0xF7), (0x09, 0xEF), (0x0A, 0xDF), (0x0F, 0xBF)];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Core {
    QuickNes,
    NesHawk,
}

/// What a game's start-up code makes of a blanking flag that is already raised.
#[derive(Clone, Copy, PartialEq)]
enum FirstLook {
    /// It counts as one of the blankings that the game waits for.
    Heeded,
    /// It is cleared within a line of the start, before a console that was reset has raised it.
    ClearedAtOnce,
    /// It is cleared later, or never seen.
    Missed,
}

impl FirstLook {
    /// Runs the game to its first read of the flag, then goes on from there with the flag seen and unseen.
    fn of(rom: &Rom) -> Self {
        let mut console = Console::new(rom, Default::default());
        console.set_outputs(Outputs::NONE);
        console.watch(PPU_STATUS..=PPU_STATUS, Watch::READ);
        if !console.run().contains(Stop::ACCESS) || console.cycle() > BLANKING_CYCLES {
            return Self::Missed;
        }
        let read = console.accesses()[0];
        let unseen = console.snapshot();
        let without_flag = next_instructions(&mut console);
        console.restore(&unseen);
        see_flag(&mut console, read.pc);
        if next_instructions(&mut console) != without_flag {
            Self::Heeded
        } else if read.cycle < SCANLINE_CYCLES {
            Self::ClearedAtOnce
        } else {
            Self::Missed
        }
    }
}

/// Sets the registers as if the instruction at `pc` had just read a raised flag.
fn see_flag(console: &mut Console, pc: u16) {
    let mut cpu = console.registers();
    match console.instruction_at(pc).mnemonic {
        Mnemonic::Lda => cpu.a |= 0x80,
        Mnemonic::Ldx => cpu.x |= 0x80,
        Mnemonic::Ldy => cpu.y |= 0x80,
        _ => {}
    }
    cpu.p.insert(Status::NEGATIVE);
    cpu.p.remove(Status::ZERO);
    console.set_registers(cpu);
}

/// The addresses of enough instructions to hold the branch that tests the flag.
fn next_instructions(console: &mut Console) -> [u16; 8] {
    std::array::from_fn(|_| {
        console.step();
        console.registers().pc
    })
}

impl Core {
    pub fn to_our_timing(self, take: &mut Take, rom: &Rom) {
        let first_look = FirstLook::of(rom);
        let mut rows = std::mem::take(&mut take.frames);
        if self == Self::NesHawk {
            delay_commands(&mut rows);
        }
        let gains_at_power_on = self == Self::QuickNes && first_look == FirstLook::Heeded;
        // The frame of ours that each row became, for the markers.
        let mut frames_of_rows = Vec::with_capacity(rows.len());
        let mut late_reset = false;
        for (index, &row) in rows.iter().enumerate() {
            let powers_on = row.power || index == 0;
            let mut frame = MovieFrame {
                reset: row.reset || late_reset,
                ..row
            };
            late_reset = false;
            if self == Self::QuickNes && powers_on {
                fill_quicknes_ram(take, rom, row.power);
            }
            if powers_on && gains_at_power_on {
                take.frames.push(MovieFrame {
                    input: Default::default(),
                    ..frame
                });
                frame = MovieFrame {
                    input: row.input,
                    ..MovieFrame::default()
                };
            }
            frames_of_rows.push(take.end());
            if row.reset && !powers_on && first_look == FirstLook::ClearedAtOnce {
                late_reset = true;
            } else {
                take.frames.push(frame);
            }
        }
        for marker in &mut take.markers {
            marker.frame = frames_of_rows
                .get(marker.frame as usize)
                .copied()
                .unwrap_or(marker.frame);
        }
    }
}

/// NESHawk acts on Reset and Power in the frame after the one that holds them.
fn delay_commands(rows: &mut [MovieFrame]) {
    let mut previous = MovieFrame::default();
    for row in rows {
        let delayed = MovieFrame {
            input: row.input,
            ..previous
        };
        previous = std::mem::replace(row, delayed);
    }
}

/// Gives the frame that is added next QuickNES's power-on RAM.
fn fill_quicknes_ram(take: &mut Take, rom: &Rom, is_power_command: bool) {
    // A power command is applied with the input, so its RAM is set after that.
    let moment = if is_power_command {
        Moment::During(0)
    } else {
        Moment::Before
    };
    let mut changes = Vec::new();
    for (address, value) in QUICKNES_RAM {
        changes.push(Change::Write {
            memory: Memory::Ram,
            address,
            value,
        });
    }
    let keeps_save = take.start.battery.is_some() || is_power_command && rom.battery;
    if !keeps_save {
        changes.push(Change::Fill {
            memory: Memory::PrgRam,
            value: 0xFF,
        });
    }
    for change in changes {
        take.edits.push(Edit {
            frame: take.end(),
            moment,
            change,
            by_script: false,
        });
    }
}

/// The rows that make NESHawk play these frames.
pub(super) fn to_neshawk_rows(frames: &[MovieFrame], rom: &Rom) -> Vec<MovieFrame> {
    let loses_at_reset = FirstLook::of(rom) == FirstLook::ClearedAtOnce;
    let mut rows: Vec<MovieFrame> = Vec::with_capacity(frames.len());
    for frame in frames {
        let input_alone = MovieFrame {
            input: frame.input,
            ..MovieFrame::default()
        };
        // A command in frame 0 restarts a console that has not yet run.
        if let Some(previous) = rows.last_mut().filter(|_| frame.restarts()) {
            previous.power = frame.power;
            previous.reset = !frame.power;
            if !frame.power && loses_at_reset {
                rows.push(input_alone);
            }
        }
        rows.push(input_alone);
    }
    rows
}
