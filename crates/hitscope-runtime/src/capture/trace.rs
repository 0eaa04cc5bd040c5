//! The tests of a run.

use std::path::Path;

use anyhow::Result;
use hitscope_collide::Kinds;
use hitscope_collide::trace::{self, Header, Record};

use crate::files::Output;
use crate::{FrameRecord, Session};

pub fn trace_header(session: &Session) -> Header {
    let game = session.game();
    let region = session.host().console.region();
    Header::new(
        &game.info.name,
        game.rom.crc32,
        region.frames_per_second(),
        region.cycles_per_frame(),
    )
}

pub struct Trace {
    output: Output,
    kinds: Kinds,
}

impl Trace {
    pub fn create(path: &Path, session: &mut Session) -> Result<Self> {
        let mut output = Output::create(path)?;
        trace::write_line(&mut output, &trace_header(session))?;
        session.measure_sprites();
        Ok(Self {
            output,
            kinds: Kinds::default(),
        })
    }

    pub fn add(&mut self, record: &FrameRecord, session: &Session) -> Result<()> {
        if self.kinds != session.host().kinds {
            self.kinds = session.host().kinds.clone();
            trace::write_line(
                &mut self.output,
                &Record::Kinds {
                    kinds: self.kinds.clone(),
                },
            )?;
        }
        for test in &record.tests {
            trace::write_test(&mut self.output, test, session.host().effects.of(test))?;
        }
        Ok(trace::write_line(&mut self.output, &record.note)?)
    }

    pub fn finish(self) -> Result<()> {
        self.output.commit()
    }
}
