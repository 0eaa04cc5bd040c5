//! The tests of a run.

use std::path::Path;

use anyhow::Result;
use hitscope_collide::Kinds;
use hitscope_collide::trace::{self, Record};

use crate::files::Output;
use crate::{FrameRecord, Session};

pub struct Trace {
    output: Output,
    kinds: Kinds,
}

impl Trace {
    pub fn create(path: &Path, session: &mut Session) -> Result<Self> {
        let mut output = Output::create(path)?;
        trace::write_line(&mut output, &session.trace_header())?;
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
