//! What the player touched at the moment that decided a harm.

use hitscope_collide::Rect;
use hitscope_session::backdrop::Tile;
use rayon::prelude::*;

use super::contact::{Crisis, Inquiry};
use super::shapes::{self, Escapes};
use super::{Cause, Escape, Harm};
use crate::player::levers::{Figure, Lever, Survey, clusters, likeness};
use crate::trial::{Cell, Trial};

/// A figure whose middle is below this line has left the screen.
pub(super) const BOTTOM: f32 = 228.0;

impl Inquiry<'_> {
    pub fn explain_crisis(&self, crisis: &Crisis) -> Harm {
        let Crisis { frame, escapes, .. } = *crisis;
        let mut harm = self.harm(crisis.decision, frame);
        harm.escape = escapes.least().map(|[dx, dy]| Escape { dx, dy, frame });
        let has_escape = harm.escape.is_some();

        let survey = Survey::new(self.footage, frame, crisis.decision.map(|(_, edge)| edge));
        let reckoned = crisis.player.reckoned(self.footage, frame);
        let sighted = sighted_figure(&survey, crisis, reckoned.area);
        let player = sighted.unwrap_or(reckoned);
        let others = other_sprites(&survey, player);
        let danger = shapes::of_terrain(player.area, &escapes, survey.own_view().scroll);

        // Sprites that are fixed, or swing about something else, have no bytes of their own to find.
        let is_in_the_way = |area: &Rect| {
            let is_touching = area.overlaps(player.area.grown(2)) && escapes.lead_away(player.area, *area);
            is_touching || has_escape && sighted.is_some() && area.overlaps(danger)
        };
        let bystander = || others.iter().copied().find(is_in_the_way);
        // With no escape to show where the danger is, it is terrain only if it can be nothing else.
        let is_alone = others.iter().all(|area| !area.overlaps(player.area.grown(-2)));
        let is_in_terrain = sighted.is_some() && (has_escape || is_alone && harm.branch.is_some());

        if !has_escape && self.alarm.is_inevitable(self.footage) {
            harm.set_touch(Cause::Other, player.area, None);
        } else if has_fallen(player.area, &escapes) {
            harm.set_touch(Cause::Fall, player.area, None);
            // The branch that ends a fall cannot be proved, as the player stays out of sight without it.
            harm.frame = frame;
        } else if let Some(culprit) = self.culprit(&survey, crisis, player).or_else(bystander) {
            let [player, by] = shapes::of_objects(player.area, culprit, &escapes);
            harm.set_touch(Cause::Object, player, Some(by));
        } else if is_in_terrain && has_scenery(&survey.tiles(), danger) {
            harm.set_touch(Cause::Terrain, player.area, Some(danger));
        }
        harm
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

        let levers = survey.levers(&cells);
        let moves_player = |cell: Cell| {
            let is_player = |it: &Lever| it.cell == cell && it.figure.is_part_of(player);
            levers.iter().any(is_player)
        };
        let others = levers.iter().filter(|it| !it.scrolls && !moves_player(it.cell));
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
        let moved = survey.levers_in(cell).into_iter();
        let nearest = moved.map(|it| it.figure).min_by_key(distance);
        nearest.filter(|figure| distance(figure) <= reach)
    };
    let figures = player.cells().filter_map(sight);
    let size = |area: Rect| area.w * area.h;
    let is_as_large = |it: &Figure| (size(reckoned) / 3..=size(reckoned) * 4).contains(&size(it.area));
    clusters(figures).into_iter().filter(is_as_large).min_by_key(distance)
}

fn other_sprites(survey: &Survey, player: Figure) -> Vec<Rect> {
    let sprites = survey.own_view().sprites.iter().map(Figure::of);
    let others = clusters(sprites.filter(|sprite| !sprite.is_part_of(player)));
    others.into_iter().map(|other| other.area).collect()
}

/// Whether an area has tiles other than one that fills most of the screen, as a sky does.
fn has_scenery(tiles: &[Tile], area: Rect) -> bool {
    let mut counts = [0; 256];
    for tile in tiles {
        counts[usize::from(tile.number)] += 1;
    }
    let is_plain = |tile: &Tile| counts[usize::from(tile.number)] * 2 > tiles.len();
    let mut within = tiles
        .iter()
        .filter(|tile| area.grown(5).contains([tile.x + 4, tile.y + 4]));
    within.any(|tile| !is_plain(tile))
}
