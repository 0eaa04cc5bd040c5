//! Numbers, ranges and buttons as they are written on the command line.

use std::ops::RangeInclusive;

use anyhow::{Context, Result, ensure};
use hitscope_core::Buttons;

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

pub fn point(text: &str) -> Result<[i32; 2]> {
    let (x, y) = text.split_once(',').context("write it as X,Y")?;
    let x = number(x)?;
    let y = number(y)?;
    ensure!(
        (0..256).contains(&x) && (0..240).contains(&y),
        "the screen is 256 by 240 pixels"
    );
    Ok([x as i32, y as i32])
}
