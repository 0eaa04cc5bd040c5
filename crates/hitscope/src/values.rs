//! Numbers, ranges and buttons as they are written on the command line.

use std::ops::RangeInclusive;

use anyhow::{Context, Result, ensure};
use hitscope_collide::{Object, Rect};
use hitscope_core::Buttons;

const SCREEN: Rect = Rect {
    x: 0,
    y: 0,
    w: 256,
    h: 240,
};

/// Decimal, or hexadecimal after `0x` or `$`.
pub fn number(text: &str) -> Result<i64> {
    let text = text.trim();
    let (sign, digits) = text.strip_prefix('-').map_or((1, text), |digits| (-1, digits));
    let parsed = match digits.strip_prefix("0x").or_else(|| digits.strip_prefix('$')) {
        Some(digits) => u32::from_str_radix(digits, 16),
        None => digits.parse(),
    };
    let size = parsed.ok().with_context(|| format!("`{text}` is not a number"))?;
    Ok(sign * i64::from(size))
}

/// Both ends count.
pub fn range(text: &str) -> Result<RangeInclusive<i64>> {
    let (first, last) = text.split_once("..").unwrap_or((text, text));
    let range = number(first)?..=number(last.trim_start_matches('='))?;
    ensure!(!range.is_empty(), "the range ends before it starts");
    Ok(range)
}

pub fn named_range(text: &str) -> Result<(String, RangeInclusive<i64>)> {
    let (name, values) = text.split_once('=').context("write it as NAME=FIRST..LAST")?;
    Ok((name.to_owned(), range(values)?))
}

/// Names joined by `+` or commas.
pub fn buttons(text: &str) -> Result<Buttons> {
    let named = text
        .split(['+', ','])
        .map(|name| Buttons::from_name(&name.trim().to_uppercase()));
    named
        .collect::<Option<Buttons>>()
        .context("the buttons are A, B, select, start, up, down, left and right")
}

/// One that may lie off screen.
pub fn far_point(text: &str) -> Result<[i32; 2]> {
    let (x, y) = text.split_once(',').context("write it as X,Y")?;
    let point = [number(x)?, number(y)?];
    ensure!(
        point.iter().all(|at| at.abs() <= 100_000),
        "that is more than 100,000 pixels away"
    );
    Ok(point.map(|at| at as i32))
}

pub fn point(text: &str) -> Result<[i32; 2]> {
    let point = far_point(text)?;
    ensure!(SCREEN.contains(point), "the screen is 256 by 240 pixels");
    Ok(point)
}

/// A part of the screen.
pub fn area(text: &str) -> Result<Rect> {
    let numbers: Vec<i64> = text.split(',').map(number).collect::<Result<_>>()?;
    let numbers: [i64; 4] = numbers.try_into().ok().context("write it as X,Y,WIDTH,HEIGHT")?;
    let [x, y, w, h] = numbers.map(|number| number.clamp(-1, 1000) as i32);
    let area = Rect { x, y, w, h };
    ensure!(
        w > 0 && h > 0 && SCREEN.union(area) == SCREEN,
        "it must lie within the screen, which is 256 by 240 pixels"
    );
    Ok(area)
}

/// A kind, or a kind and an id.
pub fn object(text: &str) -> Result<Object> {
    let numbered = text
        .rsplit_once(' ')
        .and_then(|(kind, id)| Some((kind, id.parse().ok()?)));
    let (kind, id) = numbered.unzip();
    let kind = kind.unwrap_or(text).trim().into();
    Ok(Object { kind, id })
}
