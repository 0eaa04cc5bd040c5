//! A dry run of a Lua pattern match, which counts its steps.
//!
//! Lua matches in C, where the watchdog cannot stop it, and a pattern that backtracks can take years. So a match that
//! could be long is first tried here. Only its length matters: whatever is wrong with a pattern, Lua reports.

use mlua::LuaString;

use super::{Primitives, fail};

/// Lua takes about a second for this many.
const MOST_STEPS: u64 = 200_000_000;
/// Lua gives up at this depth.
const MOST_DEPTH: u32 = 200;

struct TooLong;

/// Where a match ends, if there is one.
type Found = Result<Option<usize>, TooLong>;

struct DryRun<'a> {
    subject: &'a [u8],
    pattern: &'a [u8],
    /// Where each capture starts and, once it is closed, ends.
    captures: Vec<(usize, Option<usize>)>,
    steps: u64,
}

fn is_in_class(byte: u8, class: u8) -> bool {
    let is_in = match class.to_ascii_lowercase() {
        b'a' => byte.is_ascii_alphabetic(),
        b'c' => byte.is_ascii_control(),
        b'd' => byte.is_ascii_digit(),
        b'g' => byte.is_ascii_graphic(),
        b'l' => byte.is_ascii_lowercase(),
        b'p' => byte.is_ascii_punctuation(),
        b's' => byte.is_ascii_whitespace() || byte == 0x0B,
        b'u' => byte.is_ascii_uppercase(),
        b'w' => byte.is_ascii_alphanumeric(),
        b'x' => byte.is_ascii_hexdigit(),
        _ => return byte == class,
    };
    is_in != class.is_ascii_uppercase()
}

/// `set` is what stands between the brackets.
fn is_in_set(byte: u8, mut set: &[u8]) -> bool {
    let is_negated = set.first() == Some(&b'^');
    set = &set[usize::from(is_negated)..];
    loop {
        let (is_in, rest) = match set {
            [] => return is_negated,
            [b'%', class, rest @ ..] => (is_in_class(byte, *class), rest),
            [first, b'-', last, rest @ ..] => ((*first..=*last).contains(&byte), rest),
            [only, rest @ ..] => (byte == *only, rest),
        };
        if is_in {
            return !is_negated;
        }
        set = rest;
    }
}

fn is_item(byte: u8, item: &[u8]) -> bool {
    match item {
        [b'.'] => true,
        [b'%', class] => is_in_class(byte, *class),
        [b'[', set @ .., b']'] => is_in_set(byte, set),
        _ => item == [byte],
    }
}

/// The character, class or set at the start of `pattern`.
fn first_item(pattern: &[u8]) -> Option<&[u8]> {
    let mut end = 1;
    match pattern.first()? {
        b'%' => end = 2,
        b'[' => {
            end += usize::from(pattern.get(1) == Some(&b'^'));
            // The first character of a set may be a `]`.
            loop {
                end += if *pattern.get(end)? == b'%' { 2 } else { 1 };
                if *pattern.get(end)? == b']' {
                    break;
                }
            }
            end += 1;
        }
        _ => {}
    }
    pattern.get(..end)
}

impl DryRun<'_> {
    fn count(&mut self, steps: usize) -> Result<(), TooLong> {
        self.steps += steps as u64 + 1;
        if self.steps > MOST_STEPS { Err(TooLong) } else { Ok(()) }
    }

    fn is_item_at(&self, at: usize, item: &[u8]) -> bool {
        self.subject.get(at).is_some_and(|&byte| is_item(byte, item))
    }

    /// Matches the pattern from `place` against the subject from `at`.
    fn go(&mut self, mut at: usize, mut place: usize, depth: u32) -> Found {
        let pattern = self.pattern;
        loop {
            self.count(0)?;
            match pattern[place..] {
                [] => return Ok(Some(at)),
                _ if depth > MOST_DEPTH => return Ok(Some(self.subject.len())),
                [b'$'] => return Ok(Some(at).filter(|&at| at == self.subject.len())),
                [b'(' | b')', ..] => return self.capture(at, place, depth),
                [b'%', b'b', open, close, ..] => {
                    let Some(end) = self.balanced(at, open, close)? else {
                        return Ok(None);
                    };
                    at = end;
                    place += 4;
                }
                [b'%', b'f', ..] => {
                    let Some(set) = first_item(&pattern[place + 2..]) else {
                        return Ok(None);
                    };
                    let byte_at = |at: usize| self.subject.get(at).copied().unwrap_or(0);
                    if is_item(byte_at(at.wrapping_sub(1)), set) || !is_item(byte_at(at), set) {
                        return Ok(None);
                    }
                    place += 2 + set.len();
                }
                [b'%', digit @ b'1'..=b'9', ..] => {
                    let Some(&(start, Some(end))) = self.captures.get(usize::from(digit - b'1')) else {
                        return Ok(None);
                    };
                    self.count((end - start) / 16)?;
                    if !self.subject[at..].starts_with(&self.subject[start..end]) {
                        return Ok(None);
                    }
                    at += end - start;
                    place += 2;
                }
                _ => {
                    let Some(item) = first_item(&pattern[place..]) else {
                        return Ok(None);
                    };
                    place += item.len();
                    match pattern.get(place) {
                        Some(&repeat @ (b'?' | b'*' | b'+' | b'-')) => {
                            return self.repeated(item, repeat, at, place + 1, depth);
                        }
                        _ if self.is_item_at(at, item) => at += 1,
                        _ => return Ok(None),
                    }
                }
            }
        }
    }

    fn capture(&mut self, at: usize, place: usize, depth: u32) -> Found {
        let before = self.captures.clone();
        if self.pattern[place] == b'(' {
            self.captures.push((at, None));
        } else if let Some((_, end)) = self.captures.iter_mut().rfind(|(_, end)| end.is_none()) {
            *end = Some(at);
        }
        self.count(4)?;
        let found = self.go(at, place + 1, depth + 1)?;
        self.captures = before;
        Ok(found)
    }

    fn balanced(&mut self, at: usize, open: u8, close: u8) -> Found {
        if self.subject.get(at) != Some(&open) {
            return Ok(None);
        }
        let mut level = 1;
        for end in at + 1..self.subject.len() {
            self.count(0)?;
            if self.subject[end] == close {
                level -= 1;
            } else if self.subject[end] == open {
                level += 1;
            }
            if level == 0 {
                return Ok(Some(end + 1));
            }
        }
        Ok(None)
    }

    fn repeated(&mut self, item: &[u8], repeat: u8, at: usize, next: usize, depth: u32) -> Found {
        // Lua goes no deeper for an item that matches nothing.
        let depth = depth + u32::from(self.is_item_at(at, item));
        if repeat == b'-' {
            let mut end = at;
            loop {
                let found = self.go(end, next, depth)?;
                if found.is_some() || !self.is_item_at(end, item) {
                    return Ok(found);
                }
                end += 1;
            }
        }
        let most = if repeat == b'?' { 1 } else { usize::MAX };
        let length = (at..).take(most).take_while(|&at| self.is_item_at(at, item)).count();
        self.count(length)?;
        for taken in (usize::from(repeat == b'+')..=length).rev() {
            if let Some(end) = self.go(at + taken, next, depth)? {
                return Ok(Some(end));
            }
        }
        Ok(None)
    }
}

/// Tries the pattern from `start`, up to its first match or through the whole subject.
fn dry_run(subject: &[u8], pattern: &[u8], start: usize, goes_on: bool) -> Result<(), TooLong> {
    /// Each item is a level of recursion here.
    const LONGEST_PATTERN: usize = 4000;

    if pattern.len() > LONGEST_PATTERN {
        return Err(TooLong);
    }
    let is_anchored = pattern.first() == Some(&b'^');
    let mut run = DryRun {
        subject,
        pattern,
        captures: Vec::new(),
        steps: 0,
    };
    let mut at = start;
    while at <= subject.len() {
        let end = run.go(at, usize::from(is_anchored), 0)?;
        if is_anchored || end.is_some() && !goes_on {
            break;
        }
        at = end.unwrap_or(at).max(at + 1);
    }
    Ok(())
}

pub(super) fn add(api: &Primitives) -> mlua::Result<()> {
    api.add(
        "try_pattern",
        |_, _, (subject, pattern, start, goes_on): (LuaString, LuaString, usize, bool)| match dry_run(
            &subject.as_bytes(),
            &pattern.as_bytes(),
            start,
            goes_on,
        ) {
            Ok(()) => Ok(()),
            Err(TooLong) => {
                fail("this pattern would take too long to match; does it have several `.*` or `.-` in a row?")
            }
        },
    )
}
