//! The `.take` file, which holds a whole take and its branches.

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::{Branch, MOST_FRAMES, Take};
use crate::container::Container;

pub(crate) const CONTAINER: Container = Container {
    signature: b"hitscope-take\n",
    version: 1,
    noun: "take",
};

#[derive(Serialize, Deserialize)]
pub(crate) struct TakeFile {
    pub rom_crc32: u32,
    pub take: Take,
    #[serde(default, deserialize_with = "limited_branches")]
    pub branches: Vec<Branch>,
}

/// Input is stored as runs, so a small file could otherwise ask for any amount of memory.
fn limited_branches<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Vec<Branch>, D::Error> {
    struct Branches;
    impl<'de> serde::de::Visitor<'de> for Branches {
        type Value = Vec<Branch>;

        fn expecting(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
            out.write_str("a list of branches")
        }

        fn visit_seq<A: serde::de::SeqAccess<'de>>(self, mut list: A) -> Result<Vec<Branch>, A::Error> {
            let mut branches = Vec::new();
            let mut frames = 0;
            while let Some(branch) = list.next_element::<Branch>()? {
                frames += branch.take.frames.len();
                if frames > Branch::MOST_FRAMES_IN_ALL {
                    return Err(serde::de::Error::custom("the branches hold too many frames"));
                }
                branches.push(branch);
            }
            Ok(branches)
        }
    }
    deserializer.deserialize_seq(Branches)
}

impl Branch {
    /// The limit for all the branches of a take together.
    pub const MOST_FRAMES_IN_ALL: usize = 10 * MOST_FRAMES;
}

impl TakeFile {
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let file: Self = CONTAINER.unpack(bytes)?;
        file.take.check()?;
        for branch in &file.branches {
            branch.take.check()?;
        }
        Ok(file)
    }
}

impl Take {
    /// Refuses a stored take that no session could have recorded.
    pub fn check(&self) -> Result<()> {
        let frames = self.edits.iter().map(|edit| edit.frame);
        let is_ordered = frames.clone().is_sorted();
        let mut numbers = frames.chain(self.markers.iter().map(|marker| marker.frame));
        let is_in_range = numbers.all(|frame| frame <= MOST_FRAMES as u64);
        ensure!(
            is_ordered && is_in_range && self.start.frame() <= self.end(),
            "the take is damaged"
        );
        Ok(())
    }
}

/// Input as runs of equal frames.
pub(super) mod runs {
    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serializer};

    use crate::{MOST_FRAMES, MovieFrame};

    /// A count; the four pads; the Zapper's x and y; then bits for the trigger, reset and power.
    type Run = (u32, [u8; 4], [u8; 2], u8);

    const TRIGGER: u8 = 1;
    const RESET: u8 = 2;
    const POWER: u8 = 4;

    fn stored(run: &[MovieFrame]) -> Run {
        let MovieFrame { input, reset, power } = run[0];
        let flags = u8::from(input.zapper.trigger) * TRIGGER + u8::from(reset) * RESET + u8::from(power) * POWER;
        (
            run.len() as u32,
            input.pads.map(|pad| pad.bits()),
            [input.zapper.x, input.zapper.y],
            flags,
        )
    }

    pub fn serialize<S: Serializer>(frames: &[MovieFrame], serializer: S) -> Result<S::Ok, S::Error> {
        let runs: Vec<Run> = frames.chunk_by(|one, next| one == next).map(stored).collect();
        serializer.collect_seq(runs)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<MovieFrame>, D::Error> {
        let mut frames = Vec::new();
        for (count, pads, [x, y], flags) in Vec::<Run>::deserialize(deserializer)? {
            let end = frames.len() + count as usize;
            if end > MOST_FRAMES {
                return Err(D::Error::custom(format!(
                    "longer than the limit of {MOST_FRAMES} frames"
                )));
            }
            let input = hitscope_core::Input {
                pads: pads.map(hitscope_core::Buttons::from_bits_retain),
                zapper: hitscope_core::Zapper {
                    x,
                    y,
                    trigger: flags & TRIGGER != 0,
                },
            };
            frames.resize(
                end,
                MovieFrame {
                    input,
                    reset: flags & RESET != 0,
                    power: flags & POWER != 0,
                },
            );
        }
        Ok(frames)
    }
}
