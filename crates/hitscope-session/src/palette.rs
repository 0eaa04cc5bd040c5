//! The colours of the PPU's indices, and pictures as images.

use std::f32::consts::TAU;

use hitscope_collide::Rgba;
use hitscope_core::{HEIGHT, Picture, Region, WIDTH};
use hitscope_overlay::Canvas;

/// The composite signal's low and high voltages for each row of colours.
const LOW: [f32; 4] = [0.228, 0.312, 0.552, 0.880];
const HIGH: [f32; 4] = [0.616, 0.840, 1.100, 1.100];
const BLACK: f32 = 0.312;
const WHITE: f32 = 1.100;
const DIMMING: f32 = 0.816;

#[derive(Debug, thiserror::Error)]
#[error("this is not a palette, which is 192 or 1,536 bytes")]
pub struct NotAPalette;

/// 64 colours for each of the eight emphasis settings.
#[derive(Clone, PartialEq)]
pub struct Palette(pub Box<[Rgba; 512]>);

impl Palette {
    /// Decodes the signal that the PPU sends, as a television would.
    pub fn of(region: Region) -> Self {
        // Bright NTSC colours lag in phase. PAL's alternating lines cancel that, and its burst lies 15 degrees apart.
        let (turn, lag) = if region == Region::Ntsc {
            (0.0, 0.12)
        } else {
            (-0.5, 0.0)
        };
        Self(Box::new(std::array::from_fn(|index| {
            let hue = index & 15;
            let row = index >> 4 & 3;
            let emphasis = index >> 6;
            let mut y = 0.0;
            let mut u = 0.0;
            let mut v = 0.0;
            for phase in 0..12 {
                let is_high = |hue: usize| (hue + phase) % 12 < 6;
                let dimmed = hue < 14 && (0..3).any(|bit| emphasis >> bit & 1 != 0 && is_high(bit * 4));
                let volts = match hue {
                    14.. => BLACK,
                    _ if hue == 0 || hue < 13 && is_high(hue) => HIGH[row],
                    _ => LOW[row],
                };
                let level = (volts * if dimmed { DIMMING } else { 1.0 } - BLACK) / (WHITE - BLACK) / 12.0;
                let angle = TAU * (0.5 - phase as f32 + turn - lag * row as f32) / 12.0;
                y += level;
                u += 1.6 * level * angle.cos();
                v += 1.6 * level * angle.sin();
            }
            let [red, green, blue] = [y + 1.140 * v, y - 0.395 * u - 0.581 * v, y + 2.032 * u]
                .map(|channel| (channel * 255.0).round() as u8);
            [red, green, blue, 255]
        })))
    }

    /// A `.pal` file: 64 or 512 colours of three bytes.
    pub fn from_file(bytes: &[u8]) -> Result<Self, NotAPalette> {
        matches!(bytes.len(), 192 | 1536)
            .then(|| {
                Self(Box::new(std::array::from_fn(|index| {
                    let channel = |channel: usize| match bytes.get(index * 3 + channel) {
                        Some(&value) => value,
                        None if index >> 6 & !(1 << channel) != 0 => {
                            (f32::from(bytes[index % 64 * 3 + channel]) * DIMMING) as u8
                        }
                        None => bytes[index % 64 * 3 + channel],
                    };
                    [channel(0), channel(1), channel(2), 255]
                })))
            })
            .ok_or(NotAPalette)
    }

    pub fn color(&self, index: u8, emphasis: u8) -> Rgba {
        self.0[usize::from(emphasis & 7) << 6 | usize::from(index & 63)]
    }

    pub fn paint(&self, picture: &Picture) -> Canvas {
        let emphasis = picture.emphasis[0];
        let pixels = if picture
            .emphasis
            .iter()
            .fold(0, |differences, bits| differences | bits ^ emphasis)
            == 0
        {
            // Nearly every picture has one emphasis, and then one lookup gives two pixels.
            let colors: [Rgba; 64] = std::array::from_fn(|index| self.color(index as u8, emphasis));
            let pairs: [[[Rgba; 2]; 64]; 64] = std::array::from_fn(|right| colors.map(|left| [left, colors[right]]));
            let pair = |&[left, right]: &[u8; 2]| pairs[usize::from(right & 63)][usize::from(left & 63)];
            picture
                .indices
                .as_chunks()
                .0
                .iter()
                .map(pair)
                .collect::<Vec<_>>()
                .into_flattened()
        } else {
            picture
                .indices
                .iter()
                .zip(&picture.emphasis)
                .map(|(&index, &bits)| self.color(index, bits))
                .collect()
        };
        Canvas {
            width: WIDTH,
            height: HEIGHT,
            pixels,
        }
    }
}
