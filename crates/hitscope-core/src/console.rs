//! The console, as its users drive it.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use crate::bus::{Bus, Machine, Pins};
use crate::cartridge::{Cartridge, Cheat, Rom};
use crate::cpu::Cpu;
use crate::hooks::{Access, Stop, Watch};
use crate::input::{Input, Ports};
use crate::ppu::Picture;
use crate::region::Region;

/// What RAM holds at power-on. Hardware varies, and each emulator's movies assume that emulator's choice.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum RamFill {
    #[default]
    Zeros,
    Ones,
    /// Four $00, then four $FF, repeated.
    Stripes,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct PowerOn {
    /// `None` takes the header's.
    pub region: Option<Region>,
    pub ram: RamFill,
    pub ports: Ports,
}

/// Which outputs to produce. The machine's state does not depend on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Outputs {
    pub picture: bool,
    pub sound: bool,
}

impl Outputs {
    pub const ALL: Self = Self {
        picture: true,
        sound: true,
    };
    pub const NONE: Self = Self {
        picture: false,
        sound: false,
    };
    pub const PICTURE: Self = Self {
        picture: true,
        sound: false,
    };
}

/// The whole machine at one moment. It shares the ROM, and holds no picture, sound or hooks.
#[derive(Clone, Serialize, Deserialize)]
pub struct Snapshot {
    pub(crate) cpu: Cpu,
    pub(crate) machine: Machine,
}

impl Snapshot {
    pub fn frame(&self) -> u64 {
        self.machine.frame
    }

    /// Roughly the bytes that this takes.
    pub fn size(&self) -> usize {
        size_of::<Self>() + self.machine.cartridge.ram_size()
    }
}

pub struct Console {
    pub(crate) cpu: Cpu,
    pub(crate) bus: Box<Bus>,
    pub(crate) rom: Rom,
    power_on: PowerOn,
}

impl Console {
    pub fn new(rom: &Rom, power_on: PowerOn) -> Self {
        let mut bus = Box::new(Bus::new(Self::cold_machine(rom, power_on)));
        let cpu = Pins::with(&mut bus, Cpu::power_on);
        Self {
            cpu,
            bus,
            rom: rom.clone(),
            power_on,
        }
    }

    fn cold_machine(rom: &Rom, power_on: PowerOn) -> Machine {
        let ram = std::array::from_fn(|address| match power_on.ram {
            RamFill::Ones => 0xFF,
            RamFill::Stripes if address & 4 != 0 => 0xFF,
            _ => 0,
        });
        let mut machine = Machine::new(Cartridge::new(rom), power_on.region.unwrap_or(rom.region), ram);
        machine.controllers.ports = power_on.ports;
        machine
    }

    /// Switches off and on again. The battery save and the frame count go on.
    pub fn power_cycle(&mut self) {
        let old = std::mem::replace(&mut self.bus.machine, Self::cold_machine(&self.rom, self.power_on));
        let machine = &mut self.bus.machine;
        (machine.frame, machine.ppu.frames, machine.lag_frames) = (old.frame, old.frame, old.lag_frames);
        machine.controllers.ports = old.controllers.ports;
        machine.cartridge.set_cheats(old.cartridge.cheats().to_vec());
        if let Some(save) = old.cartridge.battery() {
            machine.cartridge.load_battery(&save);
        }
        self.time_jumped();
        self.cpu = Pins::with(&mut self.bus, Cpu::power_on);
    }

    /// Presses the reset button.
    pub fn reset(&mut self) {
        self.bus.sync();
        let machine = &mut self.bus.machine;
        machine.apu.reset();
        machine.ppu.reset();
        machine.cartridge.reset();
        self.bus.reschedule();
        Pins::with(&mut self.bus, |pins| self.cpu.reset(pins));
    }

    pub fn rom(&self) -> &Rom {
        &self.rom
    }

    pub fn region(&self) -> Region {
        self.bus.machine.region
    }

    pub fn input(&self) -> Input {
        self.bus.machine.controllers.input
    }

    pub fn set_input(&mut self, input: Input) {
        let controllers = &mut self.bus.machine.controllers;
        controllers.settle(u64::MAX);
        controllers.input = input;
    }

    pub fn ports(&self) -> Ports {
        self.bus.machine.controllers.ports
    }

    pub fn set_ports(&mut self, ports: Ports) {
        self.bus.machine.controllers.ports = ports;
        self.bus.picture.wanted |= ports == Ports::Zapper;
    }

    pub fn set_cheats(&mut self, cheats: Vec<Cheat>) {
        self.bus.machine.cartridge.set_cheats(cheats);
        self.bus.disturb();
    }

    pub fn set_outputs(&mut self, outputs: Outputs) {
        // A Zapper looks at the picture.
        self.bus.picture.wanted = outputs.picture || self.ports() == Ports::Zapper;
        self.bus.mixer.wanted = outputs.sound;
    }

    /// The default is 48 kHz. It may be nudged between frames to keep in step with a sound device.
    pub fn set_sample_rate(&mut self, samples_per_second: f64) {
        self.bus.mixer.set_rate(self.region(), samples_per_second);
    }

    /// Runs every chip on every cycle, without any shortcut: the slow reference that tests compare with.
    #[doc(hidden)]
    pub fn use_reference_path(&mut self) {
        self.bus.plain = true;
        self.bus.reschedule();
    }

    /// Runs to the end of the frame, past any hooks.
    pub fn run_frame(&mut self) {
        while !self.run().contains(Stop::FRAME) {}
    }

    /// Runs until the frame ends or a watch is met.
    #[inline]
    pub fn run(&mut self) -> Stop {
        self.bus.disturb();
        self.run_on()
    }

    #[inline]
    fn run_on(&mut self) -> Stop {
        self.bus.hooks.accesses.clear();
        self.run_until_stopped();
        let stop = self.take_stop();
        if stop.contains(Stop::FRAME) {
            self.bus.disturb();
            self.set_cheated_bytes();
        }
        stop
    }

    fn set_cheated_bytes(&mut self) {
        for index in 0..self.bus.machine.cartridge.cheats().len() {
            let cheat = self.bus.machine.cartridge.cheats()[index];
            if cheat.is_of_ram() && cheat.replaces.is_none_or(|old| old == self.peek(cheat.address)) {
                self.write(crate::Memory::Cpu, cheat.address.into(), cheat.value);
            }
        }
    }

    /// Runs one instruction, or one entry into an interrupt handler. A watch on the instruction stops it first.
    #[inline]
    pub fn step(&mut self) -> Stop {
        self.bus.stop |= Stop::STEPPED;
        self.run().difference(Stop::STEPPED)
    }

    /// The same, but a loop that only waits is skipped after its first passes. Nothing may have changed the console since
    /// the last step, unless that ended a frame.
    #[inline]
    pub fn step_past_waits(&mut self) -> Stop {
        self.bus.stop |= Stop::STEPPED;
        self.run_on().difference(Stop::STEPPED)
    }

    #[inline(never)]
    fn run_until_stopped(&mut self) {
        loop {
            self.bus.sprint(&mut self.cpu);
            self.step_by_cycles();
            if !self.bus.stop.is_empty() {
                return;
            }
        }
    }

    #[inline(always)]
    fn step_by_cycles(&mut self) {
        let cpu = &mut self.cpu;
        let here = (self.bus.machine.cycle, cpu.pc);
        let hooks = &mut self.bus.hooks;
        hooks.instruction = cpu.pc;
        hooks.accumulator = cpu.a;
        hooks.carry = cpu.carry;
        if cpu.interrupted {
            Pins::with(&mut self.bus, |pins| cpu.take_interrupt(pins));
        } else if hooks.watches(Watch::EXEC, cpu.pc) && hooks.reported != here {
            hooks.reported = here;
            self.bus.stop |= Stop::EXEC;
        } else {
            Pins::with(
                &mut self.bus,
                #[inline(always)]
                |pins| cpu.step(pins),
            );
        }
    }

    #[inline]
    fn take_stop(&mut self) -> Stop {
        let stop = std::mem::take(&mut self.bus.stop);
        if stop.contains(Stop::FRAME) {
            self.finish_frame();
        }
        stop
    }

    fn finish_frame(&mut self) {
        self.bus.sync();
        let machine = &mut self.bus.machine;
        machine.frame = machine.ppu.frames;
        machine.lagged = !std::mem::take(&mut machine.controllers.polled);
        machine.lag_frames += u64::from(machine.lagged);
        self.bus.mixer.end_frame(machine.cycle);
        self.bus.reschedule();
    }

    /// The picture, complete when a frame has just ended.
    pub fn picture(&self) -> &Picture {
        &self.bus.picture
    }

    /// Shows a picture that was kept with a state, until the next frame replaces it.
    pub fn set_picture(&mut self, picture: &Picture) {
        let ours = &mut self.bus.picture;
        for (ours, theirs) in ours.indices.iter_mut().zip(&picture.indices) {
            *ours = *theirs;
        }
        for (ours, theirs) in ours.emphasis.iter_mut().zip(&picture.emphasis) {
            *ours = *theirs;
        }
    }

    /// The sound of the last finished frame.
    pub fn samples(&self) -> &[i16] {
        &self.bus.mixer.samples
    }

    pub fn watch(&mut self, addresses: RangeInclusive<u16>, watch: Watch) {
        self.bus.hooks.any |= watch;
        addresses.for_each(|address| self.bus.hooks.watched[usize::from(address)] |= watch);
    }

    /// Removes every watch on an address.
    pub fn clear_watches(&mut self) {
        self.bus.hooks.watched.fill(Watch::empty());
        self.bus.hooks.any = Watch::empty();
    }

    /// Stops on entering the handlers named by `Stop::NMI` and `Stop::IRQ`.
    pub fn watch_interrupts(&mut self, interrupts: Stop) {
        self.bus.hooks.interrupts = interrupts;
    }

    /// Stops after an RTS or RTI that leaves the stack pointer above `level`.
    pub fn watch_return(&mut self, level: Option<u8>) {
        self.bus.hooks.return_level = level.map_or(u16::MAX, u16::from);
    }

    /// The watched accesses behind the last `Stop::ACCESS`.
    pub fn accesses(&self) -> &[Access] {
        &self.bus.hooks.accesses
    }

    pub fn snapshot(&mut self) -> Snapshot {
        self.bus.sync();
        Snapshot {
            cpu: self.cpu,
            machine: self.bus.machine.clone(),
        }
    }

    /// Goes back to a snapshot of this game.
    pub fn restore(&mut self, snapshot: &Snapshot) {
        self.cpu = snapshot.cpu;
        self.bus.machine.clone_from(&snapshot.machine);
        self.bus.picture.wanted |= self.ports() == Ports::Zapper;
        self.time_jumped();
    }

    /// For a scratch copy: takes the state of another console of this game.
    pub fn mirror(&mut self, other: &Self) {
        self.cpu = other.cpu;
        self.bus.machine.clone_from(&other.bus.machine);
        self.time_jumped();
    }

    /// Takes the state and the power-on settings of another console of this game. Watches and outputs stay.
    pub fn restart_as(&mut self, other: &mut Self) {
        self.power_on = other.power_on;
        self.restore(&other.snapshot());
    }

    fn time_jumped(&mut self) {
        self.bus.mixer.restart_at(self.bus.machine.cycle);
        (self.bus.stop, self.bus.hooks.reported) = (Stop::empty(), (0, 0));
        self.bus.reschedule();
    }

    /// What the cartridge keeps while switched off, in the layout of a `.sav` file.
    pub fn battery(&self) -> Option<Vec<u8>> {
        self.bus.machine.cartridge.battery()
    }

    pub fn load_battery(&mut self, save: &[u8]) {
        self.bus.machine.cartridge.load_battery(save);
    }
}
