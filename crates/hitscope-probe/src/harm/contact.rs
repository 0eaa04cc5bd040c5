//! Works back from a signal to the frame that decided it, and to what the player touched.

use hitscope_collide::Rect;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::shapes::{self, Escapes};
use super::signal::{Alarm, new_edges};
use super::{Branch, Cause, Escape, Harm};
use crate::trials::control::has_control;
use crate::trials::figures::{Coordinate, Figure, Survey, clusters, likeness};
use crate::trials::footage::Footage;
use crate::trials::player::Player;
use crate::trials::trial::{Cell, Edge, Trial};

/// The signal may come this many frames after the touch.
const LONGEST_DELAY: u64 = 12;
/// A game may run a test, or act on one, only every few frames.
pub(super) const LONGEST_PAUSE: u64 = 4;
const FURTHEST_ESCAPE: i32 = 48;
/// A figure whose middle is below this line has left the screen.
const BOTTOM: f32 = 228.0;

pub(super) struct Inquiry<'a> {
    pub footage: &'a Footage<'a>,
    pub alarm: Alarm,
    /// How long after its time the signal must stay away. A move can also just put it off.
    pub silent_frames: u64,
}

/// The moment that decided the harm, and how it could have gone otherwise.
struct Crisis {
    player: Player,
    /// The last frame before which moving the player avoids the harm, or else that of the deciding branch.
    frame: u64,
    escapes: Escapes,
    decision: Option<(u64, Edge)>,
}

impl Inquiry<'_> {
    pub fn explain(&self) -> Harm {
        let mut likeliest: Option<Player> = None;
        for frame in self.sightings() {
            let guesses = Player::guesses(self.footage, frame);
            if let Some(crisis) = self.crisis_among(&guesses) {
                return self.explain_crisis(&crisis);
            }
            let is_whole = |player: &Player| player.coordinates.iter().all(Option::is_some);
            likeliest = likeliest.or(guesses.into_iter().find(is_whole));
        }

        let start = self.footage.before(self.alarm.frame, LONGEST_PAUSE);
        let edges = new_edges(self.footage, start, self.alarm.frame + 1);
        let decision = self.alarm.deciding_edge(self.footage, &edges);
        let frame = decision.map_or(self.alarm.frame, |(frame, _)| frame);
        let in_sight = || (1..=3).find_map(|lead| Player::by_sight(self.footage, self.footage.before(frame, lead)));
        let Some(player) = likeliest.or_else(in_sight) else {
            return self.harm(decision, frame);
        };
        self.explain_crisis(&Crisis {
            player,
            frame,
            escapes: Escapes::default(),
            decision,
        })
    }

    /// Frames in which to look for the player, who can be steered in them. One who falls is out of sight at the end.
    fn sightings(&self) -> Vec<u64> {
        const MOST: usize = 4;
        const LEAST_APART: u64 = 8;

        let leads = [14, 5].into_iter().chain((24..170).step_by(3));
        let mut frames: Vec<u64> = Vec::new();
        for frame in leads.map(|lead| self.footage.before(self.alarm.frame, lead)) {
            let apart = LEAST_APART * frames.len() as u64;
            let is_apart = frames.iter().all(|other| other.abs_diff(frame) >= apart);
            if frames.len() < MOST && is_apart && has_control(&mut Trial::at(self.footage, frame)) {
                frames.push(frame);
            }
        }
        frames
    }

    fn avoids(&self, player: &Player, frame: u64, axis: usize, pixels: i32, later: u64) -> bool {
        let trial = player.moved(self.footage, frame, axis, pixels);
        trial.is_some_and(|trial| self.alarm.stays_silent(trial, later))
    }

    fn crisis_among(&self, guesses: &[Player]) -> Option<Crisis> {
        let (likeliest, others) = guesses.split_first()?;
        if likeliest.reckoned(self.footage, self.alarm.frame).area.centre()[1] >= BOTTOM {
            // No move ends a fall, so one that puts its end off must do.
            let of_fall = Inquiry {
                silent_frames: 0,
                ..*self
            };
            return of_fall
                .crisis_of(likeliest)
                .filter(|_| self.silent_frames <= LONGEST_PAUSE);
        }
        let is_prompt = |it: &Crisis| {
            it.decision
                .is_none_or(|(decided, _)| decided <= it.frame + LONGEST_PAUSE)
        };
        let of_others = || {
            others
                .iter()
                .filter_map(|player| self.crisis_of(player))
                .find(is_prompt)
        };
        self.crisis_of(likeliest).or_else(of_others)
    }

    fn crisis_of(&self, player: &Player) -> Option<Crisis> {
        let frame = self.last_chance(player)?;
        let escapes = self.escapes(player, frame);
        if escapes.are_too_close() {
            return None;
        }
        let decision = self.deciding_edge(player, frame, escapes.least()?);

        // An early move can change the player's whole course. Only new code shows that the harm began so early.
        let (decided, edge) = decision.map_or((frame, None), |(frame, edge)| (frame, Some(edge)));
        let is_new = || {
            new_edges(self.footage, decided, decided + 1)
                .iter()
                .any(|&(_, new)| Some(new) == edge)
        };
        let is_credible = decided + LONGEST_PAUSE >= self.alarm.frame || is_new();
        is_credible.then(|| Crisis {
            player: player.clone(),
            frame,
            escapes,
            decision,
        })
    }

    fn last_chance(&self, player: &Player) -> Option<u64> {
        const LEAPS: [i32; 8] = [-16, 16, -32, 32, -8, 8, -4, 4];

        let can_escape = |&frame: &u64| {
            let avoids = |axis| {
                LEAPS
                    .iter()
                    .any(|&leap| self.avoids(player, frame, axis, leap, self.silent_frames))
            };
            avoids(0) || avoids(1)
        };
        let frames = self.footage.before(self.alarm.frame, LONGEST_DELAY)..=self.alarm.frame;
        frames.rev().find(can_escape)
    }

    fn escapes(&self, player: &Player, frame: u64) -> Escapes {
        let least = |axis: usize, sign: i32| {
            let avoids = |&pixels: &i32| self.avoids(player, frame, axis, pixels * sign, 0);
            (1..=FURTHEST_ESCAPE).find(avoids)
        };
        Escapes([0, 1].map(|axis| [least(axis, -1), least(axis, 1)]))
    }

    /// The first edge that the play takes and the escape does not, and without which there is no harm.
    fn deciding_edge(&self, player: &Player, frame: u64, escape: [i32; 2]) -> Option<(u64, Edge)> {
        let axis = usize::from(escape[0] == 0);
        let mut escaped = player.moved(self.footage, frame, axis, escape[axis])?;
        let mut played = Trial::at(self.footage, frame);
        let mut known = FxHashSet::default();
        let mut edges = Vec::new();
        // Frame by frame, as the escape may only put the harm off.
        for end in frame + 1..=self.alarm.frame + 1 {
            escaped.new_edges(end, &mut known);
            edges.extend(played.new_edges(end, &mut known));
        }
        self.alarm.deciding_edge(self.footage, &edges)
    }

    fn explain_crisis(&self, crisis: &Crisis) -> Harm {
        let Crisis { frame, escapes, .. } = *crisis;
        let mut harm = self.harm(crisis.decision, frame);
        harm.escape = escapes.least().map(|[dx, dy]| Escape { dx, dy, frame });

        let survey = Survey::new(self.footage, frame, crisis.decision.map(|(_, edge)| edge));
        let reckoned = crisis.player.reckoned(self.footage, frame);
        let sighted = sighted_figure(&survey, crisis, reckoned.area);
        let player = sighted.unwrap_or(reckoned);
        let touching = touching_sprites(&survey, player);
        let fits_escapes = |area: &Rect| escapes.lead_away(player.area, *area);
        // Sprites that are fixed, or swing about something else, have no bytes of their own.
        let bystander = || touching.iter().copied().find(fits_escapes);

        let is_alone = touching.iter().all(|area| !area.overlaps(player.area.grown(-2)));
        let has_escape = harm.escape.is_some();
        if !has_escape && self.alarm.is_inevitable(self.footage) {
            harm.set_touch(Cause::Other, player.area, None);
        } else if let Some(culprit) = self.culprit(&survey, crisis, player).or_else(bystander) {
            let [player, by] = shapes::of_objects(player.area, culprit, &escapes);
            harm.set_touch(Cause::Object, player, Some(by));
        } else if has_fallen(player.area, &escapes) {
            harm.set_touch(Cause::Fall, player.area, None);
            // The branch that ends a fall cannot be proved, as the player stays out of sight without it.
            harm.frame = frame;
        } else if sighted.is_some() && (has_escape || is_alone && harm.branch.is_some()) {
            let by = shapes::of_terrain(player.area, &escapes, survey.own_view().scroll);
            harm.set_touch(Cause::Terrain, player.area, Some(by));
        }
        harm
    }

    fn harm(&self, decision: Option<(u64, Edge)>, otherwise: u64) -> Harm {
        let branch = |(frame, edge): (u64, Edge)| {
            let mut trial = Trial::at(self.footage, frame);
            Branch {
                edge,
                instruction: trial.instruction_of(edge),
            }
        };
        Harm {
            frame: decision.map_or(otherwise, |(frame, _)| frame),
            cause: Cause::Unknown,
            player: None,
            by: None,
            exact: false,
            overlap: None,
            escape: None,
            branch: decision.map(branch),
            signal: self.alarm.signal,
        }
    }

    /// The sprites nearest to the player that take the harm with them when they are moved away.
    fn culprit(&self, survey: &Survey, crisis: &Crisis, player: Figure) -> Option<Rect> {
        // A box can be larger than its sprites, but without an escape there is too little to say so.
        let reach = if crisis.escapes.least().is_some() { 24 } else { 1 };
        let frames = self.alarm.frame - crisis.frame + 1;
        let mut cells = Trial::at(self.footage, crisis.frame).live_cells(frames);
        cells.retain(|cell| crisis.player.cells().all(|own| own != *cell));
        let avoids = |cell: Cell, units: i8| {
            let mut trial = Trial::at(self.footage, crisis.frame);
            trial.set(cell, trial.get(cell).wrapping_add_signed(units));
            self.alarm.stays_silent(trial, 0)
        };
        // A position has a way that leads deeper in. A byte that avoids the harm with any other value is something else.
        let matters = |&cell: &Cell| {
            let leads_away = [-40, 40, 3].into_iter().any(|units| avoids(cell, units));
            leads_away && !(avoids(cell, -1) && avoids(cell, 1))
        };
        let cells: Vec<Cell> = cells.into_par_iter().filter(matters).collect();

        let coordinates = survey.coordinates(&cells);
        let moves_player = |cell: Cell| {
            let is_player = |it: &Coordinate| it.cell == cell && it.figure.is_part_of(player);
            coordinates.iter().any(is_player)
        };
        let others = coordinates.iter().filter(|it| !it.scrolls && !moves_player(it.cell));
        let areas = others.map(|it| it.figure.area);
        let near = areas.filter(|area| area.overlaps(player.area.grown(reach)));
        let apart = near.filter(|&area| reach > 1 || likeness(area, player.area) < 0.5);
        apart.min_by_key(|area| area.gaps(player.area).into_iter().max())
    }
}

/// Some games end a fall while the player can still be seen. Then no move to the side is any help.
fn has_fallen(player: Rect, escapes: &Escapes) -> bool {
    let is_at_the_edge = (player.y + player.h) as f32 > BOTTOM && escapes.0[0] == [None, None];
    player.centre()[1] >= BOTTOM || is_at_the_edge && escapes.0[1][0].is_some()
}

/// The player's sprites in the survey's frame.
fn sighted_figure(survey: &Survey, crisis: &Crisis, reckoned: Rect) -> Option<Figure> {
    const FASTEST_SCROLL: i32 = 4;

    let player = &crisis.player;
    let reach = 24 + FASTEST_SCROLL * crisis.frame.abs_diff(player.seen) as i32;
    let distance = |it: &Figure| (it.area.x - reckoned.x).abs().max((it.area.y - reckoned.y).abs());
    let sight = |cell: Cell| {
        let moved = survey.coordinates_in(cell).into_iter();
        let nearest = moved.map(|it| it.figure).min_by_key(distance);
        nearest.filter(|figure| distance(figure) <= reach)
    };
    let figures = player.cells().filter_map(sight);
    let size = |area: Rect| area.w * area.h;
    let is_as_large = |it: &Figure| (size(reckoned) / 3..=size(reckoned) * 4).contains(&size(it.area));
    clusters(figures).into_iter().filter(is_as_large).min_by_key(distance)
}

fn touching_sprites(survey: &Survey, player: Figure) -> Vec<Rect> {
    let sprites = survey.own_view().sprites.iter().map(Figure::of);
    let others = clusters(sprites.filter(|sprite| !sprite.is_part_of(player)));
    let areas = others.into_iter().map(|other| other.area);
    areas.filter(|area| area.overlaps(player.area.grown(2))).collect()
}
