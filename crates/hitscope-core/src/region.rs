use serde::{Deserialize, Serialize};

/// The television standard that a console was built for, which fixes all of its clocks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Region {
    #[default]
    Ntsc,
    Pal,
    Dendy,
}

impl Region {
    pub fn name(self) -> &'static str {
        match self {
            Self::Ntsc => "ntsc",
            Self::Pal => "pal",
            Self::Dendy => "dendy",
        }
    }

    /// CPU cycles per second.
    pub fn cpu_hz(self) -> f64 {
        match self {
            Self::Ntsc => 236_250_000.0 / 11.0 / 12.0,
            Self::Pal => 26_601_712.5 / 16.0,
            Self::Dendy => 26_601_712.5 / 15.0,
        }
    }

    pub fn cycles_per_frame(self) -> f64 {
        match self {
            Self::Ntsc => 29_780.5,
            Self::Pal => 33_247.5,
            Self::Dendy => 35_464.0,
        }
    }

    pub fn frames_per_second(self) -> f64 {
        self.cpu_hz() / self.cycles_per_frame()
    }

    pub(crate) fn pre_render_line(self) -> u16 {
        if self == Self::Ntsc { 261 } else { 311 }
    }

    pub(crate) fn vblank_line(self) -> u16 {
        if self == Self::Dendy { 291 } else { 241 }
    }

    /// How many dots the PPU has run when CPU cycle `cycle` ends.
    pub(crate) fn dots_after(self, cycle: u64) -> u64 {
        if self == Self::Pal { cycle * 16 / 5 } else { cycle * 3 }
    }

    /// The CPU cycle during which the PPU's count of dots reaches `dots`.
    pub(crate) fn cycle_of(self, dots: u64) -> u64 {
        if self == Self::Pal {
            (dots * 5).div_ceil(16)
        } else {
            dots.div_ceil(3)
        }
    }
}
