//! A take always replays, can be edited and undone, and is never lost.

mod common;

use std::time::Duration;

use common::*;
use hitscope_core::{Buttons, Input, Memory, PowerOn};
use hitscope_runtime::capture::Gif;
use hitscope_runtime::player::{InputMode, Player, RowEdit};
use hitscope_runtime::saves::Folders;
use hitscope_runtime::{Change, Game, Marker, Movie, MovieFormat, MovieFrame, Progress, Session, read_script};
use tempfile::TempDir;

fn player_of(game: &Game, movie: Option<&Movie>) -> (Player, TempDir) {
    let folder = tempfile::tempdir().unwrap();
    (
        Player::new(game, movie, PowerOn::default(), &Folders::within(folder.path())).unwrap(),
        folder,
    )
}

fn demo_player() -> (Player, TempDir) {
    player_of(&Game::lab(), Some(&Game::lab_movie()))
}

fn hold(player: &mut Player, buttons: Buttons, frames: u64) {
    for _ in 0..frames {
        player.advance(Input {
            pads: [buttons, Buttons::empty(), Buttons::empty(), Buttons::empty()],
            ..Input::default()
        });
    }
}

fn ram(session: &Session) -> Vec<u8> {
    session.host().console.chip(Memory::Ram).to_vec()
}

fn ram_after(game: &Game, movie: &Movie) -> Vec<u8> {
    let mut session = Session::playing(game, movie);
    let frames = session.input_end() - session.frame();
    run(&mut session, frames);
    ram(&session)
}

/// The play's RAM must come back from each format that takes it.
fn export(player: &Player, folder: &TempDir, name: &str) -> Result<(), String> {
    let path = folder.path().join(name);
    player.export_movie(&path).map_err(|error| format!("{error:#}"))?;
    assert!(
        ram_after(player.session.game(), &Movie::open(&path).unwrap()) == ram(&player.session),
        "{name}"
    );
    Ok(())
}

fn player_x(value: u8) -> Change {
    Change::Write {
        memory: Memory::Cpu,
        address: Game::lab().symbols.cpu_address("player_x").unwrap().into(),
        value,
    }
}

#[test]
fn buttons_that_a_script_pressed_are_in_every_export() {
    let (mut player, folder) = player_of(&Game::lab(), None);
    player.load_script(source(
        "while true do joypad.set(1, { right = true }) emu.frameadvance() end",
    ));
    hold(&mut player, Buttons::empty(), 40);
    assert!(player.session.take().input(30).input.pads[0].contains(Buttons::RIGHT));
    for name in ["a.fm2", "a.bk2", "a.take"] {
        export(&player, &folder, name).unwrap();
    }
}

#[test]
fn an_edit_is_refused_by_fm2_by_name_and_held_by_a_take() {
    let (mut player, folder) = player_of(&Game::lab(), None);
    hold(&mut player, Buttons::RIGHT, 20);
    player.change(player_x(200)).unwrap();
    hold(&mut player, Buttons::LEFT, 20);
    assert!(
        export(&player, &folder, "a.fm2")
            .unwrap_err()
            .contains("a change of memory")
    );
    assert!(!folder.path().join("a.fm2").exists());
    export(&player, &folder, "a.take").unwrap();
}

#[test]
fn a_state_from_another_play_brings_its_own_past_into_the_export() {
    let (mut other, _other_folder) = player_of(&Game::lab(), None);
    hold(&mut other, Buttons::DOWN, 30);
    let state = other.states.slot(1);
    other.states.save(&state, &mut other.session).unwrap();

    let (mut player, folder) = player_of(&Game::lab(), None);
    hold(&mut player, Buttons::RIGHT, 50);
    player.load_state(&state).unwrap();
    hold(&mut player, Buttons::UP, 5);
    export(&player, &folder, "a.fm2").unwrap();
}

#[test]
fn a_battery_save_is_in_the_export() {
    let folder = tempfile::tempdir().unwrap();
    let mut rom = include_bytes!("../../../roms-test/lab/lab.nes").to_vec();
    rom[6] |= 2;
    std::fs::write(folder.path().join("game.nes"), rom).unwrap();
    std::fs::write(folder.path().join("game.sav"), [0x42; 0x2000]).unwrap();
    let game = Game::open(&folder.path().join("game.nes"), &[]).unwrap();
    let (mut player, _data) = player_of(&game, None);
    hold(&mut player, Buttons::RIGHT, 5);
    for name in ["a.fm2", "a.bk2", "a.take"] {
        export(&player, &folder, name).unwrap();
        let session = Session::playing(&game, &Movie::open(&folder.path().join(name)).unwrap());
        assert_eq!(session.host().console.peek(0x6000), 0x42, "{name}");
    }
}

#[test]
fn resets_survive_each_format() {
    let (mut player, folder) = player_of(&Game::lab(), None);
    for is_power in [false, true] {
        hold(&mut player, Buttons::RIGHT, 20);
        player.reset(is_power);
    }
    hold(&mut player, Buttons::DOWN, 20);
    for name in ["a.fm2", "a.bk2", "a.take"] {
        export(&player, &folder, name).unwrap();
    }
}

#[test]
fn writing_a_gif_leaves_a_scripts_log_alone() {
    let (mut player, folder) = demo_player();
    let script = folder.path().join("logger.lua");
    let code = "local log = io.open('log.txt', 'w') while true do log:write('x') log:flush() emu.frameadvance() end";
    std::fs::write(&script, code).unwrap();
    player.load_script(read_script(&script, None, false).unwrap());
    hold(&mut player, Buttons::empty(), 60);
    let log = || std::fs::read(folder.path().join("log.txt")).unwrap();
    let before = log();
    let gif = Gif::create(&folder.path().join("a.gif"), None, 1).unwrap();
    let palette = player.session.host().palette.clone();
    gif.write_replay(
        &player.session.replay_of_last(10),
        50..60,
        palette,
        &Progress::default(),
    )
    .unwrap();
    assert!(before.len() >= 60 && log() == before);
}

#[test]
fn every_frame_of_a_long_take_can_be_sought_and_a_seek_can_be_cancelled() {
    let mut movie = Game::lab_movie();
    movie.frames.resize(20_000, MovieFrame::default());
    let (mut player, _folder) = player_of(&Game::lab(), Some(&movie));
    player.seek(300);
    let early = ram(&player.session);
    player.start_seek(19_999);
    player.continue_seek(Duration::ZERO);
    assert_eq!(player.seeking().map(|(frame, _)| frame), Some(19_999));
    player.cancel_seek();
    assert!(player.shown_frame() < 19_999);
    player.seek(19_999);
    player.seek(300);
    assert!(player.shown_frame() == 300 && ram(&player.session) == early);
}

#[test]
fn passing_a_movies_end_twice_keeps_the_movie() {
    let mut movie = Game::lab_movie();
    movie.frames.truncate(100);
    let (mut player, _folder) = player_of(&Game::lab(), Some(&movie));
    for _ in 0..2 {
        hold(&mut player, Buttons::UP, 120);
        player.seek(10);
    }
    assert!(player.is_playing_movie() && player.session.host().movie.is_some());
    assert_eq!(player.session.take().frames[..100], movie.frames);
}

#[test]
fn taking_over_can_be_undone_and_redone() {
    let (mut player, _folder) = demo_player();
    let whole = player.session.take().clone();
    player.seek(50);
    player.take_over();
    hold(&mut player, Buttons::UP, 10);
    assert_eq!(player.session.input_end(), 61);
    player.undo().unwrap();
    assert!(*player.session.take() == whole);
    player.redo().unwrap();
    assert_eq!(player.session.input_end(), 61);
}

#[test]
fn the_take_is_on_disk_without_a_clean_exit() {
    let (mut player, folder) = player_of(&Game::lab(), None);
    hold(&mut player, Buttons::RIGHT, 30);
    player.housekeep();
    let played = ram(&player.session);
    let folders = Folders::within(folder.path());
    let next_run = || Player::new(&Game::lab(), None, PowerOn::default(), &folders).unwrap();
    while next_run().earlier_takes().is_empty() {
        std::thread::yield_now();
    }
    assert!(ram_after(&Game::lab(), &Movie::open(&next_run().earlier_takes()[0]).unwrap()) == played);
}

#[test]
fn a_script_that_is_loaded_late_finds_the_earlier_hits() {
    let (mut player, _folder) = demo_player();
    hold(&mut player, Buttons::empty(), 530);
    player.paused = true;
    player.load_bundled_script();
    while player.catching_up().is_some() {
        std::thread::yield_now();
    }
    player.show_last_hit().unwrap();
    assert_eq!(player.tested_frame(), 516);
}

#[test]
fn an_edit_of_the_past_replays_to_the_viewed_frame_as_a_fresh_run_would() {
    let (mut player, folder) = demo_player();
    player.seek(200);
    let before = ram(&player.session);
    let marker = |frame, fixed| {
        RowEdit::SetMarker(Marker {
            frame,
            note: String::new(),
            fixed,
        })
    };
    let edits = [
        marker(150, false),
        marker(160, true),
        RowEdit::Paint {
            rows: 100..120,
            pad: 0,
            buttons: Buttons::UP,
            is_down: true,
            continues: false,
        },
        RowEdit::Insert {
            at: 90,
            rows: vec![MovieFrame::default(); 7],
        },
        RowEdit::Delete(20..22),
    ];
    for edit in edits.clone() {
        player.edit_rows(edit).unwrap();
    }
    player.seek(player.viewed_frame());
    assert!(player.shown_frame() == 200 && ram(&player.session) != before);
    assert!(
        player
            .session
            .take()
            .markers
            .iter()
            .map(|marker| marker.frame)
            .eq([155, 160])
    );
    export(&player, &folder, "a.fm2").unwrap();
    for _ in edits {
        player.undo().unwrap();
    }
    player.seek(200);
    assert!(ram(&player.session) == before);
}

#[test]
fn recording_over_a_stretch_keeps_the_rest_and_a_branch_brings_the_old_back() {
    let (mut player, _folder) = demo_player();
    let whole = player.session.take().clone();
    player.seek(99);
    player.branch_here("before").unwrap();
    player.mode = InputMode::Overwrite;
    hold(&mut player, Buttons::UP, 10);
    let take = player.session.take().clone();
    assert!(take.input(105).input.pads[0] == Buttons::UP && take.frames[110..] == whole.frames[110..]);
    player.load_branch(0).unwrap();
    assert!(*player.session.take() == whole);
}

#[test]
fn a_take_of_format_version_1_opens() {
    let game = Game::from_bytes("v1", include_bytes!("fixtures/v1.nes")).unwrap();
    let movie = Movie::parse("v1", include_bytes!("fixtures/v1.take")).unwrap();
    let take = movie.take(&game);
    assert_eq!((take.end(), take.edits.len(), &*take.markers[0].note), (40, 1, "here"));
    assert_eq!(movie.branches()[0].name, "first");
    assert_eq!(ram_after(&game, &movie)[0x7F0], 0x42);
}

#[test]
fn a_change_of_disk_is_read_from_an_fm2_and_kept_in_a_take() {
    let side = include_bytes!("../../../roms-test/lab/lab.fds");
    let game = Game::from_bytes("lab", &[&side[..], side].concat()).unwrap();
    let lines = [0, 0, 4, 8, 4, 0]
        .map(|command| format!("|{command}|........|||\n"))
        .concat();
    let take = Movie::parse("a", format!("version 3\nFDS 1\nport1 0\n{lines}").as_bytes())
        .unwrap()
        .take(&game);
    let changes: Vec<_> = take
        .edits
        .iter()
        .map(|edit| (edit.frame, edit.change.clone()))
        .collect();
    assert_eq!(changes, [(1, Change::Disk(None)), (3, Change::Disk(Some(1)))]);
    let stored = MovieFormat::Take.export(&take, &[], &game, &|| Ok(())).unwrap();
    let mut session = Session::playing(&game, &Movie::parse("b", &stored).unwrap());
    run(&mut session, 5);
    assert_eq!(session.host().console.disk_side(), Some(1));
    assert!(
        MovieFormat::Fm2
            .export(&take, &[], &game, &|| Ok(()))
            .unwrap_err()
            .to_string()
            .contains("disk")
    );
}
