//! Finds a game's collision routines from a stretch of play, and writes a script for them.
//!
//! 1. `survey` follows positions from the sprites back into RAM (`taint`), and notes where two are compared on both axes.
//! 2. `experiment` restores such a moment and moves one object, to find the address that only a hit reaches.
//! 3. `model` measures how each byte that the test reads (`symbolic`) moves its four edges, and checks that on other moments.
//! 4. `placement` puts the shapes on their sprites, and `script` writes it all down as Lua.

mod experiment;
mod explore;
mod machine;
mod model;
mod placement;
mod script;
mod survey;
mod symbolic;
mod taint;

use anyhow::Result;
pub use explore::exploring_movie;
use hitscope_runtime::{Progress, Replay};
use rayon::prelude::*;
use serde::Serialize;
use taint::Reach;

#[derive(Clone, Debug, Serialize)]
pub struct Routine {
    pub name: String,
    pub pc: u16,
    pub prg: Option<u32>,
    pub calls: u64,
    /// The share of edges at which the game's verdict flipped as predicted, lowered when few were tried.
    pub confidence: f64,
    pub edges_tried: u32,
    /// The share of calls whose shapes sat on their sprites.
    pub on_sprites: f64,
    #[serde(skip)]
    lua: script::RoutineText,
}

/// Code that looks like a collision test but gave no shapes.
#[derive(Clone, Debug, Serialize)]
pub struct Unexplained {
    pub pc: u16,
    pub prg: Option<u32>,
    pub calls: u64,
    pub reason: &'static str,
}

#[derive(Clone, Debug, Serialize)]
pub struct Discovery {
    pub rom: String,
    pub crc32: String,
    pub frames: u64,
    pub routines: Vec<Routine>,
    pub not_understood: Vec<Unexplained>,
}

impl Discovery {
    pub fn headline(&self) -> String {
        format!(
            "Collision routines found: {}; other places not understood: {}",
            self.routines.len(),
            self.not_understood.len()
        )
    }
}

pub fn discover(replay: &Replay, progress: &Progress) -> Result<Discovery> {
    // The longer reach finds games that test last frame's boxes, but confuses positions in others.
    let first = search(replay, Reach::OneFrame, progress)?;
    if !first.routines.is_empty() {
        return Ok(first);
    }
    let second = search(replay, Reach::AcrossFrames, progress)?;
    Ok(if second.routines.is_empty() { first } else { second })
}

fn search(replay: &Replay, reach: Reach, progress: &Progress) -> Result<Discovery> {
    let frames = replay.frames().count() as u64;
    progress.add_work(frames * 3);
    let survey = survey::survey(replay, reach, progress)?;
    let samples = survey::capture(replay, &survey, progress)?;
    let models: Vec<_> = samples.par_iter().map(|entries| model::best_model(replay, entries)).collect();

    let mut not_understood = Vec::new();
    let mut understood = Vec::new();
    for (candidate, model) in survey.candidates.iter().zip(models) {
        match model {
            Ok(model) => understood.push(model),
            Err(reason) => not_understood.push(Unexplained {
                pc: candidate.site.pc,
                prg: candidate.site.prg,
                calls: candidate.seen,
                reason,
            }),
        }
    }
    let observations = placement::observe(replay, &survey, &understood, progress)?;
    let mut placed: Vec<_> = understood.iter().zip(observations).collect();
    placed.sort_by_key(|(model, seen)| (std::cmp::Reverse(seen.calls), model.entry));
    let (mut routines, mut verdicts) = (Vec::new(), Vec::new());
    for (model, seen) in placed {
        // One test can be entered at several of its comparisons. The first is the one that runs most.
        if verdicts.contains(&model.hit) {
            continue;
        }
        let Some(placement) = placement::place(model, &seen) else {
            not_understood.push(Unexplained {
                pc: model.entry.pc,
                prg: model.entry.prg,
                calls: seen.calls,
                reason: "a box test whose shapes do not follow any sprites",
            });
            continue;
        };
        verdicts.push(model.hit);
        routines.push(Routine {
            name: format!("{}_vs_{}_{:04X}", placement.kinds[0], placement.kinds[1], model.entry.pc),
            pc: model.entry.pc,
            prg: model.entry.prg,
            calls: seen.calls,
            confidence: (model.confidence() * 100.0).round() / 100.0,
            edges_tried: model.edges_tried,
            on_sprites: (placement.on_sprites * 100.0).round() / 100.0,
            lua: script::routine_text(model, &placement),
        });
    }
    let lookups = survey.tile_lookups.iter().map(|(site, &calls)| Unexplained {
        pc: site.pc,
        prg: site.prg,
        calls,
        reason: "reads a map at an object's position; tile shapes are not recovered",
    });
    not_understood.extend(lookups);
    not_understood.sort_by_key(|place| std::cmp::Reverse(place.calls));
    Ok(Discovery {
        rom: replay.game.info.name.clone(),
        crc32: format!("{:08X}", replay.game.rom.crc32),
        frames,
        routines,
        not_understood,
    })
}
