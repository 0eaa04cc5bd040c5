//! The sound of a run.

use std::path::Path;

use anyhow::Result;

use crate::files::Output;

/// Runs `record`, which is given a sink for 48 kHz samples, and keeps the file if it succeeds.
pub fn with_wav(
    path: Option<&Path>,
    record: impl FnOnce(&mut dyn FnMut(&[i16]) -> Result<()>) -> Result<()>,
) -> Result<()> {
    let Some(path) = path else {
        return record(&mut |_| Ok(()));
    };
    let mut output = Output::create(path)?;
    let format = hound::WavSpec {
        channels: 1,
        sample_rate: 48_000,
        bits_per_sample: 16,
        sample_format: hound::SampleFormat::Int,
    };
    let mut writer = hound::WavWriter::new(&mut output, format)?;
    record(&mut |samples| {
        anyhow::ensure!(
            writer.len() < u32::MAX / 2 - 48_000,
            "{}: a WAV file cannot hold more than 12 hours",
            path.display()
        );
        let mut block = writer.get_i16_writer(samples.len() as u32);
        for &sample in samples {
            block.write_sample(sample);
        }
        Ok(block.flush()?)
    })?;
    writer.finalize()?;
    output.commit()
}
