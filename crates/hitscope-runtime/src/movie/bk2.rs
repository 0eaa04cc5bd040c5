//! BizHawk's movies: a zip of a header and an input log whose first line names its columns.

use std::io::Cursor;

use anyhow::{Context, Result, bail, ensure};
use hitscope_core::{Buttons, Ports, PowerOn, RamFill, Region};
use serde_json::Value;

use super::{Movie, MovieFrame, is_pressed, key_and_value, lines};
use crate::files::{self, MOVIE_LIMIT};

const USUAL_KEY: &str = "#Power|Reset|#P1 Up|P1 Down|P1 Left|P1 Right|P1 Start|P1 Select|P1 B|P1 A|#P2 Up|P2 Down|P2 Left|P2 Right|P2 Start|P2 Select|P2 B|P2 A|";
const SETTINGS: &str = "SyncSettings.json";
const FROM_A_SAVE: &str = "the movie starts from a BizHawk save, which only BizHawk can load";

pub(super) fn parse(bytes: &[u8]) -> Result<Movie> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes))?;
    // These make a movie start from a save, whatever its header says.
    let is_save = |name: &str| {
        ["Core.bin", "CoreText.txt", "MovieSaveRam.bin"]
            .iter()
            .any(|save| name.starts_with(save))
    };
    ensure!(!archive.file_names().flatten().any(|name| is_save(&name)), FROM_A_SAVE);
    let has_settings = archive.index_for_name(SETTINGS).is_some();
    let mut member = |name: &str| -> Result<String> {
        let entry = archive
            .by_name(name)
            .with_context(|| format!("this is not a BK2 movie: it has no `{name}`"))?;
        let size = entry.size();
        Ok(files::text(&files::read_limited(entry, size, MOVIE_LIMIT)?).into_owned())
    };
    let mut movie = Movie::default();
    movie.power_on.ram = RamFill::Stripes;
    for (_, line) in lines(&member("Header.txt")?) {
        match key_and_value(line) {
            ("Platform", platform) => {
                ensure!(
                    platform.eq_ignore_ascii_case("NES"),
                    "the movie is for the {platform}, not the NES"
                )
            }
            ("StartsFromSavestate" | "StartsFromSaveRam", "True" | "1") => bail!(FROM_A_SAVE),
            ("PAL", "True" | "1") => movie.power_on.region = Some(Region::Pal),
            ("Core", core) if core.to_lowercase().starts_with("quick") => movie.power_on.ram = RamFill::Ones,
            ("SHA1", digits) => {
                let digits = digits.rsplit(':').next().unwrap_or(digits);
                movie.checksum = (0..digits.len())
                    .step_by(2)
                    .map(|at| u8::from_str_radix(digits.get(at..at + 2)?, 16).ok())
                    .collect();
            }
            _ => {}
        }
    }
    if has_settings {
        apply_settings(&mut movie.power_on, &member(SETTINGS)?).context(SETTINGS)?;
    }
    let log = member("Input Log.txt")?;
    let key = lines(&log)
        .find_map(|(_, line)| line.strip_prefix("LogKey:"))
        .unwrap_or(USUAL_KEY);
    let columns: Vec<&str> = key.split(['#', '|']).filter(|name| !name.is_empty()).collect();
    if key.contains("Zapper") {
        movie.power_on.ports = Ports::Zapper;
    } else if key.contains("P3 ") {
        movie.power_on.ports = Ports::FourScore;
    }
    for (number, line) in lines(&log).filter(|(_, line)| line.starts_with('|')) {
        movie.push(
            frame(line, &columns)
                .with_context(|| format!("line {number} of the input log does not match its LogKey"))?,
        )?;
    }
    Ok(movie)
}

/// Those of the core's settings that change how the console starts.
fn apply_settings(power_on: &mut PowerOn, text: &str) -> Result<()> {
    if text.trim().is_empty() {
        return Ok(());
    }
    let settings = &serde_json::from_str::<Value>(text)?["o"];
    let is_chosen = |number: u8, region: Region| {
        let chosen = &settings["RegionOverride"];
        *chosen == number
            || chosen
                .as_str()
                .is_some_and(|name| name.eq_ignore_ascii_case(region.name()))
    };
    let chosen = (1..)
        .zip([Region::Ntsc, Region::Pal, Region::Dendy])
        .find(|&(number, region)| is_chosen(number, region));
    power_on.region = chosen.map(|(_, region)| region).or(power_on.region);
    let pattern = settings["InitialWRamStatePattern"]
        .as_array()
        .map_or(&[][..], Vec::as_slice);
    let repeats = |bytes: &[u8]| {
        pattern.len() % bytes.len() == 0
            && pattern
                .iter()
                .zip(bytes.iter().cycle())
                .all(|(theirs, ours)| theirs == ours)
    };
    power_on.ram = match pattern {
        [] => power_on.ram,
        _ if repeats(&[0]) => RamFill::Zeros,
        _ if repeats(&[0xFF]) => RamFill::Ones,
        _ if repeats(&[0, 0, 0, 0, 0xFF, 0xFF, 0xFF, 0xFF]) => RamFill::Stripes,
        _ => bail!("the movie starts from a RAM pattern of its own, which is not supported"),
    };
    Ok(())
}

/// A button is one character, and an axis a number and a comma.
fn frame(line: &str, columns: &[&str]) -> Option<MovieFrame> {
    let (mut frame, mut letters) = (MovieFrame::default(), line.chars().filter(|&letter| letter != '|'));
    for &column in columns {
        let (player, name) = column
            .strip_prefix('P')
            .and_then(|rest| rest.split_once(' '))
            .unwrap_or(("", column));
        if let Some(axis) = name.strip_prefix("Zapper ") {
            let value: i64 = letters
                .by_ref()
                .take_while(|&letter| letter != ',')
                .collect::<String>()
                .trim()
                .parse()
                .ok()?;
            *if axis == "X" {
                &mut frame.input.zapper.x
            } else {
                &mut frame.input.zapper.y
            } = value.clamp(0, 255) as u8;
            continue;
        }
        let pressed = is_pressed(letters.next()?);
        match (name, player.parse::<usize>(), Buttons::from_name(&name.to_uppercase())) {
            ("Reset", ..) => frame.reset = pressed,
            ("Power", ..) => frame.power = pressed,
            ("Fire", ..) => frame.input.zapper.trigger = pressed,
            (_, Ok(player @ 1..=4), Some(button)) => frame.input.pads[player - 1].set(button, pressed),
            _ => {}
        }
    }
    Some(frame)
}
