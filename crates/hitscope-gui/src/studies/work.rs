//! Takes from the player what each question needs, and starts its job.

use std::ops::Range;

use anyhow::{Context, Result, ensure};
use hitscope_analysis::{Ghost, Situation, analyse_replay};
use hitscope_collide::Object;
use hitscope_discover::{frames_around, study};
use hitscope_probe::Probe;
use hitscope_probe::harm::NoPlayer;
use hitscope_runtime::capture::{Gif, Look, Video};
use hitscope_runtime::debugger::{last_write, values_over_time};
use hitscope_runtime::job::Job;
use hitscope_runtime::player::Player;
use hitscope_runtime::saves::Folders;
use hitscope_runtime::{MovieFormat, Progress, Replay, files};

use super::{Answer, Harmed, Haunt, Plot, Probed, Request, Stamp, Swept, Watched};

/// A ghost is recorded for this many frames to either side.
const GHOST_FRAMES: u64 = 300;
/// Most bytes have been written within this many frames, which spares a replay from the start.
const RECENT_FRAMES: u64 = 300;
/// Scripts run for this many frames before a clip, so that its first picture has its shapes.
const WARM_UP_FRAMES: u64 = 8;

pub fn start(request: Request, player: &Player, folders: &Folders, watched: &[Watched]) -> Result<Job<Answer>> {
    Ok(match request {
        Request::Discover { hint } => discover(player, folders, hint),
        Request::Analyse => {
            let replay = whole_play(player);
            Job::start("Analysing", move |progress| {
                Ok(Answer::Report(Box::new(analyse_replay(&replay, progress)?)))
            })
        }
        Request::Harm => harm(player),
        Request::Probe { pixel, reach } => probe(player, pixel, reach)?,
        Request::Sweep { sweeps, window_of } => {
            let revision = player.session.revision();
            Job::start("Sweeping", move |progress| {
                let results = sweeps
                    .iter()
                    .map(|trials| match window_of {
                        Some(_) => trials.run_to_ends_of_window(progress),
                        None => trials.run(progress),
                    })
                    .collect::<Result<_>>()?;
                Ok(Answer::Swept(Swept {
                    results,
                    window_of,
                    revision,
                }))
            })
        }
        Request::Search(search) => Job::start("Searching", move |progress| {
            Ok(Answer::Route(Box::new(search.run(progress)?)))
        }),
        Request::Ghost { branch, around } => ghost(player, branch, around)?,
        Request::LastWrite(address) => find_writer(player, address),
        Request::Plot => plot(player, watched.to_vec()),
        Request::Clip {
            frames,
            extension,
            look,
        } => clip(player, folders, frames, extension, look)?,
        Request::Movie(format) => movie(player, folders, format)?,
    })
}

fn whole_play(player: &Player) -> Replay {
    player
        .session
        .replay(player.session.reach().start..player.session.played())
}

fn discover(player: &Player, folders: &Folders, hint: Option<u64>) -> Job<Answer> {
    let mut replay = match hint {
        Some(frame) => player.session.replay(frames_around(frame)),
        None => whole_play(player),
    };
    replay.scripts.clear();
    let folder = folders.of_game(&replay.game);
    let path = folders.discovered_script(&replay.game);
    Job::start("Finding hitboxes", move |progress| {
        let study = study(&replay, progress)?;
        if !study.is_empty() {
            std::fs::create_dir_all(&folder).with_context(files::named(&folder))?;
            study.keep(&path, &replay, progress)?;
        }
        Ok(Answer::Discovered {
            study: Box::new(study),
            hint,
        })
    })
}

fn harm(player: &Player) -> Job<Answer> {
    let mut situation = Situation {
        replay: whole_play(player),
        state: None,
        frame: player.session.frame(),
    };
    situation.replay.scripts.clear();
    Job::start("Looking for the harm", move |progress| {
        let harm = match situation.last_harm(progress) {
            Err(error) if error.is::<NoPlayer>() => None,
            answer => answer?,
        };
        let asked_at = situation.frame;
        Ok(Answer::Harmed(Box::new(Harmed { asked_at, harm })))
    })
}

fn probe(player: &Player, pixel: [i32; 2], reach: Option<i32>) -> Result<Job<Answer>> {
    let session = &player.session;
    ensure!(
        !session.is_mid_frame(),
        "a probe starts between two frames; go to the next one first"
    );
    let frame = session.frame();
    let situation = Situation {
        replay: session.replay(frame.saturating_sub(1)..frame),
        state: None,
        frame,
    };
    let stamp = Stamp::of(player);
    Ok(Job::start("Probing", move |progress| {
        let (state, scroll) = situation.console(progress)?;
        let map = Probe::new(&situation.replay.game.rom, &state, scroll, pixel)?.map(reach, progress)?;
        Ok(Answer::Probed(Box::new(Probed {
            pixel,
            reach,
            stamp,
            map,
        })))
    }))
}

fn ghost(player: &Player, branch: Option<usize>, around: u64) -> Result<Job<Answer>> {
    let first = around.saturating_sub(GHOST_FRAMES).max(player.session.reach().start);
    let frames = first..around + GHOST_FRAMES;
    let mut replay = player.session.replay(frames.clone());
    let mut title = "the take before the last edit".to_owned();
    if let Some(index) = branch {
        let branch = player.branches().get(index).context("there is no such branch")?;
        replay = Replay::of_take(&replay.game, branch.take.clone(), replay.scripts);
        title = branch.name.clone();
    }
    let chosen = player.microscope.chosen.clone();
    Ok(Job::start("Tracing the ghost", move |progress| {
        let object = chosen.clone().unwrap_or(Object {
            kind: "player".into(),
            id: None,
        });
        let ghost = match chosen {
            Some(_) => Ghost::record(&replay, frames, progress)?,
            None => Ghost::record_player(&replay, frames, &object, progress)?,
        };
        Ok(Answer::Ghost(Box::new(Haunt { ghost, object, title })))
    }))
}

fn find_writer(player: &Player, address: u16) -> Job<Answer> {
    let session = &player.session;
    let replays = [session.replay_of_last(RECENT_FRAMES), session.replay_of_last(u64::MAX)];
    let present = (session.frame(), session.host().console.cycle());
    Job::start("Looking for the write", move |progress| {
        for replay in &replays {
            if let Some((frame, access)) = last_write(replay, address, present, progress)? {
                return Ok(Answer::LastWrite { frame, access });
            }
        }
        anyhow::bail!("no instruction has written ${address:04X} in this take")
    })
}

fn plot(player: &Player, watched: Vec<Watched>) -> Job<Answer> {
    let replay = whole_play(player);
    Job::start("Plotting", move |progress| {
        let wanted: Vec<_> = watched.iter().map(|one| (one.address, one.value_type)).collect();
        let values = values_over_time(&replay, &wanted, progress)?;
        Ok(Answer::Plot(Plot {
            first_frame: replay.frames().start,
            series: watched.into_iter().zip(values).collect(),
        }))
    })
}

fn clip(player: &Player, folders: &Folders, frames: Range<u64>, extension: &str, look: Look) -> Result<Job<Answer>> {
    ensure!(!frames.is_empty(), "the clip ends before it starts");
    let session = &player.session;
    let path = folders.new_capture(&session.game().info.name, extension)?;
    let replay = session.replay(frames.start.saturating_sub(WARM_UP_FRAMES)..frames.end);
    let palette = session.host().palette.clone();
    if extension == "gif" {
        let gif = Gif::with_look(&path, look)?;
        return Ok(Job::start("Writing the GIF", move |progress| {
            gif.write_replay(&replay, frames, palette, progress)?;
            Ok(Answer::Saved(path))
        }));
    }
    let video = Video::create(&path, look, session.host().console.region())?;
    Ok(Job::start("Writing the video", move |progress| {
        video.write_replay(&replay, frames, palette, progress)?;
        Ok(Answer::Saved(path))
    }))
}

fn movie(player: &Player, folders: &Folders, format: MovieFormat) -> Result<Job<Answer>> {
    let game = player.session.game().clone();
    let path = folders.new_capture(&game.info.name, format.extension())?;
    let take = player.session.take().clone();
    let branches = player.branches().to_vec();
    Ok(Job::start("Writing the movie", move |progress: &Progress| {
        progress.add_work(take.end());
        let bytes = format.export(&take, &branches, &game, &|| progress.tick())?;
        files::write_as(format.sort(), &path, &bytes)?;
        Ok(Answer::Saved(path))
    }))
}
