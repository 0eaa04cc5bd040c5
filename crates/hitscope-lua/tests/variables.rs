//! Scripts' variables as a savestate holds them.

use hitscope_core::{Console, Rom};
use hitscope_lua::{Host, ScriptSource, Scripts};
use hitscope_session::{Observer, Runner};

fn running(code: &str) -> Runner<Scripts> {
    let rom = Rom::parse(include_bytes!("../../../roms-test/lab/lab.nes")).unwrap();
    let console = Console::new(&rom, Default::default());
    let mut runner: Runner<Scripts> = Runner::new(Host::new(console, Default::default(), Default::default()));
    runner.observer.load(ScriptSource::native("s", code)).unwrap();
    runner
}

#[test]
fn odd_values_come_back_from_a_savestate() {
    let code = r#"hs.state.v = { '("\\"):--[[\n\0', -1.5, 0/0, -math.huge, math.mininteger, [{}] = true }"#;
    let saved = running(code).observer.save_variables();
    let mut other = running("").observer;
    other.load_variables(&saved);
    assert!(saved["s"].contains("true"));
    assert_eq!(other.save_variables(), saved);
}

#[test]
fn a_savestate_cannot_run_code() {
    for text in [
        r#"{n=("a"):len()}"#,
        r#"{[["]], n=("a"):len(), [["]]}"#,
        r#"{'"', n=("a"):len(), '"'}"#,
    ] {
        let mut runner = running("hs.state.n = 7");
        runner
            .observer
            .load_variables(&[("s".to_owned(), text.to_owned())].into());
        assert!(runner.host().messages[0].text.contains("not plain data"));
        assert_eq!(runner.observer.evaluate(0, "hs.state.n").unwrap(), "7");
    }
}
