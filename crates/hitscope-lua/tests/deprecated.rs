//! The first release's `Engine` still runs scripts, and keeps their variables.
#![allow(deprecated)]

use hitscope_core::{Console, Rom};
use hitscope_lua::{Engine, Host, ScriptSource};

fn engine(code: &str) -> Engine {
    let rom = Rom::parse(include_bytes!("../../../roms-test/lab/lab.nes")).unwrap();
    let mut engine = Engine::new(Host::new(
        Console::new(&rom, Default::default()),
        Default::default(),
        Default::default(),
    ));
    engine.load(ScriptSource::native("s", code)).unwrap();
    engine
}

#[test]
fn odd_values_come_back_from_a_savestate() {
    let code = r#"hs.state.v = { '("\\"):--[[\n\0', -1.5, 0/0, -math.huge, math.mininteger, [{}] = true }"#;
    let (saved, mut other) = (engine(code).save_variables(), engine(""));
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
        let mut engine = engine("hs.state.n = 7");
        engine.load_variables(&[("s".to_owned(), text.to_owned())].into());
        assert!(engine.host().messages[0].text.contains("not plain data"));
        assert_eq!(engine.evaluate(0, "hs.state.n").unwrap(), "7");
    }
}
