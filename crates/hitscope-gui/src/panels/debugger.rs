//! Registers, disassembly, the call stack and breakpoints.

use egui::{RichText, Ui};
use hitscope_core::Watch;
use hitscope_runtime::debugger::{Breakpoint, Step, call_stack, listing, parse_address};

use super::{Tab, field, heading};
use crate::{App, theme};

#[derive(Default)]
pub struct State {
    /// The code to show instead of the program counter's, with its PRG offset.
    place: Option<(u16, Option<u32>)>,
    address: String,
    condition: String,
}

impl App {
    pub(super) fn show_code(&mut self, address: u16, prg: Option<u32>) {
        self.panels.debugger.place = Some((address, prg));
        self.panels.show(Tab::Debugger);
    }

    pub(super) fn debugger_tab(&mut self, ui: &mut Ui) {
        ui.horizontal(|ui| {
            let mut follows = ui.button(if self.player.paused { "Run" } else { "Break" }).clicked();
            self.player.paused ^= follows;
            for (label, step) in [
                ("Step into", Step::Into),
                ("Step over", Step::Over),
                ("Step out", Step::Out),
            ] {
                if ui.button(label).clicked() {
                    self.player.step(step);
                    follows = true;
                }
            }
            if follows {
                self.panels.debugger.place = None;
            }
        });
        let (cpu, beam) = {
            let console = &mut self.player.session.host_mut().console;
            (console.registers(), console.ppu_registers())
        };
        let flags: String = "NV--DIZC"
            .chars()
            .enumerate()
            .map(|(at, letter)| if cpu.p.bits() << at & 0x80 != 0 { letter } else { '·' })
            .collect();
        ui.monospace(format!(
            "PC {:04X}  A {:02X}  X {:02X}  Y {:02X}  S {:02X}  {flags}",
            cpu.pc, cpu.a, cpu.x, cpu.y, cpu.s
        ));
        ui.weak(format!(
            "line {}, dot {}. Click an instruction to break on it.",
            beam.line, beam.dot
        ));
        self.disassembly(ui, cpu.pc);
        self.breakpoints(ui);
        heading(ui, "Call stack");
        let calls = call_stack(&self.player.session.host().console);
        for call in calls.iter().take(12) {
            let text = {
                let host = self.player.session.host();
                format!(
                    "{:04X}  {}",
                    call.address,
                    call.text(host.symbols.name_at(&host.console, call.operand))
                )
            };
            if ui.link(RichText::new(text).monospace()).clicked() {
                self.show_code(call.address, None);
            }
        }
    }

    fn disassembly(&mut self, ui: &mut Ui, pc: u16) {
        let (centre, prg) = self.panels.debugger.place.unwrap_or((pc, None));
        let lines = listing(&self.player.session.host(), centre, prg);
        ui.scope(|ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            for line in lines {
                line.label.iter().for_each(|label| {
                    _ = ui.label(RichText::new(format!("{label}:")).monospace().color(theme::ACCENT))
                });
                let breakpoint = Breakpoint {
                    watch: Watch::EXEC,
                    address: line.address,
                    condition: String::new(),
                };
                let is_set = self
                    .player
                    .breakpoints()
                    .iter()
                    .any(|known| (known.watch, known.address) == (Watch::EXEC, line.address));
                let text = RichText::new(format!(
                    "{} {:04X}  {}",
                    if is_set { '*' } else { ' ' },
                    line.address,
                    line.text
                ))
                .monospace();
                if ui
                    .selectable_label(
                        line.address == centre,
                        if is_set { text.color(theme::ERROR) } else { text },
                    )
                    .clicked()
                {
                    self.player.toggle_breakpoint(breakpoint);
                }
            }
        });
    }

    fn breakpoints(&mut self, ui: &mut Ui) {
        heading(ui, "Breakpoints");
        let state = &mut self.panels.debugger;
        let mut wanted = ui
            .horizontal(|ui| {
                let entered = field(ui, &mut state.address, "address or label", 130.0);
                field(ui, &mut state.condition, "if, as in cpu.x == 3", f32::INFINITY);
                entered.then_some(Watch::empty())
            })
            .inner;
        ui.horizontal(|ui| {
            for (label, watch) in [
                ("Go to", Watch::empty()),
                ("Break on execute", Watch::EXEC),
                ("on read", Watch::READ),
                ("on write", Watch::WRITE),
            ] {
                wanted = ui.button(label).clicked().then_some(watch).or(wanted);
            }
        });
        if let Some(watch) = wanted {
            let address = parse_address(&self.player.session.host(), &state.address);
            match address {
                Ok(address) if watch.is_empty() => state.place = Some((address, None)),
                Ok(address) => self.player.toggle_breakpoint(Breakpoint {
                    watch,
                    address,
                    condition: state.condition.clone(),
                }),
                Err(error) => self.player.report(Err(error), ""),
            }
        }
        for breakpoint in self.player.breakpoints().to_vec() {
            ui.horizontal(|ui| {
                let sort = breakpoint
                    .watch
                    .iter_names()
                    .map(|(name, _)| name.to_lowercase())
                    .collect::<String>();
                ui.monospace(format!("{sort:5} {:04X}  {}", breakpoint.address, breakpoint.condition));
                if ui.small_button("Remove").clicked() {
                    self.player.toggle_breakpoint(breakpoint);
                }
            });
        }
    }
}
