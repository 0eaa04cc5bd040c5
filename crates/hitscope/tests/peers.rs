//! Scripts give the answers that they give in their own emulator.

mod common;

use common::hitscope;

fn printed_by(dialect: &str, files: &[(&str, &str)]) -> (String, tempfile::TempDir) {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    let words = format!("run LAB --frames 9 --script {} --dialect {dialect}", files[0].0);
    let (status, said) = hitscope(folder.path(), &words);
    assert_eq!(status, 0, "{said}");
    (said, folder)
}

#[test]
fn every_question_gets_the_answer_that_fceux_gave() {
    let files = [
        ("ask.lua", include_str!("fceux/ask.lua")),
        ("questions.txt", include_str!("fceux/questions.txt")),
    ];
    let (_, folder) = printed_by("fceux", &files);
    let ours = std::fs::read_to_string(folder.path().join("answers.txt")).unwrap();
    let theirs = include_str!("fceux/fceux-2.6.5.txt");
    let differing: Vec<_> = ours
        .lines()
        .zip(theirs.lines())
        .filter(|(ours, theirs)| ours != theirs)
        .collect();
    assert_eq!((differing, ours.len()), (Vec::new(), theirs.len()));
}

#[test]
fn a_script_finds_its_own_path_and_its_modules() {
    let script = r#"print(debug.getinfo(1).source, debug.getinfo(1).func, require "./lib/a", require ".lib.a")"#;
    let (said, _) = printed_by("fceux", &[("s.lua", script), ("lib/a.lua", "return 7")]);
    assert_eq!(said, "@s.lua\tnil\t7\t7\n");
}

#[test]
fn instructions_are_counted() {
    let script = "debugger.resetinstructionscount() debugger.resetcyclescount() emu.frameadvance() emu.frameadvance()
        local cycles_each = debugger.getcyclescount() / debugger.getinstructionscount()
        print(cycles_each >= 2 and cycles_each <= 7)";
    assert_eq!(printed_by("fceux", &[("s.lua", script)]).0, "true\n");
}

#[test]
fn bizhawk_lists_its_domains_in_order_and_takes_zero_for_not_pressed() {
    let script = "print(table.concat(memory.getmemorydomainlist(), ',', 0, 2))
        print(memory.read_u8(0xFFFD, 'No Such Domain') == memory.read_u8(0xFFFD))
        joypad.set({ A = 0, B = 1, Up = 'False' }, 1)
        emu.frameadvance()
        local pad = joypad.get(1)
        print(pad.A, pad.B, pad.Up)";
    let (said, _) = printed_by("bizhawk", &[("s.lua", script)]);
    assert!(
        said.starts_with("RAM,System Bus,PPU Bus\ntrue\nfalse\ttrue\tfalse\n"),
        "{said}"
    );
}
