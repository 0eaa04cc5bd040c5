#![allow(dead_code)] // Each test file uses a part.

use hitscope_runtime::{Game, MovieFrame, ScriptSource, Session, Severity, bundled_script};

pub fn source(code: &str) -> ScriptSource {
    ScriptSource {
        name: "test.lua".into(),
        code: code.into(),
        path: None,
        dialect: None,
        trusted: false,
    }
}

pub fn demo() -> Session {
    Session::playing(&Game::lab(), &Game::lab_movie())
}

pub fn scripted_demo() -> Session {
    let mut session = demo();
    session
        .add_script(bundled_script(&Game::lab()).expect("lab.lua names the lab's checksum"))
        .unwrap();
    session
}

pub fn run(session: &mut Session, frames: u64) {
    for _ in 0..frames {
        session.run_frame(MovieFrame::default());
    }
}

pub fn said(session: &Session, severity: Severity) -> Vec<String> {
    session
        .host()
        .messages
        .iter()
        .filter(|message| message.severity == severity)
        .map(|message| message.text.clone())
        .collect()
}

/// What a script prints in the demo's first frames, or its error.
pub fn printed_by(script: ScriptSource, frames: u64) -> Result<String, String> {
    let mut session = demo();
    session.add_script(script).map_err(|error| error.message)?;
    run(&mut session, frames);
    session.take_errors().pop().map_or_else(
        || Ok(said(&session, Severity::Output).join("\n").replace('\t', " ")),
        |error| Err(error.message),
    )
}

pub fn printed(code: &str, frames: u64) -> String {
    printed_by(source(code), frames).unwrap()
}
