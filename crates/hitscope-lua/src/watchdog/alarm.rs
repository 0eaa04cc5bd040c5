//! Wakes a sleeping count hook when a call has run for a while.
//!
//! A Lua state must not be touched from a second thread. So the watching thread only sends a signal, and the script's own
//! thread sets the hook in the handler. `lua_sethook` is written to be called there; Lua's interpreter does so on Ctrl-C.
#![allow(unsafe_code)]

use std::ptr::null_mut;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicPtr, AtomicU64};
use std::sync::{Arc, OnceLock, mpsc};
use std::thread::JoinHandle;
use std::time::Duration;

use mlua::{Lua, ffi};

const LOOKS_EVERY: Duration = Duration::from_millis(250);
/// By default it is ignored, and programs without sockets never get it.
const SIGNAL: libc::c_int = libc::SIGURG;

/// What it takes to set a state's hook again.
struct Sleeper {
    state: *mut ffi::lua_State,
    hook: Option<ffi::lua_Hook>,
    instructions: libc::c_int,
}

thread_local! {
    /// The script that this thread is in. It needs no initialiser or destructor, so a handler may read it.
    static RUNNING: AtomicPtr<Sleeper> = const { AtomicPtr::new(null_mut()) };
}

pub(super) fn wake_running_script() {
    let running = RUNNING.with(|running| running.load(Acquire));
    // SAFETY: the pointer is set only while a `Running` borrows its alarm, during a call into the state, on this thread.
    if let Some(sleeper) = unsafe { running.as_ref() } {
        unsafe { ffi::lua_sethook(sleeper.state, sleeper.hook, ffi::LUA_MASKCOUNT, sleeper.instructions) };
    }
}

extern "C" fn on_signal(_: libc::c_int) {
    wake_running_script();
}

/// Returns false if the program that uses this library has a handler of its own.
fn install_handler() -> bool {
    // SAFETY: all zeros is a valid `sigaction`, and the handler only reads an atomic and calls `lua_sethook`.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        if libc::sigaction(SIGNAL, std::ptr::null(), &mut action) != 0 || action.sa_sigaction != libc::SIG_DFL {
            return false;
        }
        action.sa_sigaction = on_signal as extern "C" fn(libc::c_int) as usize;
        action.sa_flags = libc::SA_RESTART;
        libc::sigaction(SIGNAL, &action, null_mut()) == 0
    }
}

/// It holds raw pointers, so it stays on the thread that made it.
pub(super) struct Alarm {
    sleeper: Sleeper,
    /// Odd during a call.
    calls: Arc<AtomicU64>,
    /// Dropping the sender ends the thread.
    watcher: Option<(mpsc::Sender<()>, JoinHandle<()>)>,
}

/// Marks a call into the script, until it is dropped.
pub(super) struct Running<'a>(&'a Alarm);

impl Alarm {
    /// Puts the state's hook to sleep. `None` if it has to stay awake.
    pub fn set(lua: &Lua, instructions: u32) -> mlua::Result<Option<Self>> {
        static HAS_HANDLER: OnceLock<bool> = OnceLock::new();
        if !*HAS_HANDLER.get_or_init(install_handler) {
            return Ok(None);
        }
        let calls = Arc::new(AtomicU64::new(0));
        let (sender, receiver) = mpsc::channel();
        // SAFETY: it only returns this thread's id.
        let owner = unsafe { libc::pthread_self() } as usize;
        let watched = calls.clone();
        let thread = std::thread::Builder::new().name("watchdog".into());
        let watcher = thread.spawn(move || watch(owner, &watched, &receiver))?;

        let mut sleeper = Sleeper {
            state: null_mut(),
            hook: None,
            instructions: instructions as libc::c_int,
        };
        // SAFETY: no script is running, so the closure is given the main state.
        unsafe {
            lua.exec_raw::<()>((), |state| {
                sleeper.state = state;
                sleeper.hook = ffi::lua_gethook(state);
                ffi::lua_sethook(state, None, 0, 0);
            })
        }?;
        Ok(Some(Self {
            sleeper,
            calls,
            watcher: Some((sender, watcher)),
        }))
    }

    #[inline]
    pub fn enter(&self) -> Running<'_> {
        self.count_call();
        RUNNING.with(|running| running.store(std::ptr::from_ref(&self.sleeper).cast_mut(), Release));
        Running(self)
    }

    /// Only this thread writes the count, so it needs no locked instruction.
    #[inline]
    fn count_call(&self) {
        self.calls.store(self.calls.load(Relaxed) + 1, Relaxed);
    }
}

impl Drop for Running<'_> {
    #[inline]
    fn drop(&mut self) {
        RUNNING.with(|running| running.store(null_mut(), Release));
        self.0.count_call();
    }
}

impl Drop for Alarm {
    fn drop(&mut self) {
        if let Some((sender, watcher)) = self.watcher.take() {
            drop(sender);
            let _ = watcher.join();
        }
    }
}

fn watch(owner: usize, calls: &AtomicU64, hang_up: &mpsc::Receiver<()>) {
    let mut last = 0;
    while hang_up.recv_timeout(LOOKS_EVERY) == Err(mpsc::RecvTimeoutError::Timeout) {
        let now = calls.load(Relaxed);
        if now == last && now % 2 == 1 {
            // SAFETY: the owner was in a call just now, and joins this thread when it drops the alarm.
            unsafe { libc::pthread_kill(owner as libc::pthread_t, SIGNAL) };
        }
        last = now;
    }
}
