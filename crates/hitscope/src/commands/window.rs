use anyhow::{Result, ensure};

use super::{note, run};
use crate::cli::Play;

const DEMO_FILE: &str = "hitscope-lab.gif";

pub fn run(play: Play) -> Result<()> {
    let reason = match open(&play)? {
        None => return Ok(()),
        Some(reason) => reason,
    };
    ensure!(
        play.source.rom.is_none(),
        "{reason}; `hitscope run` works without a window"
    );
    run::run(&run::Arguments {
        play,
        gif: Some(DEMO_FILE.into()),
        scale: 2,
        slow: 1,
        ..Default::default()
    })?;
    note(format_args!(
        "{reason}, so the lab's demo went to {}",
        std::path::absolute(DEMO_FILE)?.display()
    ));
    Ok(())
}

/// Returns why there can be no window, if so.
#[cfg(feature = "window")]
fn open(play: &Play) -> Result<Option<&'static str>> {
    let game = play.source.game()?;
    let movie = if play.source.movie.is_some() {
        play.source.movie()?
    } else {
        None
    };
    let mut scripts = play.scripts.load(&game)?;
    let discovered = hitscope_runtime::saves::Folders::of_user().discovered_script(&game);
    if play.scripts.wants_kept() && discovered.exists() {
        scripts.push(hitscope_runtime::read_script(&discovered, None, false)?);
    }
    let launch = hitscope_gui::Launch {
        scripts,
        profile: play.scripts.given_profile(&game)?,
        wants_kept_profile: play.scripts.wants_kept(),
        game,
        movie,
        region: play.source.region(),
        ram: play.source.power_on_ram().unwrap_or_default(),
        trusted: play.scripts.trust,
    };
    Ok((!hitscope_gui::open_window(launch)?).then_some("there is no display"))
}

#[cfg(not(feature = "window"))]
fn open(_: &Play) -> Result<Option<&'static str>> {
    Ok(Some("this build has no window"))
}
