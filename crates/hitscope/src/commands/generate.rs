use std::io::Write;

use anyhow::Result;
use clap::{CommandFactory, ValueEnum};
use clap_complete::Shell;

use crate::cli::Cli;

#[derive(Clone, Copy, ValueEnum)]
pub enum What {
    Bash,
    Zsh,
    Fish,
    Man,
    /// The native Lua API, for LuaLS
    Definitions,
}

pub fn run(what: What) -> Result<()> {
    let mut text = Vec::new();
    let mut complete = |shell: Shell| clap_complete::generate(shell, &mut Cli::command(), "hitscope", &mut text);
    match what {
        What::Bash => complete(Shell::Bash),
        What::Zsh => complete(Shell::Zsh),
        What::Fish => complete(Shell::Fish),
        What::Man => clap_mangen::Man::new(Cli::command()).render(&mut text)?,
        What::Definitions => text.extend(hitscope_runtime::DEFINITIONS.bytes()),
    }
    Ok(std::io::stdout().write_all(&text)?)
}
