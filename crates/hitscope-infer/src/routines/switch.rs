//! Where a routine's verdict can be changed.

use hitscope_profile::Reading;

use crate::routines::experiment::Verdict;
use crate::routines::machine::Site;
use crate::routines::model::Model;

#[derive(Clone, Copy, Debug)]
pub struct Switch {
    pub entry: Site,
    pub lever: Lever,
}

#[derive(Clone, Copy, Debug)]
pub enum Lever {
    /// The code goes to one of two places.
    Paths { hit: Site, miss: Site },
    /// It returns this flag or register.
    Result(Reading),
}

impl Switch {
    /// `None` if the hit and the miss are not two places of one subroutine.
    pub fn of(model: &Model) -> Option<Self> {
        let lever = match model.verdict {
            Verdict::Returns(reading) => Lever::Result(reading),
            Verdict::Reaches { hit, miss } => Lever::Paths { hit, miss: miss? },
        };
        Some(Self {
            entry: model.entry,
            lever,
        })
    }
}
