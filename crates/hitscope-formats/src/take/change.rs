//! What can be done to a console besides pressing its buttons.

use std::sync::Arc;

use hitscope_core::{Cheat, Console, Input, Memory, Ports, Registers, StateError};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Change {
    Write {
        memory: Memory,
        address: usize,
        value: u8,
    },
    /// A write as the CPU makes it, which reaches registers too.
    BusWrite {
        address: u16,
        value: u8,
    },
    Fill {
        memory: Memory,
        value: u8,
    },
    Registers(Registers),
    /// Buttons that change in the middle of a frame.
    Input(Input),
    Reset,
    Power,
    Cheats(Vec<Cheat>),
    Ports(Ports),
    /// A side of the disk goes into the drive, or none.
    Disk(Option<u8>),
    /// What `Snapshot::to_bytes` wrote.
    State(Arc<ByteBuf>),
}

/// When in its frame an edit is made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Moment {
    /// Before the frame's input is applied.
    Before,
    /// Between two instructions, at this CPU cycle.
    During(u64),
    /// When the picture is complete.
    After,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Edit {
    pub frame: u64,
    pub moment: Moment,
    pub change: Change,
    /// A script's edits follow from the play before them, so they go when that is changed.
    pub by_script: bool,
}

impl Change {
    pub fn state(bytes: Vec<u8>) -> Self {
        Self::State(Arc::new(bytes.into()))
    }

    pub fn apply(&self, console: &mut Console) -> Result<(), StateError> {
        match *self {
            Self::Write { memory, address, value } => console.write(memory, address, value),
            Self::BusWrite { address, value } => console.write_bus(address, value),
            Self::Fill { memory, value } => {
                for address in 0..console.memory_size(memory) {
                    console.write(memory, address, value);
                }
            }
            Self::Registers(registers) => console.set_registers(registers),
            Self::Input(input) => console.set_input(input),
            Self::Reset => console.reset(),
            Self::Power => console.power_cycle(),
            Self::Cheats(ref cheats) => console.set_cheats(cheats.clone()),
            Self::Ports(ports) => console.set_ports(ports),
            Self::Disk(side) => console.insert_disk(side),
            Self::State(ref bytes) => {
                let snapshot = console.parse_snapshot(bytes)?;
                console.restore(&snapshot);
            }
        }
        Ok(())
    }

    /// Whether the console is already as this would leave it.
    pub fn is_idle(&self, console: &Console) -> bool {
        match *self {
            Self::Write { memory, address, value } => console.read(memory, address) == Some(value),
            Self::BusWrite { address, value } => address < 0x2000 && console.peek(address) == value,
            Self::Registers(registers) => console.registers() == registers,
            Self::Input(input) => console.input() == input,
            Self::Ports(ports) => console.ports() == ports,
            _ => false,
        }
    }

    /// What messages call it.
    pub fn noun(&self) -> &'static str {
        match self {
            Self::Write { .. } | Self::BusWrite { .. } | Self::Fill { .. } => "a change of memory",
            Self::Registers(_) => "a change of the CPU's registers",
            Self::Input(_) => "buttons that change within a frame",
            Self::Reset | Self::Power => "a reset within a frame",
            Self::Cheats(_) => "Game Genie codes",
            Self::Ports(_) => "a change of controllers",
            Self::Disk(_) => "a change of disk",
            Self::State(_) => "a loaded state",
        }
    }
}
