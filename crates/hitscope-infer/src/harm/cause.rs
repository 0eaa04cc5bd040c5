//! What the player touched at the moment that decided a harm.

use hitscope_collide::Rect;
use hitscope_session::backdrop::Tile;

use super::contact::{Crisis, Inquiry};
use super::lineup::Lineup;
use super::shapes::{self, Escapes};
use super::{Cause, Escape, Harm, Signal};
use crate::player::levers::Survey;

/// A figure whose middle is below this line has left the screen.
pub(super) const BOTTOM: f32 = 228.0;

impl Inquiry<'_> {
    pub fn explain_crisis(&self, crisis: &Crisis) -> Harm {
        let Crisis { frame, escapes, .. } = *crisis;
        let mut harm = self.harm(crisis.decision, frame);
        harm.escape = escapes.least().map(|[dx, dy]| Escape { dx, dy, frame });

        let survey = Survey::new(self.footage, frame, crisis.decision.map(|(_, edge)| edge));
        let lineup = Lineup::of(self.footage, &survey, crisis);
        let player = lineup.player.area;
        let is_fall_of_whole = || harm.escape.is_none() && has_fallen(lineup.whole_player(), &escapes);
        if harm.escape.is_none() && self.alarm.is_inevitable(self.footage) {
            harm.set_touch(Cause::Other, player, None);
            harm.player.take_if(|_| !lineup.is_player_sighted);
        } else if has_fallen(player, &escapes) || is_fall_of_whole() {
            harm.set_touch(Cause::Fall, player, None);
            // The branch that ends a fall cannot be proved, as the player stays out of sight without it.
            harm.frame = frame;
            harm.picture = self.last_picture(frame);
        } else {
            self.explain_touch(&lineup, &mut harm);
        }
        harm
    }

    fn explain_touch(&self, lineup: &Lineup, harm: &mut Harm) {
        let escapes = &lineup.crisis.escapes;
        let player = lineup.player.area;
        let positions = self.cells_that_lead_away(lineup.crisis);
        // If no place of anything matters, nothing was touched.
        if positions.is_empty() && harm.escape.is_none() {
            return;
        }
        if let Some(culprit) = self.culprit(lineup, &positions) {
            let [player, by] = shapes::of_objects(player, lineup.whole_figure(culprit), escapes);
            harm.set_touch(Cause::Object, player, Some(by));
        } else if !escapes.are_too_far() && is_in_terrain(lineup, harm) {
            harm.set_touch(Cause::Terrain, player, Some(lineup.danger));
        }
    }
}

fn is_in_terrain(lineup: &Lineup, harm: &Harm) -> bool {
    let is_proved = match (harm.escape, &harm.branch) {
        (Some(_), Some(_)) => true,
        // A move can put off the start of a cut scene too.
        (Some(_), None) => !matches!(harm.signal, Signal::Takes(_)),
        // With no escape to show where the danger is, it is terrain only if it can be nothing else.
        (None, Some(_)) => lineup.is_player_alone(),
        (None, None) => false,
    };
    let may_be_object = lineup.has_blind_escape() && lineup.bystander().is_some();
    is_proved && !may_be_object && lineup.is_player_sighted && has_scenery(&lineup.survey.tiles(), lineup.danger)
}

/// Some games end a fall while the player can still be seen. Then no move to the side is any help.
fn has_fallen(player: Rect, escapes: &Escapes) -> bool {
    let is_at_the_edge = (player.y + player.h) as f32 > BOTTOM && escapes.0[0] == [None, None];
    player.centre()[1] >= BOTTOM || is_at_the_edge && escapes.0[1][0].is_some()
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
