//! Calls of other emulators' scripts that depend on timing, files or the input editor.

mod common;

use common::*;
use hitscope_core::{Buttons, Input, PowerOn};
use hitscope_overlay::{Canvas, Style};
use hitscope_runtime::player::Player;
use hitscope_runtime::saves::Folders;
use hitscope_runtime::{Dialect, Game, ScriptSource, Session, Severity, read_script};

fn in_dialect(dialect: Dialect, code: &str) -> ScriptSource {
    ScriptSource {
        dialect: Some(dialect),
        ..source(code)
    }
}

fn prints(dialect: Dialect, code: &str, frames: u64) -> String {
    printed_by(in_dialect(dialect, code), frames).unwrap()
}

fn beside(folder: &tempfile::TempDir, dialect: Dialect, code: &str) -> ScriptSource {
    let path = folder.path().join("script.lua");
    std::fs::write(&path, code).unwrap();
    read_script(&path, Some(dialect), false).unwrap()
}

#[test]
fn mesens_frame_starts_on_the_pre_render_line() {
    let code = "emu.addEventCallback(function() print(emu.getState()['ppu.scanline']) end, emu.eventType.startFrame)";
    assert_eq!(prints(Dialect::Mesen2, code, 3), "-1\n-1");
}

#[test]
fn a_hook_on_the_palette_sees_its_writes() {
    let code = "hs.on_ppu_write({ 0x3F00, 0x3F1F }, function(address) if address == 0x3F1F then print 'last' end end)";
    assert!(prints(Dialect::Native, code, 10).starts_with("last"));
}

#[test]
fn fceuxs_write_hook_fires_once_for_a_dec() {
    let ready = Game::lab().symbols.cpu_address("ready").unwrap();
    let code = format!(
        "local count = 0 memory.registerwrite({ready}, function() count = count + 1 end)
         for _ = 1, 20 do emu.frameadvance() end count = 0 emu.frameadvance() print(count)"
    );
    // The main loop sets the flag, and the NMI clears it with a DEC.
    assert_eq!(prints(Dialect::Fceux, &code, 25), "2");
}

#[test]
fn mesen_counts_accesses() {
    let nmi = Game::lab().symbols.cpu_address("nmi").unwrap() - 0xC000;
    let code = format!(
        "local frames = 0
         emu.addEventCallback(function()
           frames = frames + 1
           if frames == 10 then emu.resetAccessCounters() end
           if frames == 13 then print(emu.getAccessCounters(emu.memType.nesPrgRom, emu.counterType.execCount)[{nmi}]) end
         end, emu.eventType.endFrame)"
    );
    assert_eq!(prints(Dialect::Mesen2, &code, 14), "3");
}

#[test]
fn a_state_that_a_script_kept_is_there_in_the_next_run() {
    let scripts = [
        (
            Dialect::Fceux,
            "memory.writebyte(0x7F0, 42) local state = savestate.object(3) savestate.save(state) savestate.persist(state)",
            "savestate.load(savestate.object(3)) print(memory.readbyte(0x7F0))",
        ),
        (
            Dialect::Bizhawk,
            "memory.writebyte(0x7F0, 42) savestate.save('DP1.state')",
            "savestate.load('DP1.state') print(memory.readbyte(0x7F0))",
        ),
    ];
    for (dialect, saver, loader) in scripts {
        let folder = tempfile::tempdir().unwrap();
        printed_by(beside(&folder, dialect, saver), 1).unwrap();
        assert_eq!(printed_by(beside(&folder, dialect, loader), 1).unwrap(), "42");
        assert!(!folder.path().join("DP1.state").exists());
    }
}

#[test]
fn bizhawk_draws_a_png_and_a_script_can_ask_for_its_crop() {
    const RED: [u8; 4] = [255, 0, 0, 255];
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(
        folder.path().join("dot.png"),
        Canvas {
            width: 1,
            height: 1,
            pixels: vec![RED],
        }
        .to_png(),
    )
    .unwrap();
    for (comment, top) in [("", 20), ("-- hitscope: crop\n", 28)] {
        let code = format!("{comment}while true do gui.drawImage('dot.png', 10, 20, 2, 3) emu.frameadvance() end");
        let mut session = demo();
        session.add_script(beside(&folder, Dialect::Bizhawk, &code)).unwrap();
        run(&mut session, 3);
        let pixels = session.render(Some(&Style::default()), 1).pixels;
        let red: Vec<usize> = (0..pixels.len()).filter(|&at| pixels[at] == RED).collect();
        assert_eq!((red.len(), red[0]), (6, top * 256 + 10));
    }
}

#[test]
fn scripts_edit_the_take_while_the_editor_is_open_and_undo_takes_it_back() {
    let scripts = [
        (
            Dialect::Fceux,
            "local row = taseditor.getselection()[1] taseditor.submitinputchange(row, 1, 3) taseditor.applyinputchanges()
             taseditor.setnote(taseditor.setmarker(row), 'here')",
        ),
        (
            Dialect::Bizhawk,
            "local row = tastudio.getselection()[0] tastudio.submitclearframes(row, 1)
             tastudio.submitinputchange(row, 'P1 A', true) tastudio.submitinputchange(row, 'P1 B', true)
             tastudio.applyinputchanges() tastudio.setmarker(row, 'here')",
        ),
    ];
    for (dialect, code) in scripts {
        let folder = tempfile::tempdir().unwrap();
        let movie = Game::lab_movie();
        let mut player = Player::new(
            &Game::lab(),
            Some(&movie),
            PowerOn::default(),
            &Folders::within(folder.path()),
        )
        .unwrap();
        player.advance(Input::default());
        let before = player.session.take().clone();
        player.session.set_editor(Some(50..51));
        player.load_script(in_dialect(dialect, code));
        let take = player.session.take().clone();
        assert_eq!(
            take.input(50).input.pads[0],
            Buttons::A | Buttons::B,
            "{:?}",
            player.log
        );
        assert_eq!((take.markers[0].frame, &*take.markers[0].note), (50, "here"));
        player.undo().unwrap();
        assert!(*player.session.take() == before);
    }
    assert_eq!(
        prints(
            Dialect::Fceux,
            "print(taseditor.engaged(), taseditor.getinput(5, 1))",
            1
        ),
        "false -1"
    );
}

#[test]
fn a_pattern_that_would_never_finish_is_an_error() {
    let error = printed_by(source("print(('a'):rep(60):match(('a-'):rep(30) .. 'b'))"), 1).unwrap_err();
    assert!(error.contains("test.lua:1"), "{error}");
}

#[test]
fn a_coordinate_that_is_no_number_is_an_error_with_its_line() {
    let code =
        "local kind = hs.kind { name = 'a' }\nhs.test(kind:point { x = 0 / 0, y = 0 }, kind:point { x = 0, y = 0 })";
    let error = printed_by(in_dialect(Dialect::Native, code), 1).unwrap_err();
    assert!(
        error.contains("test.lua:2") && error.contains("not a number"),
        "{error}"
    );
}

#[test]
fn a_warning_that_repeats_is_shown_once_with_a_count() {
    let mut session = demo();
    session
        .add_script(in_dialect(
            Dialect::Bizhawk,
            "for _ = 1, 50 do memory.usememorydomain('X') end",
        ))
        .unwrap();
    session.finish();
    let warnings = said(&session, Severity::Warning);
    assert!(warnings.len() == 2 && warnings[1].contains("50"), "{warnings:?}");
}

#[test]
fn terrain_follows_the_scroll_and_the_games_own_code_can_be_called() {
    let mut session = scripted_demo();
    while session.terrain().unwrap().is_empty() {
        assert!(session.frame() < session.input_end());
        run(&mut session, 1);
    }
    run(&mut session, 30);
    let picture = session.render(None, 1);
    let backdrop = picture.pixels[120 * 256 + 2];
    for cell in session
        .terrain()
        .unwrap()
        .iter()
        .filter(|cell| (0..248).contains(&cell.area.x))
    {
        let corner = (cell.area.y * 256 + cell.area.x) as usize;
        assert!(
            &*cell.class == "solid" && picture.pixels[corner] != backdrop,
            "{cell:?}"
        );
    }
    let code = "local cpu = hs.call { at = 'test_tile', ram = { [hs.address 'a_x'] = 0 } } print(cpu.carry)";
    assert_eq!(prints(Dialect::Native, code, 1), "false");
}

#[test]
fn terrain_is_shown_only_while_its_code_runs() {
    let terrain_after_a_second = |active_at: &str| {
        let code =
            format!("require('hitscope').terrain {{ active_at = {active_at}, at = function() return true end }}");
        let mut session = Session::playing(&Game::lab(), &Game::lab_movie());
        session.add_script(source(&code)).unwrap();
        run(&mut session, 60);
        session.terrain().unwrap().len()
    };
    let vblank_handler = "require('hitscope').word(0xFFFA)";
    let reset_handler = "require('hitscope').word(0xFFFC)";
    assert_eq!(terrain_after_a_second(vblank_handler), 16 * 15);
    assert_eq!(terrain_after_a_second(reset_handler), 0);
}

#[test]
fn a_script_records_a_movie_and_plays_it_back() {
    let folder = tempfile::tempdir().unwrap();
    let x = Game::lab().symbols.cpu_address("player_x").unwrap();
    let code = format!(
        "local function wait(frames, buttons)
           for _ = 1, frames do joypad.set(1, buttons) emu.frameadvance() end
           print(movie.mode(), memory.readbyte({x}))
         end
         movie.record('made.fm2', 0, 'Ada') wait(30, {{ right = true }})
         movie.stop() wait(5, {{ right = true }})
         print(movie.play('absent.fm2'), movie.play('made.fm2')) wait(30, {{}})
         movie.playbeginning() wait(29, {{}})"
    );
    let printed = printed_by(beside(&folder, Dialect::Fceux, &code), 100).unwrap();
    let end: u8 = printed.split_whitespace().nth(1).unwrap().parse().unwrap();
    let lines: Vec<&str> = printed.lines().collect();
    assert_eq!(lines[0], format!("record {end}"));
    assert!(lines[1].starts_with("nil") && lines[1] != format!("nil {end}"));
    assert_eq!(lines[2..4], ["false true".to_owned(), format!("finished {end}")]);
    assert!(lines[4].starts_with("playback"));
    let made = std::fs::read_to_string(folder.path().join("made.fm2")).unwrap();
    assert!(made.contains("comment author Ada"));
}

#[test]
fn a_script_saves_a_new_movie_but_replaces_none() {
    let folder = tempfile::tempdir().unwrap();
    let script = beside(
        &folder,
        Dialect::Bizhawk,
        "movie.save('copy') movie.save('copy') print(movie.mode())",
    );
    assert_eq!(printed_by(script.clone(), 1).unwrap(), "PLAY");
    let copy = hitscope_runtime::Movie::open(&folder.path().join("copy.bk2")).unwrap();
    assert_eq!(copy.take(&Game::lab()).frames, Game::lab_movie().frames);
    assert!(printed_by(script, 1).unwrap_err().contains("--trust"));
}

#[test]
fn what_registersave_returns_reaches_registerload() {
    let code = "savestate.registersave(function() return 7, nil, { 'x' } end)
                savestate.registerload(function(_, number, _, list) print(number, list[1]) end)";
    let with_script = || {
        let mut session = demo();
        session.add_script(in_dialect(Dialect::Fceux, code)).unwrap();
        session
    };
    let state = with_script().save_state();
    let mut later = with_script();
    later.load_state(&state).unwrap();
    run(&mut later, 1);
    assert_eq!(said(&later, Severity::Output).join("").replace('\t', " "), "7 x");
}

#[test]
fn bizhawks_pad_that_is_not_plugged_in_is_an_empty_table() {
    assert_eq!(prints(Dialect::Bizhawk, "print(next(joypad.get(3)))", 1), "nil");
}

#[test]
fn bizhawks_coordinates_count_from_the_corner_of_its_margin() {
    let picture_of = |code: &str| {
        let mut session = demo();
        let looped = format!("while true do {code} emu.frameadvance() end");
        session.add_script(in_dialect(Dialect::Bizhawk, &looped)).unwrap();
        run(&mut session, 9);
        session.render(Some(&Style::default()), 1)
    };
    let padded = picture_of("client.SetGameExtraPadding(100, 20, 0, 0) gui.drawBox(150, 80, 160, 90)");
    assert!(padded == picture_of("gui.drawBox(50, 60, 60, 70)"));
    assert!(padded != picture_of(""));
}
