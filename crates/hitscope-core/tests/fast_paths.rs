//! Random programs on every board, run with all shortcuts and with none. Nothing may differ.

mod common;
mod programs;

use common::*;
use hitscope_core::{BOARDS, Console, Outputs, PowerOn, Region, Rom, Stop, Watch};
use programs::Program;

fn random_console(mapper: u16, seed: u64) -> Console {
    console_running(programs::registers, mapper, seed)
}

fn console_running(program: Program, mapper: u16, seed: u64) -> Console {
    let dice = &mut Dice::new(seed << 16 | u64::from(mapper));
    // Odd seeds try the other submappers, and CHR RAM.
    let submapper = if seed.is_multiple_of(2) { 0 } else { dice.below(6) as u8 };
    let has_chr_rom = seed.is_multiple_of(2) || dice.below(2) == 0;
    let mut file = image(mapper, submapper, has_chr_rom, &program(dice));
    let patterns: Vec<u8> = (0..4001).map(|_| dice.byte() & dice.byte()).collect();
    for (byte, pattern) in file[16 + 0x80000..].iter_mut().zip(patterns.iter().cycle()) {
        *byte = *pattern;
    }
    let region = [Region::Ntsc, Region::Ntsc, Region::Pal, Region::Dendy][dice.below(4)];
    let mut console = Console::new(
        &Rom::parse(&file).unwrap(),
        PowerOn {
            region: Some(region),
            ..PowerOn::default()
        },
    );
    let first_writable = if has_chr_rom { 0x2000 } else { 0 };
    for address in (first_writable..0x3000).chain(0x3F00..0x3F20) {
        console.write(hitscope_core::Memory::Ppu, address, dice.byte());
    }
    let spread = [60, 256][dice.below(2)];
    for address in 0x200..0x300 {
        console.write(hitscope_core::Memory::Ram, address, dice.below(spread) as u8);
    }
    console
}

fn state(console: &mut Console) -> serde_json::Value {
    serde_json::to_value(console.snapshot()).unwrap()
}

fn difference(path: String, ours: &serde_json::Value, theirs: &serde_json::Value) -> Option<String> {
    match ours.as_object() {
        _ if ours == theirs => None,
        Some(fields) => fields
            .iter()
            .find_map(|(key, value)| difference(format!("{path}.{key}"), value, &theirs[key])),
        None => Some(format!(
            "{path}: {:.200} against {:.200}",
            ours.to_string(),
            theirs.to_string()
        )),
    }
}

fn assert_same(ours: &mut Console, theirs: &mut Console, what: &str) {
    if ours.snapshot().to_bytes() != theirs.snapshot().to_bytes() {
        panic!(
            "{what}, frame {}: {:?}",
            ours.frame(),
            difference(String::new(), &state(ours), &state(theirs))
        );
    }
}

/// `HITSCOPE_SEEDS=100` makes a long run of it, and `HITSCOPE_MAPPER=4` keeps to one board.
fn cases() -> impl Iterator<Item = (u16, u64)> {
    let seeds: u64 = std::env::var("HITSCOPE_SEEDS").map_or(2, |seeds| seeds.parse().unwrap());
    let only: Option<u16> = std::env::var("HITSCOPE_MAPPER")
        .ok()
        .map(|mapper| mapper.parse().unwrap());
    BOARDS
        .iter()
        .filter(move |board| only.is_none_or(|only| board.mapper == only))
        .flat_map(move |board| {
            (0..if matches!(board.mapper, 0 | 4 | 5 | 9) {
                seeds * 10
            } else {
                seeds
            })
                .map(|seed| (board.mapper, seed))
        })
}

#[test]
fn shortcuts_change_no_pixel_sample_flag_or_bus_access() {
    compare_with_reference(programs::registers);
}

#[test]
fn whole_instructions_equal_their_cycles() {
    compare_with_reference(programs::opcodes);
}

#[test]
fn strips_of_the_picture_equal_their_dots() {
    compare_with_reference(programs::calm_frames);
}

#[test]
fn watches_stop_both_paths_at_the_same_moments() {
    let mut stops_seen = Stop::empty();
    for seed in 0..20 {
        let dice = &mut Dice::new(seed);
        let mut fast = console_running(programs::opcodes, 4, seed);
        let mut reference = console_running(programs::opcodes, 4, seed);
        reference.use_reference_path();
        for _ in 0..30 {
            let address = [0, 0x300, 0x6000, ORIGIN][dice.below(4)] + dice.below(0x200) as u16;
            let kind = [Watch::READ, Watch::WRITE, Watch::EXEC][dice.below(3)];
            let level = Some(dice.byte());
            for console in [&mut fast, &mut reference] {
                console.watch(address..=address, kind);
                console.watch_return(level);
            }
        }
        while fast.frame() < 4 {
            let stop = fast.run();
            assert_eq!(stop, reference.run(), "seed {seed}");
            assert_eq!(fast.cycle(), reference.cycle(), "seed {seed}");
            assert_eq!(fast.accesses(), reference.accesses(), "seed {seed}");
            stops_seen |= stop;
        }
    }
    assert!(stops_seen.contains(Stop::EXEC | Stop::ACCESS | Stop::RETURN));
}

fn compare_with_reference(program: Program) {
    for (mapper, seed) in cases() {
        let [mut fast, mut blind, mut reference] = [(); 3].map(|()| console_running(program, mapper, seed));
        blind.set_outputs(Outputs::NONE);
        reference.use_reference_path();
        for _ in 0..10 {
            for console in [&mut fast, &mut blind, &mut reference] {
                console.run_frame();
            }
            assert_same(&mut fast, &mut reference, &format!("mapper {mapper}, seed {seed}"));
            assert_same(
                &mut blind,
                &mut reference,
                &format!("without outputs, mapper {mapper}, seed {seed}"),
            );
            assert!(
                fast.samples() == reference.samples(),
                "the sound of mapper {mapper}, seed {seed}"
            );
            let (ours, theirs) = (fast.picture(), reference.picture());
            for line in 0..240 {
                assert_eq!(
                    ours.scroll(line),
                    theirs.scroll(line),
                    "mapper {mapper}, seed {seed}, line {line}"
                );
            }
            let wrong = (0..ours.indices.len())
                .find(|&at| (ours.indices[at], ours.emphasis[at]) != (theirs.indices[at], theirs.emphasis[at]));
            assert_eq!(
                wrong.map(|at| (at % 256, at / 256)),
                None,
                "mapper {mapper}, seed {seed}, frame {}",
                fast.frame()
            );
        }
    }
}

#[test]
fn saving_at_any_instruction_and_going_on_equals_an_unbroken_run() {
    for (mapper, seed) in cases() {
        let (mut unbroken, mut first, mut second) = (
            random_console(mapper, seed),
            random_console(mapper, seed),
            random_console(mapper, seed),
        );
        for _ in 0..Dice::new(seed + u64::from(mapper)).below(30_000) {
            first.step();
        }
        second.restore(&second.parse_snapshot(&first.snapshot().to_bytes()).unwrap());
        // Hooks must not disturb the machine either.
        second.watch(0x2000..=0x2007, Watch::READ | Watch::WRITE);
        second.watch(HANDLER..=HANDLER, Watch::EXEC);
        let end = first.frame() + 3;
        for console in [&mut unbroken, &mut second] {
            for _ in console.frame()..end {
                console.run_frame();
            }
        }
        assert_same(&mut second, &mut unbroken, &format!("mapper {mapper}, seed {seed}"));
    }
}

#[test]
fn stepping_past_waits_equals_an_unbroken_run_in_fewer_steps() {
    let steps_of_frames = |console: &mut Console, step: fn(&mut Console) -> Stop| {
        let mut steps = 0;
        for _ in 0..3 {
            steps += std::iter::repeat_with(|| step(console))
                .take_while(|stop| !stop.contains(Stop::FRAME))
                .count();
        }
        steps
    };
    let mut steps_saved = 0;
    for (mapper, seed) in cases() {
        let (mut skipping, mut stepping) = (random_console(mapper, seed), random_console(mapper, seed));
        steps_saved +=
            steps_of_frames(&mut stepping, Console::step) - steps_of_frames(&mut skipping, Console::step_past_waits);
        assert_same(&mut skipping, &mut stepping, &format!("mapper {mapper}, seed {seed}"));
    }
    assert!(steps_saved > 0);
}

#[test]
fn a_damaged_snapshot_is_refused_or_harmless() {
    let (mut refused, mut run) = (0, 0);
    for (mapper, seed) in cases() {
        let (mut console, dice) = (random_console(mapper, seed), &mut Dice::new(seed));
        console.run_frame();
        let good = console.snapshot().to_bytes();
        // Small numbers follow their field's name, which ends in a letter.
        let values: Vec<usize> = (1..good.len())
            .filter(|&at| good[at - 1].is_ascii_lowercase() && !good[at].is_ascii_lowercase() && good[at] != b'_')
            .collect();
        for _ in 0..10 {
            let (mut bytes, at) = (good.clone(), values[dice.below(values.len())] + dice.below(2));
            let value = [
                vec![dice.byte() & 0x7F],
                vec![0xCC, 0xFF],
                vec![0xCD, 0xFF, 0xFF],
                vec![0xCF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF],
            ];
            bytes.splice(at..(at + 1).min(good.len()), value[dice.below(4)].clone());
            let Ok(snapshot) = console.parse_snapshot(&bytes) else {
                refused += 1;
                continue;
            };
            console.restore(&snapshot);
            console.run_frame();
            assert!(console.frame() > snapshot.frame());
            run += 1;
        }
    }
    assert!(refused > 100 && run > 100, "{refused} refused, {run} run");
}

#[test]
fn random_bytes_run_as_code_on_every_board() {
    for (mapper, seed) in cases() {
        let dice = &mut Dice::new(seed << 16 | u64::from(mapper));
        let mut file = image(mapper, dice.below(6) as u8, false, &[])[..16].to_vec();
        (file[4], file[5], file[10], file[11]) = (
            1 + dice.below(3) as u8,
            dice.below(2) as u8,
            dice.byte() & 0x77,
            dice.byte() & 7,
        );
        file[6] |= dice.byte() & 15;
        // Without the opcodes that jam the CPU.
        file.extend(
            (0..0xF000)
                .map(|_| dice.byte())
                .map(|byte| if byte & 15 == 2 { 0x8D } else { byte }),
        );
        let mut console = console(&file);
        for _ in 0..3 {
            console.run_frame();
        }
        for _ in 0..500 {
            console.write_bus(0x4020 + dice.below(0xBFE0) as u16, dice.byte());
        }
        console.reset();
        console.run_frame();
        assert_eq!(console.frame(), 4);
    }
}
