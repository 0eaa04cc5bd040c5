//! The command line.

mod cli;
mod commands;
mod interrupt;
mod values;

use std::io::{ErrorKind, Write};
use std::process::ExitCode;

use clap::Parser;
use cli::{Cli, Command};

fn main() -> ExitCode {
    let cli = Cli::parse();
    let result = match cli.command {
        None => commands::window::run(cli.window),
        Some(Command::Run(arguments)) => match commands::run::run(&arguments) {
            Ok(status) => return ExitCode::from(status),
            Err(error) => Err(error),
        },
        Some(Command::Info(arguments)) => commands::info::run(&arguments),
        Some(Command::Report(arguments)) => commands::report::run(&arguments),
        Some(Command::Sweep(arguments)) => commands::sweep::run(&arguments),
        Some(Command::Search(arguments)) => commands::search::run(&arguments),
        Some(Command::Why(arguments)) => commands::why::run(&arguments),
        Some(Command::Probe(arguments)) => commands::probe::run(&arguments),
        Some(Command::Compare(arguments)) => commands::compare::run(&arguments),
        Some(Command::Map(arguments)) => commands::publish::map(&arguments),
        Some(Command::Share(arguments)) => commands::publish::share(&arguments),
        Some(Command::Atlas(arguments)) => commands::publish::atlas(&arguments),
        Some(Command::ExportScript(arguments)) => commands::publish::export_script(&arguments),
        Some(Command::Convert(arguments)) => commands::convert::run(&arguments),
        Some(Command::Discover(arguments)) => commands::discover::run(&arguments),
        Some(Command::Boards) => commands::info::boards(),
        Some(Command::Dialects) => commands::dialects::run(),
        Some(Command::Generate { what }) => commands::generate::run(what),
    };
    let Err(error) = result else { return ExitCode::SUCCESS };
    let closed_pipe = error.chain().any(|cause| {
        cause
            .downcast_ref::<std::io::Error>()
            .is_some_and(|cause| cause.kind() == ErrorKind::BrokenPipe)
    });
    if closed_pipe {
        return ExitCode::SUCCESS;
    }
    let _ = writeln!(std::io::stderr(), "hitscope: {error:#}");
    for line in error
        .downcast_ref::<hitscope_runtime::ScriptError>()
        .iter()
        .flat_map(|error| &error.traceback)
        .skip(1)
    {
        let _ = writeln!(std::io::stderr(), "  called from {line}");
    }
    ExitCode::FAILURE
}
