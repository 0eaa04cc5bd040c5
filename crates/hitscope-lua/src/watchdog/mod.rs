//! Stops a call into a script that has run too long.
//!
//! That takes Lua's count hook, which slows every instruction: by an eighth of the whole time of the benchmark's scripted
//! crowd. So where there are signals the hook sleeps, until an alarm finds a call that is no longer short.

#[cfg(unix)]
mod alarm;

use std::cell::Cell;
use std::rc::Rc;
use std::time::{Duration, Instant};

use mlua::{HookTriggers, Lua, VmState};

const TIME_LIMIT: Duration = Duration::from_secs(3);
const INSTRUCTIONS_A_CHECK: u32 = 5000;

#[derive(Default)]
pub(crate) struct Watchdog {
    /// The clock is read only once a call is no longer short.
    started: Cell<Option<Instant>>,
    expired: Cell<bool>,
    #[cfg(unix)]
    alarm: std::cell::OnceCell<alarm::Alarm>,
}

impl Watchdog {
    pub fn new(lua: &Lua) -> mlua::Result<Rc<Self>> {
        let watchdog = Rc::new(Self::default());
        let watching = watchdog.clone();
        let triggers = HookTriggers::new().every_nth_instruction(INSTRUCTIONS_A_CHECK);
        lua.set_global_hook(triggers, move |_, _| watching.check())?;
        Ok(watchdog)
    }

    /// A coroutine takes its hook from its maker, so `wake` must come before the script makes one.
    pub fn sleep(&self, _lua: &Lua) -> mlua::Result<()> {
        #[cfg(unix)]
        if let Some(alarm) = alarm::Alarm::set(_lua, INSTRUCTIONS_A_CHECK)? {
            let _ = self.alarm.set(alarm);
        }
        Ok(())
    }

    /// Call only from within a script's call.
    pub fn wake(&self) {
        #[cfg(unix)]
        alarm::wake_running_script();
    }

    #[inline]
    pub fn time<T>(&self, call: impl FnOnce() -> T) -> T {
        self.started.set(None);
        self.expired.set(false);
        #[cfg(unix)]
        let _running = self.alarm.get().map(alarm::Alarm::enter);
        call()
    }

    pub fn restart(&self) {
        self.started.set(None);
    }

    pub fn has_expired(&self) -> bool {
        self.expired.get()
    }

    fn check(&self) -> mlua::Result<VmState> {
        let started = self.started.get().unwrap_or_else(Instant::now);
        self.started.set(Some(started));
        if started.elapsed() < TIME_LIMIT {
            return Ok(VmState::Continue);
        }
        self.expired.set(true);
        Err(mlua::Error::runtime(format!(
            "the script ran for {} seconds without giving the game a turn; is it in an endless loop?",
            TIME_LIMIT.as_secs()
        )))
    }
}
