//! The path that objects take in another version of the take.

use std::collections::BTreeMap;
use std::ops::Range;

use anyhow::Result;
use hitscope_collide::{Geometry, Object, Rect};
use hitscope_core::Outputs;
use hitscope_overlay::{Mark, Style};
use hitscope_runtime::{Progress, Replay};
use hitscope_session::backdrop;

/// The path is drawn this many frames to either side of the one on screen.
const TAIL_FRAMES: u64 = 60;

/// One picture of the other take.
struct Glimpse {
    /// How far the screen has scrolled since the first picture.
    scrolled: [i32; 2],
    scroll: [i32; 2],
    objects: BTreeMap<Object, Rect>,
}

pub struct Ghost {
    glimpses: BTreeMap<u64, Glimpse>,
}

impl Ghost {
    /// Plays the replay, and keeps where its scripts' objects are in `frames`.
    pub fn record(replay: &Replay, frames: Range<u64>, progress: &Progress) -> Result<Self> {
        let mut session = replay.part(frames.start.saturating_sub(4)..frames.end)?.session()?;
        session.set_outputs(Outputs::PICTURE);
        progress.add_work(frames.end - frames.start);
        let mut glimpses = BTreeMap::<u64, Glimpse>::new();
        for frame in session.frame()..frames.end {
            replay.run_frame(&mut session)?;
            progress.tick()?;
            let host = session.host();
            let scroll = backdrop::scroll(host.console.picture()).unwrap_or([0, 0]);
            let scrolled = glimpses.values().next_back().map_or([0, 0], |last| {
                let [x, y] = backdrop::scrolled(last.scroll, scroll);
                [last.scrolled[0] + x, last.scrolled[1] + y]
            });
            let shapes = host.recorder.scene.shapes(&host.kinds, &Style::default());
            let objects = shapes
                .iter()
                .map(|(shape, _)| (shape.object.clone(), shape.geometry.bounds()))
                .collect();
            glimpses.insert(
                frame,
                Glimpse {
                    scrolled,
                    scroll,
                    objects,
                },
            );
        }
        Ok(Self { glimpses })
    }

    /// Keeps the path of the player, for a game whose script does not show it on every frame, or that has no script.
    pub fn record_player(replay: &Replay, frames: Range<u64>, object: &Object, progress: &Progress) -> Result<Self> {
        let rom = &replay.game.rom;
        let mut console = replay.part(frames.clone())?.console();
        let state = console.snapshot();
        let player = hitscope_probe::Subject::player(rom, &state);
        let sighting = player
            .as_ref()
            .and_then(|player| player.sight(&mut hitscope_probe::Bench::at(rom, &state)));
        let (Some(player), Some(mut sighting)) = (player, sighting) else {
            return Self::record(replay, frames, progress);
        };
        console.set_outputs(Outputs::PICTURE);
        progress.add_work(frames.end - frames.start);
        let mut glimpses = BTreeMap::new();
        let mut scrolled = [0, 0];
        for frame in console.frame()..frames.end {
            let position = player.position(&console);
            replay.take().run_frame(&mut console)?;
            progress.tick()?;
            let scroll = backdrop::scroll(console.picture()).unwrap_or(sighting.scroll);
            let [x, y] = backdrop::scrolled(sighting.scroll, scroll);
            scrolled = [scrolled[0] + x, scrolled[1] + y];
            let figure = sighting.figure_at(&player, position, scroll);
            sighting = hitscope_probe::Sighting {
                figure,
                position,
                scroll,
            };
            glimpses.insert(
                frame,
                Glimpse {
                    scrolled,
                    scroll,
                    objects: [(object.clone(), figure)].into(),
                },
            );
        }
        Ok(Self { glimpses })
    }

    pub fn covers(&self, frame: u64) -> bool {
        self.glimpses.contains_key(&frame)
    }

    /// The object's box in this frame and the dots of its path, over a picture that has this scroll.
    pub fn marks(&self, object: &Object, frame: u64, scroll: Option<[i32; 2]>) -> Vec<Mark> {
        let Some(now) = self.glimpses.get(&frame) else {
            return Vec::new();
        };
        let apart = backdrop::scrolled(now.scroll, scroll.unwrap_or(now.scroll));
        let mut marks = Vec::new();
        for (&at, glimpse) in self
            .glimpses
            .range(frame.saturating_sub(TAIL_FRAMES)..=frame + TAIL_FRAMES)
        {
            let Some(area) = glimpse.objects.get(object) else {
                continue;
            };
            let x = area.x + glimpse.scrolled[0] - now.scrolled[0] - apart[0];
            let y = area.y + glimpse.scrolled[1] - now.scrolled[1] - apart[1];
            marks.push(match at == frame {
                true => Mark::Shape {
                    geometry: Geometry::Box(Rect { x, y, ..*area }),
                    outline: [255; 4],
                    fill: [255, 255, 255, 70],
                },
                false => Mark::Shape {
                    geometry: Geometry::Point([x + area.w / 2, y + area.h / 2]),
                    outline: [255, 255, 255, 190],
                    fill: [0; 4],
                },
            });
        }
        marks
    }
}
