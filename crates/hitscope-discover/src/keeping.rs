//! Keeps a study in a script's file, and leaves every byte that was there.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use hitscope_collide::Test;
use hitscope_runtime::files::{self, named};
use hitscope_runtime::{Dialect, Progress, Replay, ScriptSource, Sort, read_script};

use crate::trial::with_draft;
use crate::{Routine, Study};

/// Two hooks on one test are met within this many cycles of each other.
const SAME_TEST_CYCLES: u64 = 400;

fn is_same_test(one: &Test, other: &Test) -> bool {
    let is_same_moment = one.cycle.abs_diff(other.cycle) <= SAME_TEST_CYCLES;
    one.cycle == other.cycle || is_same_moment && one.has_gaps_of(other)
}

/// The routines whose tests the script does not record already. One test can be hooked in several places, so both are run.
fn unrecorded(
    routines: &[Routine],
    script: &ScriptSource,
    replay: &Replay,
    progress: &Progress,
) -> Result<Vec<Routine>> {
    let mut old = replay.clone();
    old.scripts = vec![script.clone()];
    let mut old_session = old.session()?;
    let new = with_draft(replay, routines)?;
    let mut new_session = new.session()?;

    // For each routine: its tests that the script lacks, less those that it has.
    let mut news = vec![0_i64; routines.len()];
    progress.add_work(replay.frames().count() as u64);
    for _ in replay.frames() {
        old.run_frame(&mut old_session)?;
        new.run_frame(&mut new_session)?;
        let known = old_session.last_tests();
        for test in new_session.last_tests() {
            let index: usize = test.routine.parse()?;
            let is_known = known.iter().any(|other| is_same_test(&test, other));
            news[index] += if is_known { -1 } else { 1 };
        }
        progress.tick()?;
    }
    let wanted = routines.iter().zip(news).filter(|(_, news)| *news > 0);
    Ok(wanted.map(|(routine, _)| routine.clone()).collect())
}

impl Study {
    /// Writes a new script, or adds to the one that is there. A script of another game or emulator is first copied aside,
    /// and the copy's name is returned. A study that found nothing replaces nothing.
    pub fn keep(&self, path: &Path, replay: &Replay, progress: &Progress) -> Result<Option<PathBuf>> {
        let old = path.is_file().then(|| read_script(path, None, false)).transpose()?;
        let mut copy = None;
        if let Some(old) = old.filter(|old| !old.code.is_empty()) {
            if self.is_empty() {
                return Ok(None);
            }
            if self.can_add_to(&old) {
                let added = self.add_to(old, path, replay, progress);
                added.with_context(|| format!("{}: nothing can be added to this script", path.display()))?;
                return Ok(None);
            }
            let mut names = (1..).map(|number| path.with_added_extension(format!("old-{number}")));
            let free = names.find(|name| !name.exists()).with_context(named(path))?;
            files::write_as(Sort::Script, &free, &old.code)?;
            copy = Some(free);
        }
        files::write_as(Sort::Script, path, self.script()?.as_bytes())?;
        Ok(copy)
    }

    fn can_add_to(&self, script: &ScriptSource) -> bool {
        let text = files::text(&script.code);
        let is_for_this_game =
            !text.contains("-- crc32:") || text.contains(&format!("-- crc32: {}", self.discovery.crc32));
        is_for_this_game && Dialect::recognise(&script.code) == Dialect::Native
    }

    fn add_to(&self, mut script: ScriptSource, path: &Path, replay: &Replay, progress: &Progress) -> Result<()> {
        let mut new = self.clone();
        new.discovery.routines = unrecorded(&self.discovery.routines, &script, replay, progress)?;
        let Some(addition) = new.addition_to(&files::text(&script.code))? else {
            return Ok(());
        };
        script.code.extend(addition.bytes());
        let mut trial = replay.clone();
        trial.scripts = vec![script.clone()];
        trial.session()?;
        files::write_as(Sort::Script, path, &script.code)
    }
}
