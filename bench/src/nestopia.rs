//! Debian's libretro core of Nestopia, driven through the libretro C interface.

use std::ffi::{c_char, c_uint, c_void};
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

use anyhow::{Context, Result, ensure};
use hitscope_runtime::MovieFrame;
use libloading::Library;

const GET_SYSTEM_DIRECTORY: c_uint = 9;
const SET_PIXEL_FORMAT: c_uint = 10;
/// The pad's bit for each libretro button; 8 is none.
const BITS: [u8; 9] = [1, 8, 2, 3, 4, 5, 6, 7, 0];

static PAD: AtomicU8 = AtomicU8::new(0);

#[repr(C)]
struct GameInfo {
    path: *const c_char,
    data: *const u8,
    size: usize,
    meta: *const c_char,
}

unsafe extern "C" fn environment(command: c_uint, data: *mut c_void) -> bool {
    if command == GET_SYSTEM_DIRECTORY {
        // SAFETY: for this command libretro passes a place for a string.
        unsafe { *data.cast() = c".".as_ptr() };
    }
    matches!(command, GET_SYSTEM_DIRECTORY | SET_PIXEL_FORMAT)
}

extern "C" fn ignore() -> usize {
    0
}

extern "C" fn input(port: c_uint, device: c_uint, _: c_uint, button: c_uint) -> i16 {
    BITS.get(button as usize)
        .filter(|_| port == 0 && device == 1)
        .map_or(0, |bit| i16::from(PAD.load(Relaxed)) >> bit & 1)
}

/// The library holds one game, so there is one of these at a time.
pub struct Nestopia {
    run: extern "C" fn(),
    closers: [extern "C" fn(); 2],
    _core: Library,
}

impl Drop for Nestopia {
    fn drop(&mut self) {
        for close in self.closers {
            close();
        }
    }
}

impl Nestopia {
    pub fn run_frame(&self, frame: &MovieFrame) {
        PAD.store(frame.input.pads[0].bits(), Relaxed);
        (self.run)();
    }

    pub fn load(rom: &[u8]) -> Result<Self> {
        let path = format!(
            "/usr/lib/{}-linux-gnu/libretro/nestopia_libretro.so",
            std::env::consts::ARCH
        );
        // SAFETY: each symbol is called with the signature that libretro.h gives it.
        unsafe {
            let core = Library::new(path).context("install Debian's libretro-nestopia")?;
            let set = |name: &str, callback: *const ()| {
                core.get::<extern "C" fn(*const ())>(format!("retro_set_{name}").as_bytes())
                    .map(|set| set(callback))
            };
            set("environment", environment as _)?;
            set("input_state", input as _)?;
            ["video_refresh", "audio_sample", "audio_sample_batch", "input_poll"]
                .into_iter()
                .try_for_each(|name| set(name, ignore as _))?;
            core.get::<extern "C" fn()>(b"retro_init")?();
            let game = GameInfo {
                path: c"game.nes".as_ptr(),
                data: rom.as_ptr(),
                size: rom.len(),
                meta: std::ptr::null(),
            };
            ensure!(
                core.get::<extern "C" fn(&GameInfo) -> bool>(b"retro_load_game")?(&game),
                "Nestopia refused the ROM"
            );
            core.get::<extern "C" fn(c_uint, c_uint)>(b"retro_set_controller_port_device")?(0, 257);
            let function = |name: &[u8]| core.get::<extern "C" fn()>(name).map(|symbol| *symbol);
            let (run, closers) = (
                function(b"retro_run")?,
                [function(b"retro_unload_game")?, function(b"retro_deinit")?],
            );
            Ok(Self {
                run,
                closers,
                _core: core,
            })
        }
    }
}
