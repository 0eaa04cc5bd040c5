//! A session's profile, and what it knows from that and from its scripts together.

use std::sync::Arc;

use anyhow::{Result, ensure};
use hitscope_collide::Cell;
use hitscope_profile::Profile;

use super::Session;
use crate::{Choices, Declaration, Observer, ScriptError, Source};

impl<O: Observer> Session<O> {
    pub fn profile(&self) -> Option<&Arc<Profile>> {
        self.profile.as_ref()
    }

    /// The facts so far are dropped, as they are of the old one. After an error the session has no profile.
    pub fn set_profile(&mut self, profile: Option<Arc<Profile>>) -> Result<()> {
        self.profile = None;
        self.declare_anew(Source::Profile, profile.as_deref())?;
        self.profile = profile;
        Ok(())
    }

    /// Records by these routines too, until the next call.
    pub fn set_preview(&mut self, preview: Option<&Profile>) -> Result<()> {
        self.declare_anew(Source::Preview, preview)
    }

    fn declare_anew(&mut self, source: Source, profile: Option<&Profile>) -> Result<()> {
        self.runner.host_mut().forget_declarations(source);
        self.timeline.forget_from(0);
        let Some(profile) = profile else {
            return Ok(());
        };
        ensure!(
            profile.is_of(self.game.rom.crc32),
            "the profile is of another ROM ({})",
            profile.rom
        );
        self.runner.host_mut().declare(Declaration {
            source,
            profile: profile.clone(),
            choices: Choices::default(),
            origin: None,
        })
    }

    /// Whether anything that is loaded may record tests.
    pub fn records_tests(&self) -> bool {
        self.has_scripts() || self.host().knowledge.records_tests()
    }

    /// The cells of the picture. Those that a script declares come before the profile's.
    pub fn terrain(&self) -> Result<Vec<Cell>, ScriptError> {
        if let Some(cells) = self.runner.observer.terrain()? {
            return Ok(cells);
        }
        let host = self.host();
        if !host.knowledge.knows_terrain() {
            return Ok(Vec::new());
        }
        Ok(host.knowledge.terrain(&host.console, |_| None))
    }

    pub fn knows_terrain(&self) -> bool {
        self.runner.observer.terrain() != Ok(None) || self.host().knowledge.knows_terrain()
    }
}
