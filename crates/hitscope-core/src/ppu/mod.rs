//! The 2C02. `dot` is the chip, one dot at a time; `span` does the same work a stretch of a line at a time,
//! and `strips` and `unseen` many lines at a time.

mod background;
mod dot;
mod paint;
mod predict;
mod registers;
mod span;
mod sprites;
mod strips;
mod unseen;
#[cfg(target_arch = "x86_64")]
mod wide;

use bitflags::bitflags;
use serde::{Deserialize, Serialize};

use crate::cartridge::Cartridge;
use crate::region::Region;
use background::Background;
use sprites::Sprites;

pub const WIDTH: usize = 256;
pub const HEIGHT: usize = 240;
const DOTS_PER_LINE: u16 = 341;
/// Dots that the PPU has run when the CPU starts. Consoles vary; with this one, movies keep in step with other emulators.
const HEAD_START: u16 = 5;

/// A frame as the PPU emits it. Turning it into colours is the front end's business.
#[derive(Clone)]
pub struct Picture {
    /// The 6-bit colour index of each pixel, row by row.
    pub indices: Vec<u8>,
    /// The emphasis of each pixel: red in bit 0, green in bit 1, blue in bit 2.
    pub emphasis: Vec<u8>,
    pub(crate) wanted: bool,
    /// For each line that showed the background: `v` and the fine x scroll as the line began.
    scrolls: [Option<(u16, u8)>; HEIGHT],
    background_patterns: u16,
}

impl Picture {
    /// The address of the pattern table that the background used in the middle of the screen.
    pub fn background_patterns(&self) -> u16 {
        self.background_patterns
    }

    /// Where the left end of a line was in the four nametables, which make a plane of 512 by 480 pixels.
    pub fn scroll(&self, line: usize) -> Option<[i32; 2]> {
        let (v, fine_x) = (*self.scrolls.get(line)?)?;
        let v = i32::from(v);
        // Two tiles of a line are fetched before it begins.
        let x = (v >> 10 & 1) * 256 + (v & 31) * 8 + i32::from(fine_x) - 16;
        let y = (v >> 11 & 1) * 240 + (v >> 5 & 31) * 8 + (v >> 12);
        Some([x.rem_euclid(512), y % 480])
    }
}

impl Default for Picture {
    fn default() -> Self {
        Self {
            indices: vec![0x0F; WIDTH * HEIGHT],
            emphasis: vec![0; WIDTH * HEIGHT],
            wanted: true,
            scrolls: [None; HEIGHT],
            background_patterns: 0,
        }
    }
}

bitflags! {
    #[derive(Clone, Copy, Default, Serialize, Deserialize)]
    pub(crate) struct Control: u8 {
        const STEP_32 = 0x04;
        const SPRITES_HIGH = 0x08;
        const BACKGROUND_HIGH = 0x10;
        const TALL_SPRITES = 0x20;
        const NMI = 0x80;
        const _ = !0;
    }

    #[derive(Clone, Copy, Default, Serialize, Deserialize)]
    pub(crate) struct Mask: u8 {
        const GREY = 0x01;
        const BACKGROUND_LEFT = 0x02;
        const SPRITES_LEFT = 0x04;
        const BACKGROUND = 0x08;
        const SPRITES = 0x10;
        const RENDERING = 0x18;
        const _ = !0;
    }

    #[derive(Clone, Copy, Default, Serialize, Deserialize)]
    pub(crate) struct Flags: u8 {
        const OVERFLOW = 0x20;
        const SPRITE_ZERO = 0x40;
        const VBLANK = 0x80;
    }
}

/// Effects that take a few dots to get through the chip: the dots left for each, or zero.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
struct Delays {
    mask: u8,
    address: u8,
    read: u8,
    step: u8,
    hit: u8,
    overflow: u8,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Ppu {
    region: Region,
    /// Dots run since power-on.
    time: u64,
    /// The next dot to run.
    line: u16,
    dot: u16,
    /// Pictures finished.
    pub frames: u64,
    odd_frame: bool,
    skips_dot: bool,
    pub control: Control,
    pub mask: Mask,
    written_mask: Mask,
    pub flags: Flags,
    vblank_suppressed: bool,
    pub v: u16,
    pub t: u16,
    pub fine_x: u8,
    second_write: bool,
    read_buffer: u8,
    /// The dot of the last $2007 read.
    buffer_read_at: u64,
    /// The CPU-side bus holds its last value, each bit for a number of frames.
    io_latch: u8,
    io_latch_ages: [u8; 8],
    /// The low address byte shares its pins with data, so the board holds it in a latch.
    address_latch: u8,
    last_fetched: u8,
    delays: Delays,
    pub palette: [u8; 32],
    #[serde(skip)]
    palettes: paint::Palettes,
    background: Background,
    pub sprites: Sprites,
    /// Where the last sprite-0 hit of this frame was, for scripts.
    pub hit_pixel: Option<(u8, u8)>,
}

impl Ppu {
    pub fn new(region: Region) -> Self {
        Self {
            region,
            dot: HEAD_START,
            palette: [0x0F; 32],
            ..Self::default()
        }
    }

    pub fn reset(&mut self) {
        (self.control, self.mask, self.written_mask) = Default::default();
        (self.t, self.fine_x, self.second_write, self.read_buffer) = Default::default();
    }

    pub fn is_plausible(&self, region: Region, cycle: u64) -> bool {
        self.region == region
            && self.time == region.dots_after(cycle)
            && self.line <= region.pre_render_line()
            && self.dot < DOTS_PER_LINE
            && self.fine_x < 8
            && self.v | self.t < 0x8000
            && self.palette.iter().all(|&colour| colour < 0x40)
            && self.sprites.is_plausible()
    }

    pub fn beam(&self) -> (u16, u16) {
        (self.line, self.dot)
    }

    pub fn nmi_level(&self) -> bool {
        self.flags.contains(Flags::VBLANK) && self.control.contains(Control::NMI)
    }

    fn rendering_enabled(&self) -> bool {
        self.mask.intersects(Mask::RENDERING)
    }

    fn on_visible_line(&self) -> bool {
        usize::from(self.line) < HEIGHT
    }

    fn on_pre_render_line(&self) -> bool {
        self.line == self.region.pre_render_line()
    }

    fn on_render_line(&self) -> bool {
        self.on_visible_line() || self.on_pre_render_line()
    }

    pub fn is_rendering(&self) -> bool {
        self.rendering_enabled() && self.on_render_line()
    }

    fn is_settled(&self) -> bool {
        self.delays == Delays::default()
    }

    pub fn sprite_height(&self) -> u16 {
        if self.control.contains(Control::TALL_SPRITES) {
            16
        } else {
            8
        }
    }

    fn colour_mask(&self) -> u8 {
        if self.written_mask.contains(Mask::GREY) {
            0x30
        } else {
            0x3F
        }
    }

    /// PAL and Dendy chips have the red and green emphasis bits the other way round.
    fn emphasis(&self) -> u8 {
        let bits = self.written_mask.bits() >> 5;
        if self.region == Region::Ntsc {
            bits
        } else {
            bits & 4 | (bits & 1) << 1 | (bits & 2) >> 1
        }
    }

    /// With rendering off the screen shows the backdrop, or the palette entry that `v` points at.
    fn blank_colour(&self) -> u8 {
        let entry = if self.v & 0x3F00 == 0x3F00 { self.v & 0x1F } else { 0 };
        self.palette[usize::from(entry)] & self.colour_mask()
    }

    /// Runs until `time` dots have passed since power-on.
    pub fn run(&mut self, time: u64, cartridge: &mut Cartridge, picture: &mut Picture, dot_by_dot: bool) {
        // The last line whose picture dots ran in one span.
        let mut undisturbed = None;
        while self.time < time {
            if self.dot == 0 && self.on_visible_line() {
                let follows_undisturbed = undisturbed.is_some_and(|line| line + 1 == self.line);
                let may_skip = !dot_by_dot && (follows_undisturbed || !picture.wanted);
                let skipped = if may_skip {
                    self.skippable_lines(time - self.time, cartridge)
                } else {
                    0
                };
                if skipped > 0 && picture.wanted {
                    self.draw_lines(skipped, cartridge, picture);
                    undisturbed = Some(self.line - 1);
                    continue;
                } else if skipped > 0 {
                    self.skip_lines(skipped, cartridge);
                } else if picture.wanted {
                    self.note_scroll(picture);
                }
            }
            let budget = (time - self.time).min(DOTS_PER_LINE.into()) as u16;
            let begins_line = self.dot == 1;
            if dot_by_dot || !self.is_settled() || !self.run_span(budget, cartridge, picture) {
                self.run_dot(cartridge, picture);
            } else if begins_line {
                undisturbed = Some(self.line);
            }
        }
    }

    fn note_scroll(&self, picture: &mut Picture) {
        let is_shown = self.mask.contains(Mask::BACKGROUND);
        picture.scrolls[usize::from(self.line)] = is_shown.then_some((self.v, self.fine_x));
        if usize::from(self.line) == HEIGHT / 2 {
            picture.background_patterns = self.background_pattern(0) & 0x1000;
        }
    }

    /// Moves the beam on by `dots`, which must not pass the end of the line.
    #[inline(always)]
    fn advance(&mut self, dots: u16, cartridge: &mut Cartridge) {
        self.time += u64::from(dots);
        self.dot += dots;
        if self.dot >= DOTS_PER_LINE {
            self.begin_line(cartridge);
        }
    }

    fn begin_line(&mut self, cartridge: &mut Cartridge) {
        self.dot = 0;
        self.line += 1;
        if usize::from(self.line) == HEIGHT {
            self.frames += 1;
            self.age_io_latch();
            self.release_bus(cartridge);
        } else if self.line > self.region.pre_render_line() {
            self.line = 0;
            self.odd_frame = !self.odd_frame;
        }
    }

    /// When it is not fetching, the PPU leaves `v` on its address bus.
    fn release_bus(&mut self, cartridge: &mut Cartridge) {
        cartridge.see_address(self.v, self.time);
        cartridge.see_line(None);
    }
}
