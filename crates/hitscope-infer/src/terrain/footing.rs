//! Holds a learnt map against the real play, in which the player is not inside a wall and does not stand on air.

use hitscope_collide::Rect;
use hitscope_session::backdrop::Tile;

use super::{Looks, Share};

/// Longer than the top of any jump.
pub(super) const FRAMES_AT_REST: u64 = 10;
/// Fewer moments than this prove nothing against a map.
const LEAST_MOMENTS: u32 = 5;
/// A player may pass behind a pillar, or through a door that looks like a wall.
const LEAST_IN_THE_OPEN: f64 = 0.8;
/// A player may rest on a ladder, or on a platform that is a sprite.
const LEAST_SUPPORTED: f64 = 0.6;

/// The looks of the tiles at the player, at one moment of the play.
pub(super) struct Footing {
    body: Vec<u32>,
    /// Only if the player neither rises nor falls.
    ground: Option<Vec<u32>>,
}

fn looks_in(tiles: &[Tile], area: Rect) -> Vec<u32> {
    let mut looks = Vec::new();
    for tile in tiles {
        let square = Rect {
            x: tile.x,
            y: tile.y,
            w: 8,
            h: 8,
        };
        if square.overlaps(area) {
            looks.push(tile.look);
        }
    }
    looks
}

impl Footing {
    pub fn of(tiles: &[Tile], figure: Rect, is_at_rest: bool) -> Self {
        let feet = figure.y + figure.h;
        let shins = Rect {
            x: figure.x + figure.w / 2 - 2,
            y: feet - 6,
            w: 4,
            h: 1,
        };
        let below_feet = Rect {
            y: feet + 3,
            h: 1,
            ..figure
        };
        Self {
            body: looks_in(tiles, shins),
            ground: is_at_rest.then(|| looks_in(tiles, below_feet)),
        }
    }
}

/// In some games every wall hurts.
const WALLS: [&str; 3] = ["solid", "platform", "hazard"];

/// Whether a map has both walls and room, and agrees with the play. In a game without `gravity`, nothing needs to be under the player.
pub(super) fn bear_out(footings: &[Footing], map: &Looks, gravity: bool) -> bool {
    let are_all = |looks: &[u32], class: &str| {
        let members = map.get(class);
        looks
            .iter()
            .all(|look| members.is_some_and(|members| members.contains(look)))
    };
    let is_told_apart = map.contains_key("open") && WALLS.iter().any(|&class| map.contains_key(class));
    let mut in_the_open = Share::default();
    let mut supported = Share::default();
    for footing in footings.iter().filter(|footing| !footing.body.is_empty()) {
        in_the_open.add(Some(!are_all(&footing.body, "solid")));
        if let Some(ground) = footing.ground.as_ref().filter(|ground| gravity && !ground.is_empty()) {
            supported.add(Some(!are_all(ground, "open")));
        }
    }
    let holds = |share: Share, least: f64| share.all < LEAST_MOMENTS || share.is_at_least(least);
    is_told_apart && holds(in_the_open, LEAST_IN_THE_OPEN) && holds(supported, LEAST_SUPPORTED)
}

#[cfg(test)]
mod tests {
    use super::*;

    const SKY: u32 = 1;
    const BRICK: u32 = 2;

    fn map(open: u32, solid: u32) -> Looks {
        Looks::from([("open", [open].into()), ("solid", [solid].into())])
    }

    fn play(body: u32, ground: u32) -> Vec<Footing> {
        let footing = |_| Footing {
            body: vec![body],
            ground: Some(vec![ground]),
        };
        (0..10).map(footing).collect()
    }

    #[test]
    fn a_map_must_agree_with_where_the_player_has_been() {
        assert!(bear_out(&play(SKY, BRICK), &map(SKY, BRICK), true));
        assert!(!bear_out(&play(BRICK, BRICK), &map(SKY, BRICK), true));
        assert!(!bear_out(&play(SKY, SKY), &map(SKY, BRICK), true));
    }

    #[test]
    fn seen_from_above_the_player_needs_no_floor() {
        assert!(bear_out(&play(SKY, SKY), &map(SKY, BRICK), false));
    }
}
