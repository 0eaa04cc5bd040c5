//! A cycle-accurate NES. It does no I/O, keeps no clock and is deterministic.
//!
//! [`Console`] is the one entry type:
//!
//! ```
//! use hitscope_core::{Console, Rom};
//!
//! // A cartridge whose whole program is `INC $10; JMP $8000`.
//! let mut file = b"NES\x1A\x01\x00".to_vec();
//! file.resize(16, 0);
//! file.extend([0xE6, 0x10, 0x4C, 0x00, 0x80]);
//! file.resize(16 + 0x4000, 0);
//! file[16 + 0x3FFD] = 0x80;
//!
//! let mut console = Console::new(&Rom::parse(&file)?, Default::default());
//! console.run_frame();
//! assert_eq!(console.frame(), 1);
//! assert_eq!(console.picture().indices.len(), 256 * 240);
//! assert_ne!(console.peek(0x10), 0);
//! # Ok::<(), hitscope_core::RomError>(())
//! ```

mod apu;
mod bus;
mod cartridge;
mod console;
mod cpu;
mod disk;
mod hooks;
mod input;
mod inspect;
mod ppu;
mod region;
mod state;

pub use apu::Channel;
pub use cartridge::{BOARDS, BoardInfo, Cheat, CheatError, Mirroring, PrgOffset, Rom, RomError};
pub use console::{Console, Outputs, PowerOn, RamFill, Snapshot};
pub use cpu::{Instruction, Mnemonic, Mode, Registers, Status};
pub use hooks::{Access, Stop, Watch};
pub use input::{Buttons, Input, Ports, Zapper};
pub use inspect::{Memory, PpuRegisters, Sprite};
pub use ppu::{HEIGHT, Picture, WIDTH};
pub use region::Region;
pub use state::StateError;
