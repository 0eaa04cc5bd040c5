//! What a search found.

use std::collections::BTreeSet;

use hitscope_collide::{Effect, Name};
use hitscope_profile::{Address, Camera, Evidence, Lookup, ObjectTable, Profile, Role, Routine};
use hitscope_session::Replay;
use serde::Serialize;

use crate::routines::describing;
use crate::routines::experiment::Path;
use crate::routines::machine::Site;
use crate::routines::model::Model;
use crate::routines::placement::{Placement, Split};
use crate::routines::region::Sides;
use crate::routines::switch::Switch;
use crate::routines::tiles::PlacedTileTest;

#[derive(Clone, Debug, Serialize)]
pub struct FoundRoutine {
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
    #[serde(skip)]
    pub(crate) sides: Sides,
    /// The axis that it leaves out.
    #[serde(skip)]
    pub(crate) free_axis: Option<usize>,
    #[serde(skip)]
    pub(crate) path: Path,
    #[serde(skip)]
    pub(crate) draft: Draft,
    /// Of two hooks on one test, the one that sees more high bytes holds on other screens too.
    #[serde(skip)]
    pub(crate) wide_axes: usize,
    #[serde(skip)]
    pub(crate) shares_sizes: bool,
    /// By object and axis, where the positions that it reads begin.
    #[serde(skip)]
    pub(crate) tables: [[Option<Address>; 2]; 2],
    #[serde(skip)]
    pub(crate) camera: [Option<Address>; 2],
}

/// A routine as a profile will have it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Draft {
    Objects(Box<Routine>),
    Tiles(Box<Lookup>),
}

impl Draft {
    fn roles(&self) -> &[Role] {
        match self {
            Self::Objects(routine) => &routine.roles,
            Self::Tiles(_) => &[],
        }
    }

    /// Gives each role a name, from its kinds.
    pub fn rename(&mut self, mut name_for: impl FnMut([&str; 2]) -> Name) {
        match self {
            Self::Objects(routine) => {
                for role in &mut routine.roles {
                    role.name = name_for([&role.kinds[0], &role.kinds[1]]);
                }
            }
            Self::Tiles(lookup) => lookup.name = name_for(["feeler", "tile"]),
        }
    }

    pub fn leave_verdict_to_shapes(&mut self) {
        if let Self::Objects(routine) = self {
            routine.hit = None;
            routine.hit_at = None;
            routine.miss_at = None;
        }
    }

    /// How hard it is to read. A value that happens to be in A says less than its address.
    pub fn length(&self) -> usize {
        let Self::Objects(routine) = self else {
            return 0;
        };
        let text: String = routine.clone().formulas_mut().map(|it| it.to_string()).collect();
        text.len() + 24 * text.matches("cpu.a").count()
    }
}

/// Code that looks like a collision test but gave no shapes.
#[derive(Clone, Debug, Serialize)]
pub struct Unexplained {
    pub pc: u16,
    pub prg: Option<u32>,
    pub calls: u64,
    pub reason: &'static str,
}

#[derive(Clone, Debug, Serialize)]
pub struct Discovery {
    pub rom: String,
    pub crc32: String,
    pub frames: u64,
    pub routines: Vec<FoundRoutine>,
    pub not_understood: Vec<Unexplained>,
}

pub(crate) fn rounded(share: f64) -> f64 {
    (share * 100.0).round() / 100.0
}

impl FoundRoutine {
    pub(crate) fn of_objects(model: &Model, placement: &Placement, calls: u64) -> Self {
        Self {
            name: String::new(),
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
            sides: model.sides,
            free_axis: model.free_axis,
            path: model.path.clone(),
            draft: Draft::Objects(Box::new(describing::routine(model, placement))),
            wide_axes: model.axes.iter().filter(|spans| spans.sixteen_bits).count(),
            shares_sizes: placement.splits != [Split::Own; 2],
            tables: [0, 1].map(|object| [0, 1].map(|axis| describing::table_of(model, object, axis))),
            camera: placement
                .fits
                .map(|fit| fit.camera().map(|(address, _)| Address(address))),
        }
    }

    /// Each name under which its tests are recorded, with the effect of a hit, where that is known.
    pub fn meanings(&self) -> impl Iterator<Item = (&str, Effect)> {
        let known = self.draft.roles().iter().filter(|role| role.effect != Effect::Unknown);
        known.map(|role| (&*role.name, role.effect))
    }

    pub(crate) fn is_of_tiles(&self) -> bool {
        matches!(self.draft, Draft::Tiles(_))
    }

    pub(crate) fn has_zone(&self) -> bool {
        let mut kinds = self.draft.roles().iter().flat_map(|role| &role.kinds);
        kinds.any(|kind| &**kind == "zone")
    }

    /// Names each role after its kinds, as in "shot against enemy", and the routine after the last.
    pub(crate) fn name_roles(&mut self, taken: &mut BTreeSet<Name>) {
        self.draft.rename(|mut kinds| {
            kinds.sort_by_key(|kind| !["player", "friend", "shot", "feeler"].contains(kind));
            let name = Profile::free_name(&kinds.join(" against "), taken);
            taken.insert(name.clone());
            self.name = name.to_string();
            name
        });
    }

    fn add_to(&self, profile: &mut Profile) {
        let evidence = Some(Evidence {
            calls: self.calls,
            confidence: self.confidence,
            edges_tried: self.edges_tried,
            on_sprites: self.on_sprites,
            disagreements: self.disagreements,
            shares_sizes: self.shares_sizes,
            as_found: None,
        });
        match self.draft.clone() {
            Draft::Objects(routine) => profile.routines.push(Routine { evidence, ..*routine }),
            Draft::Tiles(lookup) => profile.lookups.push(Lookup { evidence, ..*lookup }),
        }
        if let [x, y] = self.camera
            && x.or(y).is_some()
        {
            profile.camera.get_or_insert(Camera { x, y });
        }
        let kinds = self.draft.roles().iter().take(1).flat_map(|role| &role.kinds);
        for (kind, [x, y]) in kinds.zip(self.tables).filter(|(_, [x, y])| x.or(*y).is_some()) {
            // A test often reads a copy of the player's position.
            let kind = if &**kind == "player" {
                "player box".into()
            } else {
                kind.clone()
            };
            profile.objects.push(ObjectTable { kind, x, y });
        }
    }

    pub(crate) fn entry(&self) -> Site {
        Site {
            pc: self.pc,
            prg: self.prg,
        }
    }

    /// An enemy that wakes or turns when the player is near tests one axis too, and the code of any miss has two ranges.
    /// So such tests count only by what they do.
    pub(crate) fn is_idle(&self) -> bool {
        let concerns_player = |effect: &Effect| matches!(effect, Effect::Hurts | Effect::Collects);
        if self.effects.iter().any(concerns_player) {
            return false;
        }
        let is_shot = !self.is_open && self.effects.contains(&Effect::HurtsOther);
        self.free_axis.is_some() || self.sides.shares_verdict() && !is_shot
    }

    pub(crate) fn lacks_its_half(&self, all: &[Self]) -> bool {
        let Sides::Part(which) = self.sides else {
            return false;
        };
        let is_its_half = |other: &Self| other.hit == self.hit && other.sides == Sides::Part(1 - which);
        !all.iter().any(is_its_half)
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
            name: String::new(),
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
            sides: Sides::Four,
            free_axis: None,
            path: Path::default(),
            draft: Draft::Tiles(Box::new(describing::lookup(placed))),
            wide_axes: 0,
            shares_sizes: false,
            tables: Default::default(),
            camera: Default::default(),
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
    pub(crate) fn knows(&self, new: &FoundRoutine) -> bool {
        let is_same =
            |known: &FoundRoutine| known.hit == new.hit || known.entry() == new.entry() && known.draft == new.draft;
        self.routines
            .iter()
            .any(|known| is_same(known) || known.calls_on(new) || new.calls_on(known))
    }

    pub(crate) fn profile(&self) -> Profile {
        let mut profile = Profile {
            rom: self.rom.clone(),
            crc32: self.crc32.clone(),
            frames: self.frames,
            ..Profile::default()
        };
        for routine in &self.routines {
            routine.add_to(&mut profile);
        }
        profile
    }

    pub fn headline(&self) -> String {
        let routines = self.routines.len();
        let others = self.not_understood.len();
        format!("Collision routines found: {routines}; other places not understood: {others}")
    }
}
