#![allow(dead_code)]

use std::path::Path;
use std::process::{Command, Output};

pub const LAB: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../roms-test/lab/lab.nes");

pub fn command(folder: &Path, words: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_hitscope"));
    command
        .current_dir(folder)
        .env("XDG_DATA_HOME", folder)
        .env_remove("DISPLAY")
        .env_remove("WAYLAND_DISPLAY")
        .args(
            words
                .split_whitespace()
                .map(|word| if word == "LAB" { LAB } else { word }),
        );
    command
}

pub fn hitscope(folder: &Path, words: &str) -> (i32, String) {
    let Output { status, stdout, stderr } = command(folder, words).output().unwrap();
    (
        status.code().unwrap(),
        String::from_utf8([stdout, stderr].concat()).unwrap(),
    )
}
