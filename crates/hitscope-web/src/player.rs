//! A session as a page drives it.

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use hitscope_collide::{Cell, Contacts, Effects, Geometry, Kinds, Object, Shape, Test};
use hitscope_core::{Buttons, Memory, Outputs};
use hitscope_formats::files::{self, MOVIE_LIMIT};
use hitscope_formats::{Game, Movie, MovieFrame, Sort, Take};
use hitscope_overlay::{Canvas, Mark, Scene, Style, terrain_marks};
use hitscope_profile::Profile;
use hitscope_session::{Replay, Session};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{Bundle, Event};

const CHOSEN: [u8; 4] = [79, 216, 192, 255];
const MOST_GAPS: usize = 4;

#[derive(Deserialize)]
#[serde(tag = "do", rename_all = "snake_case")]
pub enum Request {
    /// The page's own bundle comes with it.
    Begin,
    /// A ROM, a movie or a profile comes with it.
    Open {
        name: String,
    },
    Seek {
        frame: u64,
    },
    /// `pad` counts after a take-over.
    Advance {
        pad: u8,
        sample_rate: Option<f64>,
    },
    TakeOver,
    /// Back to the play as it was shared.
    Restore,
    Choose {
        x: i32,
        y: i32,
    },
    ChooseNext,
    Draw {
        scale: usize,
        overlay: bool,
        links: bool,
    },
    Events,
    Ram,
}

/// What is over one picture.
struct Overlay {
    scene: Scene,
    terrain: Vec<Cell>,
    kinds: Kinds,
    effects: Effects,
}

#[derive(Default)]
pub struct Player {
    bundle: Bundle,
    session: Option<Session>,
    /// The frame from which the reader has the pad.
    taken_over_at: Option<u64>,
    chosen: Option<Object>,
    /// As `Draw` left it.
    pub picture: Option<Canvas>,
}

impl Player {
    /// The answer always says where the play is.
    pub fn obey(&mut self, request: Request, bytes: &[u8]) -> Result<Value> {
        let mut answer = json!({});
        match request {
            Request::Begin => self.begin(bytes)?,
            Request::Open { name } => self.open(&name, bytes).context(name)?,
            Request::Seek { frame } => self.session_mut()?.seek(frame, drop),
            Request::Advance { pad, sample_rate } => self.advance(pad, sample_rate)?,
            Request::TakeOver => {
                self.session_mut()?.take_over();
                let frame = self.session_mut()?.frame();
                self.taken_over_at = Some(self.taken_over_at.map_or(frame, |earlier| earlier.min(frame)));
            }
            Request::Restore => self.restore()?,
            Request::Choose { x, y } => {
                let Overlay { scene, kinds, .. } = self.overlay()?;
                self.chosen = scene.pick(&kinds, &Style::default(), [x, y]).map(|shape| shape.object);
            }
            Request::ChooseNext => {
                let Overlay { scene, kinds, .. } = self.overlay()?;
                let shapes = scene.shapes(&kinds, &Style::default());
                let objects: BTreeSet<&Object> = shapes.iter().map(|(shape, _)| &shape.object).collect();
                let next = objects.iter().find(|object| Some(**object) > self.chosen.as_ref());
                self.chosen = next.or(objects.first()).map(|&object| object.clone());
            }
            Request::Draw { scale, overlay, links } => answer["measures"] = json!(self.draw(scale, overlay, links)?),
            Request::Events => answer["events"] = self.bundle.events.iter().map(describe).collect(),
            Request::Ram => answer["ram"] = json!(self.session()?.host().console.chip(Memory::Ram)),
        }
        let session = self.session.as_ref();
        answer["name"] = json!(self.bundle.name);
        answer["has_rom"] = json!(session.is_some());
        answer["is_taken_over"] = json!(self.taken_over_at.is_some());
        answer["first"] = json!(self.bundle.take.start.frame());
        answer["end"] = json!(session.map_or(self.bundle.take.end(), Session::input_end));
        answer["frame"] = json!(session.map_or(0, |session| session.frame().saturating_sub(1)));
        answer["rate"] = json!(session.map_or(60.0, |it| it.host().console.region().frames_per_second()));
        Ok(answer)
    }

    /// Those of the last frame.
    pub fn samples(&self) -> Vec<i16> {
        let session = self.session.as_ref();
        session.map_or_else(Vec::new, |session| session.host().console.samples().to_vec())
    }

    fn session(&self) -> Result<&Session> {
        self.session.as_ref().context("open the game's ROM first")
    }

    fn session_mut(&mut self) -> Result<&mut Session> {
        self.session.as_mut().context("open the game's ROM first")
    }

    fn begin(&mut self, bytes: &[u8]) -> Result<()> {
        self.bundle = Bundle::from_bytes(bytes)?;
        if let Some(rom) = self.bundle.rom.take() {
            self.start(&Game::from_bytes(&self.bundle.name, &rom)?)?;
        }
        Ok(())
    }

    fn profile(&self) -> Result<Option<Arc<Profile>>> {
        let profile = self.bundle.profile.as_deref().map(Profile::parse).transpose()?;
        Ok(profile.map(Arc::new))
    }

    fn start(&mut self, game: &Game) -> Result<()> {
        let mut session = Session::of_take(game, self.bundle.take.clone())?;
        session.set_profile(self.profile()?)?;
        session.keep_history();
        session.run_frame(MovieFrame::default());
        self.taken_over_at = (self.bundle.take.end() == 0).then_some(0);
        self.session = Some(session);
        self.chosen = None;
        Ok(())
    }

    fn open(&mut self, name: &str, bytes: &[u8]) -> Result<()> {
        ensure!(bytes.len() as u64 <= MOVIE_LIMIT, "the file is too large");
        match Sort::of_file(name.as_ref(), bytes)? {
            Sort::Movie | Sort::Take => self.open_movie(&Movie::parse(name, bytes)?),
            Sort::Profile => self.open_profile(&files::text(bytes)),
            Sort::Script => bail!("a page runs no Lua; open a profile, which `hitscope discover` can write"),
            _ => self.open_rom(&Game::from_bytes(
                name.rsplit_once('.').map_or(name, |(stem, _)| stem),
                bytes,
            )?),
        }
    }

    /// A page that waits for its ROM takes no other.
    fn open_rom(&mut self, game: &Game) -> Result<()> {
        if game.rom.crc32 != self.bundle.crc32 {
            ensure!(
                self.session.is_some(),
                "this is another ROM. The play was made with {}, whose CRC-32 is {:08X}, and this one's is {:08X}",
                self.bundle.name,
                self.bundle.crc32,
                game.rom.crc32
            );
            self.bundle = Bundle {
                name: game.info.name.clone(),
                crc32: game.rom.crc32,
                take: Take::from_power_on(Default::default()),
                ..Bundle::default()
            };
        }
        self.start(game)
    }

    fn open_movie(&mut self, movie: &Movie) -> Result<()> {
        let game = self.session()?.game().clone();
        ensure!(
            !movie.is_for_another_rom(&game),
            "the movie was made with another ROM; open that first"
        );
        let take = movie.take(&game);
        take.start.console(&game.rom)?;
        self.bundle.take = take;
        self.replay_anew(&game)
    }

    fn open_profile(&mut self, text: &str) -> Result<()> {
        let game = self.session()?.game().clone();
        let mut trial: Session = Session::new(&game, Default::default());
        trial.set_profile(Some(Profile::parse(text)?.into()))?;
        self.bundle.profile = Some(text.to_owned());
        self.replay_anew(&game)
    }

    /// What was recorded is of another take or profile, so the events are found again.
    fn replay_anew(&mut self, game: &Game) -> Result<()> {
        self.bundle.scenes = Default::default();
        self.bundle.events.clear();
        let mut replay: Replay = Replay::of_take(game, self.bundle.take.clone(), Vec::new());
        replay.profile = self.profile()?;
        let mut copy = replay.session()?;
        let mut contacts = Contacts::default();
        for _ in replay.frames().filter(|_| replay.profile.is_some()) {
            if let Some(record) = replay.run_frame(&mut copy)? {
                self.bundle
                    .events
                    .extend(Event::contacts_in(&record, &mut contacts, &copy.host()));
            }
        }
        self.start(game)
    }

    fn restore(&mut self) -> Result<()> {
        let Some(frame) = self.taken_over_at.filter(|_| self.bundle.take.end() > 0) else {
            return Ok(());
        };
        let take = self.bundle.take.clone();
        let session = self.session_mut()?;
        session.replace_take("restoring", take)?;
        session.seek(frame.saturating_sub(1), drop);
        self.taken_over_at = None;
        Ok(())
    }

    fn advance(&mut self, pad: u8, sample_rate: Option<f64>) -> Result<()> {
        let has_pad = self.taken_over_at.is_some();
        if has_pad {
            self.obey(Request::TakeOver, &[])?;
        }
        let session = self.session_mut()?;
        session.set_outputs(Outputs {
            picture: true,
            sound: sample_rate.is_some(),
        });
        if let Some(rate) = sample_rate {
            session.set_sample_rate(rate);
        }
        let mut live = MovieFrame::default();
        live.input.pads[0] = Buttons::from_bits_retain(pad);
        if has_pad || session.frame() < session.input_end() {
            session.run_frame(live);
        }
        Ok(())
    }

    fn is_as_shared(&self, frame: u64) -> bool {
        self.taken_over_at.is_none_or(|from| frame < from)
    }

    fn overlay(&self) -> Result<Overlay> {
        let session = self.session()?;
        let frame = session.frame().saturating_sub(1);
        let scenes = &self.bundle.scenes;
        let index = frame.saturating_sub(self.bundle.take.start.frame()) as usize;
        let host = session.host();
        Ok(match scenes.get(index, frame).filter(|_| self.is_as_shared(frame)) {
            Some((scene, terrain)) => Overlay {
                scene,
                terrain,
                kinds: scenes.kinds.clone(),
                effects: scenes.effects.clone(),
            },
            None => Overlay {
                scene: host.recorder.scene.clone(),
                terrain: session.terrain()?,
                kinds: host.kinds.clone(),
                effects: host.effects.clone(),
            },
        })
    }

    /// Returns the measures of the chosen object.
    fn draw(&mut self, scale: usize, shows_overlay: bool, links: bool) -> Result<Vec<String>> {
        let session = self.session()?;
        let frame = session.frame().saturating_sub(1);
        let overlay = self.overlay()?;
        let style = Style {
            links,
            ..Style::default()
        };
        let mut marks = terrain_marks(&overlay.terrain);
        marks.extend(overlay.scene.marks(&overlay.kinds, &overlay.effects, &style));
        let events = self
            .bundle
            .events
            .iter()
            .filter(|event| event.frame == frame && self.is_as_shared(frame));
        marks.extend(events.flat_map(|event| event.marks.clone()));
        let chosen = self.chosen.as_ref().and_then(|object| shape_of(object, &overlay));
        marks.extend(chosen.as_ref().map(|shape| Mark::Shape {
            geometry: Geometry::Box(shape.geometry.bounds().grown(3)),
            outline: CHOSEN,
            fill: [0; 4],
        }));

        let scale = scale.clamp(1, 4);
        let mut picture = session.render(None, scale);
        if shows_overlay {
            picture.draw(&marks, scale as i32);
        }
        self.picture = Some(picture);
        Ok(chosen.map_or_else(Vec::new, |shape| measures(&shape, &overlay)))
    }
}

fn describe(event: &Event) -> Value {
    let [red, green, blue, _] = event.color;
    let color = format!("#{red:02x}{green:02x}{blue:02x}");
    json!({ "frame": event.frame, "title": event.title, "color": color, "details": event.details })
}

fn shape_of(object: &Object, overlay: &Overlay) -> Option<Shape> {
    let known = overlay.scene.shapes(&overlay.kinds, &Style::default());
    let mut shapes = known
        .into_iter()
        .map(|(shape, _)| shape.clone())
        .chain(overlay.scene.drawn_boxes());
    shapes.find(|shape| shape.object == *object)
}

/// The shape, and its nearest tests.
fn measures(shape: &Shape, overlay: &Overlay) -> Vec<String> {
    let is_its = |test: &&Test| test.shapes().iter().any(|it| it.object == shape.object);
    let mut tests: Vec<&Test> = overlay.scene.tests.iter().filter(is_its).collect();
    tests.sort_by_key(|test| (!test.hit, test.involves_tile(), test.gap()));
    let mut lines = vec![format!("{}: a {}", shape.object, shape.geometry)];
    for test in tests.into_iter().take(MOST_GAPS) {
        let other = if test.a.object == shape.object {
            &test.b
        } else {
            &test.a
        };
        lines.push(match (test.hit, test.gap()) {
            (true, gap) => {
                let effect = overlay.effects.of(test).phrase();
                format!("hits {}, {} px deep ({effect})", other.object, (-gap).max(0))
            }
            (false, ..0) => format!("overlaps {} with no hit", other.object),
            (false, gap) => format!("misses {} by {gap} px", other.object),
        });
    }
    lines
}
