//! FCEUX's `.cht` files. A line is `[S][C][:]address:value[:compare]:name`, where the first colon turns the cheat off.

use anyhow::{Context, Result};
use hitscope_core::Cheat;

/// `None` for a cheat that is off.
fn of_line(line: &str) -> Result<Option<Cheat>> {
    let rest = line.strip_prefix('S').unwrap_or(line);
    // An address has four digits, and may itself begin with a C.
    let is_flag = |after: &&str| after.find(':') != Some(3);
    let compared = rest.strip_prefix('C').filter(is_flag);
    let rest = compared.unwrap_or(rest);
    if rest.starts_with(':') {
        return Ok(None);
    }
    let count = if compared.is_some() { 3 } else { 2 };
    let numbers: Vec<&str> = rest.split(':').take(count).collect();
    Ok(Some(numbers.join(":").parse()?))
}

/// The cheats that are on.
pub fn parse_cheats(text: &str) -> Result<Vec<Cheat>> {
    let mut cheats = Vec::new();
    for (number, line) in (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty()) {
        cheats.extend(of_line(line.trim()).with_context(|| format!("line {number}"))?);
    }
    Ok(cheats)
}

#[test]
fn cheats_that_are_off_are_left_out() {
    let cheats =
        parse_cheats("075a:09:Lives: nine\r\n:0079:01:off\r\nSCc123:ea:ce:bank\n\nSC:9000:01:02:off\nSC000:05:x")
            .unwrap();
    let expected = ["075A:09", "C123:EA:CE", "C000:05"].map(|code| code.parse().unwrap());
    assert_eq!(cheats, expected);
    assert!(format!("{:#}", parse_cheats("\nlives").unwrap_err()).starts_with("line 2"));
}
