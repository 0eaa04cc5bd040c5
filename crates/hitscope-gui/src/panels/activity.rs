//! The last frame's cycles by routine, and its events where the beam was.

use egui::{Color32, Grid, Rect, ScrollArea, Sense, Ui, vec2};
use hitscope_core::Region;
use hitscope_runtime::debugger::{Activity, FrameEvent, Happening};

use crate::command::{CodePlace, Command};
use crate::theme;
use crate::view::View;
use crate::widgets::code_link;

const DOTS_PER_LINE: f32 = 341.0;
const LEGEND: [(&str, Color32); 4] = [
    ("interrupt", theme::ERROR),
    ("PPU", theme::ACCENT),
    ("sound and pads", theme::WARNING),
    ("mapper", Color32::WHITE),
];

pub fn routines(ui: &mut Ui, view: &View, activity: &Activity, commands: &mut Vec<Command>) {
    let total: u64 = activity.routines.iter().map(|routine| routine.own_cycles).sum();
    ui.label(format!("Frame {} took {total} cycles.", activity.frame));
    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        Grid::new("routines").striped(true).show(ui, |ui| {
            for title in ["routine", "calls", "own cycles", "with its calls"] {
                ui.weak(title);
            }
            ui.end_row();
            for routine in &activity.routines {
                match routine.address {
                    Some(address) => {
                        let place = CodePlace {
                            address,
                            prg: routine.prg,
                        };
                        code_link(ui, &name_of(view, place), place, commands);
                    }
                    None => drop(ui.label("main loop")),
                }
                for count in [routine.calls.into(), routine.own_cycles, routine.all_cycles] {
                    ui.monospace(format!("{count:5}"));
                }
                ui.end_row();
            }
        });
    });
}

fn name_of(view: &View, place: CodePlace) -> String {
    let mapped = view.player.session.host().console.prg_offset(place.address);
    let is_mapped = mapped.map(|offset| offset.0) == place.prg;
    let label = view.player.label_at(place.address).filter(|_| is_mapped);
    label.unwrap_or(format!("${:04X}", place.address))
}

fn colour_of(happening: Happening) -> Color32 {
    let (_, colour) = match happening {
        Happening::Nmi | Happening::Irq => LEGEND[0],
        Happening::Write { address, .. } if address < 0x4000 || address == 0x4014 => LEGEND[1],
        Happening::Write { address, .. } if address < 0x4020 => LEGEND[2],
        Happening::Write { .. } => LEGEND[3],
    };
    colour
}

fn describe(event: &FrameEvent) -> String {
    let what = match event.happening {
        Happening::Nmi => "NMI".to_owned(),
        Happening::Irq => "IRQ".to_owned(),
        Happening::Write { address, value } => format!("${address:04X} = ${value:02X}"),
    };
    format!("{what} on line {}, dot {}", event.line, event.dot)
}

pub fn events(ui: &mut Ui, view: &View, activity: &Activity, commands: &mut Vec<Command>) {
    ui.horizontal_wrapped(|ui| {
        let count = activity.events.len();
        ui.label(format!("Frame {} has {count} events:", activity.frame));
        for (name, colour) in LEGEND {
            ui.colored_label(colour, name);
        }
    });
    let lines = match view.player.session.host().console.region() {
        Region::Ntsc => 262.0,
        Region::Pal | Region::Dendy => 312.0,
    };
    let scale = (ui.available_width() / DOTS_PER_LINE).min(ui.available_height() / lines);
    let (response, painter) = ui.allocate_painter(vec2(DOTS_PER_LINE, lines) * scale, Sense::CLICK);
    let corner = response.rect.min;
    painter.rect_filled(response.rect, 0.0, theme::STAGE);
    painter.rect_filled(
        Rect::from_min_size(corner, vec2(256.0, 240.0) * scale),
        0.0,
        theme::PLAYED,
    );
    let place_of = |event: &FrameEvent| corner + vec2(event.dot.into(), event.line.into()) * scale;
    for event in &activity.events {
        painter.circle_filled(place_of(event), 2.0, colour_of(event.happening));
    }

    let Some(pointer) = response.hover_pos() else {
        return;
    };
    let distance = |event: &&FrameEvent| place_of(event).distance(pointer) as u32;
    let nearest = activity.events.iter().min_by_key(distance);
    if let Some(event) = nearest.filter(|event| distance(event) < 10) {
        if response.clicked() {
            commands.push(Command::GoToInstruction {
                frame: activity.frame,
                cycle: event.cycle,
            });
        }
        response.on_hover_text_at_pointer(describe(event));
    }
}
