//! A model and its placement as the formulas of a profile.

use hitscope_collide::Name;
use hitscope_profile::{
    Address, Form, Formula, Function, Lookup, Operator, PointSource, Register, Role, Routine, Side, Value,
};

use super::camera::Fit;
use super::experiment::Verdict;
use super::machine::cell_of;
use super::model::{Model, Outline};
use super::placement::{Placement, Split};
use super::symbolic::{Atoms, Place, Source, Sum};
use super::tiles::PlacedTileTest;

fn address_of_byte(atoms: &Atoms, atom: usize) -> Option<&Sum> {
    match &atoms.0[atom].source {
        Source::Byte(address) => Some(address),
        _ => None,
    }
}

/// The term of a sum that is the byte after `low`, and counts 256 times as much.
fn high_byte_in(sum: &Sum, atoms: &Atoms, low: usize) -> Option<usize> {
    let address = address_of_byte(atoms, low)?;
    let above = Sum {
        constant: address.constant + 1,
        ..address.clone()
    };
    let is_it =
        |&high: &usize| sum.terms[&high] == sum.terms[&low] * 256 && address_of_byte(atoms, high) == Some(&above);
    sum.terms.keys().copied().find(is_it)
}

fn of_atom(atoms: &Atoms, atom: usize, is_word: bool) -> Formula {
    match &atoms.0[atom].source {
        Source::Register(register) => Formula::Register(Register::nth(*register)),
        Source::Byte(address) if is_word => Formula::Word(Box::new(of_address(atoms, address))),
        Source::Byte(address) => Formula::byte_at(of_address(atoms, address)),
        Source::Masked(inner, mask) => of_sum(atoms, inner).with(Operator::BitAnd, i32::from(*mask)),
        Source::Shifted(inner, bits) => of_sum(atoms, inner).with(Operator::Over, 1 << bits),
        Source::Signed(byte) => of_atom(atoms, *byte, false).passed_to(Function::Signed),
        Source::Root(inner) => of_sum(atoms, inner).passed_to(Function::Root),
    }
}

/// Adds a sum's terms to `formula`, those that are subtracted last.
fn with_terms(mut formula: Formula, atoms: &Atoms, sum: &Sum) -> Formula {
    let highs: Vec<usize> = sum
        .terms
        .keys()
        .filter_map(|&low| high_byte_in(sum, atoms, low))
        .collect();
    let mut terms: Vec<_> = sum.terms.iter().filter(|(atom, _)| !highs.contains(atom)).collect();
    terms.sort_by_key(|(_, times)| **times < 0);
    for (&atom, &times) in terms {
        let term = of_atom(atoms, atom, high_byte_in(sum, atoms, atom).is_some()) * times.abs();
        formula = if times < 0 { formula - term } else { formula + term };
    }
    formula
}

/// A table's address comes before its index, and a small offset after its pointer.
fn of_address(atoms: &Atoms, sum: &Sum) -> Formula {
    match sum.constant {
        ..16 => of_sum(atoms, sum),
        base => with_terms(Formula::Number(base), atoms, sum),
    }
}

fn of_sum(atoms: &Atoms, sum: &Sum) -> Formula {
    if sum.terms.values().all(|&times| times < 0) {
        return with_terms(Formula::Number(sum.constant), atoms, sum);
    }
    with_terms(Formula::Number(0), atoms, sum) + sum.constant
}

fn shifted(formula: Formula, fit: &Fit) -> Formula {
    let with_camera = match fit.camera() {
        Some((address, ..0)) => formula - Formula::byte_at(i32::from(address)),
        Some((address, _)) => formula + Formula::byte_at(i32::from(address)),
        None => formula,
    };
    with_camera + fit.offset
}

/// Both objects along one axis.
struct Extents {
    starts: [Formula; 2],
    sizes: [Formula; 2],
}

/// Gives a formula a name among the routine's values, and returns that name as a formula.
fn named(values: &mut Vec<Value>, name: String, formula: Formula) -> Formula {
    let reference = Formula::named(&name);
    values.push(Value {
        name: name.into(),
        formula,
    });
    reference
}

impl Extents {
    fn along(axis: usize, model: &Model, placement: &Placement, values: &mut Vec<Value>) -> Self {
        let spans = &model.axes[axis];
        let fit = &placement.fits[axis];
        let mut starts = spans.starts.clone();
        let mut sizes = spans.sizes.clone();
        if let Split::Moved(given) = placement.splits[axis] {
            sizes[0].constant += given;
            sizes[1].constant -= given;
            starts[1].constant += given;
        }
        let scrolls = fit.camera().is_some() || spans.sixteen_bits || fit.offset.abs() > 32 && model.cell_size == 1;
        if !scrolls {
            for start in &mut starts {
                start.constant += fit.offset;
            }
        }
        let mut extents = Self {
            starts: starts.each_ref().map(|sum| of_sum(&model.atoms, sum)),
            sizes: sizes.each_ref().map(|sum| of_sum(&model.atoms, sum)),
        };
        if let Split::Centred(sixteenths) = placement.splits[axis] {
            extents.share(sixteenths, ["w", "h"][axis], values);
        }
        if scrolls {
            let distance = [Function::Signed, Function::SignedWord][usize::from(spans.sixteen_bits)];
            extents.put_on_screen(placement.anchor, fit, distance, ["x", "y"][axis], values);
        }
        if let Some(open) = model.open.filter(|open| open.axis == axis) {
            extents.open(placement.wider, (open.direction > 0) == (placement.wider == 1));
        }
        extents
    }

    /// For a test that compares middles: gives the first object its share of the two sizes, and keeps the gaps.
    fn share(&mut self, sixteenths: i32, letter: &str, values: &mut Vec<Value>) {
        let [first, second] = self.sizes.clone();
        let both = named(values, format!("both_{letter}"), first.clone() + second);
        let share = (both.clone() * sixteenths).with(Operator::Over, 16);
        let own = named(values, format!("first_{letter}"), share);
        let half = own.clone().with(Operator::Over, 2);
        let [ours, theirs] = self.starts.clone();
        self.starts = [ours - half.clone(), theirs - half + own.clone() - first];
        self.sizes = [own.clone(), both - own];
    }

    /// Puts the anchor on screen, and the other object at its distance from it.
    fn put_on_screen(&mut self, anchor: usize, fit: &Fit, distance: Function, letter: &str, values: &mut Vec<Value>) {
        let in_level = named(values, format!("level_{letter}"), self.starts[anchor].clone());
        let on_screen = shifted(in_level.clone(), fit).passed_to(Function::OnScreen);
        let on_screen = named(values, format!("screen_{letter}"), on_screen);
        let apart = (self.starts[1 - anchor].clone() - in_level).passed_to(distance);
        self.starts[1 - anchor] = on_screen.clone() + apart;
        self.starts[anchor] = on_screen;
    }

    /// Draws an object out to the screen's edge, through the side that the game does not test.
    fn open(&mut self, object: usize, is_forward: bool) {
        let start = self.starts[object].clone();
        if is_forward {
            self.sizes[object] = Formula::Number(256) - start;
        } else {
            self.sizes[object] = start + self.sizes[object].clone();
            self.starts[object] = Formula::Number(0);
        }
    }
}

fn side(object: usize, [x, y]: &[Extents; 2], model: &Model, placement: &Placement) -> Side {
    let mut side = Side {
        shape: None,
        id: match placement.ids[object] {
            Some(Place::Register(register)) => Some(Formula::Register(Register::nth(register))),
            Some(Place::Ram(address)) => Some(Formula::byte_at(i32::from(address))),
            _ => None,
        },
        x: x.starts[object].clone(),
        y: y.starts[object].clone(),
        w: None,
        h: None,
        r: None,
    };
    match placement.splits[0] {
        Split::Round(round) if round == object => {
            let mut radius = model.axes[0].sizes[0].clone();
            radius.constant -= 1;
            side.r = Some(of_sum(&model.atoms, &radius));
            side.shape = Some(match model.outline {
                Outline::Diamond => Form::Diamond,
                _ => Form::Circle,
            });
        }
        Split::Round(_) => {}
        _ => {
            side.w = Some(x.sizes[object].clone());
            side.h = Some(y.sizes[object].clone());
        }
    }
    side
}

pub fn routine(model: &Model, placement: &Placement) -> Routine {
    let mut values = Vec::new();
    let extents = [0, 1].map(|axis| Extents::along(axis, model, placement, &mut values));
    let (hit, hit_at, miss_at) = match model.verdict {
        Verdict::Reaches { hit, miss } => (None, Some(hit), miss),
        Verdict::Returns(reading) => (Some(reading), None, None),
    };
    Routine {
        at: model.entry,
        hit,
        hit_at,
        miss_at,
        delay: None,
        values,
        a: side(0, &extents, model, placement),
        b: side(1, &extents, model, placement),
        roles: vec![Role {
            when: model.guard.clone(),
            name: Name::default(),
            effect: Default::default(),
            kinds: placement.kinds.map(Name::from),
        }],
        evidence: None,
    }
}

/// Where the byte or the table of RAM begins that gives an object's position, if there is just one.
pub fn table_of(model: &Model, object: usize, axis: usize) -> Option<Address> {
    let terms = model.axes[axis].starts[object].terms.iter();
    let plain = terms.filter(|(_, times)| **times == 1);
    let bases: Vec<Address> = plain
        .filter_map(|(&atom, _)| of_atom(&model.atoms, atom, false).base_address())
        .filter(|base| cell_of(base.0).is_some())
        .collect();
    (bases.len() == 1).then(|| bases[0])
}

pub fn lookup(PlacedTileTest { test, axes, solid, .. }: &PlacedTileTest) -> Lookup {
    let sources = |axis: usize| {
        let along = test.sources.iter().filter(|source| source.axis == axis);
        let described = along.map(|source| PointSource {
            at: source.site,
            ram: source.address.map(Address),
            second: source.is_second,
        });
        described.collect()
    };
    let on_screen = |name: &str, fit: &Fit| match shifted(Formula::named(name), fit) {
        unmoved @ Formula::Named { .. } => unmoved,
        moved => moved.with(Operator::Modulo, 256),
    };
    let runs = solid.chunk_by(|&value, &next| next - value == 1);
    Lookup {
        name: Name::default(),
        at: test.after,
        register: Register::nth(test.register),
        w: test.size[0] as u8,
        h: test.size[1] as u8,
        solid: runs.map(|run| [run[0], run[run.len() - 1]]).collect(),
        screen_x: on_screen("x", &axes[0]),
        screen_y: on_screen("y", &axes[1]),
        x: sources(0),
        y: sources(1),
        evidence: None,
    }
}
