//! The figures on screen at the moment that decided a harm: which is the player, and which may be the culprit.

use hitscope_collide::Rect;

use super::contact::Crisis;
use super::shapes;
use crate::player::levers::{Figure, Survey, clusters, likeness};
use crate::trial::{Cell, Footage, Shown};

pub(super) struct Lineup<'a> {
    pub survey: &'a Survey<'a>,
    pub crisis: &'a Crisis,
    pub player: Figure,
    /// If not, it is where its bytes have led since it was last seen.
    pub is_player_sighted: bool,
    /// Whether the bytes that give the escape move its sprites too.
    pub is_escape_seen: bool,
    /// Where the escapes lead away from.
    pub danger: Rect,
    /// The figures that do not look like a part of the player.
    others: Vec<Rect>,
    /// The figures that do not go along with an escape.
    left_behind: Vec<Rect>,
}

impl<'a> Lineup<'a> {
    pub fn of(footage: &Footage, survey: &'a Survey<'a>, crisis: &'a Crisis) -> Self {
        let reckoned = crisis.player.reckoned(footage, crisis.frame);
        let mut left_behind = sprites_left_behind(survey, crisis);
        let sighted = sighted_figure(survey, crisis, reckoned.area);
        let sighted = sighted.or_else(|| leaping_figure(survey, crisis, &left_behind));
        let player = sighted.unwrap_or(reckoned);
        let others = other_sprites(survey, player);
        let has_leapt = |it: &Shown| it.area.overlaps(player.area) && !it.is_among(&left_behind);
        let is_escape_seen = survey.own_view().sprites.iter().any(has_leapt);
        let left_behind = if !is_escape_seen {
            others.clone()
        } else {
            // A shot or a foe may be gone with the touch.
            let earlier = Survey::new(footage, footage.before(crisis.frame, 2), None);
            left_behind.extend(sprites_left_behind(&earlier, crisis));
            let figures = clusters(left_behind.iter().map(Figure::of));
            figures.into_iter().map(|figure| figure.area).collect()
        };
        Self {
            survey,
            crisis,
            player,
            is_player_sighted: sighted.is_some(),
            danger: shapes::of_terrain(player.area, &crisis.escapes, survey.own_view().scroll),
            is_escape_seen,
            others,
            left_behind,
        }
    }

    /// An escape that does not move the player's sprites cannot tell a bystander from the terrain behind it.
    pub fn has_blind_escape(&self) -> bool {
        self.crisis.escapes.least().is_some() && !self.is_escape_seen
    }

    /// The player's bytes may move just one of its sprites. This adds the neighbours that have the same palette.
    pub fn whole_player(&self) -> Rect {
        let sprites = &self.survey.own_view().sprites;
        let own = sprites.iter().find(|sprite| sprite.area == self.player.area);
        let alike = sprites
            .iter()
            .filter(|sprite| own.is_some_and(|own| own.palette == sprite.palette));
        let mut figures = clusters(alike.map(Figure::of)).into_iter().map(|figure| figure.area);
        figures
            .find(|area| area.overlaps(self.player.area))
            .unwrap_or(self.player.area)
    }

    pub fn is_player_alone(&self) -> bool {
        self.others
            .iter()
            .all(|area| !area.overlaps(self.player.area.grown(-2)))
    }

    /// Sprites that are fixed, or swing about something else, have no bytes of their own to find.
    pub fn bystander(&self) -> Option<Rect> {
        let player = self.player.area;
        let is_in_the_way = |area: &Rect| {
            let is_touching = area.overlaps(player.grown(2)) && self.crisis.escapes.lead_away(player, *area);
            let is_in_place = is_touching || self.is_player_sighted && area.overlaps(self.danger);
            is_in_place && self.left_behind.iter().any(|other| other.overlaps(*area))
        };
        self.others.iter().copied().find(is_in_the_way)
    }

    /// The figures that these bytes move, other than the player and the camera's.
    fn moved_by(&self, cells: &[Cell]) -> Vec<Figure> {
        let levers = self.survey.levers(cells);
        // A foe that chases the player moves with its bytes too, and so may have been taken for a part of it.
        let is_player = |figure: Figure| {
            let is_alike = !self.is_foreign(figure) || likeness(figure.area, self.player.area) >= 0.5;
            figure.is_part_of(self.player) && is_alike
        };
        let moves_player = |cell: Cell| levers.iter().any(|it| it.cell == cell && is_player(it.figure));
        let others = levers.iter().filter(|it| !it.scrolls && !moves_player(it.cell));
        others.map(|it| it.figure).collect()
    }

    fn is_foreign(&self, figure: Figure) -> bool {
        figure.shared_tiles(self.crisis.player.figure) == 0
    }

    /// A box can be larger than its sprites, but without an escape there is too little to say so.
    fn can_be_culprit(&self, area: Rect) -> bool {
        let player = self.player.area;
        match self.crisis.escapes.least() {
            Some(_) => area.overlaps(player.grown(24)) && self.left_behind.iter().any(|it| it.overlaps(area)),
            None => area.overlaps(player.grown(1)) && likeness(area, player) < 0.5 && player.union(area) != player,
        }
    }

    fn nearest(&self, figures: impl Iterator<Item = Figure>) -> Option<Rect> {
        let areas = figures.map(|figure| figure.area);
        areas.min_by_key(|area| area.gaps(self.player.area).into_iter().max())
    }

    /// The sprites nearest to the player that one of these bytes moves.
    pub fn nearest_moved_by(&self, cells: &[Cell]) -> Option<Rect> {
        let figures = self.moved_by(cells).into_iter();
        self.nearest(figures.filter(|figure| self.can_be_culprit(figure.area)))
    }

    /// The same for bytes that the game compares with the player's. Their figure may turn after a player who leaps.
    pub fn nearest_compared(&self, cells: &[Cell]) -> Option<Rect> {
        let is_chasing = |figure: Figure| self.is_foreign(figure) && figure.area.overlaps(self.player.area);
        let figures = self.moved_by(cells).into_iter();
        self.nearest(figures.filter(|&figure| self.can_be_culprit(figure.area) || is_chasing(figure)))
    }

    /// A test may go by one sprite of a figure, which need not be the one at the player.
    pub fn whole_figure(&self, part: Rect) -> Rect {
        let is_at_player = |area: &Rect| area.overlaps(self.player.area.grown(2));
        let mut wholes = self.left_behind.iter().copied().filter(|area| area.overlaps(part));
        wholes
            .find(is_at_player)
            .filter(|_| !is_at_player(&part))
            .unwrap_or(part)
    }

    pub fn nearest_to_danger(&self) -> Option<Rect> {
        let near = self
            .left_behind
            .iter()
            .filter(|area| area.overlaps(self.danger.grown(8)));
        near.min_by_key(|area| area.gaps(self.danger).into_iter().max())
            .copied()
    }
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
    let is_as_large = |it: &Figure| is_about_as_large(it.area, reckoned);
    clusters(figures).into_iter().filter(is_as_large).min_by_key(distance)
}

fn is_about_as_large(area: Rect, usual: Rect) -> bool {
    let size = |area: Rect| area.w * area.h;
    (size(usual) / 3..=size(usual) * 4).contains(&size(area))
}

/// The sprites that stay when the player leaps clear, and so are no part of it.
fn sprites_left_behind(survey: &Survey, crisis: &Crisis) -> Vec<Shown> {
    const LEAP: i32 = 12;

    let Some(escape) = crisis.escapes.least() else {
        return Vec::new();
    };
    let axis = usize::from(escape[0] == 0);
    let pixels = escape[axis] + LEAP * escape[axis].signum();
    survey.sprites_unmoved_by(|trial| _ = crisis.player.shift(trial, axis, pixels))
}

/// The sprites that go along with that leap, for when the screen has scrolled away from where the player was reckoned.
fn leaping_figure(survey: &Survey, crisis: &Crisis, left_behind: &[Shown]) -> Option<Figure> {
    crisis.escapes.least()?;
    let known = crisis.player.figure;
    let sprites = survey.own_view().sprites.iter();
    let leaping = sprites.filter(|sprite| !sprite.is_among(left_behind));
    let mut figures = clusters(leaping.map(Figure::of));
    figures.retain(|figure| is_about_as_large(figure.area, known.area));
    let rank = |figure: &Figure| (figure.shared_tiles(known), -(figure.area.y - known.area.y).abs());
    figures.into_iter().max_by_key(rank)
}

fn other_sprites(survey: &Survey, player: Figure) -> Vec<Rect> {
    let sprites = survey.own_view().sprites.iter().map(Figure::of);
    let others = clusters(sprites.filter(|sprite| !sprite.is_part_of(player)));
    others.into_iter().map(|other| other.area).collect()
}
