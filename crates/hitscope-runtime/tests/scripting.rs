//! The native API, the dialects and the sandbox.

mod common;

use common::*;
use hitscope_runtime::{DEFINITIONS, Dialect, ScriptSource, Severity, read_script};

const HS: &str = "local hs = require 'hitscope' ";

fn failure(code: &str) -> String {
    printed_by(source(code), 5).unwrap_err()
}

#[test]
fn boxes_can_be_given_four_ways() {
    let code = "local k, w = hs.kind{name='k'}, hs.kind{name='w', world=true} hs.camera(function() return 1000, 0 end) local p = k:point{x=30,y=12}
        for _, b in ipairs{k:box{x=10,y=10,w=8,h=6}, k:box{left=10,top=10,right=17,bottom=15}, k:box{cx=14,cy=13,rx=4,ry=3}, w:box{x=1010,y=10,w=8,h=6}} do print(hs.gap(b, p)) end
        print(hs.gap(hs.kind{name='r', wrap=true}:box{x=266,y=10,w=8,h=6}, p))";
    assert_eq!(printed(&format!("{HS}{code}"), 0), ["12"; 5].join("\n"));
}

#[test]
fn hooks_see_registers_labels_and_returns() {
    let code = "local hook hook = hs.on_exec('test_damage', function(cpu) hook:remove() print(cpu.x, hs.ram.player_x, hs.byte('enemy_x', 2))
        hs.on_return(function(after) print(after.carry, after.s - cpu.s) end) end)";
    assert_eq!(printed(&format!("{HS}{code}"), 10), "2 48 216\nfalse 2");
}

#[test]
fn a_declared_routine_records_what_the_same_routine_in_lua_does() {
    let tests_of = |routine: &str| {
        let kinds = "local player, enemy = hs.kind { name = 'player' }, hs.kind { name = 'enemy' } ";
        let mut session = demo();
        session.add_script(source(&format!("{HS}{kinds}{routine}"))).unwrap();
        let records = (0..230).filter_map(|_| session.run_frame(Default::default()));
        records.flat_map(|record| record.tests).collect::<Vec<_>>()
    };
    let a = "{ kind = player, x = 'player_x', y = 'player_y', dx = 8, dy = -2 }";
    let b = "{ kind = enemy, index = 'x', x = 'enemy_x', y = 'enemy_y', w = 'b_w', h = 16 }";
    let rest = "name = 'touch', at = 'test_damage', hit = 'not carry'";
    let in_lua = tests_of(&format!(
        "hs.routine {{ {rest}, a = hs.objects {a}, b = hs.objects {b} }}"
    ));
    assert!(in_lua.len() > 300);
    assert_eq!(tests_of(&format!("hs.declare {{ {rest}, a = {a}, b = {b} }}")), in_lua);

    let unlisted = b
        .replace("enemy,", "{ by = 'room', choices = { [255] = enemy } },")
        .replace("index = 'x',", "");
    assert_eq!(
        tests_of(&format!("hs.declare {{ {rest}, a = {a}, b = {unlisted} }}")),
        []
    );
}

#[test]
fn a_declaration_refuses_what_needs_lua() {
    for side in [
        "kind = hs.kind { name = 'far', world = true }",
        "kind = hs.kind { name = 'k' }, w = print",
    ] {
        let code = format!("{HS}local it = {{ x = 1, y = 2, {side} }} hs.declare {{ at = 0xC000, a = it, b = it }}");
        let message = failure(&code);
        assert!(
            message.starts_with("test.lua:1:") && message.ends_with("hs.routine can do more"),
            "{message}"
        );
    }
}

#[test]
fn a_choice_that_no_byte_could_make_is_refused() {
    for key in ["256", "-1", "1.5", "'bat'"] {
        let kind = format!("{{ by = 3, choices = {{ [{key}] = hs.kind {{ name = 'k' }} }} }}");
        let side = format!("{{ x = 1, y = 2, kind = {kind} }}");
        let message = failure(&format!("{HS}hs.declare {{ at = 0xC000, a = {side}, b = {side} }}"));
        assert!(message.contains("bytes from 0 to 255"), "{message}");
    }
}

#[test]
fn a_write_hook_can_replace_the_value() {
    let code = "hs.on_write('player_x', function() return 99 end) hs.on_frame(function(frame) if frame == 9 then print(hs.ram.player_x) end end)";
    assert_eq!(printed(&format!("{HS}{code}"), 10), "99");
}

#[test]
fn contacts_begin_and_end() {
    let mut session = scripted_demo();
    session
        .add_script(source(&format!(
            "{HS}hs.on('contact', function(began, test) print(began, test.b.kind) end)"
        )))
        .unwrap();
    run(&mut session, 500);
    let events = said(&session, Severity::Output);
    assert_eq!(
        events
            .iter()
            .filter(|event| event.ends_with("hazard"))
            .take(2)
            .collect::<Vec<_>>(),
        ["true\thazard", "false\thazard"]
    );
}

#[test]
fn mistakes_get_a_place_and_a_suggestion() {
    assert_eq!(
        failure(&format!("{HS}\nhs.on_exce(1)")),
        "test.lua:2: hitscope has no `on_exce`; did you mean `on_exec`?"
    );
    assert_eq!(
        failure(&format!("{HS}\n\nhs.kind{{name='a', colour='red'}}")),
        "test.lua:3: hs.kind has no field `colour`; did you mean `color`?"
    );
    assert_eq!(
        failure(&format!("{HS}hs.on_frame(function()\nreturn hs.ram.playr_x end)")),
        "test.lua:2: `playr_x` is no label; did you mean `player_x`?"
    );
    assert!(
        failure("emu.frameadvance()\nemu.loadrom('x')")
            .starts_with("test.lua:2: emu.loadrom is not available in hitscope's FCEUX dialect")
    );
}

#[test]
fn silent_hooks_and_wrong_shapes_are_warned_of() {
    let mut session = demo();
    let code = "local k = hs.kind{name='k'} hs.on_exec(hs.address'main_loop' + 1, print)
        hs.routine{name='r', at='test_damage', hit='carry', shapes=function() return k:point{x=1,y=1}, k:point{x=1,y=1} end}";
    session.add_script(source(&format!("{HS}{code}"))).unwrap();
    run(&mut session, 20);
    session.finish();
    let warnings = said(&session, Severity::Warning);
    assert!(
        warnings[0].contains("disagree with the game")
            && warnings[1].starts_with("test.lua:1")
            && warnings[1].contains("middle of an instruction"),
        "{warnings:?}"
    );
}

#[test]
fn the_definitions_cover_the_whole_api() {
    for name in printed(&format!("{HS}for name in pairs(hs) do print(name) end"), 0).lines() {
        assert!(
            DEFINITIONS.contains(&format!("function hs.{name}(")) || DEFINITIONS.contains(&format!("@field {name} ")),
            "hs.{name}"
        );
    }
}

#[test]
fn every_example_in_the_docs_runs() {
    let pages = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs"))
        .unwrap()
        .filter_map(|entry| std::fs::read_to_string(entry.unwrap().path()).ok());
    let examples: Vec<String> = pages
        .flat_map(|page| {
            page.split("```lua\n")
                .skip(1)
                .map(|rest| rest.split("```").next().unwrap().to_owned())
                .collect::<Vec<_>>()
        })
        .collect();
    assert!(examples.len() >= 4);
    // Those that assert something need the lab's script, and have a test of their own.
    for example in examples.into_iter().filter(|example| !example.contains("error(")) {
        let mut session = demo();
        session.add_script(source(&example)).unwrap();
        run(&mut session, 230);
        session.finish();
        assert_eq!(
            (session.take_errors(), said(&session, Severity::Warning)),
            (vec![], vec![]),
            "{example}"
        );
    }
}

#[test]
fn dialects_are_recognised() {
    for (code, dialect) in [
        (
            "gui.text(1, 1, memory.readbyte(0)) -- mainmemory.read_u8",
            Dialect::Fceux,
        ),
        ("gui.drawBox(1, 1, 2, mainmemory.read_u8(0))", Dialect::Bizhawk),
        ("emu.read(0, emu.memType.cpu)", Dialect::Mesen1),
        ("emu.read(0, emu.memType.nesDebug)", Dialect::Mesen2),
        (HS, Dialect::Native),
    ] {
        assert_eq!(Dialect::recognise(code.as_bytes()), dialect);
    }
}

#[test]
fn fceux_scripts_get_lua_51() {
    let code = "local goto = 6 / 3 print('x' .. goto .. 'y' .. 1 / 2, ('%d'):format(3.7), 'C:\\games', unpack{1}, emu.framecount())
        local function f() return v .. 4 / 2 end print(setfenv(f, {v = 'v'})())";
    assert_eq!(printed(code, 0), "x2y0.5 3 C:games 1 1\nv2");
}

#[test]
fn each_dialect_draws_a_box_on_its_own_pixels() {
    for code in [
        "while true do gui.box(17, 105, 10, 100, 'red', 'green') emu.frameadvance() end",
        "while true do gui.drawBox(17, 105, 10, 100, 0xFF00FF00, 0xFFFF0000) emu.frameadvance() end",
        "emu.addEventCallback(function() emu.drawRectangle(10, 100, 8, 6, 0xFF0000, true) emu.drawRectangle(17, 105, -8, -6, 0x00FF00) end, emu.eventType.endFrame)",
    ] {
        let mut session = demo();
        session.add_script(source(code)).unwrap();
        run(&mut session, 1);
        let canvas = session.render(Some(&Default::default()), 1);
        let row: String = canvas.pixels[102 * 256..][9..19]
            .iter()
            .map(|pixel| match pixel {
                [255, 0, 0, _] => 'r',
                [0, 255, 0, _] => 'g',
                _ => '.',
            })
            .collect();
        assert_eq!(
            (&*row, session.host().recorder.scene.drawn_boxes().count() > 0),
            (".grrrrrrg.", true),
            "{code}"
        );
    }
}

#[test]
fn foreign_scripts_press_buttons_and_load_states() {
    let fceux = "for _ = 1, 9 do emu.frameadvance() end local s = savestate.create() savestate.save(s) local x = memory.readbyte(X)
        joypad.set(1, {right = true}) emu.frameadvance() print(memory.readbyte(X) - x) savestate.load(s) print(memory.readbyte(X) - x)";
    let bizhawk = "for _ = 1, 9 do emu.frameadvance() end local s = memorysavestate.savecorestate() local x = mainmemory.read_u8(X)
        joypad.set({['P1 Right'] = true}) emu.frameadvance() print(memory.read_u8(X, 'RAM') - x) memorysavestate.loadcorestate(s) print(mainmemory.read_u8(X) - x)";
    let address = hitscope_runtime::Game::lab().symbols.cpu_address("player_x").unwrap();
    for code in [fceux, bizhawk] {
        assert_eq!(printed(&format!("local X = {address} {code}"), 12), "1\n0", "{code}");
    }
}

#[test]
fn the_sandbox_keeps_a_script_to_data_files_beside_it() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("inner/a.lua");
    std::fs::create_dir(folder.path().join("inner")).unwrap();
    std::fs::write(folder.path().join("secret.txt"), "no").unwrap();
    std::fs::write(
        folder.path().join("inner/helper.lua"),
        b"\xEF\xBB\xBF-- \x93\x96 Ren\xE9\r\nreturn 7",
    )
    .unwrap();
    let code = "print(require 'helper', io.open('notes.txt', 'w') ~= nil, io.open('../secret.txt') ~= nil, io.open('helper.lua', 'a') ~= nil, (load(string.dump(function() end))), debug.sethook)";
    std::fs::write(&path, code).unwrap();
    let script = read_script(&path, None, false).unwrap();
    assert_eq!(printed_by(script.clone(), 0).unwrap(), "7 true false false nil nil");
    assert_eq!(
        printed_by(
            ScriptSource {
                trusted: true,
                ..script
            },
            0
        )
        .unwrap(),
        "7 true true true nil nil"
    );
    assert!(failure("io.popen('true')").contains("--trust"));
}

#[test]
fn runaway_scripts_are_stopped() {
    assert!(
        failure("while true do xpcall(function() while true do end end, function() while true do end end) end")
            .contains("endless loop")
    );
    assert!(failure("while true do gui.pixel(1, 1) end").contains("endless loop"));
    assert!(failure("local t = {} for i = 1, 1e9 do t[i] = ('x'):rep(1e6) .. i end").contains("MiB of memory"));
}

#[test]
fn fceux_lines_take_both_pixels_at_a_tie() {
    let mut session = demo();
    session.add_script(source("gui.line(24, 100, 20, 102, 'red')")).unwrap();
    run(&mut session, 1);
    let pixels = session.render(Some(&Default::default()), 1).pixels;
    let row = |y: usize| {
        (20..25)
            .map(|x| {
                if pixels[y * 256 + x] == [255, 0, 0, 255] {
                    '#'
                } else {
                    '.'
                }
            })
            .collect::<String>()
    };
    assert_eq!([100, 101, 102].map(row), ["...##", ".###.", "##..."]);
}

#[test]
fn a_bizhawk_form_becomes_options() {
    let mut session = demo();
    let code = "local form = forms.newform(9, 9) local box = forms.checkbox(form, 'On') forms.setproperty(box, 'Checked', true)
        forms.button(form, 'Go', function() console.log(forms.ischecked(box)) end)";
    session.add_script(source(code)).unwrap();
    session.set_option("02 Go", hitscope_runtime::OptionValue::Switch(true));
    run(&mut session, 2);
    assert_eq!(said(&session, Severity::Output), ["true"]);
}

#[test]
fn foreign_scripts_see_the_sound_channels() {
    // The demo's first shot starts pulse 1 with duty 2.
    for code in [
        "for _ = 1, 22 do emu.frameadvance() end print(sound.get().rp2a03.square1.duty)",
        "emu.addEventCallback(function() local s = emu.getState() if s.ppu.frameCount == 22 then emu.log(s.apu.square1.duty) end end, emu.eventType.endFrame + 0 * emu.memType.cpu)",
        "emu.addEventCallback(function() local s = emu.getState() if s.frameCount == 22 then emu.log(s['apu.square1.duty']) end end, emu.eventType.endFrame)",
    ] {
        assert_eq!(printed(code, 25), "2", "{code}");
    }
}

#[test]
fn fractional_shapes_and_each_way_of_reading_a_verdict_give_the_same_tests() {
    let recorded = |x: &str, hit: &str| {
        let mut session = demo();
        let code = format!(
            "local hs = require 'hitscope' local kind = hs.kind {{ name = 'thing' }}
            local function shapes() return kind:point {{ x = hs.ram.a_x + {x}, y = 0 }}, kind:point {{ x = 0, y = 9 }} end
            hs.routine {{ at = 'test_damage', shapes = shapes, hit = {hit} }}"
        );
        session.add_script(source(&code)).unwrap();
        (0..800)
            .filter_map(|_| session.run_frame(Default::default()))
            .flat_map(|record| record.tests)
            .collect::<Vec<_>>()
    };
    let usual = recorded("0", "'carry'");
    assert!(usual.iter().any(|test| test.hit) && usual.iter().any(|test| !test.hit));
    assert_eq!(usual, recorded("0.5", "function(cpu) return cpu.carry end"));
    assert!(
        usual
            .iter()
            .zip(recorded("0.5", "'not carry'"))
            .all(|(usual, negated)| usual.hit != negated.hit)
    );
}

#[test]
fn bytes_are_read_in_a_row_by_address_or_label() {
    let code = "local hs = require 'hitscope' local at = hs.address 'a_x'
        hs.ram[at], hs.ram[at + 1] = 7, 9
        print(hs.bytes(at, 2)) print(hs.bytes('a_x', 2)) print(select('#', hs.bytes(0xFFF8, 16)), pcall(hs.bytes, at, 17))";
    assert_eq!(printed(code, 0), "7 9\n7 9\n16 false hs.bytes reads 1 to 16 bytes");
}

#[test]
fn reading_memory_allocates_nothing() {
    let code = "local hs = require 'hitscope' collectgarbage 'stop'
        local function read() for at = 0, 9999 do local _ = hs.ram[at] + hs.word(at) + hs.bytes(at, 4) end end
        read() local before = collectgarbage 'count' read() print(collectgarbage 'count' - before)";
    assert_eq!(printed(code, 0), "0.0");
}

#[test]
fn a_native_script_is_stopped_in_a_hook_and_in_a_coroutine() {
    for body in [
        "while true do end",
        "coroutine.wrap(function() while true do end end)()",
    ] {
        let code = format!("local hs = require 'hitscope' hs.on_frame(function() {body} end)");
        assert!(printed_by(source(&code), 1).unwrap_err().contains("endless loop"));
    }
}

#[test]
fn a_script_asks_for_the_harms_and_probes_the_player() {
    let code = "hs.harm { blinks = 0x11 }
        hs.on_frame(function()
          if hs.frame() == 300 then print(hs.why(), #hs.harms()) end
          if hs.frame() == 445 then
            for _, region in ipairs(hs.probe(136, 131, 24).regions) do
              if region.effect == 'hurts' then print(region.w, region.h) end
            end
          end
          if hs.frame() == 460 then print(hs.harms()[1].frame, hs.why().escape.dx) end
        end)";
    assert_eq!(printed(code, 461), "nil 0\n19 19\n446 1");
}

#[test]
fn a_play_that_is_not_kept_cannot_be_asked_about() {
    let code = "hs.on_frame(function() hs.ram[0x700] = hs.frame() if hs.frame() == 9 then hs.why() end end)";
    assert!(printed_by(source(code), 10).unwrap_err().contains("has changed it"));
}
