//! What an analysis yields.

use hitscope_collide::{Name, Rect};
use serde::Serialize;
use serde_json::Value;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Category {
    Rate,
    Interleaving,
    Attack,
    Tunnelling,
    UntestedOverlap,
    Outlier,
    BoxSet,
    Fit,
    Disagreement,
    Cost,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Finding {
    pub category: Category,
    pub routine: Name,
    pub text: String,
    /// Frames that show it.
    pub frames: Vec<u64>,
    /// The figures in `text`, for programs.
    pub values: Value,
    /// Where on screen to look in the first of `frames`.
    pub focus: Option<Rect>,
    /// A PNG in Base64.
    #[serde(skip)]
    pub picture: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Table {
    pub title: &'static str,
    pub columns: &'static [&'static str],
    /// Each is an array with a cell for each column.
    pub rows: Vec<Value>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Chart {
    pub title: &'static str,
    pub x_label: &'static str,
    /// Each bar's place on the x axis, its height, and whether it is marked.
    pub bars: Vec<(u64, u64, bool)>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Report {
    pub rom: String,
    pub crc32: String,
    pub frames: u64,
    pub lag_frames: u64,
    pub tests: u64,
    pub hits: u64,
    pub near_misses: u64,
    pub findings: Vec<Finding>,
    pub tables: Vec<Table>,
    pub charts: Vec<Chart>,
}

/// A count, with the first few frames as evidence.
#[derive(Clone, Debug, Default)]
pub(crate) struct Evidence {
    pub count: u64,
    pub frames: Vec<u64>,
    pub focus: Option<Rect>,
}

impl Evidence {
    pub fn add(&mut self, frame: u64, focus: Rect) {
        self.count += 1;
        self.focus.get_or_insert(focus);
        if self.frames.len() < 8 && self.frames.last() != Some(&frame) {
            self.frames.push(frame);
        }
    }
}

impl Report {
    pub(crate) fn find(
        &mut self,
        category: Category,
        routine: &Name,
        text: String,
        evidence: &Evidence,
        values: Value,
    ) {
        self.findings.push(Finding {
            category,
            routine: routine.clone(),
            text,
            frames: evidence.frames.clone(),
            values,
            focus: evidence.focus,
            picture: None,
        });
    }

    pub(crate) fn table(
        &mut self,
        title: &'static str,
        columns: &'static [&'static str],
        rows: impl IntoIterator<Item = Value>,
    ) {
        let rows: Vec<Value> = rows.into_iter().collect();
        self.tables
            .extend((!rows.is_empty()).then_some(Table { title, columns, rows }));
    }
}

pub(crate) fn listed<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    items
        .into_iter()
        .map(|item| item.to_string())
        .collect::<Vec<_>>()
        .join(", ")
}

pub(crate) fn times(count: u64) -> String {
    if count == 1 {
        "once".into()
    } else {
        format!("{count} times")
    }
}
