//! A session as a savestate, and back.

use anyhow::{Result, ensure};
use hitscope_lua::Event;

use super::Session;
use crate::history::History;
use crate::{Movie, MovieFrame, SaveState};

impl Session {
    pub fn save_state(&mut self) -> SaveState {
        self.engine.emit(Event::StateSaved);
        let runs = |movie: Movie| {
            movie
                .frames
                .chunk_by(|a, b| a == b)
                .flat_map(|run| run.chunks(u16::MAX.into()))
                .map(|run| (run.len() as u16, run[0]))
                .collect()
        };
        let (input, console) = (self.movie().map(runs), self.host_mut().console.snapshot().to_bytes());
        let host = self.host();
        let (picture, mut recorder) = (host.console.picture(), host.recorder.clone());
        recorder.settle(); // The last frame's tests belong to this run's trace, not to the next one's.
        SaveState {
            rom_crc32: self.game.rom.crc32,
            rom_name: self.game.info.name.clone(),
            power_on: self.power_on,
            frame: host.console.frame(),
            console,
            picture: [&picture.indices[..], &picture.emphasis].concat(),
            recorder,
            script_variables: self.engine.save_variables(),
            input,
        }
    }

    /// On an error the running game is untouched. A movie being played goes on from the state's frame.
    pub fn load_state(&mut self, state: &SaveState) -> Result<()> {
        ensure!(
            state.rom_crc32 == self.game.rom.crc32,
            "the savestate is of another ROM ({})",
            state.rom_name
        );
        let snapshot = self.host().console.parse_snapshot(&state.console)?;
        {
            let mut host = self.host_mut();
            host.jump_to(&snapshot);
            host.recorder = state.recorder.clone();
            host.console.set_picture(&state.picture());
        }
        self.engine.load_variables(&state.script_variables);
        if self.history.is_some() && self.host().movie.is_none() {
            let whole = |runs: &&Vec<(u16, MovieFrame)>| {
                runs.iter().map(|run| u64::from(run.0)).sum::<u64>() == snapshot.frame() && snapshot.frame() < 1 << 24
            };
            (self.log, self.log_start) = match state.input.as_ref().filter(whole) {
                Some(runs) => (
                    runs.iter()
                        .flat_map(|&(count, frame)| std::iter::repeat_n(frame, count.into()))
                        .collect(),
                    0,
                ),
                None => (Vec::new(), snapshot.frame()),
            };
            self.power_on = state.power_on;
        }
        (self.history, self.in_frame) = (self.history.is_some().then(History::default), false);
        Ok(())
    }
}
