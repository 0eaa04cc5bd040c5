mod common;

use std::path::Path;
use std::process::{Command, Stdio};

use common::{LAB, command, hitscope};

#[test]
fn run_writes_each_output_and_report_reads_the_trace() {
    let folder = tempfile::tempdir().unwrap();
    let outputs = "--screenshot s.png --scale 2 --gif a.gif --from 590 --wav a.wav --trace t.jsonl --hashes h --dump-ram r --save-state s";
    assert_eq!(hitscope(folder.path(), &format!("run --frames 600 {outputs}")).0, 0);
    let read = |name: &str| std::fs::read(folder.path().join(name)).unwrap();
    assert_eq!(
        (read("h").len(), read("r").len(), &read("s.png")[16..24]),
        (600 * 9, 10_240, &[0, 0, 2, 0, 0, 0, 1, 224][..])
    );
    assert!(read("a.gif").ends_with(b";") && ((read("a.wav").len() - 44) / 2).abs_diff(7987) < 3);
    let (code, summary) = hitscope(folder.path(), "report t.jsonl -o r.html --csv r.csv --json r.json");
    assert!(code == 0 && summary.contains("the 17th"), "{summary}");
}

#[test]
fn info_names_the_board_and_the_script() {
    let info: serde_json::Value = serde_json::from_str(&hitscope(Path::new("."), "info LAB --json").1).unwrap();
    assert_eq!([&info["board"], &info["script"]], ["NROM", "lab.lua"]);
}

#[test]
fn bad_input_gets_one_line_that_names_it_and_loses_nothing() {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in [
        ("cut.nes", &std::fs::read(LAB).unwrap()[..5000]),
        ("bad.fm2", b"version 3\n|x|"),
        ("bad.lua", b"\nx = = 1"),
        ("old", b"old"),
    ] {
        std::fs::write(folder.path().join(name), bytes).unwrap();
    }
    for (words, named) in [
        ("cut.nes", "cut.nes"),
        ("LAB --movie bad.fm2", "bad.fm2: line 2"),
        ("--script bad.lua", "bad.lua:2"),
        ("--load-state bad.lua", "bad.lua"),
        ("--wav no/a.wav", "a.wav"),
        ("--movie old", "old"),
    ] {
        let (code, text) = hitscope(folder.path(), &format!("run {words} --hashes old"));
        assert!(
            code == 1 && text.lines().count() == 1 && text.contains(named),
            "{words}: {text}"
        );
    }
    assert_eq!(
        (
            std::fs::read(folder.path().join("old")).unwrap(),
            folder.path().read_dir().unwrap().count()
        ),
        (b"old".to_vec(), 4)
    );
    assert_eq!(hitscope(folder.path(), "run --frames many").0, 2);
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_reported_and_a_closed_pipe_is_not() {
    let (code, text) = hitscope(Path::new("."), "run --frames 5 --save-state /dev/full");
    assert!(code == 1 && text.contains("/dev/full"), "{text}");
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = command(Path::new("."), "boards").stdout(writer).output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), vec![]));
}

#[cfg(unix)]
#[test]
fn an_interrupt_finishes_the_new_files_and_leaves_the_old_ones() {
    use std::io::Read;
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(
        folder.path().join("s.lua"),
        "for _ = 1, 20 do emu.frameadvance() end print('running')",
    )
    .unwrap();
    for signal in ["-KILL", "-INT"] {
        std::fs::write(folder.path().join("a.gif"), "old").unwrap();
        let mut child = command(
            folder.path(),
            "run --frames 99999999 --script s.lua --gif a.gif --trace t",
        )
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
        child.stdout.as_mut().unwrap().read_exact(&mut [0; 7]).unwrap();
        Command::new("sh")
            .args(["-c", &format!("kill {signal} {}", child.id())])
            .status()
            .unwrap();
        child.wait().unwrap();
        let gif = std::fs::read(folder.path().join("a.gif")).unwrap();
        assert_eq!(gif, b"old", "{signal}");
        let has_trace = hitscope(folder.path(), "report t").0 == 0;
        assert_eq!(has_trace, signal == "-INT");
    }
}

#[test]
fn the_table_of_boards_is_current() {
    assert!(
        include_str!("../../../docs/boards.md").contains(&hitscope(Path::new("."), "boards").1),
        "run tools/docs"
    );
}

#[test]
fn why_explains_the_labs_hit_with_and_without_its_script() {
    let folder = tempfile::tempdir().unwrap();
    let ask = |flags: &str| {
        let (status, said) = hitscope(folder.path(), &format!("why {flags} --json w.json --png w.png"));
        assert_eq!(status, 0, "{said}");
        let answer: serde_json::Value =
            serde_json::from_slice(&std::fs::read(folder.path().join("w.json")).unwrap()).unwrap();
        answer["harm"].clone()
    };
    for (flags, is_exact) in [("--at 460", true), ("--at 460 --no-script", false)] {
        let harm = ask(flags);
        assert_eq!((&harm["frame"], &harm["cause"]), (&446.into(), &"object".into()));
        assert_eq!((&harm["escape"]["dx"], &harm["exact"]), (&1.into(), &is_exact.into()));
    }
    assert!(ask("--at 400").is_null());
    // The player has stayed in one stone since frame 1984, and is hurt again when it stops blinking.
    assert_eq!(ask("--at 2030 --no-script")["frame"], 2016);

    assert_eq!(hitscope(folder.path(), "run --frames 460 --save-state s").0, 0);
    assert_eq!(ask("--load-state s")["frame"], 446);
}

#[test]
fn a_frame_past_the_limit_of_a_take_is_refused_at_once() {
    let (status, said) = hitscope(Path::new("."), "why --at 99999999999");
    assert!(status == 2 && said.contains("8000000"), "{said}");
}
