//! How far a long job has come, and a way to stop it.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use anyhow::{Result, ensure};

#[derive(Debug, thiserror::Error)]
#[error("cancelled")]
pub struct Cancelled;

#[derive(Default)]
pub struct Progress {
    done: AtomicU64,
    total: AtomicU64,
    cancelled: AtomicBool,
}

impl Progress {
    pub fn add_work(&self, units: u64) {
        self.total.fetch_add(units, Relaxed);
    }

    /// Counts one unit as done. Fails once the job is cancelled.
    pub fn tick(&self) -> Result<()> {
        self.advance(1)
    }

    pub fn advance(&self, units: u64) -> Result<()> {
        self.done.fetch_add(units, Relaxed);
        ensure!(!self.is_cancelled(), Cancelled);
        Ok(())
    }

    pub fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.cancelled.load(Relaxed)
    }

    pub fn fraction(&self) -> f32 {
        let done = self.done.load(Relaxed) as f32;
        let total = self.total.load(Relaxed).max(1) as f32;
        (done / total).min(1.0)
    }
}
