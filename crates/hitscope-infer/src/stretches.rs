//! Which parts of a play to look at, so that neither time nor memory grows with its length.

use std::collections::BTreeSet;

use anyhow::Result;
use hitscope_core::{Snapshot, Stop};
use hitscope_profile::Site;
use hitscope_session::{Progress, Replay};

/// A play of up to two minutes is searched whole.
const LONGEST_WHOLE: u64 = 7300;
const STRETCH_FRAMES: u64 = 900;
const MOST_STRETCHES: usize = 5;
/// The code of one frame in this many is noted. It is prime, so that it meets each phase of tests that take turns.
const FRAMES_BETWEEN_LOOKS: u64 = 37;
/// Of a longer play, this many stretches are compared, from all over it.
const MOST_COMPARED: u64 = 120;

/// The console at moments that are evenly spread, at which the player is looked for and the terrain is tried.
pub fn moments(replay: &Replay, progress: &Progress) -> Result<Vec<Snapshot>> {
    const MOMENTS: u64 = 72;
    let frames = replay.frames();
    let step = ((frames.end - frames.start) / MOMENTS).max(20);
    progress.add_work(frames.end - frames.start);
    let mut console = replay.console();
    let mut moments = Vec::new();
    for frame in frames.clone() {
        replay.take().run_frame(&mut console)?;
        progress.tick()?;
        if (frames.end - 1 - frame).is_multiple_of(step) {
            moments.push(console.snapshot());
        }
    }
    Ok(moments)
}

/// The first frame of each stretch, with a sample of the code that it runs.
fn sample_code(replay: &Replay, progress: &Progress) -> Result<Vec<(u64, BTreeSet<Site>)>> {
    let frames = replay.frames();
    let pitch = STRETCH_FRAMES * (frames.end - frames.start).div_ceil(STRETCH_FRAMES * MOST_COMPARED);
    progress.add_work(frames.end - frames.start);
    let mut console = replay.console();
    let mut samples: Vec<(u64, BTreeSet<Site>)> = Vec::new();
    let mut last_seen = Vec::new();
    for frame in frames.clone() {
        let within = (frame - frames.start) % pitch;
        if within == 0 {
            samples.push((frame, BTreeSet::new()));
            last_seen = vec![None; 0x10000];
        }
        replay.begin_frame(&mut console);
        match samples
            .last_mut()
            .filter(|_| within < STRETCH_FRAMES && frame % FRAMES_BETWEEN_LOOKS == 0)
        {
            Some((_, code)) => loop {
                let site = Site::at(&console, console.registers().pc);
                if last_seen[usize::from(site.pc)].replace(site) != Some(site) {
                    code.insert(site);
                }
                if console.step_past_waits().contains(Stop::FRAME) {
                    break;
                }
            },
            None => console.run_frame(),
        }
        progress.tick()?;
    }
    Ok(samples)
}

/// Each stretch is the one that adds most code to those before it.
pub fn choose(replay: &Replay, progress: &Progress) -> Result<Vec<Replay>> {
    let frames = replay.frames();
    if frames.end - frames.start <= LONGEST_WHOLE {
        return Ok(vec![replay.clone()]);
    }
    let mut samples = sample_code(replay, progress)?;
    let mut starts = Vec::new();
    while starts.len() < MOST_STRETCHES {
        let richest = samples.iter().max_by_key(|(_, code)| code.len());
        let Some((start, known)) = richest.filter(|(_, code)| !code.is_empty()).cloned() else {
            break;
        };
        starts.push(start);
        for (_, code) in &mut samples {
            code.retain(|site| !known.contains(site));
        }
    }
    starts.sort_unstable();
    let mut stretches: Vec<Replay> = Vec::new();
    for start in starts {
        // Each is reached from the one before.
        let earlier = stretches.last().unwrap_or(replay);
        stretches.push(earlier.part(start..frames.end.min(start + STRETCH_FRAMES))?);
    }
    Ok(stretches)
}
