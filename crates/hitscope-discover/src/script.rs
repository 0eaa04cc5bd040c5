//! The Lua of one routine.

use hitscope_collide::Effect;
use serde::Serialize;

use crate::camera::Fit;
use crate::experiment::Verdict;
use crate::machine::Site;
use crate::model::{Model, Outline};
use crate::placement::{Placement, Split};
use crate::symbolic::{Atoms, Place, Source, Sum};
use crate::tiles::{PlacedTileTest, PointSource};

const REGISTERS: [&str; 3] = ["cpu.a", "cpu.x", "cpu.y"];

const OBJECTS: [&str; 2] = ["a", "b"];

#[derive(Clone, Debug, Default, Serialize)]
pub struct ShapeText {
    form: &'static str,
    pub id: String,
    fields: String,
}

/// One meaning of a routine's tests.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Role {
    /// It is set when the script is written.
    pub name: String,
    pub kinds: [&'static str; 2],
    pub effect: Effect,
    pub keys: Vec<u32>,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct RoutineText {
    fields: Vec<String>,
    /// They work out the shapes' places and sizes.
    lines: Vec<String>,
    pub shapes: [ShapeText; 2],
    /// What the tests are recorded as. All but the first are chosen by `key`.
    pub roles: Vec<Role>,
    /// A Lua expression that tells the callers, or the kinds of object, apart.
    pub key: Option<String>,
    shares_sizes: bool,
    /// Of two hooks on one test, the one that sees more high bytes holds on other screens too.
    pub wide_axes: usize,
}

impl RoutineText {
    pub fn has_zone(&self) -> bool {
        self.kinds().contains(&"zone")
    }

    /// Those of the first role.
    pub fn kinds(&self) -> [&'static str; 2] {
        self.roles[0].kinds
    }

    pub fn is_of_tiles(&self) -> bool {
        self.kinds()[1] == "tile"
    }

    /// All of its Lua.
    pub fn code(&self) -> String {
        let shapes = self.shapes.iter().flat_map(|shape| [&shape.id, &shape.fields]);
        let parts: Vec<&str> = self
            .lines
            .iter()
            .chain(shapes)
            .chain(&self.key)
            .map(String::as_str)
            .collect();
        parts.join("\n")
    }

    /// How hard it is to read. A value that happens to be in A says less than its address.
    pub fn length(&self) -> usize {
        let code = self.code();
        code.len() + 24 * code.matches("cpu.a").count()
    }
}

fn site_text(site: Site) -> String {
    site.prg
        .map_or_else(|| format!("0x{:04X}", site.pc), |prg| format!("{{ prg = 0x{prg:X} }}"))
}

fn sum_text(atoms: &Atoms, sum: &Sum, is_address: bool) -> String {
    let byte_at = |atom: &usize| {
        if let Source::Byte(address) = &atoms.0[*atom].source {
            Some(address)
        } else {
            None
        }
    };
    let high_of = |low: &usize, times: i32| {
        let above = byte_at(low).map(|address| Sum {
            constant: address.constant + 1,
            ..address.clone()
        })?;
        sum.terms
            .iter()
            .find(|(high, factor)| **factor == times * 256 && byte_at(high) == Some(&above))
            .map(|(high, _)| *high)
    };
    let highs: Vec<usize> = sum
        .terms
        .iter()
        .filter_map(|(low, &times)| high_of(low, times))
        .collect();
    let mut parts: Vec<(i32, String)> = Vec::new();
    for (index, &times) in sum.terms.iter().filter(|(index, _)| !highs.contains(index)) {
        let text = match &atoms.0[*index].source {
            Source::Register(register) => REGISTERS[*register].to_owned(),
            Source::Byte(address) if high_of(index, times).is_some() => {
                format!("word({})", sum_text(atoms, address, true))
            }
            Source::Byte(address) => format!("ram[{}]", sum_text(atoms, address, true)),
            Source::Masked(inner, mask) => format!("({} & 0x{mask:02X})", sum_text(atoms, inner, false)),
            Source::Shifted(inner, bits) => {
                let number = sum_text(atoms, inner, false);
                let is_word = inner.terms.values().eq(&[1, 256]) && number.starts_with("word(");
                let is_one_number = inner.constant == 0 && (is_word || inner.terms.values().eq(&[1]));
                format!(
                    "{} // {}",
                    if is_one_number { number } else { format!("({number})") },
                    1 << bits
                )
            }
            Source::Signed(byte) => format!("signed({})", sum_text(atoms, &Sum::of(*byte), false)),
            Source::Root(inner) => format!("math.floor(math.sqrt(math.abs({})))", sum_text(atoms, inner, false)),
        };
        parts.push((
            times,
            if times.abs() == 1 {
                text
            } else {
                format!("{text} * {}", times.abs())
            },
        ));
    }
    let size = sum.constant.unsigned_abs();
    if is_address && (size > 15 || parts.is_empty()) {
        parts.insert(0, (sum.constant, format!("0x{size:02X}")));
    } else if size > 0 || parts.is_empty() {
        parts.push((sum.constant, size.to_string()));
    }
    parts.sort_by_key(|(sign, _)| *sign < 0);
    let joined: String = parts
        .iter()
        .map(|(sign, text)| format!(" {} {text}", if *sign < 0 { '-' } else { '+' }))
        .collect();
    joined.trim_start_matches(" + ").trim_start().to_owned()
}

fn signed(number: i32) -> String {
    if number == 0 {
        String::new()
    } else {
        format!(" {} {}", if number < 0 { '-' } else { '+' }, number.abs())
    }
}

fn shift_text(fit: &Fit) -> String {
    let camera = fit
        .camera()
        .map(|(address, sign)| format!(" {} ram[0x{address:02X}]", if sign < 0 { '-' } else { '+' }));
    camera.unwrap_or_default() + &signed(fit.offset)
}

/// The lines that work out both objects' starts and sizes along an axis.
fn axis_lines(model: &Model, placement: &Placement, axis: usize) -> Vec<String> {
    let spans = &model.axes[axis];
    let split = placement.splits[axis];
    let fit = &placement.fits[axis];
    let (at, size) = [("x", "w"), ("y", "h")][axis];
    let mut starts = spans.starts.clone();
    let mut sizes = spans.sizes.clone();
    if let Split::Moved(given) = split {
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
    let pair = |name: &str, sums: &[Sum; 2]| {
        let [a, b] = [0, 1].map(|object| sum_text(&model.atoms, &sums[object], false));
        format!("local a{name}, b{name} = {a}, {b}")
    };
    let mut lines = vec![pair(at, &starts)];
    lines.extend((model.outline == Outline::Box).then(|| pair(size, &sizes)));
    if let Split::Centred(share) = split {
        lines.push(format!(
            "a{at}, a{size}, b{at}, b{size} = share(a{at}, a{size}, b{at}, b{size}, {share})"
        ));
    }
    if scrolls {
        let [anchor, other] = [placement.anchor, 1 - placement.anchor].map(|object| format!("{}{at}", OBJECTS[object]));
        let bits = if spans.sixteen_bits { 16 } else { 8 };
        lines.push(format!(
            "{anchor}, {other} = on_screen({anchor}{}, {other} - {anchor}, {bits})",
            shift_text(fit)
        ));
    }
    if let Some(open) = model.open.filter(|open| open.axis == axis) {
        let [at, size] = [at, size].map(|field| format!("{}{field}", OBJECTS[placement.wider]));
        let longer = match (open.direction > 0) == (placement.wider == 1) {
            true => format!("{size} = 256 - {at}"),
            false => format!("{at}, {size} = 0, {at} + {size}"),
        };
        lines.push(longer + " -- The game does not test this side.");
    }
    lines
}

fn shape_text(model: &Model, placement: &Placement, object: usize) -> ShapeText {
    let id = match placement.ids[object] {
        Some(Place::Register(register)) => REGISTERS[register].to_owned(),
        Some(Place::Ram(address)) => format!("ram[0x{address:02X}]"),
        _ => "0".to_owned(),
    };
    let name = OBJECTS[object];
    let corner = format!("x = {name}x, y = {name}y");
    let (form, fields) = match placement.splits[0] {
        Split::Round(circle) if circle == object => {
            let reach = &model.axes[0].sizes[0];
            let radius = Sum {
                constant: reach.constant - 1,
                ..reach.clone()
            };
            let radius = sum_text(&model.atoms, &radius, false);
            match model.outline {
                Outline::Diamond => ("polygon", format!("points = diamond({name}x, {name}y, {radius})")),
                _ => ("circle", format!("{corner}, r = {radius}")),
            }
        }
        Split::Round(_) => ("point", corner),
        _ => ("box", format!("{corner}, w = {name}w, h = {name}h")),
    };
    ShapeText { form, id, fields }
}

pub fn objects_text(model: &Model, placement: &Placement) -> RoutineText {
    let mut fields = vec![format!("at = {}", site_text(model.entry))];
    match model.verdict {
        Verdict::Reaches(site) => {
            fields.push(format!("hit_at = {}", site_text(site)));
            fields.extend(model.miss.map(|site| format!("miss_at = {}", site_text(site))));
        }
        Verdict::Returns(flag) => fields.push(format!("hit = \"{flag}\"")),
    }
    RoutineText {
        lines: (0..2).flat_map(|axis| axis_lines(model, placement, axis)).collect(),
        shapes: [0, 1].map(|object| shape_text(model, placement, object)),
        key: None,
        wide_axes: model.axes.iter().filter(|spans| spans.sixteen_bits).count(),
        shares_sizes: placement.splits != [Split::Own; 2],
        roles: vec![Role {
            kinds: placement.kinds,
            ..Role::default()
        }],
        fields,
    }
}

pub fn tiles_text(PlacedTileTest { test, axes, solid, .. }: &PlacedTileTest) -> RoutineText {
    let place = |&PointSource {
                     site,
                     address,
                     is_second,
                     ..
                 }: &PointSource| {
        let at = site
            .prg
            .map_or_else(|| format!("0x{:04X}", site.pc), |prg| format!("prg = 0x{prg:X}"));
        let ram = address.map_or(String::new(), |address| format!(", ram = 0x{address:02X}"));
        format!("{{ {at}{ram}{} }}", if is_second { ", second = true" } else { "" })
    };
    let places = |axis| {
        test.sources
            .iter()
            .filter(|source| source.axis == axis)
            .map(place)
            .collect::<Vec<_>>()
    };
    let [xs, ys] = [0, 1].map(|axis| places(axis).join(", "));
    let ranges = solid
        .chunk_by(|&a, &b| b - a == 1)
        .map(|run| format!("{{ {}, {} }}", run[0], run[run.len() - 1]));
    let [x, y] = [("x", &axes[0]), ("y", &axes[1])].map(|(name, fit)| match shift_text(fit) {
        shift if shift.is_empty() => name.to_owned(),
        shift => format!("({name}{shift}) % 256"),
    });
    let lines = vec![
        format!("at = {}", site_text(test.after)),
        format!("register = \"{}\"", ["a", "x", "y"][test.register]),
        format!("x = {{ {xs} }}"),
        format!("y = {{ {ys} }}"),
        format!("w = {}", test.size[0]),
        format!("h = {}", test.size[1]),
        format!("solid = {{ {} }}", ranges.collect::<Vec<_>>().join(", ")),
        format!("on_screen = function(x, y) return {x}, {y} end"),
    ];
    RoutineText {
        lines,
        roles: vec![Role {
            kinds: ["feeler", "tile"],
            effect: Effect::Supports,
            ..Role::default()
        }],
        ..RoutineText::default()
    }
}
