//! The scripts and the commands that the manual shows, run as they stand there.

mod common;

use std::path::Path;

use common::*;

const SCRIPTING: &str = include_str!("../../../docs/scripting.md");
const RESEARCH: &str = include_str!("../../../docs/research.md");
const DEMO: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../roms-test/lab/demo.fm2");

fn scripts() -> Vec<&'static str> {
    let blocks = SCRIPTING.split("```lua\n").skip(1);
    blocks.map(|block| block.split("```").next().unwrap()).collect()
}

fn run_script(folder: &Path, code: &str, more: &str) -> (i32, String) {
    std::fs::write(folder.join("manual.lua"), code).unwrap();
    hitscope(folder, &format!("run --script manual.lua {more}"))
}

#[test]
fn the_first_script_agrees_with_the_first_room_and_not_with_the_second() {
    let folder = tempfile::tempdir().unwrap();
    assert_eq!(
        run_script(folder.path(), scripts()[0], "--frames 200"),
        (0, String::new())
    );
    let (_, said) = run_script(folder.path(), scripts()[0], "--frames 400");
    assert!(said.contains("disagree"), "{said}");
}

#[test]
fn the_assertions_find_the_labs_harm_and_its_tunnelling_shot() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("lab.lua"), include_str!("../../../scripts/lab.lua")).unwrap();
    let assertions = scripts().into_iter().filter(|code| code.contains("error("));
    for (code, complaint) in assertions.zip(["was hurt in frame", "went through", "object in frame 446"]) {
        assert_eq!(run_script(folder.path(), code, "--script lab.lua --frames 20").0, 0);
        let (status, said) = run_script(folder.path(), code, "--script lab.lua");
        assert!(status == 1 && said.contains(complaint), "{said}");
    }
}

#[test]
fn the_commands_run() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::copy(LAB, folder.path().join("game.nes")).unwrap();
    let demo = std::fs::read_to_string(DEMO).unwrap();
    let first_lines: Vec<&str> = demo.lines().take(640).collect();
    std::fs::write(folder.path().join("play.fm2"), first_lines.join("\n")).unwrap();
    let commands: Vec<&str> = RESEARCH
        .lines()
        .filter_map(|line| line.strip_prefix("    hitscope "))
        .collect();
    assert!(!commands.is_empty());
    for command in commands {
        let (status, said) = hitscope(folder.path(), command);
        assert_eq!(status, 0, "{command}: {said}");
    }
}
