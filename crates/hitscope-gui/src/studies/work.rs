//! Takes from the player what each question needs, and hands it to the workbench on another thread.

use std::ops::Range;

use anyhow::{Context, Result, ensure};
use hitscope_analysis::search::{Goal, Search};
use hitscope_analysis::trials::Trials;
use hitscope_analysis::{Situation, analyse_replay};
use hitscope_profile::Profile;
use hitscope_runtime::debugger::{Watched, last_write, values_over_time};
use hitscope_runtime::job::Job;
use hitscope_runtime::player::Player;
use hitscope_runtime::{Progress, Replay, Take};
use hitscope_workbench as workbench;
use hitscope_workbench::discover::{self, frames_around};
use hitscope_workbench::{close_calls, compare, ghost, map, practice, why};

use super::{Answer, Compared, Done, Harmed, NamedGhost, OfTake, Plot, Probed, Request, Stamp, Swept};

/// A ghost is recorded for this many frames to either side.
const GHOST_FRAMES: u64 = 300;
/// Most bytes have been written within this many frames, which spares a replay from the start.
const RECENT_FRAMES: u64 = 300;
pub const FINDING_HITBOXES: &str = "Finding hitboxes";
const LOOKING_FOR_HARM: &str = "Looking for the harm";

pub fn start(request: Request, player: &Player, watched: &[Watched]) -> Result<Job<Done>> {
    let revision = player.session.revision();
    Ok(match request {
        Request::Discover { hint } if !player.session.records_tests() => first_routines(player, hint),
        Request::Discover { hint } | Request::DiscoverAfterFirstLook { hint } => discover(player, hint),
        Request::Analyse => about("Analysing", play_so_far(player), |replay, progress| {
            Ok(Answer::Report(Box::new(analyse_replay(replay, progress)?)))
        }),
        Request::FirstLook(frame) => first_look(player, frame),
        Request::Harm(frame) => harm(player, frame),
        Request::CloseCalls => about("Finding close calls", whole_take(player), move |replay, progress| {
            let answer = close_calls::close_calls(replay, progress)?;
            Ok(Answer::CloseCalls(OfTake { answer, revision }))
        }),
        Request::Map => about("Mapping", whole_take(player), move |replay, progress| {
            let answer = Box::new(map::map(replay, false, progress)?);
            Ok(Answer::Map(OfTake { answer, revision }))
        }),
        Request::Compare { name, take } => compare_with(player, name, *take),
        Request::Drill(marks) => about("Setting up the drill", whole_take(player), move |replay, progress| {
            Ok(Answer::Drill(Box::new(practice::drill(replay, &marks, progress)?)))
        }),
        Request::PointOutPlayer(pixel) => point_out_player(player, pixel)?,
        Request::Probe { pixel, reach } => probe(player, pixel, reach)?,
        Request::Sweep { sweeps, window_of } => sweep(sweeps, window_of, revision),
        Request::Search { search, place } => find_route(*search, place),
        Request::Ghost { branch, around } => trace_ghost(player, branch, around)?,
        Request::LastWrite(address) => find_writer(player, address),
        Request::Plot => plot(player, watched.to_vec()),
    })
}

/// A question of a replay. What it adds to the replay's profile comes back with its answer.
fn about(
    title: &'static str,
    mut replay: Replay,
    work: impl FnOnce(&mut Replay, &Progress) -> Result<Answer> + Send + 'static,
) -> Job<Done> {
    Job::start(title, move |progress| {
        let answer = work(&mut replay, progress)?;
        Ok(Done::with(answer, &replay))
    })
}

fn play_so_far(player: &Player) -> Replay {
    let session = &player.session;
    session.replay(session.reach().start..session.played())
}

/// Also the part of a movie that has not been played yet.
pub(super) fn whole_take(player: &Player) -> Replay {
    let session = &player.session;
    session.replay(session.reach().start..session.played().max(session.input_end()))
}

/// The picture on screen.
fn present(player: &Player) -> Result<Situation> {
    let session = &player.session;
    ensure!(
        !session.is_mid_frame(),
        "the game stands within a frame; go to the next one first"
    );
    let frame = session.frame();
    Ok(Situation {
        replay: session.replay(frame.saturating_sub(1)..frame),
        state: None,
        frame,
    })
}

fn first_routines(player: &Player, hint: Option<u64>) -> Job<Done> {
    let end = hint.map_or(player.session.frame(), |frame| frame + 1);
    let recent = player
        .session
        .replay(end.saturating_sub(discover::FIRST_LOOK_FRAMES)..end);
    Job::start(FINDING_HITBOXES, move |progress| {
        let routines = Box::new(discover::first_look(&recent, progress)?);
        Ok(Done {
            answer: Answer::FirstRoutines { routines, hint },
            learnt: None,
        })
    })
}

fn discover(player: &Player, hint: Option<u64>) -> Job<Done> {
    let replay = match hint {
        Some(frame) => player.session.replay(frames_around(frame)),
        None => play_so_far(player),
    };
    Job::start(FINDING_HITBOXES, move |progress| {
        let found = discover::discover(&replay, false, progress)?;
        let is_empty = found.study.is_empty();
        let new = discover::without_recorded(&found.profile, &replay, progress)?;
        let study = Box::new(found.study);
        Ok(Done {
            answer: Answer::Discovered { study, hint },
            learnt: (!is_empty).then(|| new.into()),
        })
    })
}

fn first_look(player: &Player, frame: u64) -> Job<Done> {
    let start = frame.saturating_sub(why::FIRST_LOOK_FRAMES);
    let recent = player.session.replay(start..frame);
    Job::start(LOOKING_FOR_HARM, move |progress| {
        let harm = why::first_look(&recent, progress)?.map(Box::new);
        Ok(Done {
            answer: Answer::FirstLook { frame, harm },
            learnt: None,
        })
    })
}

fn harm(player: &Player, frame: u64) -> Job<Done> {
    let mut situation = Situation {
        replay: play_so_far(player),
        state: None,
        frame,
    };
    Job::start(LOOKING_FOR_HARM, move |progress| {
        let harm = match why::last_harm(&mut situation, progress) {
            Ok(Some(harm)) => Ok(harm),
            Ok(None) => Err(format!(
                "Nothing was seen to hurt the player in the five seconds before frame {}.",
                situation.frame
            )),
            Err(error) if error.is::<why::NoPlayer>() => Err(format!("There is no answer: {error}.")),
            Err(error) => return Err(error),
        };
        Ok(Done::with(Answer::Harmed(Box::new(Harmed(harm))), &situation.replay))
    })
}

fn compare_with(player: &Player, name: String, other: Take) -> Job<Done> {
    let revision = player.session.revision();
    about("Comparing", whole_take(player), move |replay, progress| {
        let comparison = compare::compare(replay, other, progress)?;
        let answer = Box::new(Compared { name, comparison });
        Ok(Answer::Compared(OfTake { answer, revision }))
    })
}

fn point_out_player(player: &Player, pixel: [i32; 2]) -> Result<Job<Done>> {
    let situation = present(player)?;
    Ok(Job::start("Finding the player's bytes", move |progress| {
        let game = &situation.replay.game;
        let mut found = Profile::of_game(&game.info.name, game.rom.crc32);
        found.player = Some(workbench::point_out_player(&situation, pixel, progress)?);
        Ok(Done {
            answer: Answer::PlayerChosen,
            learnt: Some(found.into()),
        })
    }))
}

fn probe(player: &Player, pixel: [i32; 2], reach: Option<i32>) -> Result<Job<Done>> {
    let mut situation = present(player)?;
    let stamp = Stamp::of(player);
    Ok(Job::start("Probing", move |progress| {
        let probed = Probed {
            map: workbench::probe(&mut situation, pixel, reach, progress)?,
            pixel,
            reach,
            stamp,
        };
        Ok(Done::with(Answer::Probed(Box::new(probed)), &situation.replay))
    }))
}

fn sweep(sweeps: Vec<Trials>, window_of: Option<usize>, revision: u64) -> Job<Done> {
    Job::start("Sweeping", move |progress| {
        let mut results = Vec::new();
        let mut learnt = None;
        for mut trials in sweeps {
            let profile = &mut trials.situation.replay.profile;
            *profile = learnt.or(profile.take());
            results.push(match window_of {
                Some(_) => workbench::frame_window(&mut trials, progress)?,
                None => workbench::sweep(&mut trials, progress)?,
            });
            learnt = trials.situation.replay.profile;
        }
        let answer = Swept { results, window_of };
        Ok(Done {
            answer: Answer::Swept(OfTake { answer, revision }),
            learnt,
        })
    })
}

fn find_route(mut search: Search, place: Option<[i32; 2]>) -> Job<Done> {
    Job::start("Searching", move |progress| {
        if let Some(place) = place {
            let destination = workbench::destination(&search.situation, place, progress)?;
            search.goal = Goal::Place(Box::new(destination));
        }
        let route = workbench::search(&mut search, progress)?;
        Ok(Done::with(Answer::Route(Box::new(route)), &search.situation.replay))
    })
}

fn frames_near(player: &Player, frame: u64) -> Range<u64> {
    frame.saturating_sub(GHOST_FRAMES).max(player.session.reach().start)..frame + GHOST_FRAMES
}

fn trace_ghost(player: &Player, branch: Option<usize>, around: u64) -> Result<Job<Done>> {
    let frames = frames_near(player, around);
    let mut replay = player.session.replay(frames.clone());
    let mut title = "the take before the last edit".to_owned();
    if let Some(index) = branch {
        let branch = player.branches().get(index).context("there is no such branch")?;
        replay = replay.with_take(branch.take.clone());
        title = branch.name.clone();
    }
    let chosen = player.microscope.chosen.clone();
    Ok(about("Tracing the ghost", replay, move |replay, progress| {
        let ghost = ghost::ghost(replay, frames, chosen, progress)?;
        Ok(Answer::Ghost(Box::new(NamedGhost { ghost, title })))
    }))
}

fn find_writer(player: &Player, address: u16) -> Job<Done> {
    let session = &player.session;
    let recent = session.replay_of_last(RECENT_FRAMES);
    let present = (session.frame(), session.host().console.cycle());
    let whole = session.replay_of_last(u64::MAX);
    about("Looking for the write", whole, move |whole, progress| {
        for replay in [&recent, whole] {
            if let Some((frame, access)) = last_write(replay, address, present, progress)? {
                return Ok(Answer::LastWrite { frame, access });
            }
        }
        anyhow::bail!("no instruction has written ${address:04X} in this take")
    })
}

fn plot(player: &Player, watched: Vec<Watched>) -> Job<Done> {
    about("Plotting", play_so_far(player), move |replay, progress| {
        let wanted: Vec<_> = watched.iter().map(|one| (one.address, one.value_type)).collect();
        let values = values_over_time(replay, &wanted, progress)?;
        Ok(Answer::Plot(Plot {
            first_frame: replay.frames().start,
            series: watched.into_iter().zip(values).collect(),
        }))
    })
}
