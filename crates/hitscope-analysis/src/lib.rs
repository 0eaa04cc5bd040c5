//! Findings from traces, reports of them, and sweeps. It knows no particular game.

mod analyser;
mod output;
mod report;
mod studies;
pub mod sweep;

pub use analyser::{Analyser, analyse_replay, analyse_trace};
pub use output::illustrate;
pub use report::{Category, Finding, Report, Table};
