//! Ctrl-C and SIGTERM, which end a command in good order.

use std::sync::atomic::{AtomicBool, Ordering};

static HAS_COME: AtomicBool = AtomicBool::new(false);

/// A second interrupt does not wait for the files.
pub fn listen() {
    // It fails only if there is a handler already.
    let _ = ctrlc::set_handler(|| {
        if HAS_COME.swap(true, Ordering::Relaxed) {
            hitscope_runtime::files::remove_unfinished();
            std::process::exit(130);
        }
    });
}

pub fn has_come() -> bool {
    HAS_COME.load(Ordering::Relaxed)
}
