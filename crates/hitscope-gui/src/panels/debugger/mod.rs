//! Registers, the program, breakpoints and the call stack.

mod listing;

use egui::{CollapsingHeader, Ui};
use hitscope_core::Watch;
use hitscope_runtime::debugger::{Breakpoint, call_stack};
use hitscope_runtime::player::Player;

use super::Panel;
use crate::action::Action;
use crate::command::{CodePlace, Command};
use crate::studies::{Export, Request};
use crate::view::View;
use crate::widgets::{button, code_link, field, tool};
use listing::Listing;

#[derive(Default)]
pub struct Debugger {
    listing: Listing,
    address: String,
    condition: String,
}

impl Debugger {
    /// Shows this code until the game next runs.
    pub fn go_to(&mut self, place: CodePlace, player: &Player) {
        self.listing.go_to(place, player);
    }

    fn address_tools(&mut self, ui: &mut Ui, view: &View, commands: &mut Vec<Command>) {
        let is_entered = field(ui, &mut self.address, "address or label", 120.0);
        let address = view.player.parse_address(&self.address);
        if ui.button("Go to").clicked() || is_entered {
            commands.push(address.map_or_else(Command::Fail, |address| {
                Command::ShowCode(CodePlace { address, prg: None })
            }));
        } else if ui.button("Who last wrote it?").clicked() {
            commands.push(address.map_or_else(Command::Fail, |address| Command::Study(Request::LastWrite(address))));
        }
    }

    fn breakpoints(&mut self, ui: &mut Ui, view: &View, commands: &mut Vec<Command>) {
        field(ui, &mut self.condition, "if, as in cpu.x == 3", f32::INFINITY);
        ui.horizontal_wrapped(|ui| {
            ui.label("Break at that address on");
            for (label, watch) in [("execute", Watch::EXEC), ("read", Watch::READ), ("write", Watch::WRITE)] {
                if ui.button(label).clicked() {
                    let condition = self.condition.clone();
                    commands.push(match view.player.parse_address(&self.address) {
                        Ok(address) => Command::ToggleBreakpoint(Breakpoint {
                            watch,
                            address,
                            condition,
                        }),
                        Err(error) => Command::Fail(error),
                    });
                }
            }
        });
        for breakpoint in view.player.breakpoints() {
            ui.horizontal(|ui| {
                let sort: String = breakpoint
                    .watch
                    .iter_names()
                    .map(|(name, _)| name.to_lowercase())
                    .collect();
                ui.monospace(format!("{sort:5} {:04X}  {}", breakpoint.address, breakpoint.condition));
                button(ui, "Remove", || Command::ToggleBreakpoint(breakpoint.clone()), commands);
            });
        }
    }
}

impl Panel for Debugger {
    fn fills_its_room(&self) -> bool {
        true
    }

    fn show(&mut self, ui: &mut Ui, view: &View, commands: &mut Vec<Command>) {
        ui.horizontal_wrapped(|ui| {
            tool(
                ui,
                view,
                if view.player.paused { "Run" } else { "Break" },
                Action::Pause,
                commands,
            );
            for action in [
                Action::StepInto,
                Action::StepOver,
                Action::StepOut,
                Action::StepInstructionBack,
            ] {
                tool(ui, view, action.label(), action, commands);
            }
            button(ui, "Save a .cdl", || Command::Export(Export::CodeLog), commands);
        });
        registers(ui, view);
        ui.horizontal_wrapped(|ui| self.address_tools(ui, view, commands));
        let title = format!("Breakpoints ({})", view.player.breakpoints().len());
        CollapsingHeader::new(title)
            .id_salt("breakpoints")
            .show(ui, |ui| self.breakpoints(ui, view, commands));
        CollapsingHeader::new("Call stack").show(ui, |ui| calls(ui, view, commands));
        self.listing.show(ui, view, commands);
    }
}

fn registers(ui: &mut Ui, view: &View) {
    let console = &view.player.session.host().console;
    let cpu = console.registers();
    let shown = |(place, letter): (usize, char)| {
        if cpu.p.bits() << place & 0x80 != 0 {
            letter
        } else {
            '·'
        }
    };
    let flags: String = "NV--DIZC".chars().enumerate().map(shown).collect();
    ui.monospace(format!(
        "PC {:04X}  A {:02X}  X {:02X}  Y {:02X}  S {:02X}  {flags}",
        cpu.pc, cpu.a, cpu.x, cpu.y, cpu.s
    ));
    let line = view.ppu.line;
    let dot = view.ppu.dot;
    ui.weak(format!(
        "running frame {}, line {line}, dot {dot}, cycle {}",
        console.frame(),
        console.cycle()
    ));
}

fn calls(ui: &mut Ui, view: &View, commands: &mut Vec<Command>) {
    for call in call_stack(&view.player.session.host().console).iter().take(12) {
        let text = format!(
            "{:04X}  {}",
            call.address,
            call.text(view.player.label_at(call.operand).as_deref())
        );
        code_link(
            ui,
            &text,
            CodePlace {
                address: call.address,
                prg: None,
            },
            commands,
        );
    }
}
