//! Where an object is in the world on each frame of a play, and how it looks there.

use std::ops::Range;
use std::sync::Arc;

use anyhow::Result;
use hitscope_collide::{Geometry, Object, Rect, Rgba};
use hitscope_core::{Console, HEIGHT, Outputs, WIDTH};
use hitscope_infer::{Sighting, Trial};
use hitscope_lua::{Replay, Session};
use hitscope_overlay::{Canvas, Mark, Style};
use hitscope_profile::Subject;
use hitscope_session::{Host, Progress, backdrop, sprites};
use rustc_hash::FxHashMap;

use crate::world::{Follower, Place, World};

/// The player's sprites are looked for again after this many frames. Between, its position bytes lead the way.
const FRAMES_BETWEEN_SIGHTINGS: u64 = 16;
/// A player who blinks may be missed a few times in a row.
const LONGEST_UNSEEN: u64 = 64;
/// A pose may reach this far beyond the one that was sighted.
const POSE_REACH: i32 = 6;
const GHOST_OPACITY: u8 = 140;
/// A ghost's path is drawn this many frames to either side of the one on screen.
const TAIL_FRAMES: u64 = 60;

#[derive(Clone, Debug)]
pub enum Followed {
    Player(Subject),
    /// One that the scripts or the profile record.
    Object(Object),
    /// Only the screen.
    Nothing,
}

/// An object's sprites, half transparent.
#[derive(Clone)]
struct Pose {
    picture: Arc<Canvas>,
    /// In the room.
    corner: [i32; 2],
}

/// One frame of a play.
#[derive(Clone)]
pub struct Glimpse {
    pub place: Place,
    /// In the room.
    pub figure: Option<Rect>,
    pose: Option<Pose>,
}

impl Glimpse {
    /// The middle of the figure in its room, or else of the screen.
    pub fn point(&self) -> [i32; 2] {
        let [left, top] = self.place.camera;
        let of_screen = [left + WIDTH as i32 / 2, top + HEIGHT as i32 / 2];
        self.figure.map_or(of_screen, Rect::middle)
    }
}

#[derive(Clone)]
pub struct Track {
    pub frames: Range<u64>,
    /// `None` while the screen is off.
    glimpses: Vec<Option<Glimpse>>,
}

/// Keeps the player in sight.
struct Lookout<'a> {
    player: &'a Subject,
    trial: Trial<'static>,
    last: Option<Sighting>,
    seen_at: u64,
    next_look: u64,
}

impl Lookout<'_> {
    fn look_if_due(&mut self, session: &mut Session) {
        let frame = session.frame();
        if frame < self.next_look {
            return;
        }
        self.next_look = frame + FRAMES_BETWEEN_SIGHTINGS;
        self.trial.console.restore(&session.snapshot());
        if let Some(sighting) = Sighting::of(self.player, &mut self.trial) {
            self.last = Some(sighting);
            self.seen_at = frame;
        } else if frame - self.seen_at > LONGEST_UNSEEN {
            self.last = None;
        }
    }

    /// Runs a frame, and returns where the player is in its picture.
    fn run_frame(&mut self, replay: &Replay, session: &mut Session) -> Result<Option<Rect>> {
        self.look_if_due(session);
        let position = self.player.position(&session.host().console);
        replay.run_frame(session)?;
        let scroll = backdrop::scroll(session.host().console.picture());
        // A position may wrap, so each frame is reckoned from the one before.
        self.last = self.last.zip(scroll).map(|(last, scroll)| Sighting {
            figure: last.figure_at(self.player, position, scroll),
            position,
            scroll,
        });
        Ok(self.last.map(|sighting| sighting.figure))
    }

    fn lose_sight(&mut self) {
        self.last = None;
        self.next_look = 0;
    }
}

fn shape_of(object: &Object, host: &Host) -> Option<Rect> {
    let shapes = host.recorder.scene.shapes(&host.kinds, &Style::default());
    let (shape, _) = shapes.into_iter().find(|(shape, _)| shape.object == *object)?;
    Some(shape.geometry.bounds())
}

/// Gives poses that look alike one picture.
#[derive(Default)]
struct Poses(FxHashMap<(usize, Vec<Rgba>), Arc<Canvas>>);

impl Poses {
    fn within(&mut self, figure: Rect, place: Place, host: &Host) -> Option<Pose> {
        let reach = figure.grown(POSE_REACH);
        let mut own = sprites::on_screen(&host.console);
        own.retain(|sprite| reach.union(sprites::bounds(sprite)) == reach);
        let (mut picture, area) = sprites::picture_of(&own, host)?;
        for pixel in &mut picture.pixels {
            pixel[3] = pixel[3].min(GHOST_OPACITY);
        }
        let known = self.0.entry((picture.width, picture.pixels.clone()));
        let in_room = area.moved(place.camera);
        Some(Pose {
            picture: known.or_insert_with(|| Arc::new(picture)).clone(),
            corner: [in_room.x, in_room.y],
        })
    }
}

impl Track {
    /// Plays all of the replay's frames. The world learns the places that they show.
    pub fn record(replay: &Replay, followed: &Followed, world: &mut World, progress: &Progress) -> Result<Self> {
        let mut replay = replay.clone();
        if !matches!(followed, Followed::Object(_)) {
            replay.scripts.clear();
            replay.profile = None;
        }
        let mut session = replay.session()?;
        session.set_outputs(Outputs::PICTURE);
        let mut lookout = match followed {
            Followed::Player(player) => Some(Lookout {
                player,
                trial: Trial::blank(&replay.game.rom),
                last: None,
                seen_at: 0,
                next_look: 0,
            }),
            _ => None,
        };
        let frames = replay.frames();
        progress.add_work(frames.end - frames.start);

        let mut follower = Follower::default();
        let mut poses = Poses::default();
        let mut glimpses: Vec<Option<Glimpse>> = Vec::new();
        for _ in frames.clone() {
            progress.tick()?;
            let mut figure = match &mut lookout {
                Some(lookout) => lookout.run_frame(&replay, &mut session)?,
                None => replay.run_frame(&mut session).map(|_| None)?,
            };
            let host = session.host();
            let place = world.see(&host.console, &mut follower);
            let last_room = glimpses.last().and_then(|last| Some(last.as_ref()?.place.room));
            if let Some(lookout) = lookout
                .as_mut()
                .filter(|_| place.is_some_and(|it| Some(it.room) != last_room))
            {
                lookout.lose_sight();
                figure = None;
            }
            if let Followed::Object(object) = followed {
                figure = shape_of(object, &host);
            }
            glimpses.push(place.map(|place| Glimpse {
                place,
                figure: figure.map(|figure| figure.moved(place.camera)),
                pose: figure.and_then(|figure| poses.within(figure, place, &host)),
            }));
        }
        Ok(Self { frames, glimpses })
    }

    pub fn at(&self, frame: u64) -> Option<&Glimpse> {
        self.glimpses
            .get(frame.checked_sub(self.frames.start)? as usize)?
            .as_ref()
    }

    /// Each frame in which the screen is on.
    pub fn glimpses(&self) -> impl Iterator<Item = (u64, &Glimpse)> {
        let numbered = self.frames.clone().zip(&self.glimpses);
        numbered.filter_map(|(frame, glimpse)| Some((frame, glimpse.as_ref()?)))
    }

    /// The object as it is in `frame`, and the dots of its path, over the picture of another play of the same world.
    pub fn ghost(&self, frame: u64, world: &World, console: &Console) -> Vec<Mark> {
        let Some(now) = self.at(frame) else {
            return Vec::new();
        };
        let Some(screen) = world.locate(console, Some(now.place)) else {
            return Vec::new();
        };
        let to_screen = screen.camera.map(|pixels| -pixels);
        let is_here = |glimpse: &&Glimpse| glimpse.place.room == screen.room;
        let mut marks = Vec::new();
        for at in (frame.saturating_sub(TAIL_FRAMES)..=frame + TAIL_FRAMES).filter(|at| at % 2 == 0) {
            let figure = self.at(at).filter(is_here).and_then(|glimpse| glimpse.figure);
            marks.extend(figure.map(|figure| Mark::Shape {
                geometry: Geometry::Point(figure.moved(to_screen).middle()),
                outline: [255, 255, 255, 150],
                fill: [0; 4],
            }));
        }
        match (&now.pose, now.figure) {
            _ if !is_here(&now) => {}
            (Some(Pose { picture, corner }), _) => {
                marks.push(picture.to_mark([corner[0] + to_screen[0], corner[1] + to_screen[1]]));
            }
            (None, Some(figure)) => marks.push(Mark::Shape {
                geometry: Geometry::Box(figure.moved(to_screen)),
                outline: [255, 255, 255, GHOST_OPACITY],
                fill: [0; 4],
            }),
            (None, None) => {}
        }
        marks
    }
}
