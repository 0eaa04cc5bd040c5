//! Writes what was found as a native script.

use anyhow::Result;
use minijinja::{Environment, context};
use serde::Serialize;

use crate::Discovery;
use crate::camera::Fit;
use crate::experiment::Verdict;
use crate::machine::Site;
use crate::model::{Model, Outline};
use crate::placement::{Placement, Split};
use crate::symbolic::{Atoms, Place, Source, Sum};
use crate::tiles::{PlacedTileTest, PointSource};

const REGISTERS: [&str; 3] = ["cpu.a", "cpu.x", "cpu.y"];
const HELPERS: [&str; 5] = ["word", "signed", "share", "on_screen", "diamond"];
const OBJECTS: [&str; 2] = ["a", "b"];

#[derive(Clone, Debug, Default, Serialize)]
pub struct RoutineText {
    fields: Vec<String>,
    lines: Vec<String>,
    kinds: [&'static str; 2],
    shares_sizes: bool,
    uses_cpu: bool,
    /// Of two hooks on one test, the one that sees more high bytes holds on other screens too.
    pub wide_axes: usize,
}

impl RoutineText {
    pub fn has_zone(&self) -> bool {
        self.kinds.contains(&"zone")
    }

    /// How hard it is to read. A value that happens to be in A says less than its address.
    pub fn length(&self) -> usize {
        self.lines
            .iter()
            .map(|line| line.len() + 24 * line.matches("cpu.a").count())
            .sum()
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
    let (spans, split, fit) = (&model.axes[axis], placement.splits[axis], &placement.fits[axis]);
    let (at, size) = [("x", "w"), ("y", "h")][axis];
    let (mut starts, mut sizes) = (spans.starts.clone(), spans.sizes.clone());
    if let Split::Moved(given) = split {
        sizes[0].constant += given;
        sizes[1].constant -= given;
        starts[1].constant += given;
    }
    let scrolls = fit.camera().is_some() || spans.sixteen_bits || fit.offset.abs() > 32;
    starts
        .iter_mut()
        .filter(|_| !scrolls)
        .for_each(|start| start.constant += fit.offset);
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

fn shape_text(model: &Model, placement: &Placement, object: usize) -> String {
    let id = match placement.ids[object] {
        Some(Place::Register(register)) => REGISTERS[register].to_owned(),
        Some(Place::Ram(address)) => format!("ram[0x{address:02X}]"),
        _ => "0".to_owned(),
    };
    let (name, reach) = (OBJECTS[object], &model.axes[0].sizes[0]);
    let (form, size) = match placement.splits[0] {
        Split::Round(circle) if circle == object => {
            let radius = Sum {
                constant: reach.constant - 1,
                ..reach.clone()
            };
            let (kind, radius) = (placement.kinds[object], sum_text(&model.atoms, &radius, false));
            if model.outline == Outline::Diamond {
                return format!("{kind}:polygon {{ id = {id}, points = diamond({name}x, {name}y, {radius}) }}");
            }
            ("circle", format!(", r = {radius}"))
        }
        Split::Round(_) => ("point", String::new()),
        _ => ("box", format!(", w = {name}w, h = {name}h")),
    };
    format!(
        "{}:{form} {{ id = {id}, x = {name}x, y = {name}y{size} }}",
        placement.kinds[object]
    )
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
    let mut lines: Vec<String> = (0..2).flat_map(|axis| axis_lines(model, placement, axis)).collect();
    let [a, b] = [0, 1].map(|object| shape_text(model, placement, object));
    lines.extend([format!("return {a},"), format!("  {b}")]);
    RoutineText {
        uses_cpu: lines.iter().any(|line| line.contains("cpu.")),
        wide_axes: model.axes.iter().filter(|spans| spans.sixteen_bits).count(),
        shares_sizes: placement.splits != [Split::Own; 2],
        kinds: placement.kinds,
        fields,
        lines,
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
        kinds: ["feeler", "tile"],
        ..RoutineText::default()
    }
}

impl Discovery {
    pub fn script(&self) -> Result<String> {
        let texts: Vec<_> = self.routines.iter().map(|routine| &routine.lua).collect();
        let uses = |helper: &str| {
            texts
                .iter()
                .flat_map(|text| &text.lines)
                .any(|line| line.contains(helper))
        };
        let mut environment = Environment::new();
        environment.set_trim_blocks(true);
        environment.add_filter("hex", |number: u32| format!("${number:04X}"));
        // A line break in the file's name would end the comment that it is written into.
        let rom = self.rom.replace(char::is_control, " ");
        let kinds: Vec<_> = texts.iter().flat_map(|text| text.kinds).collect();
        let helpers: Vec<_> = HELPERS
            .into_iter()
            .filter(|helper| uses(&format!("{helper}(")))
            .collect();
        let values = context! { found => self, kinds, texts, rom, helpers };
        Ok(environment.render_str(include_str!("../templates/script.lua.jinja"), values)?)
    }
}
