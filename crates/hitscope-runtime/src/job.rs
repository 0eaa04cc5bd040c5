//! Long work on another thread, so that the game goes on.

use std::sync::Arc;
use std::thread::JoinHandle;

use anyhow::{Result, anyhow};

use crate::Progress;

pub struct Job<T> {
    pub title: &'static str,
    pub progress: Arc<Progress>,
    thread: JoinHandle<Result<T>>,
}

impl<T: Send + 'static> Job<T> {
    pub fn start(title: &'static str, work: impl FnOnce(&Progress) -> Result<T> + Send + 'static) -> Self {
        let progress = Arc::new(Progress::default());
        let shared = progress.clone();
        Self {
            title,
            progress,
            thread: std::thread::spawn(move || work(&shared)),
        }
    }

    pub fn is_finished(&self) -> bool {
        self.thread.is_finished()
    }

    pub fn wait(self) -> Result<T> {
        self.thread
            .join()
            .unwrap_or_else(|_| Err(anyhow!("{} failed unexpectedly", self.title)))
    }
}
