//! Playing, recording and saving movies.

use std::path::Path;

use hitscope_formats::{Game, Movie, MovieFormat, MovieFrame};
use hitscope_session::{Host, MovieRequest};
use mlua::{LuaSerdeExt, LuaString};

use super::{Primitives, fail};

/// As much of the game as a movie needs.
pub(super) fn game_of(host: &Host) -> Game {
    Game {
        rom: host.console.rom().clone(),
        info: host.game.clone(),
        symbols: Default::default(),
        file: Default::default(),
    }
}

/// With an author it is a recording, which ends at this frame.
fn movie_bytes(host: &Host, name: &str, author: Option<String>) -> mlua::Result<Vec<u8>> {
    let mut take = host.take().clone();
    if let Some(author) = author {
        take.cut_from(host.console.frame());
        take.frames.resize(host.console.frame() as usize, MovieFrame::default());
        take.credits.author = author;
    }
    let exported = MovieFormat::of_path(Path::new(name)).export(&take, &[], &game_of(host), &|| Ok(()));
    exported.or_else(|error| fail(format!("{name}: {error:#}")))
}

pub(super) fn add(api: &Primitives) -> mlua::Result<()> {
    api.add("movie", |_, host, ()| Ok(host.movie.clone().unzip()))?;
    api.add("movie_credits", |lua, host, ()| lua.to_value(&host.take().credits))?;
    api.add("movie_start", |_, host, ()| {
        let start = &host.take().start;
        Ok((start.state.is_some(), start.battery.is_some()))
    })?;
    api.add("control_movie", |_, host, order: String| {
        host.ask_for(match order.as_str() {
            "restart" => MovieRequest::Restart,
            "record" => MovieRequest::Record,
            _ => MovieRequest::Stop,
        });
        Ok(())
    })?;
    api.add("play_movie", |_, host, (name, bytes): (String, LuaString)| {
        let movie = Movie::parse(&name, &bytes.as_bytes()).or_else(|error| fail(format!("{name}: {error:#}")))?;
        let take = Box::new(movie.take(&game_of(host)));
        host.ask_for(MovieRequest::Play { name, take });
        Ok(())
    })?;
    api.add("movie_bytes", |lua, host, (name, author): (String, Option<String>)| {
        lua.create_string(movie_bytes(host, &name, author)?)
    })
}
