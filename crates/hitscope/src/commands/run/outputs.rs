//! The files that a run writes.

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use hitscope_collide::Rect;
use hitscope_overlay::Style;
use hitscope_runtime::capture::{Gif, Look, Trace, Video, Wav};
use hitscope_runtime::files::{self, Output};
use hitscope_runtime::{FrameRecord, Session, Sort};
use serde_json::json;

use super::Arguments;
use crate::commands::{of_sort, prepare_outputs};

/// Refuses bad outputs before the run. Returns where scripts print.
pub fn prepare(arguments: &Arguments) -> Result<Box<dyn Write>> {
    let with_formats = [
        (&arguments.screenshot, "png"),
        (&arguments.gif, "gif"),
        (&arguments.wav, "wav"),
    ];
    for (path, extension) in with_formats {
        if let Some(path) = path {
            files::check_name(path, extension)?;
        }
    }
    let others = [
        &arguments.video,
        &arguments.terrain,
        &arguments.trace,
        &arguments.hashes,
        &arguments.dump_ram,
    ];
    let plain = with_formats.map(|(path, _)| path).into_iter().chain(others).flatten();
    let mut outputs = of_sort(Sort::Other, plain);
    outputs.extend(of_sort(Sort::State, &arguments.save_state));
    outputs.extend(of_sort(Sort::Save, &arguments.battery));
    let inputs = arguments
        .play
        .files()
        .chain(&arguments.load_state)
        .chain(&arguments.palette);
    prepare_outputs(inputs, &outputs)
}

fn create(path: &Option<PathBuf>) -> Result<Option<Output>> {
    path.as_deref().map(Output::create).transpose()
}

/// Gives up a writer that would replace a file.
fn spare<T>(writer: &mut Option<T>, path: &Option<PathBuf>) {
    writer.take_if(|_| path.as_ref().is_some_and(|path| path.is_file()));
}

fn look_of(arguments: &Arguments) -> Look {
    const AROUND_AN_OBJECT: Rect = Rect {
        x: 80,
        y: 72,
        w: 96,
        h: 96,
    };
    let mut look = Look::plain((!arguments.no_overlay).then(Style::default), arguments.scale.into());
    look.followed = arguments.follow.clone();
    let usual = if look.followed.is_some() {
        AROUND_AN_OBJECT
    } else {
        look.area
    };
    look.area = arguments.crop.unwrap_or(usual);
    look
}

/// Those that grow with each frame.
pub struct Recordings {
    gif: Option<Gif>,
    video: Option<Video>,
    wav: Option<Wav>,
    trace: Option<Trace>,
    hashes: Option<Output>,
}

impl Recordings {
    pub fn create(arguments: &Arguments, session: &mut Session) -> Result<Self> {
        let mut look = look_of(arguments);
        look.slowdown = arguments.slow;
        look.shows_input = arguments.show_input;
        look.shows_frame = arguments.show_frame;
        let region = session.host().console.region();
        Ok(Self {
            gif: arguments
                .gif
                .as_deref()
                .map(|path| Gif::with_look(path, look.clone()))
                .transpose()?,
            video: arguments
                .video
                .as_deref()
                .map(|path| Video::create(path, look.clone(), region))
                .transpose()?,
            trace: arguments
                .trace
                .as_deref()
                .map(|path| Trace::create(path, session))
                .transpose()?,
            wav: arguments.wav.as_deref().map(Wav::create).transpose()?,
            hashes: create(&arguments.hashes)?,
        })
    }

    pub fn spare_old_files(&mut self, arguments: &Arguments) {
        spare(&mut self.gif, &arguments.gif);
        spare(&mut self.video, &arguments.video);
        spare(&mut self.wav, &arguments.wav);
        spare(&mut self.trace, &arguments.trace);
        spare(&mut self.hashes, &arguments.hashes);
    }

    pub fn wants_picture(&self, is_in_clip: bool) -> bool {
        self.hashes.is_some() || is_in_clip && (self.gif.is_some() || self.video.is_some())
    }

    pub fn add(&mut self, record: Option<FrameRecord>, is_in_clip: bool, session: &Session) -> Result<()> {
        if let (Some(trace), Some(record)) = (&mut self.trace, record) {
            trace.add(&record, session)?;
        }
        if let Some(hashes) = &mut self.hashes {
            writeln!(
                hashes,
                "{:08x}",
                crc32fast::hash(&session.host().console.picture().indices)
            )?;
        }
        if let Some(gif) = self.gif.as_mut().filter(|_| is_in_clip) {
            gif.add(session)?;
        }
        if let Some(video) = self.video.as_mut().filter(|_| is_in_clip) {
            video.add(session)?;
        }
        if let Some(wav) = self.wav.as_mut().filter(|_| is_in_clip) {
            wav.add(session.host().console.samples())?;
        }
        Ok(())
    }

    pub fn finish(self, last_record: Option<FrameRecord>, session: &Session) -> Result<()> {
        if let Some(mut trace) = self.trace {
            if let Some(record) = last_record {
                trace.add(&record, session)?;
            }
            trace.finish()?;
        }
        self.hashes.map(Output::commit).transpose()?;
        self.gif.map(Gif::finish).transpose()?;
        self.video.map(Video::finish).transpose()?;
        self.wav.map(Wav::finish).transpose()?;
        Ok(())
    }
}

/// Those that are written after the last frame.
pub struct ClosingFiles {
    screenshot: Option<Output>,
    terrain: Option<Output>,
    ram: Option<Output>,
    state: Option<Output>,
}

fn fill(mut output: Output, bytes: &[u8]) -> Result<()> {
    output.write_all(bytes)?;
    output.commit()
}

impl ClosingFiles {
    pub fn create(arguments: &Arguments) -> Result<Self> {
        let create_state = |path| Output::create_as(Sort::State, path);
        Ok(Self {
            screenshot: create(&arguments.screenshot)?,
            terrain: create(&arguments.terrain)?,
            ram: create(&arguments.dump_ram)?,
            state: arguments.save_state.as_deref().map(create_state).transpose()?,
        })
    }

    pub fn spare_old_files(&mut self, arguments: &Arguments) {
        spare(&mut self.screenshot, &arguments.screenshot);
        spare(&mut self.terrain, &arguments.terrain);
        spare(&mut self.ram, &arguments.dump_ram);
        spare(&mut self.state, &arguments.save_state);
    }

    pub fn write(self, arguments: &Arguments, session: &mut Session) -> Result<()> {
        if let Some(output) = self.ram {
            let addresses = (0..0x800).chain(0x6000..0x8000);
            let bytes: Vec<u8> = addresses.map(|address| session.host().console.peek(address)).collect();
            fill(output, &bytes)?;
        }
        if let Some(output) = self.state {
            fill(output, &session.save_state().to_bytes())?;
        }
        if let Some(output) = self.screenshot {
            session.terrain()?;
            let canvas = look_of(arguments).picture(session);
            fill(output, &canvas.to_png())?;
        }
        if let Some(output) = self.terrain {
            let map = json!({ "frame": session.frame().saturating_sub(1), "cells": session.terrain()? });
            fill(output, format!("{map}\n").as_bytes())?;
        }
        Ok(())
    }
}
