//! What is plugged into the two controller ports.

use bitflags::bitflags;
use serde::{Deserialize, Serialize};

use crate::ppu::{HEIGHT, Picture, WIDTH};

bitflags! {
    /// A standard controller's buttons, in the order that it reports them.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
    pub struct Buttons: u8 {
        const A = 0x01;
        const B = 0x02;
        const SELECT = 0x04;
        const START = 0x08;
        const UP = 0x10;
        const DOWN = 0x20;
        const LEFT = 0x40;
        const RIGHT = 0x80;
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Ports {
    #[default]
    Controllers,
    FourScore,
    /// A controller in port 1 and a Zapper in port 2.
    Zapper,
    /// A Famicom's controllers. The second has no Start, and that button stands for its microphone.
    Microphone,
}

impl Ports {
    pub fn pad_count(self) -> usize {
        match self {
            Self::Zapper => 1,
            Self::Controllers | Self::Microphone => 2,
            Self::FourScore => 4,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Zapper {
    pub x: u8,
    /// 240 and more is off the screen.
    pub y: u8,
    pub trigger: bool,
}

/// What the players are doing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Input {
    pub pads: [Buttons; 4],
    pub zapper: Zapper,
}

impl Zapper {
    /// The photodiode sees a few pixels around its aim and holds its signal for about 20 lines.
    fn sees_light(self, picture: &Picture, (line, dot): (u16, u16)) -> bool {
        let near = |centre: u8, limit: usize| usize::from(centre).saturating_sub(2)..limit.min(usize::from(centre) + 3);
        let beam = usize::from(line) * WIDTH + usize::from(dot).min(WIDTH);
        usize::from(self.y) < HEIGHT
            && near(self.y, HEIGHT)
                .flat_map(|y| near(self.x, WIDTH).map(move |x| y * WIDTH + x))
                .any(|pixel| {
                    let colour = picture.indices[pixel];
                    pixel < beam && beam - pixel < 20 * WIDTH && colour >= 0x20 && colour & 0x0F < 0x0D
                })
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Controllers {
    pub ports: Ports,
    pub input: Input,
    /// Whether the game has read a port in this frame; if not, it is a lag frame.
    pub polled: bool,
    strobe: bool,
    /// A write on a put cycle, which reaches the pin only if the next cycle does not replace it.
    waiting_strobe: Option<(bool, u64)>,
    shifters: [u32; 2],
    last_read: [(u64, u8); 2],
    /// The microphone's line, which a sound makes swing.
    #[serde(default)]
    microphone: bool,
}

impl Controllers {
    pub fn write(&mut self, value: u8, cycle: u64, get_cycle: bool) {
        self.settle(cycle);
        if get_cycle {
            self.set_strobe(value & 1 != 0);
        } else {
            self.waiting_strobe = Some((value & 1 != 0, cycle));
        }
    }

    pub fn settle(&mut self, cycle: u64) {
        if let Some((strobe, written)) = self.waiting_strobe.take()
            && cycle.wrapping_sub(written) != 1
        {
            self.set_strobe(strobe);
        }
    }

    fn set_strobe(&mut self, strobe: bool) {
        if strobe || self.strobe {
            self.shifters = [self.report(0), self.report(1)];
        }
        self.strobe = strobe;
    }

    /// The bits that a port shifts out, first in bit 0. Ones follow.
    fn report(&self, port: usize) -> u32 {
        let pad = |index: usize| u32::from(self.input.pads[index].bits());
        match self.ports {
            Ports::FourScore => pad(port) | pad(port + 2) << 8 | 0x08_0000 >> port | 0xFF00_0000,
            Ports::Microphone if port == 1 => pad(port) & !u32::from(Buttons::START.bits()) | !0xFF,
            _ => pad(port) | !0xFF,
        }
    }

    /// The low five bits of $4016 or $4017.
    pub fn read(&mut self, port: usize, cycle: u64, picture: &Picture, beam: (u16, u16)) -> u8 {
        self.polled = true;
        if port == 1 && self.ports == Ports::Zapper {
            let zapper = self.input.zapper;
            return u8::from(zapper.trigger) << 4 | u8::from(!zapper.sees_light(picture, beam)) << 3;
        }
        self.settle(u64::MAX);
        self.set_strobe(self.strobe);
        // Reads on successive cycles hold the clock line low, so the controller sees one read.
        let (last_cycle, mut bit) = self.last_read[port];
        if cycle.wrapping_sub(last_cycle) != 1 {
            bit = self.shifters[port] as u8 & 1;
            self.shifters[port] = self.shifters[port] >> 1 | 1 << 31;
        }
        self.last_read[port] = (cycle, bit);
        let is_loud = self.ports == Ports::Microphone && self.input.pads[1].contains(Buttons::START);
        self.microphone = is_loud && !self.microphone;
        bit | u8::from(self.microphone && port == 0) << 2
    }
}
