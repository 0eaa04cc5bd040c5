//! Stops a call into a script that has run too long.
//!
//! That takes Lua's count hook, which slows every instruction: by an eighth of the whole time of the benchmark's scripted
//! crowd. So the hook can sleep, until a thread sees a call that is no longer short.
#![allow(unsafe_code)]

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, mpsc};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use mlua::{HookTriggers, Lua, VmState, ffi};

const TIME_LIMIT: Duration = Duration::from_secs(3);
const INSTRUCTIONS_A_CHECK: u32 = 5000;
const LOOKS_EVERY: Duration = Duration::from_millis(250);

#[derive(Default)]
pub(crate) struct Watchdog {
    /// The clock is read only once a call is no longer short.
    started: Cell<Option<Instant>>,
    expired: Cell<bool>,
    /// Odd during a call.
    calls: Arc<AtomicU64>,
    /// While the hook sleeps: a word to this thread wakes it, and hanging up does not.
    sleeper: RefCell<Option<(mpsc::Sender<()>, JoinHandle<()>)>>,
}

struct MainThread(*mut ffi::lua_State);

// SAFETY: it is used only for `lua_sethook`, and `Watchdog::stop` joins the thread before the state is closed.
unsafe impl Send for MainThread {}

impl MainThread {
    fn set_hook(&self, hook: Option<ffi::lua_Hook>) {
        // SAFETY: Lua allows this one call while the state runs. Its own interpreter makes it on Ctrl-C, which Windows
        // delivers on another thread.
        unsafe { ffi::lua_sethook(self.0, hook, ffi::LUA_MASKCOUNT, INSTRUCTIONS_A_CHECK as i32) }
    }
}

impl Watchdog {
    pub fn new(lua: &Lua) -> mlua::Result<Rc<Self>> {
        let watchdog = Rc::new(Self::default());
        let watching = watchdog.clone();
        lua.set_global_hook(
            HookTriggers::new().every_nth_instruction(INSTRUCTIONS_A_CHECK),
            move |_, _| watching.check(),
        )?;
        Ok(watchdog)
    }

    /// A coroutine takes its hook from its maker, so `wake` must come before the script makes one.
    pub fn sleep(&self, lua: &Lua) -> mlua::Result<()> {
        let mut found = None;
        // SAFETY: this reads the hook of the state that it is given, which is the main one as no script is running.
        unsafe { lua.exec_raw::<()>((), |state| found = Some((MainThread(state), ffi::lua_gethook(state)))) }?;
        let Some((main, hook)) = found else { return Ok(()) };
        let ((sender, receiver), calls, ours) = (mpsc::channel(), self.calls.clone(), MainThread(main.0));
        let watch = move || {
            let mut last = 0;
            loop {
                match receiver.recv_timeout(LOOKS_EVERY) {
                    Ok(()) => break,
                    Err(mpsc::RecvTimeoutError::Disconnected) => return,
                    Err(_) if last % 2 == 1 && calls.load(Relaxed) == last => break,
                    Err(_) => last = calls.load(Relaxed),
                }
            }
            main.set_hook(hook);
        };
        let thread = std::thread::Builder::new().name("watchdog".into()).spawn(watch)?;
        ours.set_hook(None);
        self.sleeper.replace(Some((sender, thread)));
        Ok(())
    }

    pub fn wake(&self) {
        self.sleeper.borrow().iter().for_each(|(sender, _)| _ = sender.send(()));
        self.stop();
    }

    /// Must come before the state is closed.
    pub fn stop(&self) {
        if let Some((sender, thread)) = self.sleeper.take() {
            drop(sender);
            let _ = thread.join();
        }
    }

    #[inline]
    pub fn time<T>(&self, call: impl FnOnce() -> T) -> T {
        self.started.set(None);
        self.expired.set(false);
        let calls = self.calls.load(Relaxed);
        self.calls.store(calls + 1, Relaxed);
        let result = call();
        self.calls.store(calls + 2, Relaxed);
        result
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
