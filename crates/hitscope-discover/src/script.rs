//! Writes what was found as a native script.

use anyhow::Result;
use minijinja::{Environment, context};
use serde::Serialize;

use crate::Discovery;
use crate::experiment::Verdict;
use crate::machine::Site;
use crate::model::Model;
use crate::placement::{Placement, Split};
use crate::symbolic::{Atoms, Place, Source, Sum};

const REGISTERS: [&str; 3] = ["cpu.a", "cpu.x", "cpu.y"];

#[derive(Clone, Debug, Serialize)]
pub struct RoutineText {
    at: String,
    verdict: String,
    lines: Vec<String>,
    kinds: [&'static str; 2],
    ids: [String; 2],
    shares_sizes: bool,
    uses_cpu: bool,
}

fn site_text(site: Site) -> String {
    site.prg.map_or_else(|| format!("0x{:04X}", site.pc), |prg| format!("{{ prg = 0x{prg:X} }}"))
}

fn sum_text(atoms: &Atoms, sum: &Sum, is_address: bool) -> String {
    let byte_at = |atom: &usize| if let Source::Byte(address) = &atoms.0[*atom].source { Some(address) } else { None };
    let high_of = |low: &usize, times: i32| {
        let above = byte_at(low).map(|address| Sum { constant: address.constant + 1, ..address.clone() })?;
        sum.terms
            .iter()
            .find(|(high, factor)| **factor == times * 256 && byte_at(high) == Some(&above))
            .map(|(high, _)| *high)
    };
    let highs: Vec<usize> = sum.terms.iter().filter_map(|(low, &times)| high_of(low, times)).collect();
    let mut parts: Vec<(i32, String)> = Vec::new();
    for (index, &times) in sum.terms.iter().filter(|(index, _)| !highs.contains(index)) {
        let text = match &atoms.0[*index].source {
            Source::Register(register) => REGISTERS[*register].to_owned(),
            Source::Byte(address) if high_of(index, times).is_some() => {
                format!("word({})", sum_text(atoms, address, true))
            }
            Source::Byte(address) => format!("ram[{}]", sum_text(atoms, address, true)),
            Source::Masked(inner, mask) => format!("({} & 0x{mask:02X})", sum_text(atoms, inner, false)),
            Source::Halved(inner) => format!("({}) // 2", sum_text(atoms, inner, false)),
        };
        parts.push((times, if times.abs() == 1 { text } else { format!("{text} * {}", times.abs()) }));
    }
    let size = sum.constant.unsigned_abs();
    if is_address && (size > 15 || parts.is_empty()) {
        parts.insert(0, (sum.constant, format!("0x{size:02X}")));
    } else if size > 0 || parts.is_empty() {
        parts.push((sum.constant, size.to_string()));
    }
    parts.sort_by_key(|(sign, _)| *sign < 0);
    let joined: String =
        parts.iter().map(|(sign, text)| format!(" {} {text}", if *sign < 0 { '-' } else { '+' })).collect();
    joined.trim_start_matches(" + ").trim_start().to_owned()
}

fn signed(number: i32) -> String {
    if number == 0 { String::new() } else { format!(" {} {}", if number < 0 { '-' } else { '+' }, number.abs()) }
}

pub fn routine_text(model: &Model, placement: &Placement) -> RoutineText {
    let mut lines = Vec::new();
    for ((spans, placed), (at, size)) in model.axes.iter().zip(&placement.axes).zip([("x", "w"), ("y", "h")]) {
        let (mut starts, mut sizes) = (spans.starts.clone(), spans.sizes.clone());
        if let Split::Fixed(own) = placed.split {
            let given = own - sizes[0].constant;
            (sizes[0].constant, sizes[1].constant, starts[1].constant) =
                (own, sizes[1].constant - given, starts[1].constant + given);
        }
        let scrolls = placed.camera.is_some() || spans.sixteen_bits || placed.offset.abs() > 32;
        starts.iter_mut().filter(|_| !scrolls).for_each(|start| start.constant += placed.offset);
        for (name, sums) in [(at, &starts), (size, &sizes)] {
            lines.extend(
                ["a", "b"]
                    .iter()
                    .zip(sums)
                    .map(|(object, sum)| format!("local {object}{name} = {}", sum_text(&model.atoms, sum, false))),
            );
        }
        if let Split::Centred(share) = placed.split {
            lines.push(format!("a{at}, a{size}, b{at}, b{size} = share(a{at}, a{size}, b{at}, b{size}, {share})"));
        }
        if scrolls {
            let [anchor, other] = if placement.anchor == 0 { ["a", "b"] } else { ["b", "a"] };
            let camera = placed.camera.map_or(String::new(), |(address, sign)| {
                format!(" {} ram[0x{address:02X}]", if sign < 0 { '-' } else { '+' })
            });
            let bits = if spans.sixteen_bits { 16 } else { 8 };
            lines.push(format!(
                "{anchor}{at}, {other}{at} = on_screen({anchor}{at}{camera}{}, {other}{at} - {anchor}{at}, {bits})",
                signed(placed.offset)
            ));
        }
    }
    let ids = placement.ids.map(|id| match id {
        Some(Place::Register(register)) => REGISTERS[register].to_owned(),
        Some(Place::Ram(address)) => format!("ram[0x{address:02X}]"),
        _ => "0".to_owned(),
    });
    RoutineText {
        at: site_text(model.entry),
        verdict: match model.verdict {
            Verdict::Reaches(site) => format!("hit_at = {}", site_text(site)),
            Verdict::Returns(flag) => format!("hit = \"{flag}\""),
        },
        uses_cpu: lines.iter().chain(&ids).any(|line| line.contains("cpu.")),
        shares_sizes: placement.axes.iter().any(|axis| axis.split != Split::Own),
        kinds: placement.kinds,
        lines,
        ids,
    }
}

impl Discovery {
    pub fn script(&self) -> Result<String> {
        let texts: Vec<_> = self.routines.iter().map(|routine| &routine.lua).collect();
        let uses = |helper: &str| texts.iter().flat_map(|text| &text.lines).any(|line| line.contains(helper));
        let mut environment = Environment::new();
        environment.set_trim_blocks(true);
        environment.add_filter("hex", |number: u32| format!("${number:04X}"));
        // A line break in the file's name would end the comment that it is written into.
        let rom = self.rom.replace(char::is_control, " ");
        let values = context! { found => self, kinds => texts.iter().flat_map(|text| text.kinds).collect::<Vec<_>>(), texts, rom, shares => uses("share("), scrolls => uses("on_screen("), words => uses("word(") };
        Ok(environment.render_str(include_str!("../templates/script.lua.jinja"), values)?)
    }
}
