//! Runs the frames that are due, with the pads as they are held.

use std::collections::BTreeSet;
use std::time::Duration;

use egui::{Context, InputState};
use hitscope_core::{Buttons, Console, Input, Outputs, Ports, Zapper};
use hitscope_overlay::Canvas;
use hitscope_runtime::pacing::Pacer;
use hitscope_runtime::player::Player;
use hitscope_runtime::settings::Settings;
use hitscope_runtime::{Mouse, sprites};

use crate::action::Action;
use crate::practice::Practice;
use crate::view::Desk;
use crate::{hotkeys, input};

const FAST_SPEED: f64 = 5.0;
const SLOW_SPEED: f64 = 0.25;
const REWIND_SPEED: u64 = 2;
/// The window is drawn again after this much of a seek.
const SEEK_SLICE: Duration = Duration::from_millis(40);
/// Turbo buttons are down for this many frames, and then up for as many.
const TURBO_FRAMES: u64 = 2;
const MOST_RUN_AHEAD: u8 = 4;

#[derive(Default)]
pub struct Transport {
    pub mouse: Mouse,
    /// Frames that the user has asked for one by one.
    pub steps_due: u32,
    /// The samples that the sound device has yet to get.
    pub sound: Vec<i16>,
    pacer: Pacer,
    was_running: bool,
    /// Buttons that were down at some time since the last frame.
    tapped: [Buttons; 4],
    /// A copy of the console that has run ahead of the game.
    ahead: Option<Console>,
}

/// What frames are run in.
pub struct Stage<'a> {
    pub player: &'a mut Player,
    pub practice: Option<&'a mut Practice>,
}

/// What the user's hands do in this turn.
struct Hands {
    pads: [Buttons; 4],
    turbo: [Buttons; 4],
    keys: BTreeSet<String>,
    rewinds: bool,
    hurries: bool,
}

impl Hands {
    fn read(settings: &Settings, desk: &Desk, keyboard: Option<&InputState>) -> Self {
        let of_pad = |pad: usize, prefix: &str| {
            let gamepad = desk.gamepads.get(pad).map_or(&[][..], Vec::as_slice);
            input::buttons(
                &settings.players[pad % 2],
                prefix,
                keyboard.filter(|_| pad < 2),
                gamepad,
            )
        };
        let is_held = |action| {
            let on_keyboard = keyboard.is_some_and(|input| hotkeys::is_held(settings, action, input));
            on_keyboard || hotkeys::is_held_on_gamepad(settings, action, &desk.gamepads)
        };
        let keys_down = keyboard.iter().flat_map(|input| &input.keys_down);
        Self {
            pads: std::array::from_fn(|pad| of_pad(pad, "")),
            turbo: std::array::from_fn(|pad| of_pad(pad, "turbo_")),
            keys: keys_down.map(|key| key.name().to_owned()).collect(),
            rewinds: is_held(Action::Rewind),
            hurries: is_held(Action::Hurry),
        }
    }
}

/// The right mouse button shoots past the screen.
fn zapper_of(mouse: Mouse) -> Zapper {
    let [left, right, _] = mouse.buttons;
    let is_on_screen = !right && (0..256).contains(&mouse.x);
    let y = u8::try_from(mouse.y).ok().filter(|_| is_on_screen);
    Zapper {
        x: mouse.x as u8,
        y: y.unwrap_or(255),
        trigger: left || right,
    }
}

impl Transport {
    pub fn run(
        &mut self,
        Stage { player, mut practice }: Stage,
        settings: &Settings,
        desk: &Desk,
        context: &Context,
        elapsed: Duration,
        has_keyboard: bool,
    ) {
        let hands = context.input(|input| Hands::read(settings, desk, has_keyboard.then_some(input)));
        player.session.set_desk(self.mouse, hands.keys.clone());
        player.continue_seek(SEEK_SLICE);
        if player.seeking().is_some() {
            context.request_repaint();
            return;
        }
        let is_in_front = context.input(|input| input.focused) || !settings.pause_when_unfocused;
        let is_running = hands.rewinds || !player.paused && is_in_front;
        let speed = match (hands.hurries, desk.is_slow) {
            (true, _) => FAST_SPEED,
            (_, true) => SLOW_SPEED,
            _ => f64::from(settings.speed).clamp(0.1, FAST_SPEED),
        };
        let rate = player.session.host().console.region().frames_per_second() * speed;
        // The time spent paused is owed nothing.
        let due = match (std::mem::replace(&mut self.was_running, is_running), is_running) {
            (true, true) => self.pacer.frames_due(elapsed, rate),
            (false, true) => 1,
            (_, false) => 0,
        };
        player.session.set_outputs(Outputs {
            picture: true,
            sound: is_running && speed == 1.0,
        });
        for (tapped, held) in self.tapped.iter_mut().zip(hands.pads) {
            *tapped = if is_running { *tapped | held } else { held };
        }

        let steps = std::mem::take(&mut self.steps_due);
        if hands.rewinds && due > 0 {
            player.seek(player.shown_frame().saturating_sub(u64::from(due) * REWIND_SPEED));
        }
        let frames = if hands.rewinds { 0 } else { due + steps };
        for index in 0..frames {
            if player.paused && index >= steps {
                break;
            }
            self.run_frame(player, &hands);
            if let Some(practice) = &mut practice {
                let seen = practice.see_frame(player, settings.retry_on_failure);
                player.report(seen, "");
            }
        }

        // The overlay is of the frame that really ran, so it would trail a picture from further on.
        let shows_shapes =
            player.microscope.overlay && (player.session.has_scripts() || player.session.records_tests());
        let needs_own_picture = shows_shapes || settings.all_sprites || practice.is_some();
        if settings.run_ahead == 0 || player.paused || hands.rewinds || needs_own_picture || player.is_playing_movie() {
            self.ahead = None;
        } else if frames > 0 {
            self.run_ahead(player, settings.run_ahead.min(MOST_RUN_AHEAD));
        }
        if is_running {
            context.request_repaint_after(self.pacer.time_to_next(rate));
        }
    }

    fn run_frame(&mut self, player: &mut Player, hands: &Hands) {
        let mut input = Input {
            pads: std::mem::take(&mut self.tapped),
            ..Input::default()
        };
        let is_turbo_down = (player.session.frame() / TURBO_FRAMES).is_multiple_of(2);
        for (pad, buttons) in input.pads.iter_mut().enumerate() {
            *buttons |= hands.pads[pad];
            if is_turbo_down {
                *buttons |= hands.turbo[pad];
            }
        }
        if player.session.host().console.ports() == Ports::Zapper {
            input.zapper = zapper_of(self.mouse);
        }
        player.advance(input);
        self.sound.extend(player.session.host().console.samples());
    }

    fn run_ahead(&mut self, player: &mut Player, frames: u8) {
        let state = player.session.snapshot();
        let power_on = player.session.take().start.power_on;
        let console = self
            .ahead
            .get_or_insert_with(|| Console::new(&player.session.game().rom, power_on));
        console.restore(&state);
        for frame in 1..=frames {
            console.set_outputs(Outputs {
                picture: frame == frames,
                sound: false,
            });
            console.run_frame();
        }
    }

    pub fn forget_game(&mut self) {
        self.ahead = None;
    }

    /// The picture to show, without the overlay.
    pub fn picture(&self, player: &Player, settings: &Settings) -> Canvas {
        if let Some(console) = &self.ahead {
            return player.session.host().palette.paint(console.picture());
        }
        let mut picture = player.session.render(None, 1);
        if settings.all_sprites {
            sprites::paint_dropped(&mut picture, &player.session.host());
        }
        picture
    }
}
