//! Setting up a sweep from the frame on screen, and reading it.

use anyhow::Result;
use egui::{ComboBox, DragValue, Image, TextureHandle, Ui};
use hitscope_analysis::trials::{Dimension, Trials, Variation};
use hitscope_core::Buttons;

use super::Panel;
use super::outcome::{Outcome, situation_at};
use crate::command::Command;
use crate::studies::{OfTake, Request, Swept};
use crate::theme;
use crate::view::View;
use crate::widgets::{button, field, heading, if_outdated, texture};

#[derive(Clone, Copy, PartialEq)]
enum Sort {
    Move,
    Release,
    Press,
    Shift,
    Ram,
}

impl Sort {
    const ALL: [Self; 5] = [Self::Move, Self::Release, Self::Press, Self::Shift, Self::Ram];

    fn label(self) -> &'static str {
        match self {
            Self::Move => "move the next",
            Self::Release => "move the end of",
            Self::Press => "add a press of",
            Self::Shift => "delay all input",
            Self::Ram => "set the byte",
        }
    }
}

/// A dimension as it is being typed.
struct Axis {
    sort: Sort,
    buttons: Buttons,
    address: String,
    least: i64,
    most: i64,
}

impl Default for Axis {
    fn default() -> Self {
        Self {
            sort: Sort::Move,
            buttons: Buttons::A,
            address: String::new(),
            least: -5,
            most: 5,
        }
    }
}

fn name_of(buttons: Buttons) -> String {
    buttons.iter_names().map(|(name, _)| name).collect()
}

impl Axis {
    fn show(&mut self, ui: &mut Ui) {
        ComboBox::from_id_salt("sort")
            .selected_text(self.sort.label())
            .show_ui(ui, |ui| {
                for sort in Sort::ALL {
                    ui.selectable_value(&mut self.sort, sort, sort.label());
                }
            });
        if self.sort == Sort::Ram {
            field(ui, &mut self.address, "address", 70.0);
        } else if self.sort != Sort::Shift {
            ComboBox::from_id_salt("button")
                .width(50.0)
                .selected_text(name_of(self.buttons))
                .show_ui(ui, |ui| {
                    for (name, buttons) in Buttons::all().iter_names() {
                        ui.selectable_value(&mut self.buttons, buttons, name);
                    }
                });
        }
        ui.add(DragValue::new(&mut self.least).range(-128..=255));
        ui.add(DragValue::new(&mut self.most).range(self.least..=255).prefix("to "));
    }

    fn dimension(&self, view: &View) -> Result<Dimension> {
        let button = name_of(self.buttons);
        let (name, variation) = match self.sort {
            Sort::Move => (button, Variation::Move(self.buttons)),
            Sort::Release => (button + " end", Variation::Release(self.buttons)),
            Sort::Press => (button, Variation::Press(self.buttons)),
            Sort::Shift => ("shift".into(), Variation::Shift),
            Sort::Ram => (
                self.address.clone(),
                Variation::Ram(view.player.parse_address(&self.address)?),
            ),
        };
        Ok(Dimension {
            name,
            variation,
            values: self.least..=self.most,
        })
    }
}

pub struct Sweep {
    axes: Vec<Axis>,
    frames: u64,
    outcome: Outcome,
    /// The heat maps, and the number of answers when they were drawn.
    pictures: Option<(u64, Vec<TextureHandle>)>,
}

impl Default for Sweep {
    fn default() -> Self {
        Self {
            axes: vec![Axis::default()],
            frames: 120,
            outcome: Outcome::default(),
            pictures: None,
        }
    }
}

impl Panel for Sweep {
    fn show(&mut self, ui: &mut Ui, view: &View, commands: &mut Vec<Command>) {
        if let Some(swept) = &view.studies.swept {
            self.results(ui, view, swept, commands);
        }
        heading(ui, "New sweep");
        for (index, axis) in self.axes.iter_mut().enumerate() {
            ui.push_id(index, |ui| ui.horizontal_wrapped(|ui| axis.show(ui)));
        }
        ui.horizontal_wrapped(|ui| {
            if self.axes.len() < 3 && ui.button("Add an axis").clicked() {
                self.axes.push(Axis {
                    sort: Sort::Release,
                    ..Axis::default()
                });
            }
            if self.axes.len() > 1 && ui.button("Remove the last").clicked() {
                self.axes.pop();
            }
            ui.add(DragValue::new(&mut self.frames).range(1..=3600).suffix(" frames each"));
        });
        ui.horizontal_wrapped(|ui| {
            ui.label("Success is");
            self.outcome.show(ui);
        });
        if ui
            .button(format!("Sweep from frame {}", view.viewed_frame() + 1))
            .clicked()
        {
            commands.push(self.request(view).map_or_else(Command::Fail, Command::Study));
        }
    }
}

impl Sweep {
    fn request(&self, view: &View) -> Result<Request> {
        let dimensions = self
            .axes
            .iter()
            .map(|axis| axis.dimension(view))
            .collect::<Result<_>>()?;
        let lead = self
            .axes
            .iter()
            .map(|axis| axis.least.min(0).unsigned_abs())
            .max()
            .unwrap_or(0);
        let situation = situation_at(view.player, view.viewed_frame() + 1, lead);
        let trials = Trials::new(situation, self.frames, dimensions, self.outcome.question());
        Ok(Request::Sweep {
            sweeps: vec![trials],
            window_of: None,
        })
    }

    fn results(&mut self, ui: &mut Ui, view: &View, swept: &OfTake<Swept>, commands: &mut Vec<Command>) {
        self.pictures.take_if(|(answers, _)| *answers != view.studies.answers);
        let (_, pictures) = self.pictures.get_or_insert_with(|| {
            (
                view.studies.answers,
                swept
                    .answer
                    .results
                    .iter()
                    .map(|results| texture(ui, &results.heat_map()))
                    .collect(),
            )
        });
        if_outdated(ui, view, swept);
        for (results, picture) in swept.answer.results.iter().zip(pictures) {
            for line in results.conclusions().iter().rev() {
                ui.label(line);
            }
            for note in &results.notes {
                ui.colored_label(theme::WARNING, note);
            }
            ui.add(Image::new(&*picture).max_width(ui.available_width()));
            let save = || match results.to_csv() {
                Ok(bytes) => Command::SaveText {
                    extension: "csv",
                    text: String::from_utf8_lossy(&bytes).into_owned(),
                },
                Err(error) => Command::Fail(error),
            };
            button(ui, "Save as CSV", save, commands);
        }
    }
}
