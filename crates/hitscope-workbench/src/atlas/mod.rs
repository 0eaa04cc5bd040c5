//! A page of every kind of object that a play meets, with its boxes on its sprites.

mod census;

use anyhow::{Result, ensure};
use hitscope_collide::Effect;
use hitscope_core::Outputs;
use hitscope_lua::Replay;
use hitscope_overlay::Canvas;
use hitscope_session::Progress;
use minijinja::{Environment, Value, context};

use crate::{data_address, know};
use census::{Census, Portrait, Species};

const MOST_SPECIES: usize = 200;
const MOST_PORTRAITS: usize = 6;
/// A loop runs at a quarter of the game's speed.
const HUNDREDTHS_A_FRAME: u16 = 7;

fn to_gif(frames: &[Canvas]) -> Result<Vec<u8>> {
    let [width, height] = [frames[0].width, frames[0].height].map(|pixels| pixels as u16);
    let mut encoder = gif::Encoder::new(Vec::new(), width, height, &[])?;
    encoder.set_repeat(gif::Repeat::Infinite)?;
    for canvas in frames {
        let mut frame = gif::Frame::from_rgba_speed(width, height, &mut canvas.pixels.as_flattened().to_vec(), 20);
        frame.delay = HUNDREDTHS_A_FRAME;
        encoder.write_frame(&frame)?;
    }
    Ok(encoder.into_inner()?)
}

fn portrait(portrait: &Portrait) -> Value {
    let bounds = portrait.geometry.bounds();
    context! {
        picture => data_address("image/png", &portrait.picture.to_png()),
        form => portrait.geometry.name(),
        size => format!("{}×{}", bounds.w, bounds.h),
        sprites => portrait.sprites.map(|it| format!("{}×{}", it.w, it.h)),
        offset => portrait.sprites.map(|it| format!("{:+}, {:+}", bounds.x - it.x, bounds.y - it.y)),
        frame => portrait.frame,
    }
}

fn species(species: &Species, name: String, frames_per_second: f64) -> Result<Value> {
    let mut portraits: Vec<&Portrait> = species.portraits.values().collect();
    portraits.sort_by_key(|portrait| std::cmp::Reverse(portrait.frames_seen));
    let mut lives = species.lives.clone();
    lives.sort_unstable();
    let rate = species.frames_tested as f64 / lives.iter().sum::<u64>() as f64 * frames_per_second;
    let touch = |(other, effect): &(_, Effect)| format!("with {other}: {}", effect.phrase());
    let film = (species.film.len() > 1).then(|| to_gif(&species.film)).transpose()?;
    Ok(context! {
        name,
        portraits => portraits.iter().take(MOST_PORTRAITS).map(|it| portrait(it)).collect::<Vec<_>>(),
        more_sizes => portraits.len().saturating_sub(MOST_PORTRAITS),
        appearances => lives.len(),
        active => lives[lives.len() / 2],
        rate => rate.round() as u32,
        touches => species.touches.iter().map(touch).collect::<Vec<_>>(),
        film => film.map(|gif| data_address("image/gif", &gif)),
    })
}

/// The page, as HTML.
pub fn atlas(replay: &mut Replay, progress: &Progress) -> Result<String> {
    know::routines(replay, progress)?;
    let mut session = replay.session()?;
    session.set_outputs(Outputs::PICTURE);
    let mut census = Census::default();
    progress.add_work(replay.frames().count() as u64);
    for _ in replay.frames() {
        progress.tick()?;
        replay.run_frame(&mut session)?;
        census.see(&session.host());
    }
    let mut all = census.finish();
    ensure!(
        !all.is_empty(),
        "no object was tested in this play, so the atlas would be empty; give a movie in which objects come close"
    );
    all.sort_by_key(|species| (&*species.kind != "player", species.kind.clone()));

    let frames_per_second = session.host().console.region().frames_per_second();
    let mut entries = Vec::new();
    for of_kind in all.chunk_by(|one, next| one.kind == next.kind) {
        for (number, one) in (1..).zip(of_kind) {
            let name = match of_kind.len() {
                1 => one.kind.to_string(),
                _ => format!("{} {number}", one.kind),
            };
            if entries.len() < MOST_SPECIES {
                entries.push(species(one, name, frames_per_second)?);
            }
        }
    }
    let values = context! {
        rom => replay.game.info.name,
        frames => replay.frames().count(),
        left_out => all.len() - entries.len(),
        entries,
    };
    // The name's ending turns escaping on.
    Ok(Environment::new().render_named_str("atlas.html", include_str!("../../templates/atlas.html"), values)?)
}
