//! Debug files, the cycles of routines, and the code and data log.

mod common;

use std::collections::BTreeSet;

use common::*;
use hitscope_core::{Memory, PrgOffset};
use hitscope_runtime::debugger::{Happening, Sources, code_and_data_log, last_frames_activity};
use hitscope_runtime::{Game, Location, Progress, Replay, viewers};

const DEBUG_FILE: &str = r#"version	major=2,minor=0
file	id=0,name="src/main.s",size=1,mtime=0x0,mod=0
line	id=0,file=0,line=9,type=2,count=1,span=0
line	id=1,file=0,line=2,span=0
seg	id=0,name="CODE",start=0x00C000,size=0x10,addrsize=absolute,type=ro,oname="mine.nes",ooffs=16
seg	id=1,name="ZEROPAGE",start=0x000000,size=0x10,addrsize=zeropage,type=rw
span	id=0,seg=0,start=4,size=2
scope	id=0,name="",mod=0,size=16
scope	id=1,name="jump",mod=0,type=scope,size=4,parent=0
scope	id=2,name="walk",mod=0,type=scope,size=4,parent=0
sym	id=0,name="SPEED",addrsize=zeropage,scope=0,def=1,val=0x2,type=equ
sym	id=1,name="PPUCTRL",addrsize=absolute,scope=0,def=1,val=0x2000,type=equ
sym	id=2,name="lives",addrsize=zeropage,scope=0,def=1,val=0x2,seg=1,type=lab
sym	id=3,name="done",addrsize=absolute,scope=1,def=1,val=0xC004,seg=0,type=lab
sym	id=4,name="done",addrsize=absolute,scope=2,def=1,val=0xC008,seg=0,type=lab
sym	id=5,name="LIMIT",addrsize=zeropage,scope=0,def=1,val=0x9,type=equ
"#;

#[test]
fn a_debug_file_gives_scopes_and_source_lines_and_no_constant_names_a_variable() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, bytes: &[u8]| {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, bytes).unwrap();
    };
    write("build/mine.nes", &Game::lab().file);
    write("build/mine.dbg", DEBUG_FILE.as_bytes());
    write("src/main.s", b"; A game.\r\n    lda lives\r\n");
    let game = Game::open(&folder.path().join("build/mine.nes"), &[]).unwrap();
    let mut symbols = hitscope_lua::Symbols::default();
    symbols.read(DEBUG_FILE, None);

    let names = [2, 9, 0x2000].map(|address| symbols.name_of(Location::Cpu(address)));
    assert_eq!(names, [Some("lives"), None, Some("PPUCTRL")]);
    assert_eq!(symbols.cpu_address("SPEED"), Some(2));
    let in_rom = |offset| Location::Prg(PrgOffset(offset));
    let places = ["jump::done", "walk::done", "done"].map(|name| symbols.find(name));
    assert_eq!(places, [4, 8, 4].map(in_rom).map(Some));
    assert_eq!(symbols.name_of(in_rom(8)), Some("walk::done"));
    let line = Sources::default().line_at(&game, in_rom(4));
    assert_eq!(line.as_deref(), Some("main.s:2  lda lives"));
}

#[test]
fn every_cycle_of_a_frame_is_charged_to_one_routine() {
    let mut session = scripted_demo();
    session.keep_history();
    run(&mut session, 39);
    let began = session.host().console.cycle();
    run(&mut session, 1);
    let activity = last_frames_activity(&session.replay_of_last(3));

    let total: u64 = activity.routines.iter().map(|routine| routine.own_cycles).sum();
    assert_eq!(total, session.host().console.cycle() - began);
    let address = session.game().symbols.cpu_address("test_damage");
    let test_damage = activity.routines.iter().find(|it| it.address == address).unwrap();
    let tests = session.last_tests();
    let calls = tests.iter().filter(|test| test.routine.ends_with("damage")).count();
    assert_eq!(test_damage.calls as usize, calls);
    let nmi = activity.events.iter().find(|event| event.happening == Happening::Nmi);
    assert_eq!(nmi.unwrap().line, 241);
}

#[test]
fn the_code_and_data_log_has_fceuxs_flags() {
    let game = Game::lab();
    let replay = Replay::of_movie(&game, &Game::lab_movie(), Vec::new());
    let log = code_and_data_log(&replay.part(0..40).unwrap(), &Progress::default()).unwrap();
    assert_eq!(log.len(), game.rom.prg.len() + game.rom.chr.len());
    let flags_at = |label| log[usize::from(game.symbols.cpu_address(label).unwrap() - 0xC000)];
    assert_eq!(flags_at("test_damage") & 3, 1);
    assert_eq!(flags_at("test_damage") & 8, 8);
    assert_eq!(flags_at("test_tile"), 0);
    assert!(log.iter().any(|flags| flags & 3 == 2));
}

#[test]
fn the_pattern_viewer_shows_each_tiles_two_planes_in_the_chosen_palette() {
    let mut session = demo();
    run(&mut session, 10);
    let host = session.host();
    let chr = host.console.chip(Memory::ChrRom);
    let colours = &host.console.chip(Memory::Palette)[16..20];
    let picture = viewers::patterns(&host, 4);
    let mut values_seen = BTreeSet::new();
    for (at, pixel) in picture.pixels.iter().enumerate() {
        let (x, y) = (at % picture.width, at / picture.width);
        let row = x / 128 * 0x1000 + y / 8 * 0x100 + x % 128 / 8 * 16 + y % 8;
        let bit = |plane: usize| chr[row + plane * 8] >> (7 - x % 8) & 1;
        let value = usize::from(bit(0) + 2 * bit(1));
        if value > 0 {
            assert_eq!(*pixel, host.palette.color(colours[value], 0), "{x},{y}");
            values_seen.insert(value);
        }
    }
    assert_eq!(values_seen.len(), 3);
}
