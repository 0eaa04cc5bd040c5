//! The path that objects take in another version of the take.

use std::collections::BTreeMap;
use std::ops::Range;

use anyhow::Result;
use hitscope_collide::{Geometry, Object, Rect};
use hitscope_core::Outputs;
use hitscope_overlay::{Mark, Style};
use hitscope_probe::{Bench, Sighting};
use hitscope_runtime::{Progress, Replay};
use hitscope_session::backdrop;

use crate::situation::player_from;

/// The path is drawn this many frames to either side of the one on screen.
const TAIL_FRAMES: u64 = 60;

/// One picture of the other take.
struct Glimpse {
    /// How far the screen has scrolled since the first picture.
    scrolled: [i32; 2],
    scroll: [i32; 2],
    objects: BTreeMap<Object, Rect>,
}

impl Glimpse {
    /// With no objects yet. A picture without a scroll of its own has the last one's.
    fn after(last: Option<&Self>, scroll: Option<[i32; 2]>) -> Self {
        let scroll = scroll.or(last.map(|last| last.scroll)).unwrap_or([0, 0]);
        let scrolled = last.map_or([0, 0], |last| {
            let [x, y] = backdrop::scrolled(last.scroll, scroll);
            [last.scrolled[0] + x, last.scrolled[1] + y]
        });
        Self {
            scrolled,
            scroll,
            objects: BTreeMap::new(),
        }
    }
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
            let mut glimpse = Glimpse::after(glimpses.values().next_back(), backdrop::scroll(host.console.picture()));
            for (shape, _) in host.recorder.scene.shapes(&host.kinds, &Style::default()) {
                glimpse.objects.insert(shape.object.clone(), shape.geometry.bounds());
            }
            glimpses.insert(frame, glimpse);
        }
        Ok(Self { glimpses })
    }

    /// Keeps the path of the player, for a game whose script does not show it on every frame, or that has no script.
    pub fn record_player(replay: &Replay, frames: Range<u64>, object: &Object, progress: &Progress) -> Result<Self> {
        let rom = &replay.game.rom;
        let mut console = replay.part(frames.clone())?.console();
        let mut middle = replay.part(frames.start.midpoint(frames.end)..frames.end)?.console();
        let middle_state = middle.snapshot();
        let player = player_from(rom, replay.take(), &middle_state)?;
        let sighting = player
            .as_ref()
            .and_then(|player| player.sight(&mut Bench::at(rom, &middle_state)));
        let (Some(player), Some(anchor)) = (player, sighting) else {
            return Self::record(replay, frames, progress);
        };
        console.set_outputs(Outputs::PICTURE);
        progress.add_work(frames.end - frames.start);
        let mut glimpses = BTreeMap::<u64, Glimpse>::new();
        let mut positions = BTreeMap::new();
        for frame in console.frame()..frames.end {
            positions.insert(frame, player.position(&console));
            replay.take().run_frame(&mut console)?;
            progress.tick()?;
            let glimpse = Glimpse::after(glimpses.values().next_back(), backdrop::scroll(console.picture()));
            glimpses.insert(frame, glimpse);
        }
        // A position may wrap, so the figure is followed frame by frame, both ways from where it was seen.
        let seen_in = middle_state.frame();
        let earlier: Vec<u64> = (frames.start..seen_in).rev().collect();
        for order in [earlier, (seen_in..frames.end).collect()] {
            let mut sighting = anchor;
            for frame in order {
                let (Some(glimpse), Some(&position)) = (glimpses.get_mut(&frame), positions.get(&frame)) else {
                    continue;
                };
                let figure = sighting.figure_at(&player, position, glimpse.scroll);
                sighting = Sighting {
                    figure,
                    position,
                    scroll: glimpse.scroll,
                };
                glimpse.objects.insert(object.clone(), figure);
            }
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
