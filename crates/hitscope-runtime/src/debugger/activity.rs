//! What the CPU did in one frame: its cycles by routine, and when it was interrupted or wrote to a register.

use std::cmp::Reverse;

use hitscope_core::{Console, Mnemonic, Stop, Watch};

use crate::Replay;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct RoutineCost {
    /// Its first instruction. `None` stands for the code that nothing has called, which is the main loop.
    pub address: Option<u16>,
    pub prg: Option<u32>,
    pub calls: u32,
    pub own_cycles: u64,
    /// With those of the routines that it calls, but not those of interrupts.
    pub all_cycles: u64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Happening {
    Nmi,
    Irq,
    Write { address: u16, value: u8 },
}

#[derive(Clone, Copy, Debug)]
pub struct FrameEvent {
    pub happening: Happening,
    pub line: u16,
    pub dot: u16,
    /// When its instruction began.
    pub cycle: u64,
}

#[derive(Default)]
pub struct Activity {
    pub frame: u64,
    /// The most costly first.
    pub routines: Vec<RoutineCost>,
    pub events: Vec<FrameEvent>,
}

struct Call {
    /// An index of `Activity::routines`.
    routine: usize,
    /// The call has ended when the stack pointer is above this.
    stack_level: u8,
    is_interrupt: bool,
}

struct Profiler {
    activity: Activity,
    calls: Vec<Call>,
}

impl Profiler {
    fn step(&mut self, console: &mut Console) {
        let began = console.cycle();
        let is_interrupt = console.interrupt_pending();
        let is_call = console.instruction_at(console.registers().pc).mnemonic == Mnemonic::Jsr;
        let stop = console.step();
        self.note_events(console, stop, began);
        if is_interrupt || is_call {
            self.enter(console, is_interrupt);
        }
        self.charge(console.cycle().saturating_sub(began));
        let level = console.registers().s;
        self.calls.retain(|call| call.stack_level >= level);
    }

    fn enter(&mut self, console: &Console, is_interrupt: bool) {
        let cpu = console.registers();
        let address = Some(cpu.pc);
        let prg = console.prg_offset(cpu.pc).map(|offset| offset.0);
        let routines = &mut self.activity.routines;
        let known = routines.iter().position(|it| it.address == address && it.prg == prg);
        let routine = known.unwrap_or(routines.len());
        if known.is_none() {
            routines.push(RoutineCost {
                address,
                prg,
                ..RoutineCost::default()
            });
        }
        routines[routine].calls += 1;
        self.calls.push(Call {
            routine,
            stack_level: cpu.s,
            is_interrupt,
        });
    }

    fn charge(&mut self, cycles: u64) {
        const MAIN_LOOP: usize = 0;

        let interrupt = self.calls.iter().rposition(|call| call.is_interrupt);
        let chain = &self.calls[interrupt.unwrap_or(0)..];
        let routines = &mut self.activity.routines;
        let innermost = chain.last().map_or(MAIN_LOOP, |call| call.routine);
        routines[innermost].own_cycles += cycles;
        if interrupt.is_none() {
            routines[MAIN_LOOP].all_cycles += cycles;
        }
        for (depth, call) in chain.iter().enumerate() {
            let is_recursive = chain[..depth].iter().any(|outer| outer.routine == call.routine);
            if !is_recursive {
                routines[call.routine].all_cycles += cycles;
            }
        }
    }

    fn note_events(&mut self, console: &mut Console, stop: Stop, cycle: u64) {
        let mut happenings = Vec::new();
        happenings.extend(stop.contains(Stop::NMI).then_some(Happening::Nmi));
        happenings.extend(stop.contains(Stop::IRQ).then_some(Happening::Irq));
        if stop.contains(Stop::ACCESS) {
            for access in console.accesses() {
                happenings.push(Happening::Write {
                    address: access.address,
                    value: access.value,
                });
            }
        }
        for happening in happenings {
            let ppu = console.ppu_registers();
            self.activity.events.push(FrameEvent {
                happening,
                line: ppu.line,
                dot: ppu.dot,
                cycle,
            });
        }
    }

    /// Only the calls that are under way carry over.
    fn begin_frame(&mut self, frame: u64) {
        self.activity.frame = frame;
        self.activity.events.clear();
        for routine in &mut self.activity.routines {
            routine.calls = 0;
            routine.own_cycles = 0;
            routine.all_cycles = 0;
        }
    }
}

/// The frames before the replay's last tell which calls are under way when it begins.
pub fn last_frames_activity(replay: &Replay) -> Activity {
    let mut console = replay.console();
    console.watch(0x2000..=0x5FFF, Watch::WRITE);
    console.watch(0x8000..=0xFFFF, Watch::WRITE);
    console.watch_interrupts(Stop::NMI | Stop::IRQ);
    let mut profiler = Profiler {
        activity: Activity::default(),
        calls: Vec::new(),
    };
    profiler.activity.routines.push(RoutineCost::default());
    for frame in replay.frames() {
        profiler.begin_frame(frame);
        replay.begin_frame(&mut console);
        while console.frame() == frame {
            profiler.step(&mut console);
        }
    }
    let mut activity = profiler.activity;
    activity.routines.retain(|routine| routine.all_cycles > 0);
    activity.routines.sort_by_key(|routine| Reverse(routine.own_cycles));
    activity
}
