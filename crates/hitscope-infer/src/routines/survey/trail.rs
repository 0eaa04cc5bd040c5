//! The instructions that have just run, and from them the places where a test could be hooked.

use std::collections::VecDeque;

use hitscope_core::Console;

use crate::routines::machine::{Site, Step, depth_change};

const LENGTH: usize = 1024;
/// How many of a subroutine's own instructions before a comparison may belong to its test.
const LONGEST_APPROACH: usize = 48;

#[derive(Clone, Copy)]
pub struct Past {
    pub cycle: u64,
    pub site: Site,
    pub depth: i32,
    pub a: u8,
}

pub struct Trail {
    /// The instructions seen so far.
    pub count: u64,
    past: VecDeque<Past>,
    depth: i32,
    /// The last call made at each depth, and its count.
    calls: [Option<(u64, Past)>; 64],
    /// How often each instruction has run: by CPU address for code in RAM, and after those by ROM offset.
    runs: Vec<u32>,
}

fn slot(site: Site) -> usize {
    site.prg.map_or(site.pc.into(), |offset| 0x10000 + offset as usize)
}

impl Trail {
    pub fn new(console: &Console) -> Self {
        let runs = vec![0; 0x10000 + console.rom().prg.len()];
        Self {
            count: 0,
            past: VecDeque::new(),
            depth: 0,
            calls: [None; 64],
            runs,
        }
    }

    #[inline(always)]
    pub fn see(&mut self, console: &Console, step: &Step) -> Past {
        let site = Site::at(console, step.registers.pc);
        let now = Past {
            cycle: console.cycle(),
            site,
            depth: self.depth,
            a: step.registers.a,
        };
        if self.past.len() == LENGTH {
            self.past.pop_front();
        }
        self.past.push_back(now);
        self.count += 1;
        if let Some(runs) = self.runs.get_mut(slot(site)) {
            *runs = runs.saturating_add(1);
        }
        let change = depth_change(console.peek(site.pc));
        if change > 0 {
            self.calls[self.depth as usize % 64] = Some((self.count, now));
        }
        self.depth += change;
        now
    }

    /// The call that led to the present subroutine, and its count.
    pub fn caller(&self) -> Option<(u64, Past)> {
        self.calls[(self.depth - 1) as usize % 64]
    }

    /// The same, but past a subroutine that does nothing before it passes the call on, as a compiler's helpers do.
    pub fn real_caller(&self) -> Option<Past> {
        let (count, call) = self.caller()?;
        let outer = self.calls[(self.depth - 2) as usize % 64].filter(|(began, _)| count.wrapping_sub(*began) <= 2);
        Some(outer.map_or(call, |(_, outer)| outer))
    }

    fn index(&self, count: u64) -> usize {
        self.past.len().saturating_sub(1 + (self.count - count) as usize)
    }

    /// The depth of the innermost subroutine that has lasted since instruction `count`.
    pub fn level_since(&self, count: u64) -> i32 {
        self.past
            .range(self.index(count)..)
            .map(|past| past.depth)
            .min()
            .unwrap_or(0)
    }

    /// The own instructions of the subroutine at `level`, backwards from instruction `count`.
    pub fn approach(&self, count: u64, level: i32) -> Vec<Past> {
        let within = self
            .past
            .range(..=self.index(count))
            .rev()
            .take_while(|past| past.depth >= level);
        within
            .filter(|past| past.depth == level)
            .take(LONGEST_APPROACH)
            .copied()
            .collect()
    }

    /// Points of an approach that run once for each test: its end, and the starts of its straight and of all its code.
    /// If it ends in a loop over the axes, they come before that.
    pub fn entries(&self, approach: &[Past], loops: bool) -> Vec<Past> {
        let runs = |past: &Past| i64::from(self.runs.get(slot(past.site)).copied().unwrap_or(0));
        let outside = approach
            .iter()
            .position(|past| !loops || runs(past) < runs(&approach[0]));
        let approach = &approach[outside.unwrap_or(0)..];
        let Some(late) = approach.first() else {
            return Vec::new();
        };
        let excess = |past: &Past| (runs(past) - runs(late)) * 500 / runs(late).max(1);
        let once = approach
            .iter()
            .enumerate()
            .take_while(|(at, past)| *at == 0 || past.site != late.site);
        let once = once.map(|(_, past)| past);
        let straight = once.clone().take_while(|past| excess(past) == 0).last();
        let whole = once
            .take_while(|past| excess(past) <= 0)
            .filter(|past| excess(past) == 0)
            .last();
        let mut entries: Vec<Past> = [Some(late), straight, whole].into_iter().flatten().copied().collect();
        entries.dedup_by_key(|past| past.cycle);
        entries
    }
}
