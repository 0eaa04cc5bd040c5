//! The scrolling disassembly, and what can be done with a row of it.

use std::ops::Range;

use egui::text::LayoutJob;
use egui::{Button, Color32, ScrollArea, TextFormat, TextStyle, Ui};
use hitscope_core::{Mnemonic, Watch};
use hitscope_runtime::Location;
use hitscope_runtime::debugger::{Breakpoint, CodeLog, CodeRow, Disassembly, Sources};
use hitscope_runtime::player::Player;

use crate::command::{CodePlace, Command};
use crate::theme;
use crate::view::View;
use crate::widgets::{button, field, use_tight_rows};

/// When the game stops, the code that ran in this many frames before is logged.
const LOGGED_FRAMES: u64 = 30;
/// While the game runs, the rows are made anew a few times a second.
const STALE_CYCLES: u64 = 500_000;

/// The row that was clicked, with its note as it is being typed.
struct Chosen {
    place: CodePlace,
    location: Location,
    label: String,
    comment: String,
}

#[derive(Default)]
pub struct Listing {
    log: CodeLog,
    logged_frames: Range<u64>,
    code: Option<Disassembly>,
    /// The CPU's cycle when `code` was made.
    cycle: u64,
    /// Where the user has gone, away from the program counter.
    place: Option<CodePlace>,
    scroll_to: Option<usize>,
    visible_rows: Range<usize>,
    chosen: Option<Chosen>,
    sources: Sources,
}

impl Listing {
    pub fn go_to(&mut self, place: CodePlace, player: &Player) {
        self.place = Some(place);
        self.cycle = player.session.host().console.cycle();
        self.code = None;
    }

    fn refresh(&mut self, player: &Player) {
        let console = &player.session.host().console;
        let allowed_age = if player.paused { 0 } else { STALE_CYCLES };
        let has_run = self.cycle.abs_diff(console.cycle()) > allowed_age;
        if has_run {
            self.place = None;
        } else if self.code.is_some() {
            return;
        }
        let frame = console.frame();
        if player.paused && player.seeking().is_none() && !self.logged_frames.contains(&frame) {
            self.log.learn(&player.session.replay_of_last(LOGGED_FRAMES), console);
            self.logged_frames = frame.saturating_sub(LOGGED_FRAMES)..frame + 1;
        }
        let place = self.place.unwrap_or(CodePlace {
            address: console.registers().pc,
            prg: None,
        });
        let code = Disassembly::around(console, place.address, place.prg, &self.log);
        let row = code.row_of(place.address);
        let is_in_view = self.visible_rows.contains(&row) && self.visible_rows.contains(&(row + 3));
        self.scroll_to = (!is_in_view).then_some(row);
        self.code = Some(code);
        self.cycle = console.cycle();
    }

    pub fn show(&mut self, ui: &mut Ui, view: &View, commands: &mut Vec<Command>) {
        self.refresh(view.player);
        ui.weak("Click a row to name it, and double-click to break on it.");
        // The tools are always there, so that the rows do not move between the two clicks of a double click.
        ui.add_enabled_ui(self.chosen.is_some(), |ui| match &mut self.chosen {
            Some(chosen) => chosen.show(ui, commands),
            None => Chosen::nothing().show(ui, commands),
        });
        let Some(code) = &self.code else {
            return;
        };
        let row_height = use_tight_rows(ui);
        let mut area = ScrollArea::both().auto_shrink(false);
        if let Some(row) = self.scroll_to.take() {
            area = area.vertical_scroll_offset((row as f32 * row_height - ui.available_height() / 3.0).max(0.0));
        }
        area.show_rows(ui, row_height, code.row_count(), |ui, rows| {
            self.visible_rows = rows.clone();
            for row in rows.map(|row| code.row(row)) {
                let address = row.instruction.address;
                let marked = self.chosen.as_ref().map(|chosen| chosen.place).or(self.place);
                let is_marked = marked.is_some_and(|place| place.address == address);
                let source = self.sources.line_at(view.player.session.game(), row.location);
                let response = ui.add(Button::selectable(is_marked, row_text(ui, view.player, &row, source)));
                if response.double_clicked() {
                    commands.push(break_at(address));
                } else if response.clicked() {
                    self.chosen = Some(Chosen::of(view.player, &row));
                }
            }
        });
    }
}

fn break_at(address: u16) -> Command {
    Command::ToggleBreakpoint(Breakpoint {
        watch: Watch::EXEC,
        address,
        condition: String::new(),
    })
}

fn prg_of(location: Location) -> Option<u32> {
    match location {
        Location::Prg(offset) => Some(offset.0),
        Location::Cpu(_) => None,
    }
}

impl Chosen {
    fn nothing() -> Self {
        Self {
            place: CodePlace { address: 0, prg: None },
            location: Location::Cpu(0),
            label: String::new(),
            comment: String::new(),
        }
    }

    fn of(player: &Player, row: &CodeRow) -> Self {
        Self {
            place: CodePlace {
                address: row.instruction.address,
                prg: prg_of(row.location),
            },
            location: row.location,
            label: player.notes.label(row.location).unwrap_or_default().to_owned(),
            comment: player.notes.comment(row.location).unwrap_or_default().to_owned(),
        }
    }

    fn show(&mut self, ui: &mut Ui, commands: &mut Vec<Command>) {
        ui.horizontal(|ui| {
            ui.monospace(format!("{:04X}", self.place.address));
            let is_named = field(ui, &mut self.label, "own name", 100.0);
            let is_commented = field(ui, &mut self.comment, "comment, then Enter", f32::INFINITY);
            if is_named || is_commented {
                let label = self.label.clone();
                let comment = self.comment.clone();
                commands.push(Command::Annotate {
                    location: self.location,
                    label,
                    comment,
                });
            }
        });
        ui.horizontal_wrapped(|ui| {
            button(ui, "Break here", || break_at(self.place.address), commands);
            button(
                ui,
                "Start a routine here",
                || Command::StartRoutine(self.place),
                commands,
            );
        });
    }
}

/// The address that the instruction reaches and what is there, as the registers now stand.
fn operand_value(player: &Player, row: &CodeRow) -> String {
    let console = &player.session.host().console;
    let is_jump = matches!(row.instruction.mnemonic, Mnemonic::Jmp | Mnemonic::Jsr);
    match console
        .operand_address(&row.instruction)
        .filter(|_| !is_jump && !row.is_data)
    {
        Some(address) if address == row.instruction.operand => format!(" = {:02X}", console.peek(address)),
        Some(address) => format!(" [{address:04X}] = {:02X}", console.peek(address)),
        None => String::new(),
    }
}

fn row_text(ui: &Ui, player: &Player, row: &CodeRow, source: Option<String>) -> LayoutJob {
    let console = &player.session.host().console;
    let address = row.instruction.address;
    let is_mapped = console.prg_offset(address).map(|offset| offset.0) == prg_of(row.location);
    let is_next = is_mapped && console.registers().pc == address;
    let breaks = player
        .breakpoints()
        .iter()
        .any(|known| known.watch == Watch::EXEC && known.address == address);
    let weak = ui.visuals().weak_text_color();
    let ink = match (is_next, row.has_run) {
        (true, _) => theme::HIT,
        (_, true) => Color32::WHITE,
        _ => weak,
    };
    let font = TextStyle::Monospace.resolve(ui.style());
    let mut job = LayoutJob::default();
    let mut add = |text: &str, color: Color32| job.append(text, 0.0, TextFormat::simple(font.clone(), color));

    add(if breaks { "*" } else { " " }, theme::ERROR);
    add(&format!("{}{address:04X} ", if is_next { '>' } else { ' ' }), ink);
    add(
        &prg_of(row.location).map_or(" ".repeat(6), |offset| format!("{offset:05X} ")),
        weak,
    );
    let bytes: String = row.bytes.iter().map(|byte| format!("{byte:02X}")).collect();
    add(&format!("{bytes:6} "), weak);
    let own_label = player.notes.label(row.location).map(str::to_owned);
    if let Some(label) = own_label.or_else(|| player.label_at(address).filter(|_| is_mapped)) {
        add(&format!("{label}: "), theme::ACCENT);
    }
    let operand_label = player.label_at(row.instruction.operand);
    add(
        &if row.is_data {
            "data".into()
        } else {
            row.instruction.text(operand_label.as_deref())
        },
        ink,
    );
    add(&operand_value(player, row), weak);
    if let Some(comment) = player.notes.comment(row.location) {
        add(&format!("  ; {comment}"), theme::WARNING);
    }
    if let Some(source) = source {
        add(&format!("  {source}"), weak);
    }
    job
}
