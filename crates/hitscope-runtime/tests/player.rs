//! What the window does, without a window.

mod common;

use std::time::Duration;

use hitscope_core::{Buttons, Input, Mnemonic, Watch};
use hitscope_runtime::debugger::{Breakpoint, Step, call_stack, sprite_writers};
use hitscope_runtime::pacing::{Pacer, sample_rate};
use hitscope_runtime::player::Player;
use hitscope_runtime::saves::Folders;
use hitscope_runtime::{Game, Session, read_script};

fn lab() -> (Player, tempfile::TempDir) {
    let folder = tempfile::tempdir().unwrap();
    let mut player = Player::new(&Game::lab(), None, Default::default(), &Folders::within(folder.path())).unwrap();
    assert!(player.load_bundled_script());
    (player, folder)
}

fn hold(player: &mut Player, buttons: Buttons, frames: u32) {
    for _ in 0..frames {
        if !player.paused {
            player.advance(Input {
                pads: [buttons, Buttons::empty(), Buttons::empty(), Buttons::empty()],
                ..Input::default()
            });
        }
    }
}

fn address(label: &str) -> u16 {
    Game::lab().symbols.cpu_address(label).unwrap()
}

#[test]
fn going_back_restores_picture_overlay_and_script_variables() {
    let (mut player, _folder) = lab();
    player.load_script(common::source(
        "local n = 0 while true do n = n + 1 gui.text(9, 99, n) emu.frameadvance() end",
    ));
    player.load_script(hitscope_runtime::ScriptSource {
        name: "b".into(),
        ..common::source(
            "local hs = require 'hitscope' local n = 0 hs.on_frame(function() n = n + 1 hs.text(9, 120, n) end)",
        )
    });
    let pictures: Vec<_> = (0..70)
        .map(|_| {
            hold(&mut player, Buttons::RIGHT, 1);
            player.session.render(Some(&Default::default()), 1)
        })
        .collect();
    for frame in [68, 45, 44, 17, 60, 0, 69] {
        player.seek(frame);
        assert!(
            player.session.render(Some(&Default::default()), 1) == pictures[frame as usize],
            "frame {frame}"
        );
    }
}

#[test]
fn it_pauses_on_a_hit_and_the_frame_before_shows_the_gap() {
    let (mut player, _folder) = lab();
    hold(&mut player, Buttons::empty(), 9);
    hold(&mut player, Buttons::SELECT, 1);
    player.microscope.pause_rule.on_hit = true;
    hold(&mut player, Buttons::RIGHT, 200);
    let nearest = |player: &Player| {
        player
            .microscope
            .inspect(&player.session.host())
            .map(|seen| (seen.tests[0].0.hit, seen.tests[0].1))
    };
    assert_eq!((player.paused, nearest(&player)), (true, Some((true, -1))));
    player.seek(player.shown_frame() - 1);
    assert_eq!(nearest(&player), Some((false, 0)));
}

#[test]
fn dragging_an_object_changes_the_games_verdict_and_survives_rewinding() {
    let (mut player, _folder) = lab();
    hold(&mut player, Buttons::empty(), 20);
    player.paused = true;
    player.microscope.pick(&player.session.host(), [220, 130]);
    player.drag([-160, 0]);
    let frame = player.shown_frame();
    player.seek(5);
    player.seek(frame);
    assert!(
        player
            .session
            .host()
            .recorder
            .scene
            .tests
            .iter()
            .any(|test| test.hit && test.b.object.id == Some(2))
    );
}

#[test]
fn an_exported_movie_replays_the_play_that_was_kept() {
    let (mut player, folder) = lab();
    hold(&mut player, Buttons::RIGHT, 40);
    player.seek(20);
    player.reset(false);
    hold(&mut player, Buttons::DOWN, 30);
    player.export_movie(&folder.path().join("a.fm2")).unwrap();
    let mut replay = Session::playing(
        &Game::lab(),
        &hitscope_runtime::Movie::open(&folder.path().join("a.fm2")).unwrap(),
    );
    common::run(&mut replay, 51);
    assert!(replay.render(None, 1) == player.session.render(None, 1) && replay.input_end() == 51);
}

#[test]
fn a_load_and_an_overwrite_can_be_undone() {
    let (mut player, _folder) = lab();
    let slot = player.states.slot(1);
    for _ in 0..2 {
        hold(&mut player, Buttons::empty(), 10);
        player.states.save(&slot, &mut player.session).unwrap();
    }
    player.states.undo(&mut player.session).unwrap();
    player.load_state(&slot).unwrap();
    assert_eq!(player.session.frame(), 10);
    player.states.undo(&mut player.session).unwrap();
    assert_eq!(player.session.frame(), 20);
}

#[test]
fn a_broken_script_stops_alone_and_reloads_when_saved() {
    let (mut player, folder) = lab();
    let path = folder.path().join("a.lua");
    std::fs::write(&path, "emu.frameadvance()\nerror('oops')").unwrap();
    player.load_script(read_script(&path, None, false).unwrap());
    hold(&mut player, Buttons::empty(), 10);
    assert_eq!(
        (
            player.scripts().map(|(_, running)| running).collect::<Vec<_>>(),
            &*player.news[0].text
        ),
        (vec![true, false], "a.lua:2: oops")
    );
    std::fs::write(&path, "print(emu.framecount())").unwrap();
    std::fs::File::options()
        .write(true)
        .open(&path)
        .unwrap()
        .set_modified(std::time::UNIX_EPOCH)
        .unwrap();
    player.housekeep();
    assert_eq!(player.log.back().unwrap().text, "11");
}

#[test]
fn the_battery_save_is_written_beside_the_rom_and_read_back() {
    let folder = tempfile::tempdir().unwrap();
    let mut rom = include_bytes!("../../../roms-test/lab/lab.nes").to_vec();
    rom[6] |= 2;
    std::fs::write(folder.path().join("g.nes"), rom).unwrap();
    let open = || {
        Player::new(
            &Game::open(&folder.path().join("g.nes"), &[]).unwrap(),
            None,
            Default::default(),
            &Folders::within(folder.path()),
        )
        .unwrap()
    };
    let mut player = open();
    player.evaluate("ram[0x6002] = 9");
    player.housekeep();
    assert_eq!(
        (
            std::fs::read(folder.path().join("g.sav")).unwrap().len(),
            open().session.host().console.peek(0x6002)
        ),
        (0x2000, 9)
    );
}

#[test]
fn a_conditional_breakpoint_stops_and_steps_go_in_and_out() {
    let (mut player, _folder) = lab();
    player.toggle_breakpoint(Breakpoint {
        watch: Watch::EXEC,
        address: address("load_enemy"),
        condition: "cpu.x == 1".into(),
    });
    hold(&mut player, Buttons::empty(), 10);
    let cpu = |player: &Player| player.session.host().console.registers();
    assert_eq!(
        (player.paused, cpu(&player).pc, cpu(&player).x),
        (true, address("load_enemy"), 1)
    );
    let call = call_stack(&player.session.host().console)[0];
    player.step(Step::Out);
    assert_eq!(cpu(&player).pc, call.next_address());
    player.step(Step::Over);
    assert_eq!(cpu(&player).pc, call.next_address() + 3);
}

#[test]
fn a_sprite_leads_to_the_code_that_wrote_it() {
    let (mut player, _folder) = lab();
    hold(&mut player, Buttons::empty(), 30);
    let console = &player.session.host().console;
    let writer = sprite_writers(&player.session.replay_of_last(10), console, 0)[3].unwrap();
    assert!(
        (address("draw_figure")..address("draw_at_box")).contains(&writer)
            && console.instruction_at(writer).mnemonic == Mnemonic::Sta
    );
}

#[test]
fn the_game_keeps_its_speed_on_any_display() {
    for hertz in [60, 75, 144] {
        let mut pacer = Pacer::default();
        let frames: u32 = (0..hertz * 100)
            .map(|_| pacer.frames_due(Duration::from_secs(1) / hertz, 60.0988))
            .sum();
        assert_eq!(frames, 6010);
    }
}

#[test]
fn sound_follows_a_device_whose_clock_is_off() {
    for device in [47_900.0, 48_100.0] {
        let mut queued = 2880.0;
        for _ in 0..100_000 {
            queued += (sample_rate(48_000.0, queued / 2880.0) - device) / 60.0;
            assert!((800.0..5000.0).contains(&queued));
        }
    }
}
