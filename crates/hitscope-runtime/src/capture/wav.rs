//! The sound of a run.

use std::fs::File;
use std::io::{BufWriter, Seek};
use std::path::Path;

use anyhow::{Result, ensure};
use hound::WavWriter;

use crate::files::Output;

const FORMAT: hound::WavSpec = hound::WavSpec {
    channels: 1,
    sample_rate: 48_000,
    bits_per_sample: 16,
    sample_format: hound::SampleFormat::Int,
};

pub struct Wav {
    output: Output,
    /// The header gets its length last, and the output may be a pipe, so the sound is collected here.
    scratch: File,
    writer: WavWriter<BufWriter<File>>,
}

impl Wav {
    pub fn create(path: &Path) -> Result<Self> {
        let scratch = tempfile::tempfile()?;
        Ok(Self {
            output: Output::create(path)?,
            writer: WavWriter::new(BufWriter::new(scratch.try_clone()?), FORMAT)?,
            scratch,
        })
    }

    pub fn add(&mut self, samples: &[i16]) -> Result<()> {
        ensure!(
            self.writer.len() < u32::MAX / 2 - FORMAT.sample_rate,
            "a WAV file cannot hold more than 12 hours"
        );
        let mut block = self.writer.get_i16_writer(samples.len() as u32);
        for &sample in samples {
            block.write_sample(sample);
        }
        Ok(block.flush()?)
    }

    pub fn finish(mut self) -> Result<()> {
        self.writer.finalize()?;
        self.scratch.rewind()?;
        std::io::copy(&mut self.scratch, &mut self.output)?;
        self.output.commit()
    }
}
