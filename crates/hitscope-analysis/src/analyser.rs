//! Feeds a stream of records to the studies, a frame at a time. Memory does not grow with the stream's length.

use std::io::{BufReader, Read};

use anyhow::Result;
use hitscope_collide::trace::{Header, Reader, Record};
use hitscope_collide::{FrameNote, Kinds, Test};
use hitscope_lua::Replay;
use hitscope_session::{FrameRecord, Progress};

use crate::Report;
use crate::studies::{Attacks, Boxes, Clock, Cost, Encounters, Frame, Rates};

/// More tests than this in one frame are analysed as several.
const MOST_TESTS_PER_FRAME: usize = 100_000;

pub struct Analyser {
    header: Header,
    kinds: Kinds,
    waiting: Vec<Test>,
    report: Report,
    clock: Clock,
    rates: Rates,
    attacks: Attacks,
    encounters: Encounters,
    boxes: Boxes,
    cost: Cost,
}

impl Analyser {
    pub fn new(header: Header) -> Self {
        Self {
            report: Report {
                rom: header.rom.clone(),
                crc32: header.crc32.clone(),
                ..Report::default()
            },
            header,
            kinds: Kinds::default(),
            waiting: Vec::new(),
            clock: Clock::default(),
            rates: Rates::default(),
            attacks: Attacks::default(),
            encounters: Encounters::default(),
            boxes: Boxes::default(),
            cost: Cost::default(),
        }
    }

    pub fn push(&mut self, record: Record) {
        match record {
            Record::Kinds { kinds } => self.kinds = kinds,
            Record::Test(test) => {
                self.flush_unless(test.frame);
                self.waiting.push(test);
            }
            Record::Frame(note) => {
                self.flush_unless(note.frame);
                self.study(&note, true);
            }
        }
    }

    /// A trace need not have frame lines.
    fn flush_unless(&mut self, frame: u64) {
        if let Some(waiting) = self
            .waiting
            .first()
            .filter(|test| test.frame != frame || self.waiting.len() >= MOST_TESTS_PER_FRAME)
        {
            self.study(
                &FrameNote {
                    frame: waiting.frame,
                    ..FrameNote::default()
                },
                false,
            );
        }
    }

    fn study(&mut self, note: &FrameNote, noted: bool) {
        let mut tests = std::mem::take(&mut self.waiting);
        tests.retain(|test| self.kinds.meet(&test.a.object.kind, &test.b.object.kind));
        let tick = self.clock.advance(note, noted);
        let frame = Frame {
            note,
            tests: &tests,
            tick,
        };
        self.rates.add(&frame);
        self.attacks.add(&frame);
        self.encounters.add(&frame, &self.kinds);
        self.boxes.add(&frame);
        self.cost.add(&frame);
        self.report.lag_frames += u64::from(note.lag);
        self.report.tests += tests.len() as u64;
        self.report.hits += tests.iter().filter(|test| test.hit).count() as u64;
        tests.clear();
        self.waiting = tests;
    }

    pub fn finish(mut self) -> Report {
        self.flush_unless(u64::MAX);
        let report = &mut self.report;
        report.frames = self.clock.frames;
        self.rates.finish(report, self.header.frames_per_second.round());
        self.attacks.finish(report);
        self.encounters.finish(report);
        self.boxes.finish(report);
        self.cost.finish(report, self.header.cycles_per_frame);
        report.findings.sort_by_key(|finding| finding.category);
        self.report
    }
}

pub fn analyse_trace(trace: impl Read) -> Result<Report> {
    let (header, mut reader) = Reader::new(BufReader::with_capacity(1 << 16, trace))?;
    let mut analyser = Analyser::new(header);
    while let Some(record) = reader.next_record()? {
        analyser.push(record);
    }
    Ok(analyser.finish())
}

pub fn analyse_replay(replay: &Replay, progress: &Progress) -> Result<Report> {
    let mut session = replay.session()?;
    session.measure_sprites();
    let mut analyser = Analyser::new(session.trace_header());
    analyser.push(Record::Kinds {
        kinds: session.host().kinds.clone(),
    });
    let mut push = |FrameRecord { tests, note }| {
        for record in tests.into_iter().map(Record::Test).chain([Record::Frame(note)]) {
            analyser.push(record);
        }
    };
    progress.add_work(replay.frames().count() as u64);
    for _ in replay.frames() {
        replay.run_frame(&mut session)?.map(&mut push);
        progress.tick()?;
    }
    session.finish().map(push);
    Ok(analyser.finish())
}
