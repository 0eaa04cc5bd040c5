//! MP4 and WebM with every frame and the sound, through ffmpeg.

use std::fs::File;
use std::io::{BufWriter, ErrorKind, Write};
use std::ops::Range;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result, anyhow, bail, ensure};
use hitscope_core::{Outputs, Region};
use tempfile::TempDir;

use super::Look;
use super::look::play_frames;
use crate::files::{Output, has_extension, is_standard_output};
use crate::{Palette, Progress, Replay, Session};

const SAMPLE_RATE: u32 = 48_000;
const NO_FFMPEG: &str = "video needs the program ffmpeg: install it with `apt install ffmpeg` on Debian, \
    `winget install ffmpeg` on Windows or `brew install ffmpeg` on macOS";
/// The files in the scratch folder.
const PICTURES: &str = "pictures.nut";
const SOUND: &str = "sound.raw";
const WHOLE: &str = "whole";
const LOG: &str = "log";

struct Format {
    container: &'static str,
    picture_codec: &'static str,
    sound_codec: &'static str,
}

const MP4: Format = Format {
    container: "mp4",
    picture_codec: "-c:v libx264 -preset veryfast -crf 14 -bf 0",
    sound_codec: "-c:a aac -b:a 160k -movflags +faststart",
};
const WEBM: Format = Format {
    container: "webm",
    picture_codec: "-c:v libvpx-vp9 -deadline realtime -cpu-used 6 -crf 18 -b:v 0",
    sound_codec: "-c:a libopus -b:a 128k",
};

/// The pictures are encoded as they come, and joined with the sound at the end.
pub struct Video {
    output: Output,
    format: &'static Format,
    look: Look,
    encoder: Encoder,
    sound: BufWriter<File>,
    scratch: TempDir,
}

/// An ffmpeg that does not outlive a clip that was given up.
struct Encoder(Child);

impl Drop for Encoder {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// The arguments are all ours: the user's file name never reaches ffmpeg.
fn start_ffmpeg(scratch: &Path, arguments: &str) -> Result<Encoder> {
    let mut command = Command::new("ffmpeg");
    command
        .current_dir(scratch)
        .args(["-v", "error", "-y"])
        .args(arguments.split(' '));
    command
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(File::create(scratch.join(LOG))?);
    // Ctrl-C is for hitscope, which then finishes the file.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    match command.spawn() {
        Ok(child) => Ok(Encoder(child)),
        Err(error) if error.kind() == ErrorKind::NotFound => bail!(NO_FFMPEG),
        Err(error) => Err(error).context("ffmpeg cannot be started"),
    }
}

fn failure(scratch: &Path) -> anyhow::Error {
    let log = std::fs::read_to_string(scratch.join(LOG)).unwrap_or_default();
    anyhow!("ffmpeg failed: {}", log.lines().next().unwrap_or("it gave no reason"))
}

impl Encoder {
    fn wait(&mut self, scratch: &Path) -> Result<()> {
        drop(self.0.stdin.take());
        ensure!(self.0.wait()?.success(), failure(scratch));
        Ok(())
    }
}

impl Video {
    pub fn create(path: &Path, mut look: Look, region: Region) -> Result<Self> {
        let format = [&MP4, &WEBM]
            .into_iter()
            .find(|format| is_standard_output(path) || has_extension(path, format.container));
        let format = format.with_context(|| format!("{}: a video's name ends in .mp4 or .webm", path.display()))?;
        let output = Output::create(path)?;
        let scratch = tempfile::tempdir()?;
        // Browsers and phones play only colour at half the resolution, which blurs nothing when pixels are an even size.
        if !look.scale.is_multiple_of(2) {
            look.scale *= 2;
        }
        let [width, height] = look.size();
        let size = format!("{width}x{height}");
        let rate = region.frames_per_second() / f64::from(look.slowdown);
        let input = format!("-f rawvideo -pix_fmt rgba -s {size} -framerate {rate} -i -");
        let arguments = format!("{input} {} -pix_fmt yuv420p {PICTURES}", format.picture_codec);
        let encoder = start_ffmpeg(scratch.path(), &arguments)?;
        let sound = BufWriter::new(File::create(scratch.path().join(SOUND))?);
        Ok(Self {
            output,
            format,
            look,
            encoder,
            sound,
            scratch,
        })
    }

    /// The session must be making sound at its default rate.
    pub fn add(&mut self, session: &Session) -> Result<()> {
        let canvas = self.look.picture(session);
        let pipe = self.encoder.0.stdin.as_mut().context("the video is finished")?;
        if pipe.write_all(canvas.pixels.as_flattened()).is_err() {
            self.encoder.wait(self.scratch.path())?;
            bail!(failure(self.scratch.path()));
        }
        for sample in session.host().console.samples() {
            self.sound.write_all(&sample.to_le_bytes())?;
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<()> {
        let scratch = self.scratch.path();
        self.encoder.wait(scratch)?;
        self.sound.flush()?;
        let rate = SAMPLE_RATE / self.look.slowdown;
        let inputs = format!("-i {PICTURES} -f s16le -ac 1 -ar {rate} -i {SOUND}");
        let Format {
            container, sound_codec, ..
        } = self.format;
        let arguments = format!("{inputs} -c:v copy {sound_codec} -ar {SAMPLE_RATE} -f {container} {WHOLE}");
        start_ffmpeg(scratch, &arguments)?.wait(scratch)?;
        std::io::copy(&mut File::open(scratch.join(WHOLE))?, &mut self.output)?;
        self.output.commit()
    }

    pub fn write_replay(
        mut self,
        replay: &Replay,
        frames: Range<u64>,
        palette: Palette,
        progress: &Progress,
    ) -> Result<()> {
        play_frames(replay, frames, Outputs::ALL, palette, progress, |session| {
            self.add(session)
        })?;
        self.finish()
    }
}
