//! Loading and reloading the player's scripts.

use std::time::SystemTime;

use anyhow::Result;

use super::Player;
use crate::job::Job;
use crate::timeline::Filler;
use crate::{Progress, Replay, ScriptSource, Severity, bundled_script, read_script};

pub struct LoadedScript {
    pub source: ScriptSource,
    id: Option<usize>,
    modified: Option<SystemTime>,
}

fn modified(source: &ScriptSource) -> Option<SystemTime> {
    source.path.as_ref()?.metadata().ok()?.modified().ok()
}

fn is_same_file(one: &ScriptSource, other: &ScriptSource) -> bool {
    let real = |source: &ScriptSource| source.path.as_ref().and_then(|path| path.canonicalize().ok());
    one.path.is_some() && (one.path == other.path || real(one).is_some() && real(one) == real(other))
}

fn find_earlier_facts(replay: &Replay, filler: &Filler, progress: &Progress) -> Result<()> {
    let mut copy = replay.session()?;
    progress.add_work(replay.frames().count() as u64);
    for _ in replay.frames() {
        if let Some(record) = replay.run_frame(&mut copy)? {
            filler.record(&record.note, &record.tests);
        }
        let last = copy.last_record();
        if !filler.record(&last.note, &last.tests) || progress.tick().is_err() {
            break;
        }
    }
    Ok(())
}

impl Player {
    /// Each script, with whether it is running.
    pub fn scripts(&self) -> impl Iterator<Item = (&ScriptSource, bool)> {
        let is_running = |script: &LoadedScript| script.id.is_some_and(|id| self.session.is_running(id));
        self.scripts
            .iter()
            .map(move |script| (&script.source, is_running(script)))
    }

    /// Whether the sandbox has refused the script something that trust would allow.
    pub fn wants_trust(&self, script: &ScriptSource) -> bool {
        !script.trusted && self.session.host().refused_scripts.contains(&script.name)
    }

    pub fn load_bundled_script(&mut self) -> bool {
        let script = bundled_script(self.session.game());
        script.map(|script| self.load_script(script)).is_some()
    }

    /// Loads the script that is kept for this game, if there is one.
    pub fn load_discovered_script(&mut self) -> Result<bool> {
        let path = self.folders.discovered_script(self.session.game());
        if path.exists() {
            self.load_script(read_script(&path, None, false)?);
        }
        Ok(path.exists())
    }

    /// Replaces the script from the same file, or of the same name if neither has a file. The game goes on as it was.
    pub fn load_script(&mut self, mut source: ScriptSource) {
        source.name = self.name_for(&source);
        self.remove_script(&source.name);
        let id = self
            .session
            .add_script(source.clone())
            .map_err(|error| self.show_error(error))
            .ok();
        self.scripts.push(LoadedScript {
            modified: modified(&source),
            source,
            id,
        });
        self.hear_scripts();
        self.show_new_knowledge();
    }

    pub(super) fn show_new_knowledge(&mut self) {
        self.catch_up();
        if self.paused && !self.session.is_mid_frame() && self.seeking().is_none() {
            // Going over the last frames again lets it draw on the paused picture.
            self.seek(self.shown_frame());
        }
    }

    /// A second file of the same name is told apart by a number.
    fn name_for(&self, source: &ScriptSource) -> String {
        if let Some(loaded) = self.scripts.iter().find(|script| is_same_file(&script.source, source)) {
            return loaded.source.name.clone();
        }
        let is_taken = |name: &String| {
            let mut with_files = self.scripts.iter().filter(|script| script.source.path.is_some());
            source.path.is_some() && with_files.any(|script| script.source.name == *name)
        };
        let numbered = (2..).map(|number| format!("{} ({number})", source.name));
        let mut names = [source.name.clone()].into_iter().chain(numbered);
        names.find(|name| !is_taken(name)).unwrap_or_default()
    }

    pub fn unload_script(&mut self, name: &str) {
        self.remove_script(name);
        self.catch_up();
    }

    fn remove_script(&mut self, name: &str) {
        for script in self.scripts.extract_if(.., |script| script.source.name == name) {
            if let Some(id) = script.id {
                self.session.remove_script(id);
            }
        }
    }

    pub(super) fn reload_saved_scripts(&mut self) {
        let is_stale =
            |script: &&LoadedScript| modified(&script.source).is_some_and(|time| Some(time) != script.modified);
        let stale: Vec<ScriptSource> = self
            .scripts
            .iter()
            .filter(is_stale)
            .map(|script| script.source.clone())
            .collect();
        for old in stale {
            if let Some(Ok(source)) = old
                .path
                .as_ref()
                .map(|path| read_script(path, old.dialect, old.trusted))
            {
                self.say(Severity::Notice, format!("Reloaded {}", old.name));
                self.load_script(source);
            }
        }
    }

    /// Has a copy of the session find the facts of the frames that were played and have none.
    pub(super) fn catch_up(&mut self) {
        self.stop_catching_up();
        let frames = self.session.reach().start..self.session.played();
        if self.timeline.knows(frames.clone()) {
            return;
        }
        let filler = self.timeline.filler(frames.end);
        let replay = self.session.replay(frames);
        let find = move |progress: &Progress| find_earlier_facts(&replay, &filler, progress);
        self.catching_up = Some(Job::start("Reading earlier frames", find));
    }

    pub(super) fn stop_catching_up(&mut self) {
        if let Some(job) = self.catching_up.take() {
            job.progress.cancel();
        }
    }

    /// How far the search for the tests of earlier frames has come, while it runs.
    pub fn catching_up(&self) -> Option<f32> {
        let job = self.catching_up.as_ref().filter(|job| !job.is_finished())?;
        Some(job.progress.fraction())
    }

    /// The script among whose globals typed Lua runs.
    pub(super) fn script_for(&self, code: &str) -> usize {
        self.session.script_for(code).unwrap_or(self.prompt)
    }

    pub fn evaluate(&mut self, code: &str) {
        self.say(Severity::Output, format!("> {code}"));
        let result = self.session.evaluate(self.script_for(code), code);
        self.hear_scripts();
        self.say(Severity::Output, result.unwrap_or_else(|error| error.message));
    }
}
