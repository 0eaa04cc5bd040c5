//! The object that a harm came from, found by moving it.

use hitscope_collide::Rect;
use hitscope_core::Buttons;
use hitscope_session::backdrop;
use rayon::prelude::*;

use super::contact::{Crisis, Inquiry};
use super::lineup::Lineup;
use crate::trial::{Cell, Trial};

/// The pixels that one unit of an object's byte may stand for.
const SCALES: [i32; 4] = [1, 4, 16, 32];

impl Inquiry<'_> {
    /// `cells` are those that lead away.
    pub fn culprit(&self, lineup: &Lineup, cells: &[Cell]) -> Option<Rect> {
        if !lineup.is_player_sighted && lineup.crisis.escapes.least().is_none() {
            // What the controller moves may as well be a shot as the player, so no culprit can be told from it.
            return None;
        }
        let follows = |cell: &Cell| self.can_follow_player(lineup.crisis, *cell);
        let followers: Vec<Cell> = cells.par_iter().copied().filter(follows).collect();
        let is_foreign = |area: &Rect| !self.goes_with_player(lineup, *area);
        // A game may test other bytes than those that it draws by.
        let by_place = || {
            let nearest = lineup.nearest_to_danger();
            nearest.filter(|area| lineup.is_escape_seen && !followers.is_empty() && is_foreign(area))
        };
        let is_close = |area: &Rect| area.overlaps(lineup.player.area.grown(8));
        let of_followers = lineup.nearest_compared(&followers).or_else(by_place);
        if lineup.crisis.escapes.are_too_far() {
            // Blinking can end deep within a foe, but that needs the stronger proof.
            return of_followers;
        }
        let bystander = || {
            lineup
                .bystander()
                .filter(|area| !lineup.has_blind_escape() && is_foreign(area))
        };
        let of_any_byte = of_followers.or_else(|| lineup.nearest_moved_by(cells).filter(is_close));
        of_any_byte.or_else(bystander)
    }

    /// Whether these sprites are gone whenever other input has taken the player elsewhere, as its sword is.
    fn goes_with_player(&self, lineup: &Lineup, area: Rect) -> bool {
        const LEAD: u64 = 20;

        let frame = lineup.crisis.frame;
        let own_view = lineup.survey.own_view();
        let palettes_in = |place: Rect| {
            let within = own_view.sprites.iter().filter(move |it| place.union(it.area) == place);
            within.map(|it| it.palette)
        };
        // A shot that is aimed at the player is gone then too.
        if !palettes_in(area).all(|palette| palettes_in(lineup.player.area).any(|own| own == palette)) {
            return false;
        }
        let stays_without_player = |way: Buttons| {
            let mut trial = Trial::at(self.footage, self.footage.before(frame, LEAD));
            trial.press_for(way, (frame + 1 - trial.frame()) as u32);
            let view = trial.watch_frame(way);
            let shift = backdrop::scrolled(own_view.scroll, view.scroll);
            let is_taken = |place: Rect| {
                view.sprites
                    .iter()
                    .any(|it| it.area.moved(shift).overlaps(place.grown(-2)))
            };
            (!is_taken(lineup.player.area)).then(|| is_taken(area.grown(4)))
        };
        let ways = [Buttons::LEFT, Buttons::RIGHT, Buttons::empty()];
        let stays: Vec<bool> = ways.into_iter().filter_map(stays_without_player).collect();
        !stays.is_empty() && stays.iter().filter(|&&stays| !stays).count() * 2 >= stays.len()
    }

    fn is_silent_with(&self, mut trial: Trial, cell: Cell, units: i32) -> bool {
        trial.set(cell, trial.get(cell).wrapping_add(units as u8));
        self.alarm.stays_silent(trial, 0)
    }

    /// The bytes, other than the player's, that take the harm away as a position would.
    pub fn cells_that_lead_away(&self, crisis: &Crisis) -> Vec<Cell> {
        let frames = self.alarm.frame - crisis.frame + 1;
        let mut cells = Trial::at(self.footage, crisis.frame).live_cells(frames);
        cells.retain(|cell| crisis.player.cells().all(|own| own != *cell));
        let avoids = |cell: Cell, units: i32| self.is_silent_with(Trial::at(self.footage, crisis.frame), cell, units);
        // A position has a way that leads deeper in. A byte that avoids the harm with any other value is something else.
        let matters = |&cell: &Cell| {
            let leads_away = [-40, 40, 3].into_iter().any(|units| avoids(cell, units));
            leads_away && !(avoids(cell, -1) && avoids(cell, 1))
        };
        cells.into_par_iter().filter(matters).collect()
    }

    /// Whether the harm comes after all if the player escapes and the byte is moved as far the same way. Then the game
    /// compares the two, as it does with an object and not with a tile.
    fn can_follow_player(&self, crisis: &Crisis, cell: Cell) -> bool {
        const LEAPS: [i32; 4] = [-16, 16, -32, 32];

        let played = || Trial::at(self.footage, crisis.frame);
        let follows = |axis: usize, pixels: i32| {
            let escaped = || crisis.player.moved(self.footage, crisis.frame, axis, pixels);
            let is_escape_with = |units: i32| escaped().is_some_and(|trial| self.is_silent_with(trial, cell, units));
            // A size brings the harm back too, but it cannot pass the player by.
            let is_position = |units: i32| {
                !is_escape_with(units)
                    && is_escape_with(-units)
                    && self.is_silent_with(played(), cell, -units)
                    && self.is_silent_with(played(), cell, 4 * units)
            };
            is_escape_with(0) && SCALES.into_iter().any(|scale| is_position(pixels / scale))
        };
        LEAPS.into_iter().any(|pixels| follows(0, pixels) || follows(1, pixels))
    }
}
