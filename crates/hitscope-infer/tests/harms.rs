//! `why` against games that know their own truth: those in `roms-test/cartridge`.

use hitscope_collide::Shape;
use hitscope_core::{Buttons, Console, Input, Rom};
use hitscope_infer::harm::{Cause, Harm, NoPlayer, Signal, all_harms, last_harm};

const TRUTH: u16 = 0x7F0;
const WALKS_FROM: u64 = 60;

#[derive(Debug)]
struct Truth {
    frame: u64,
    cause: Cause,
    hero: [i32; 2],
    by: [i32; 2],
}

fn power_on(name: &str) -> Console {
    let path = format!("{}/../../roms-test/cartridge/{name}.nes", env!("CARGO_MANIFEST_DIR"));
    let rom = Rom::parse(&std::fs::read(path).unwrap()).unwrap();
    Console::new(&rom, Default::default())
}

fn walk_right(console: &mut Console) {
    let mut input = Input::default();
    if console.frame() >= WALKS_FROM {
        input.pads[0] = Buttons::RIGHT;
    }
    console.set_input(input);
}

/// The foe, the spikes and the pit.
fn true_harms(name: &str) -> Vec<Truth> {
    let mut console = power_on(name);
    let mut harms = Vec::new();
    while harms.len() < 3 {
        let frame = console.frame();
        assert!(frame < 2000, "{name} has only {harms:?}");
        walk_right(&mut console);
        console.run_frame();
        let byte = |offset| i32::from(console.peek(TRUTH + offset));
        if byte(0) as usize > harms.len() {
            harms.push(Truth {
                frame,
                cause: [Cause::Object, Cause::Terrain, Cause::Fall][byte(1) as usize - 1],
                hero: [byte(2), byte(3)],
                by: [byte(4), byte(5)],
            });
        }
    }
    harms
}

fn ask(name: &str, frame: u64) -> Option<Harm> {
    last_harm(power_on(name), &walk_right, frame, &Default::default()).unwrap()
}

fn is_at(shape: &Option<Shape>, place: [i32; 2]) -> bool {
    shape
        .as_ref()
        .is_some_and(|shape| shape.geometry.bounds().grown(6).contains(place))
}

fn explains_every_harm(name: &str) {
    let truths = true_harms(name);
    assert_eq!(ask(name, truths[0].frame - 10), None);
    for truth in truths {
        let harm = ask(name, truth.frame + 20).unwrap_or_else(|| panic!("nothing for {truth:?}"));
        let both = format!("{harm:?} for {truth:?}");
        assert_eq!((harm.frame, harm.cause), (truth.frame, truth.cause), "{both}");
        if truth.cause != Cause::Fall {
            assert!(is_at(&harm.player, truth.hero) && is_at(&harm.by, truth.by), "{both}");
            // The hero has walked in by a step, so a step back avoids it.
            let escape = harm.escape.unwrap();
            assert!((-3..0).contains(&escape.dx) && harm.branch.is_some(), "{both}");
        }
    }
}

#[test]
fn a_table_of_edges_and_a_power_that_is_lost() {
    explains_every_harm("edges");
}

#[test]
fn a_point_in_a_box_and_lives() {
    explains_every_harm("point");
}

#[test]
fn a_sum_of_radii_and_a_knock_back() {
    explains_every_harm("radii");
}

#[test]
fn a_threshold_and_hearts_in_cartridge_ram() {
    explains_every_harm("threshold");
}

#[test]
fn a_ninth_bit_and_decimal_health() {
    explains_every_harm("ninth");
}

#[test]
fn every_harm_of_a_play_is_listed_once() {
    let frames: Vec<u64> = true_harms("radii").iter().map(|truth| truth.frame).collect();
    let harms = all_harms(power_on("radii"), &walk_right, frames[2] + 200, &Default::default()).unwrap();
    assert_eq!(harms.iter().map(|harm| harm.frame).collect::<Vec<_>>(), frames);
}

#[test]
fn a_game_that_obeys_no_button_gets_no_verdict() {
    let answer = last_harm(power_on("../forms/open"), &walk_right, 400, &Default::default());
    assert!(answer.unwrap_err().is::<NoPlayer>());
}

/// The frames in which `rooms` counts up the byte at this address.
fn counted_in_rooms(play: &dyn Fn(&mut Console), address: u16, frames: u64) -> Vec<u64> {
    let mut console = power_on("../forms/rooms");
    let mut counted = Vec::new();
    for frame in 0..frames {
        play(&mut console);
        console.run_frame();
        if frame >= WALKS_FROM && usize::from(console.peek(address)) > counted.len() {
            counted.push(frame);
        }
    }
    counted
}

#[test]
fn a_death_with_no_pause_is_seen_by_where_it_puts_the_player() {
    let death = counted_in_rooms(&walk_right, 0x300, 300)[1];
    let harm = ask("../forms/rooms", death + 20).unwrap();
    assert_eq!((harm.frame, harm.cause), (death, Cause::Object));
    assert!(matches!(harm.signal, Signal::PutsBack(_)), "{harm:?}");
    let by = harm.by.unwrap().geometry.bounds();
    assert!((by.x - 180).abs() <= 1 && (by.y, by.w, by.h) == (100, 16, 16), "{by:?}");
}

#[test]
fn deaths_that_follow_each_other_closely_are_all_listed() {
    let deaths = counted_in_rooms(&walk_right, 0x300, 340);
    let harms = all_harms(power_on("../forms/rooms"), &walk_right, 340, &Default::default());
    assert_eq!(harms.unwrap().iter().map(|harm| harm.frame).collect::<Vec<_>>(), deaths);
}

#[test]
fn going_back_to_a_known_room_is_no_harm() {
    let pass_the_foe = |console: &mut Console| {
        let mut input = Input::default();
        input.pads[0] = match console.frame() {
            ..WALKS_FROM => Buttons::empty(),
            WALKS_FROM..90 => Buttons::DOWN,
            _ => Buttons::RIGHT,
        };
        console.set_input(input);
    };
    assert_eq!(counted_in_rooms(&pass_the_foe, 0x301, 600).len(), 3);
    let harms = all_harms(power_on("../forms/rooms"), &pass_the_foe, 600, &Default::default());
    assert_eq!(harms.unwrap(), []);
}

#[test]
fn the_first_hit_on_full_health_is_seen_though_more_would_be_cut_down() {
    let hit = counted_in_rooms(&walk_right, 0x300, 300)[0];
    let harm = ask("../forms/capped", hit + 20).unwrap();
    assert_eq!((harm.frame, harm.cause), (hit, Cause::Object));
    assert!(matches!(harm.signal, Signal::Falls { from: 6, to: 5, .. }), "{harm:?}");
}

#[test]
fn a_game_over_that_waits_for_start_is_a_death_though_play_goes_on_at_the_same_place() {
    let hit = counted_in_rooms(&walk_right, 0x300, 300)[0];
    let harm = ask("../forms/waiting", hit + 20).unwrap();
    assert_eq!((harm.frame, harm.picture, harm.cause), (hit, hit, Cause::Object));
}
