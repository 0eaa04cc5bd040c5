//! One page that replays a play, and needs no server and no network.

use std::io::Write;

use anyhow::{Result, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::write::GzEncoder;
use hitscope_collide::{Contacts, Effect};
use hitscope_core::Outputs;
use hitscope_formats::{Game, StartState, Take};
use hitscope_lua::Replay;
use hitscope_overlay::{Style, effect_color};
use hitscope_session::Progress;
use hitscope_web::{Bundle, Event};
use minijinja::{Environment, context};

use crate::why::{self, Harm};
use crate::{data_address, know};

/// `tools/web` builds both.
const PLAYER: &[u8] = include_bytes!("../../../web/built/player.wasm.gz");
const SCRIPT: &str = include_str!("../../../web/built/page.js");
/// Half an hour.
const MOST_FRAMES: u64 = 108_000;

pub struct Sharing {
    /// Without one, the page has the game's name.
    pub title: Option<String>,
    /// The lab is ours, and is in the page anyway.
    pub with_rom: bool,
}

/// The replay's own frames. The play before them is left out, and so are its author's notes.
fn take_of(replay: &Replay) -> Take {
    let frames = replay.frames();
    let whole = replay.take();
    let mut take = Take {
        start: whole.start.clone(),
        frames: whole.frames.clone(),
        edits: whole.edits.clone(),
        ..Take::default()
    };
    take.cut_from(frames.end);
    take.pad_to(frames.end);
    if frames.start > whole.start.frame() {
        take.start.battery = None;
        take.start.state = Some(StartState {
            frame: frames.start,
            console: std::sync::Arc::new(replay.console().snapshot().to_bytes().into()),
        });
        take.frames[..frames.start as usize].fill(Default::default());
        take.edits.retain(|edit| edit.frame >= frames.start);
    }
    take
}

fn event_of(harm: &Harm) -> Event {
    Event {
        frame: harm.picture,
        title: harm.headline(),
        color: effect_color(Effect::Hurts),
        details: harm.details(),
        marks: harm.marks(),
    }
}

/// Plays the replay into the bundle. Returns the picture of the frame `shown`, as a PNG.
fn record(bundle: &mut Bundle, replay: &Replay, shown: u64, progress: &Progress) -> Result<Vec<u8>> {
    let mut session = replay.session()?;
    session.set_outputs(Outputs::PICTURE);
    let mut contacts = Contacts::default();
    let mut still = Vec::new();
    progress.add_work(replay.frames().count() as u64);
    for frame in replay.frames() {
        progress.tick()?;
        if let Some(record) = replay.run_frame(&mut session)? {
            bundle
                .events
                .extend(Event::contacts_in(&record, &mut contacts, &session.host()));
        }
        if session.has_scripts() {
            let terrain = session.terrain()?;
            bundle.scenes.add(&session.host(), &terrain)?;
        }
        if frame == shown {
            still = session.render(Some(&Style::default()), 2).to_png();
        }
    }
    bundle.scenes.kinds = session.host().kinds.clone();
    bundle.scenes.effects = session.host().effects.clone();
    bundle.events.sort_by_key(|event| event.frame);
    Ok(still)
}

/// What the page evaluates when the reader takes over: the profile, or else what the scripts have declared.
fn live_profile(replay: &Replay) -> Result<String> {
    let mut profile = know::blank(replay);
    profile.merge(&replay.session()?.host().knowledge.to_profile());
    let mut trial = replay.without_scripts();
    trial.profile = Some(profile.clone().into());
    // A declaration may use labels, which the page does not have.
    trial.game.symbols = Default::default();
    Ok(if trial.session().is_ok() {
        profile
    } else {
        know::blank(replay)
    }
    .to_toml())
}

/// The page, as HTML.
pub fn share(replay: &mut Replay, sharing: &Sharing, progress: &Progress) -> Result<String> {
    let frames = replay.frames();
    let game = replay.game.clone();
    ensure!(!frames.is_empty(), "there is no play to share; give a movie");
    ensure!(
        frames.end - frames.start <= MOST_FRAMES,
        "a page holds at most {MOST_FRAMES} frames; share a part of the play"
    );
    ensure!(
        game.rom.disk_sides() == 0 || game.rom.has_own_bios(),
        "the play was made with the Disk System's own BIOS, which a page cannot hold"
    );
    know::routines(replay, progress)?;
    let harms = why::harms_in(replay, progress)?;
    let has_rom = sharing.with_rom || game.file == Game::lab().file;
    let mut bundle = Bundle {
        name: game.info.name.clone(),
        crc32: game.rom.crc32,
        rom: has_rom.then(|| game.file.to_vec().into()),
        take: take_of(replay),
        profile: Some(live_profile(replay)?),
        scenes: Default::default(),
        events: harms.iter().map(event_of).collect(),
    };
    let shown = harms
        .first()
        .map_or(frames.start.midpoint(frames.end), |harm| harm.picture);
    let still = record(&mut bundle, replay, shown, progress)?;

    let mut packer = GzEncoder::new(Vec::new(), Compression::best());
    packer.write_all(&bundle.to_bytes()?)?;
    let values = context! {
        title => sharing.title.as_ref().unwrap_or(&game.info.name),
        name => game.info.name,
        still => data_address("image/png", &still),
        player => BASE64_STANDARD.encode(PLAYER),
        bundle => BASE64_STANDARD.encode(packer.finish()?),
        script => SCRIPT,
        style => include_str!("../../../web/page.css"),
    };
    // The name's ending turns escaping on.
    Ok(Environment::new().render_named_str("page.html", include_str!("../../../web/page.html"), values)?)
}
