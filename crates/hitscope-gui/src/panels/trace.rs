//! What ran last: as instructions, as cycles by routine, or as events. A click goes back to one.

use egui::{RichText, ScrollArea, Ui};
use hitscope_runtime::debugger::{Activity, Executed, last_frames_activity, last_instructions};
use hitscope_runtime::player::Player;

use super::{Panel, activity};
use crate::command::Command;
use crate::view::View;
use crate::widgets::{button, use_tight_rows};

/// A frame has about a third as many.
const INSTRUCTIONS: usize = 30_000;

#[derive(Clone, Copy, Default, PartialEq)]
enum Showing {
    #[default]
    Instructions,
    Routines,
    Events,
}

#[derive(Default)]
pub struct Trace {
    showing: Showing,
    activity: Activity,
    log: Vec<Executed>,
    /// The CPU's cycle at the log's end.
    cycle: Option<u64>,
}

fn line(player: &Player, executed: &Executed) -> String {
    let cpu = executed.registers;
    let code = executed
        .instruction
        .text(player.label_at(executed.instruction.operand).as_deref());
    let registers = format!(
        "A:{:02X} X:{:02X} Y:{:02X} S:{:02X} P:{:02X}",
        cpu.a,
        cpu.x,
        cpu.y,
        cpu.s,
        cpu.p.bits()
    );
    format!(
        "{:04X} {code:20} {registers} frame {} cycle {}",
        cpu.pc, executed.frame, executed.cycle
    )
}

impl Panel for Trace {
    fn fills_its_room(&self) -> bool {
        true
    }

    fn show(&mut self, ui: &mut Ui, view: &View, commands: &mut Vec<Command>) {
        let player = view.player;
        if !player.paused || player.seeking().is_some() {
            ui.label("Pause to see the instructions that ran last.");
            return;
        }
        let console = &player.session.host().console;
        let is_new = self.cycle.replace(console.cycle()) != Some(console.cycle());
        if is_new {
            self.log = last_instructions(&player.session.replay_of_last(3), console, INSTRUCTIONS);
            self.activity = last_frames_activity(&player.session.replay_of_last(3));
        }
        ui.horizontal_wrapped(|ui| {
            ui.selectable_value(&mut self.showing, Showing::Instructions, "Instructions");
            ui.selectable_value(&mut self.showing, Showing::Routines, "Cycles by routine");
            ui.selectable_value(&mut self.showing, Showing::Events, "Events");
        });
        match self.showing {
            Showing::Instructions => self.instructions(ui, player, is_new, commands),
            Showing::Routines => activity::routines(ui, view, &self.activity, commands),
            Showing::Events => activity::events(ui, view, &self.activity, commands),
        }
    }
}

impl Trace {
    fn instructions(&self, ui: &mut Ui, player: &Player, is_new: bool, commands: &mut Vec<Command>) {
        ui.horizontal_wrapped(|ui| {
            ui.label(format!(
                "The last {} instructions. Click one to go back to it.",
                self.log.len()
            ));
            let text = || self.log.iter().map(|executed| line(player, executed) + "\n").collect();
            button(
                ui,
                "Save the log",
                || Command::SaveText {
                    extension: "log",
                    text: text(),
                },
                commands,
            );
        });
        let row_height = use_tight_rows(ui);
        let mut area = ScrollArea::both().auto_shrink(false);
        if is_new {
            area = area.vertical_scroll_offset((self.log.len() as f32 * row_height - ui.available_height()).max(0.0));
        }
        area.show_rows(ui, row_height, self.log.len(), |ui, rows| {
            for executed in &self.log[rows] {
                if ui
                    .selectable_label(false, RichText::new(line(player, executed)).monospace())
                    .clicked()
                {
                    commands.push(Command::GoToInstruction {
                        frame: executed.frame,
                        cycle: executed.cycle,
                    });
                }
            }
        });
    }
}
