//! The functions that the page's script calls. A request is a line of JSON and then any file's bytes; an answer is JSON.
//! Addresses are only handed out, so nothing here reads through a pointer.
#![expect(unsafe_code, reason = "exporting a function under its own name counts as unsafe")]

use std::cell::RefCell;

use anyhow::Result;
use serde_json::{Value, json};

use crate::Player;

#[derive(Default)]
struct Page {
    player: Player,
    /// The request, and then the answer.
    message: Vec<u8>,
    samples: Vec<i16>,
}

thread_local! {
    static PAGE: RefCell<Page> = RefCell::default();
}

impl Page {
    fn answer(&mut self) -> Result<Value> {
        let line = self.message.split(|&byte| byte == b'\n').next().unwrap_or_default();
        let bytes = self.message.get(line.len() + 1..).unwrap_or_default();
        let mut answer = self.player.obey(serde_json::from_slice(line)?, bytes)?;
        self.samples = self.player.samples();
        answer["samples"] = json!([self.samples.as_ptr() as usize, self.samples.len()]);
        answer["pixels"] = json!(self.player.picture.as_ref().map(|it| it.pixels.as_ptr() as usize));
        Ok(answer)
    }
}

/// Makes the message this long, and returns where it is.
#[unsafe(no_mangle)]
extern "C" fn message(length: usize) -> *mut u8 {
    PAGE.with_borrow_mut(|page| {
        page.message.resize(length, 0);
        page.message.as_mut_ptr()
    })
}

/// Replaces the request by its answer, and returns the length of that.
#[unsafe(no_mangle)]
extern "C" fn obey() -> usize {
    PAGE.with_borrow_mut(|page| {
        let answer = page
            .answer()
            .unwrap_or_else(|error| json!({ "error": format!("{error:#}") }));
        page.message = answer.to_string().into_bytes();
        page.message.len()
    })
}
