//! Traces: JSON Lines, a header and then one record a line.

use std::io::{self, BufRead, Read, Write};

use serde::{Deserialize, Serialize};

use crate::{Effect, Effects, FrameNote, Kinds, Name, Shape, SpriteFit, Test};

const FORMAT: &str = "hitscope-trace";
const VERSION: u32 = 1;
pub const LONGEST_LINE: u64 = 4 << 20;
/// About 580 years of play.
const LAST_FRAME: u64 = 1 << 40;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Header {
    format: String,
    version: u32,
    #[serde(default)]
    pub rom: String,
    #[serde(default)]
    pub crc32: String,
    #[serde(default = "ntsc_rate")]
    pub frames_per_second: f64,
    #[serde(default = "ntsc_cycles")]
    pub cycles_per_frame: f64,
}

fn ntsc_rate() -> f64 {
    60.0988
}

fn ntsc_cycles() -> f64 {
    29_780.5
}

impl Header {
    pub fn new(rom: &str, crc32: u32, frames_per_second: f64, cycles_per_frame: f64) -> Self {
        Self {
            format: FORMAT.into(),
            version: VERSION,
            rom: rom.into(),
            crc32: format!("{crc32:08x}"),
            frames_per_second,
            cycles_per_frame,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Record {
    Test(Test),
    /// Follows the tests of its frame.
    Frame(FrameNote),
    Kinds {
        kinds: Kinds,
    },
}

pub fn write_line(out: &mut impl Write, record: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer(&mut *out, record)?;
    out.write_all(b"\n")
}

/// A test's line, which says what a hit does if that is known.
pub fn write_test(out: &mut impl Write, test: &Test, effect: Effect) -> io::Result<()> {
    #[derive(Serialize)]
    struct WithEffect<'a> {
        #[serde(flatten)]
        test: &'a Test,
        effect: Effect,
    }
    match effect {
        Effect::Unknown => write_line(out, test),
        _ => write_line(out, &WithEffect { test, effect }),
    }
}

#[derive(Debug, thiserror::Error)]
pub enum TraceError {
    #[error("this is not a hitscope trace: it does not start with a `\"format\":\"{FORMAT}\"` line in UTF-8")]
    NoHeader,
    #[error("the trace has format version {0}, and this hitscope reads version {VERSION}; upgrade hitscope")]
    Newer(u32),
    #[error("line {0}: {1}")]
    Line(u64, String),
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// The fields of every sort of line, so that a line is parsed once.
#[derive(Deserialize)]
struct Fields {
    frame: Option<u64>,
    routine: Option<Name>,
    pc: Option<u16>,
    prg: Option<u32>,
    hit: Option<bool>,
    a: Option<Shape>,
    b: Option<Shape>,
    cycle: Option<u64>,
    cycles: Option<u32>,
    exact_overlap: Option<bool>,
    lag: Option<bool>,
    hurt: Option<bool>,
    buttons: Option<u8>,
    shown: Option<Vec<Shape>>,
    fits: Option<Vec<SpriteFit>>,
    kinds: Option<Kinds>,
    effect: Option<Effect>,
}

impl Fields {
    /// `None` for a sort of line that this version does not know.
    fn record(self) -> Result<Option<Record>, String> {
        Ok(Some(match (self.frame, self.a, self.b, self.kinds) {
            (Some(LAST_FRAME..), ..) => return Err("the frame number is impossibly large".into()),
            (Some(frame), Some(a), Some(b), _) => Record::Test(Test {
                frame,
                routine: self.routine.unwrap_or_else(|| "unnamed".into()),
                pc: self.pc.unwrap_or(0),
                prg: self.prg,
                hit: self.hit.unwrap_or_else(|| a.geometry.overlaps(&b.geometry)),
                cycle: self.cycle.unwrap_or(0),
                cycles: self.cycles,
                exact_overlap: self.exact_overlap,
                a,
                b,
            }),
            (_, Some(_), ..) => return Err("a test needs `frame`, `a` and `b`".into()),
            (.., Some(kinds)) => Record::Kinds { kinds },
            (Some(frame), ..) => Record::Frame(FrameNote {
                frame,
                lag: self.lag.unwrap_or(false),
                hurt: self.hurt.unwrap_or(false),
                buttons: self.buttons.unwrap_or(0),
                shown: self.shown.unwrap_or_default(),
                fits: self.fits.unwrap_or_default(),
            }),
            _ => return Ok(None),
        }))
    }
}

/// Reads a trace a line at a time.
pub struct Reader<R> {
    source: R,
    line: Vec<u8>,
    number: u64,
    effects: Effects,
}

impl<R: BufRead> Reader<R> {
    pub fn new(source: R) -> Result<(Header, Self), TraceError> {
        let mut reader = Self {
            source,
            line: Vec::new(),
            number: 0,
            effects: Effects::default(),
        };
        let first = reader
            .next_line()?
            .and_then(|line| serde_json::from_slice::<serde_json::Value>(line).ok());
        let first = first
            .filter(|first| first["format"] == FORMAT)
            .ok_or(TraceError::NoHeader)?;
        match Header::deserialize(first).map_err(|error| TraceError::Line(reader.number, error.to_string()))? {
            Header { version, .. } if version > VERSION => Err(TraceError::Newer(version)),
            header => Ok((header, reader)),
        }
    }

    fn next_line(&mut self) -> Result<Option<&[u8]>, TraceError> {
        loop {
            self.line.clear();
            self.number += 1;
            match (&mut self.source)
                .take(LONGEST_LINE)
                .read_until(b'\n', &mut self.line)? as u64
            {
                0 => return Ok(None),
                LONGEST_LINE => {
                    return Err(TraceError::Line(
                        self.number,
                        format!("longer than the limit of {} MiB", LONGEST_LINE >> 20),
                    ));
                }
                _ if self.line.trim_ascii().is_empty() => {}
                _ => {
                    return Ok(Some(
                        self.line.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(&self.line),
                    ));
                }
            }
        }
    }

    /// What the tests read so far have said of their effects.
    pub fn effects(&self) -> &Effects {
        &self.effects
    }

    pub fn next_record(&mut self) -> Result<Option<Record>, TraceError> {
        while let Some(line) = self.next_line()? {
            let fields = serde_json::from_slice::<Fields>(line)
                .map_err(|error| error.to_string().replace("at line 1 column", "at column"));
            let effect = fields.as_ref().ok().and_then(|fields| fields.effect);
            let record = fields
                .and_then(Fields::record)
                .map_err(|reason| TraceError::Line(self.number, reason))?;
            if let (Some(Record::Test(test)), Some(effect)) = (&record, effect) {
                self.effects.set(&test.routine, effect);
            }
            if record.is_some() {
                return Ok(record);
            }
        }
        Ok(None)
    }
}
