//! The earliest moments at which the PPU could matter to the CPU, as counts of dots since power-on.

use super::{Control, DOTS_PER_LINE, Flags, HEIGHT, Ppu};
use crate::cartridge::{Cartridge, PpuWait};

const LAST_LINE: u16 = HEIGHT as u16 - 1;
const MOST_RISES_A_LINE: u16 = 4;

impl Ppu {
    /// When the given dot will next have run, assuming the short frame if it lies in the next one.
    pub(super) fn time_of(&self, line: u16, dot: u16) -> u64 {
        let position = |line: u16, dot: u16| u64::from(line) * u64::from(DOTS_PER_LINE) + u64::from(dot);
        let (now, mut then) = (position(self.line, self.dot), position(line, dot));
        if then < now {
            then += position(self.region.pre_render_line() + 1, 0) - 1;
        }
        self.time + then + 1 - now
    }

    /// The end of the picture, or a change of the vblank flag.
    fn next_frame_event(&self) -> u64 {
        match self.beam() {
            (0..=LAST_LINE, _) => self.time_of(LAST_LINE, DOTS_PER_LINE - 1),
            beam if beam <= (self.region.vblank_line(), 1) => self.time_of(self.region.vblank_line(), 1),
            beam if beam <= (self.region.pre_render_line(), 1) => self.time_of(self.region.pre_render_line(), 1),
            _ => self.time_of(LAST_LINE, DOTS_PER_LINE - 1),
        }
    }

    pub fn next_event(&mut self, cartridge: &Cartridge) -> u64 {
        let irq = match cartridge.ppu_irq_wait() {
            Some(PpuWait::Nothing) => self.time + 1,
            Some(_) if !self.is_settled() => self.time + 1,
            // A table that was switched, or rendering that began, in mid-line gives a rise out of turn.
            Some(PpuWait::A12Rises(rises)) if self.may_fetch_high_patterns() && !cartridge.sees_a12_high() => {
                if rises <= 2 {
                    self.time + 1
                } else {
                    self.earliest_irq(PpuWait::A12Rises(rises - 1))
                }
            }
            Some(wait) if self.rendering_enabled() => self.earliest_irq(wait),
            _ => u64::MAX,
        };
        // The end of vblank can raise no NMI, and a stop inside the pre-render line would make all of it run dot by dot.
        let is_in_vblank = self.beam() > (self.region.vblank_line(), 1);
        let frame_event = if is_in_vblank {
            self.time_of(LAST_LINE, DOTS_PER_LINE - 1)
        } else {
            self.next_frame_event()
        };
        irq.min(frame_event)
    }

    fn may_fetch_high_patterns(&self) -> bool {
        self.is_rendering()
            && match self.dot {
                6..=256 | 326..=336 => self.control.contains(Control::BACKGROUND_HIGH),
                262..=320 => self.control.intersects(Control::SPRITES_HIGH | Control::TALL_SPRITES),
                _ => false,
            }
    }

    /// With 8×16 sprites and the background at $0000, A12 rises for each sprite from $1000 that follows one from $0000.
    /// Empty slots are fetched from $1000. `None` if the coming searches may not be the usual ones.
    fn earliest_tall_sprite_rise(&mut self, mut rises: u16) -> Option<u64> {
        let usual = self.on_visible_line() && self.sprites.damaged_row.is_none();
        let first = match self.dot {
            0..=1 if usual && self.sprites.address == 0 => self.line,
            318.. if usual && self.sprites.address == 0 => self.line + 1,
            2..=317 if usual && rises > MOST_RISES_A_LINE => {
                rises -= MOST_RISES_A_LINE;
                self.line + 1
            }
            _ => return None,
        };
        let tiles = self.sprites.oam().iter().skip(1).step_by(4);
        let high = tiles
            .enumerate()
            .fold(0, |high, (index, tile)| high | u64::from(tile & 1) << index);
        let coverage = self.sprites.coverage(16);
        for line in first..=LAST_LINE {
            let (mut covering, mut was_high) = (coverage[usize::from(line)], false);
            for slot in 0..8 {
                let is_high = covering == 0 || high >> covering.trailing_zeros() & 1 != 0;
                rises -= u16::from(is_high && !was_high);
                if rises == 0 {
                    return Some(self.time_of(line, 261 + slot * 8));
                } else if covering == 0 {
                    break;
                }
                (covering, was_high) = (covering & (covering - 1), is_high);
            }
        }
        Some(u64::MAX)
    }

    fn earliest_irq(&mut self, wait: PpuWait) -> u64 {
        if !self.on_render_line() {
            let waits_for_sprites =
                matches!(wait, PpuWait::A12Rises(_)) && !self.control.contains(Control::BACKGROUND_HIGH);
            let first_edge = if waits_for_sprites { 260 } else { 0 };
            return self.time_of(self.region.pre_render_line(), first_edge);
        }
        // The dots at which the awaited edge can fall.
        let (edges, dots): (u16, &[u16]) = match wait {
            PpuWait::Nothing => return self.time + 1,
            PpuWait::Lines(lines) => (lines, &[1]),
            PpuWait::A12Rises(rises) if self.control.contains(Control::BACKGROUND_HIGH) => (
                rises,
                if self.control.contains(Control::TALL_SPRITES) {
                    &[0, 5, 269, 277, 285, 293, 301, 309, 317, 325]
                } else {
                    &[0, 5, 325]
                },
            ),
            PpuWait::A12Rises(rises) if self.control.contains(Control::TALL_SPRITES) => {
                if let Some(time) = self.earliest_tall_sprite_rise(rises) {
                    return time;
                }
                (rises, &[261, 269, 277, 285, 293, 301, 309, 317])
            }
            PpuWait::A12Rises(rises) => (rises, &[261]),
        };
        let next = dots
            .iter()
            .find(|&&dot| dot >= self.dot)
            .map_or(dots[0] + DOTS_PER_LINE - 1, |&dot| dot);
        // Two edges that the board counts are never on neighbouring entries of the longer lists.
        let whole_lines = edges.saturating_sub(1) / (dots.len() as u16).div_ceil(2);
        let skipped = (u64::from(whole_lines) * u64::from(DOTS_PER_LINE)).saturating_sub(1);
        self.time + u64::from(next - self.dot) + 1 + skipped
    }

    /// Before this, $2002 reads the same.
    pub fn next_status_change(&mut self) -> u64 {
        let frame_event = self.next_frame_event() - 1;
        if !self.is_settled() {
            return 0;
        }
        if !self.is_rendering() {
            return frame_event;
        }
        let sprites = &self.sprites;
        let may_hit = !self.flags.contains(Flags::SPRITE_ZERO);
        // In mid-search it is not known where the search began.
        let regular = sprites.address == 0 && sprites.damaged_row.is_none() && !(65..=257).contains(&self.dot);
        if !regular || may_hit && (sprites.zero_here || sprites.zero_next) {
            return 0;
        }
        let may_overflow = !self.flags.contains(Flags::OVERFLOW);
        let first = if self.on_visible_line() {
            self.line + u16::from(self.dot > 257)
        } else {
            0
        };
        let coverage = self.sprites.coverage(self.sprite_height());
        let eventful = (first..=LAST_LINE).find(|&line| {
            let covering = coverage[usize::from(line)];
            may_hit && covering & 1 != 0 || may_overflow && covering.count_ones() >= 8
        });
        eventful.map_or(frame_event, |line| self.time_of(line, 64).min(frame_event))
    }
}
