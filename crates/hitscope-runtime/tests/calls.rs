//! Each call that `hitscope dialects` says works is tried by a script in `calls/`.
//!
//! What a script cannot see it prints as a claim, such as `pixel 10 20 FF0000`, which is checked when its frame has ended.

use std::collections::BTreeSet;

use hitscope_core::{Input, PowerOn};
use hitscope_overlay::Style;
use hitscope_runtime::player::Player;
use hitscope_runtime::saves::Folders;
use hitscope_runtime::{Dialect, Game, Mouse, ScriptSource, Session, Severity, read_script};

const MOST_FRAMES: usize = 200;

/// As `library.name`.
fn working_calls(dialect: Dialect) -> BTreeSet<String> {
    let mut session = Session::new(&Game::lab(), Default::default());
    let empty = ScriptSource {
        dialect: Some(dialect),
        ..ScriptSource::native("empty", "")
    };
    let script = session.add_script(empty).unwrap();
    let mut calls = BTreeSet::new();
    for row in session.evaluate(script, "calls()").unwrap().lines() {
        let cells: Vec<&str> = row.split(" | ").collect();
        let (library, names) = cells[1].split_once(": ").unwrap();
        if cells[2].starts_with("It works") {
            calls.extend(
                names
                    .split(", ")
                    .map(|name| format!("{library}.{}", name.trim_matches('`'))),
            );
        }
    }
    calls
}

fn holds(claim: &[&str], player: &mut Player) -> bool {
    match *claim {
        ["pixel" | "no-pixel", x, y, colour] => {
            let pixels = player.session.render(Some(&Style::default()), 1).pixels;
            let [red, green, blue, _] = pixels[y.parse::<usize>().unwrap() * 256 + x.parse::<usize>().unwrap()];
            (format!("{red:02X}{green:02X}{blue:02X}") == colour) == (claim[0] == "pixel")
        }
        ["paused", answer] => player.paused.to_string() == answer,
        ["seeking", frame] => player.viewed_frame().to_string() == frame,
        ["said", word] => player.log.iter().filter(|it| it.text.contains(word)).count() == 2,
        _ => true,
    }
}

fn tries_every_working_call(dialect: Dialect, checks: &[&str]) {
    let mut untried = working_calls(dialect);
    let libraries: BTreeSet<&str> = untried.iter().filter_map(|call| call.split('.').next()).collect();
    let watching = format!("watch_libraries {:?}\n", Vec::from_iter(libraries).join(" "));
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("calls.lua");
    std::fs::write(
        &path,
        [include_str!("calls/common.lua"), &watching, &checks.concat()].concat(),
    )
    .unwrap();

    let movie = Game::lab_movie();
    let folders = Folders::within(folder.path());
    let mut player = Player::new(&Game::lab(), Some(&movie), PowerOn::default(), &folders).unwrap();
    let mouse = Mouse {
        x: 12,
        ..Mouse::default()
    };
    player.session.set_desk(mouse, ["Q".to_owned()].into());
    player.load_script(read_script(&path, Some(dialect), false).unwrap());
    let mut heard = 0;
    for _ in 0..MOST_FRAMES {
        player.session.set_editor(Some(50..52));
        player.advance(Input::default());
        let news: Vec<_> = player.log.iter().skip(heard).cloned().collect();
        heard += news.len();
        for message in news {
            assert_ne!(message.severity, Severity::Error, "{}", message.text);
            let claim: Vec<&str> = message.text.split_whitespace().collect();
            assert!(
                holds(&claim, &mut player),
                "{} in frame {}",
                message.text,
                player.shown_frame()
            );
            if let ["tried", calls @ ..] = &claim[..] {
                untried.retain(|call| !calls.contains(&call.as_str()));
                assert_eq!(untried, BTreeSet::new());
                return;
            }
        }
    }
    panic!("the script did not reach its end");
}

#[test]
fn fceux() {
    tries_every_working_call(Dialect::Fceux, &[include_str!("calls/fceux.lua")]);
}

#[test]
fn bizhawk() {
    tries_every_working_call(Dialect::Bizhawk, &[include_str!("calls/bizhawk.lua")]);
}

#[test]
fn mesen_1() {
    let checks = [include_str!("calls/mesen1.lua"), include_str!("calls/mesen.lua")];
    tries_every_working_call(Dialect::Mesen1, &checks);
}

#[test]
fn mesen_2() {
    let checks = [include_str!("calls/mesen2.lua"), include_str!("calls/mesen.lua")];
    tries_every_working_call(Dialect::Mesen2, &checks);
}
