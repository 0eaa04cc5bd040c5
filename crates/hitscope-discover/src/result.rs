//! What a search found.

use hitscope_collide::Effect;
use hitscope_probe::Looks;
use hitscope_runtime::Replay;
use serde::Serialize;

use crate::experiment::Path;
use crate::machine::Site;
use crate::model::Model;
use crate::placement::Placement;
use crate::script::{self, RoutineText};
use crate::switch::Switch;
use crate::tiles::PlacedTileTest;

#[derive(Clone, Debug, Serialize)]
pub struct Routine {
    pub name: String,
    pub pc: u16,
    pub prg: Option<u32>,
    pub calls: u64,
    /// The share of edges at which the game's verdict flipped as predicted, lowered when few were tried.
    pub confidence: f64,
    pub edges_tried: u32,
    /// The share of calls whose shapes sat on their sprites.
    pub on_sprites: f64,
    /// The calls in which the game's verdict was not that of the shapes.
    pub disagreements: u64,
    /// What its hits do; more than one if it serves several callers or kinds of object.
    pub(crate) effects: Vec<Effect>,
    #[serde(skip)]
    pub(crate) switch: Option<Switch>,
    #[serde(skip)]
    pub(crate) hit: Site,
    #[serde(skip)]
    pub(crate) is_callers: bool,
    #[serde(skip)]
    pub(crate) is_open: bool,
    /// The axis that it leaves out.
    #[serde(skip)]
    pub(crate) free_axis: Option<usize>,
    #[serde(skip)]
    pub(crate) path: Path,
    #[serde(skip)]
    pub(crate) lua: RoutineText,
}

/// Code that looks like a collision test but gave no shapes.
#[derive(Clone, Debug, Serialize)]
pub struct Unexplained {
    pub pc: u16,
    pub prg: Option<u32>,
    pub calls: u64,
    pub reason: &'static str,
}

/// All that was found of a game.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Study {
    #[serde(flatten)]
    pub discovery: Discovery,
    /// The looks of background tiles, by their class.
    pub terrain: Looks,
}

impl Study {
    pub fn is_empty(&self) -> bool {
        self.discovery.routines.is_empty() && self.terrain.is_empty()
    }

    pub fn headline(&self) -> String {
        let tiles: usize = self.terrain.values().map(|looks| looks.len()).sum();
        format!("{}; background tiles classed: {tiles}", self.discovery.headline())
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Discovery {
    pub rom: String,
    pub crc32: String,
    pub frames: u64,
    pub routines: Vec<Routine>,
    pub not_understood: Vec<Unexplained>,
}

pub(crate) fn rounded(share: f64) -> f64 {
    (share * 100.0).round() / 100.0
}

impl Routine {
    pub(crate) fn of_objects(model: &Model, placement: &Placement, calls: u64) -> Self {
        Self {
            name: format!(
                "{}_vs_{}_{:04X}",
                placement.kinds[0], placement.kinds[1], model.entry.pc
            ),
            pc: model.entry.pc,
            prg: model.entry.prg,
            calls,
            confidence: rounded(model.edges.confidence()),
            edges_tried: model.edges.tried,
            on_sprites: rounded(placement.on_sprites),
            disagreements: 0,
            effects: Vec::new(),
            switch: Switch::of(model),
            hit: model.hit,
            is_callers: model.is_callers,
            is_open: model.open.is_some(),
            free_axis: model.free_axis,
            path: model.path.clone(),
            lua: script::objects_text(model, placement),
        }
    }

    /// Each name under which its tests are recorded, with the effect of a hit, where that is known.
    pub fn meanings(&self) -> impl Iterator<Item = (&str, Effect)> {
        let known = self
            .lua
            .roles
            .iter()
            .filter(|role| role.effect != Effect::Unknown && !self.lua.is_of_tiles());
        known.map(|role| (role.name.as_str(), role.effect))
    }

    pub(crate) fn entry(&self) -> Site {
        Site {
            pc: self.pc,
            prg: self.prg,
        }
    }

    /// An enemy that wakes or turns when the player is near tests one axis too, so such a test counts only by what it does.
    pub(crate) fn is_idle_band(&self) -> bool {
        let matters = |effect: &Effect| matches!(effect, Effect::Hurts | Effect::Collects);
        self.free_axis.is_some() && !self.effects.iter().any(matters)
    }

    /// Whether the other's hit is only a step of this test.
    pub(crate) fn passes_through(&self, other: &Self) -> bool {
        self.hit == other.hit || self.path.own.contains(&other.hit) || self.path.called.contains(&other.hit)
    }

    pub(crate) fn calls_on(&self, inner: &Self) -> bool {
        self.path.called.contains(&inner.entry())
    }

    /// A test can be entered again part of the way through, where it no longer has all its edges.
    pub(crate) fn shares_code_with(&self, other: &Self) -> bool {
        self.hit == other.hit && (self.path.own.contains(&other.entry()) || other.path.own.contains(&self.entry()))
    }

    pub(crate) fn unexplained(&self, reason: &'static str) -> Unexplained {
        Unexplained {
            pc: self.pc,
            prg: self.prg,
            calls: self.calls,
            reason,
        }
    }

    pub(crate) fn of_tiles(placed: &PlacedTileTest) -> Self {
        let test = &placed.test;
        Self {
            name: format!("feeler_vs_tile_{:04X}", test.lookup.pc),
            pc: test.lookup.pc,
            prg: test.lookup.prg,
            calls: placed.calls,
            confidence: rounded(test.edges.confidence()),
            edges_tried: test.edges.tried,
            on_sprites: rounded(placed.axes[0].share.min(placed.axes[1].share)),
            disagreements: 0,
            effects: vec![Effect::Supports],
            switch: None,
            hit: test.after,
            is_callers: false,
            is_open: false,
            free_axis: None,
            path: Path::default(),
            lua: script::tiles_text(placed),
        }
    }
}

impl Unexplained {
    pub(crate) fn at(site: Site, calls: u64, reason: &'static str) -> Self {
        Self {
            pc: site.pc,
            prg: site.prg,
            calls,
            reason,
        }
    }
}

impl Discovery {
    pub(crate) fn empty(replay: &Replay) -> Self {
        Self {
            rom: replay.game.info.name.clone(),
            crc32: format!("{:08X}", replay.game.rom.crc32),
            frames: replay.frames().count() as u64,
            routines: Vec::new(),
            not_understood: Vec::new(),
        }
    }

    /// Whether this routine records the same tests as one that is known.
    pub(crate) fn knows(&self, new: &Routine) -> bool {
        let is_same = |known: &Routine| {
            known.hit == new.hit || known.entry() == new.entry() && known.lua.code() == new.lua.code()
        };
        self.routines
            .iter()
            .any(|known| is_same(known) || known.calls_on(new) || new.calls_on(known))
    }

    pub fn headline(&self) -> String {
        let routines = self.routines.len();
        let others = self.not_understood.len();
        format!("Collision routines found: {routines}; other places not understood: {others}")
    }
}
