//! Why the player was hurt before a moment.

use anyhow::Result;
use hitscope_collide::Effect;
use hitscope_probe::harm::{self, Harm};
use hitscope_runtime::{Progress, Replay};

use crate::Situation;

impl Situation {
    /// The play that leads to the moment, with no input after it.
    pub fn replay_of_past(&self) -> Result<Replay> {
        let scripts = self.replay.scripts.clone();
        Ok(Replay::of_take(&self.replay.game, self.past()?, scripts))
    }

    /// The last harm in the [`harm::FRAMES_SEARCHED`] frames before the moment.
    pub fn last_harm(&self, progress: &Progress) -> Result<Option<Harm>> {
        let past = self.replay_of_past()?;
        let play = |console: &mut _| past.begin_frame(console);
        let mut last = harm::last_harm(past.console(), &play, self.first_frame(), progress)?;
        adopt_scripted_shapes(&past, last.as_mut_slice())?;
        Ok(last)
    }

    /// Every harm before the moment, the earliest first.
    pub fn all_harms(&self, progress: &Progress) -> Result<Vec<Harm>> {
        let past = self.replay_of_past()?;
        let play = |console: &mut _| past.begin_frame(console);
        let mut harms = harm::all_harms(&mut past.console(), &play, self.first_frame(), progress)?;
        adopt_scripted_shapes(&past, &mut harms)?;
        Ok(harms)
    }
}

/// A script knows the shapes to the pixel, so where one records a hurting hit in a harm's frame, they are taken from it.
fn adopt_scripted_shapes(past: &Replay, harms: &mut [Harm]) -> Result<()> {
    if past.scripts.is_empty() || harms.is_empty() {
        return Ok(());
    }
    let mut session = past.session()?;
    for harm in harms {
        for _ in session.frame()..=harm.frame {
            past.run_frame(&mut session)?;
        }
        let tests = session.last_tests();
        let host = session.host();
        let mut hits = tests
            .iter()
            .filter(|test| test.hit && host.effects.of(test) == Effect::Hurts);
        if let Some(test) = hits.next() {
            harm.adopt(test);
        }
    }
    Ok(())
}
