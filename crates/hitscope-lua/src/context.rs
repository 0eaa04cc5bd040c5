//! What the scripts of one session share.

use std::cell::{RefCell, RefMut};
use std::ops::{Deref, DerefMut};

use hitscope_collide::Name;
use hitscope_core::Console;
use hitscope_session::{Host, SharedHost};

use crate::hooks::Hooks;

/// What only Lua needs.
#[derive(Default)]
pub(crate) struct Ledger {
    pub hooks: Hooks,
    /// Routine and kind names, which scripts pass by number.
    pub names: Vec<Name>,
    pub jumps_this_frame: u32,
    /// The console on which `hs.call` runs the game's code.
    pub scratch: Option<Console>,
}

pub(crate) struct Shared {
    pub host: SharedHost,
    pub ledger: RefCell<Ledger>,
}

/// The host and the ledger, borrowed for the time of one primitive.
pub(crate) struct Context<'a> {
    pub host: RefMut<'a, Host>,
    pub ledger: RefMut<'a, Ledger>,
}

impl Shared {
    pub fn context(&self) -> Context<'_> {
        Context {
            host: self.host.borrow_mut(),
            ledger: self.ledger.borrow_mut(),
        }
    }

    #[inline]
    pub fn try_context(&self) -> Option<Context<'_>> {
        Some(Context {
            host: self.host.try_borrow_mut().ok()?,
            ledger: self.ledger.try_borrow_mut().ok()?,
        })
    }
}

impl Deref for Context<'_> {
    type Target = Host;

    fn deref(&self) -> &Host {
        &self.host
    }
}

impl DerefMut for Context<'_> {
    fn deref_mut(&mut self) -> &mut Host {
        &mut self.host
    }
}
