//! Findings from traces, reports of them, sweeps, frame windows and the search for input. It knows no particular game.

mod analyser;
mod output;
mod report;
pub mod search;
mod situation;
mod studies;
pub mod track;
mod travel;
pub mod trials;
pub mod world;

pub use analyser::{Analyser, analyse_replay, analyse_trace};
pub use output::illustrate;
pub use report::{Category, Finding, Report, Table};
pub use situation::Situation;
pub use travel::Travel;
