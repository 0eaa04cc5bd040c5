//! BizHawk's movies and TAStudio's projects: a zip of a header and an input log whose first line names its columns.

use std::io::{Cursor, Write};

use anyhow::{Context, Result, bail, ensure};
use hitscope_core::{Buttons, Ports, PowerOn, RamFill, Region};
use serde_json::{Value, json};
use zip::ZipArchive;

use super::bizhawk_timing::{Core, to_neshawk_rows};
use super::{DiskCommand, Movie, Origin, is_pressed, key_and_value, lines};
use crate::files::{self, MOVIE_LIMIT};
use crate::{Game, MOST_FRAMES, Marker, MovieFrame, Take};

const HEADER: &str = "Header.txt";
const INPUT_LOG: &str = "Input Log.txt";
const SETTINGS: &str = "SyncSettings.json";
const MARKERS: &str = "Markers.txt";
const BATTERY: &str = "MovieSaveRam.bin";
const FROM_A_SAVE: &str = "the movie starts from a BizHawk savestate, which only BizHawk can load";
/// In the order of a pad's columns.
const BUTTONS: [(&str, char, Buttons); 8] = [
    ("Up", 'U', Buttons::UP),
    ("Down", 'D', Buttons::DOWN),
    ("Left", 'L', Buttons::LEFT),
    ("Right", 'R', Buttons::RIGHT),
    ("Start", 'S', Buttons::START),
    ("Select", 's', Buttons::SELECT),
    ("B", 'B', Buttons::B),
    ("A", 'A', Buttons::A),
];
/// By their number in the setting `RegionOverride`.
const REGIONS: [(u8, Region); 3] = [(1, Region::Ntsc), (2, Region::Pal), (3, Region::Dendy)];
const RAM_PATTERNS: [(&[u8], RamFill); 3] = [
    (&[0], RamFill::Zeros),
    (&[0xFF], RamFill::Ones),
    (&[0, 0, 0, 0, 0xFF, 0xFF, 0xFF, 0xFF], RamFill::Stripes),
];

type Archive<'a> = ZipArchive<Cursor<&'a [u8]>>;

fn member(archive: &mut Archive, name: &str) -> Result<Option<Vec<u8>>> {
    let Some(index) = archive.index_for_name(name) else {
        return Ok(None);
    };
    let entry = archive.by_index(index)?;
    let size = entry.size();
    files::read_limited(entry, size, MOVIE_LIMIT).map(Some)
}

fn text_member(archive: &mut Archive, name: &str) -> Result<Option<String>> {
    Ok(member(archive, name)?.map(|bytes| files::text(&bytes).into_owned()))
}

fn needed_member(archive: &mut Archive, name: &str) -> Result<String> {
    text_member(archive, name)?.with_context(|| format!("this is not a BK2 movie: it has no `{name}`"))
}

pub(super) fn parse(bytes: &[u8]) -> Result<Movie> {
    let mut archive = ZipArchive::new(Cursor::new(bytes))?;
    // These make a movie start from a savestate, whatever its header says.
    let is_state = |name: &str| name.starts_with("Core.bin") || name.starts_with("CoreText.txt");
    ensure!(!archive.file_names().flatten().any(|name| is_state(&name)), FROM_A_SAVE);

    let mut movie = Movie {
        trusts_header: true,
        ..Movie::default()
    };
    movie.power_on.ram = RamFill::Stripes;
    if let Some(save) = read_battery(&mut archive).context(BATTERY)? {
        movie.rest.start.set_battery(save);
    }
    for (_, line) in lines(&needed_member(&mut archive, HEADER)?) {
        read_header_line(&mut movie, line)?;
    }
    if let Some(settings) = text_member(&mut archive, SETTINGS)? {
        read_settings(&mut movie.power_on, &settings).context(SETTINGS)?;
    }
    read_input_log(&mut movie, &needed_member(&mut archive, INPUT_LOG)?)?;
    if let Some(markers) = text_member(&mut archive, MARKERS)? {
        movie.rest.markers = lines(&markers).filter_map(|(_, line)| read_marker(line)).collect();
    }
    Ok(movie)
}

/// Newer BizHawks compress it a second time, with Zstandard.
fn read_battery(archive: &mut Archive) -> Result<Option<Vec<u8>>> {
    const ZSTANDARD: [u8; 4] = [0x28, 0xB5, 0x2F, 0xFD];

    let stored = match member(archive, BATTERY)? {
        Some(bytes) => Some(bytes),
        None => member(archive, &format!("{BATTERY}.zst"))?,
    };
    match stored {
        Some(packed) if packed.starts_with(&ZSTANDARD) => {
            let decoder = ruzstd::decoding::StreamingDecoder::new(&packed[..])?;
            files::read_limited(decoder, 0, files::ROM_LIMIT).map(Some)
        }
        plain => Ok(plain),
    }
}

fn read_header_line(movie: &mut Movie, line: &str) -> Result<()> {
    match key_and_value(line) {
        ("Platform", platform) => {
            ensure!(
                platform.eq_ignore_ascii_case("NES"),
                "the movie is for the {platform}, not the NES"
            );
        }
        ("StartsFromSavestate", "True" | "1") => bail!(FROM_A_SAVE),
        ("StartsFromSaveRam", "True" | "1") => {
            ensure!(
                movie.rest.start.battery.is_some(),
                "the movie starts from a BizHawk save, but has no `{BATTERY}`"
            );
        }
        ("PAL", "True" | "1") => movie.power_on.region = Some(Region::Pal),
        ("Core", name) => match name.to_lowercase().as_str() {
            "subneshawk" => bail!("the movie is for SubNESHawk, whose rows are controller reads and not frames"),
            "neshawk" => movie.origin = Origin::BizHawk(Core::NesHawk),
            name if name.starts_with("quick") => {
                movie.origin = Origin::BizHawk(Core::QuickNes);
                movie.power_on.ram = RamFill::Ones;
            }
            _ => {}
        },
        ("SHA1", value) => movie.checksum = hex::decode(value.rsplit(':').next().unwrap_or(value)).ok(),
        _ => {}
    }
    Ok(())
}

/// Those of the core's settings that change how the console starts.
fn read_settings(power_on: &mut PowerOn, text: &str) -> Result<()> {
    if text.trim().is_empty() {
        return Ok(());
    }
    let settings = &serde_json::from_str::<Value>(text)?["o"];
    let chosen = &settings["RegionOverride"];
    for (number, region) in REGIONS {
        let is_named = chosen
            .as_str()
            .is_some_and(|name| name.eq_ignore_ascii_case(region.name()));
        if *chosen == number || is_named {
            power_on.region = Some(region);
        }
    }
    let pattern = settings["InitialWRamStatePattern"]
        .as_array()
        .map_or(&[][..], Vec::as_slice);
    if pattern.is_empty() {
        return Ok(());
    }
    let repeats = |bytes: &[u8]| {
        let is_equal = pattern
            .iter()
            .zip(bytes.iter().cycle())
            .all(|(theirs, ours)| theirs == ours);
        is_equal && pattern.len() % bytes.len() == 0
    };
    let known = RAM_PATTERNS.into_iter().find(|(bytes, _)| repeats(bytes));
    let (_, fill) = known.context("the movie starts from a RAM pattern of its own, which is not supported")?;
    power_on.ram = fill;
    Ok(())
}

/// A frame, a tab and a note.
fn read_marker(line: &str) -> Option<Marker> {
    let (frame, note) = key_and_value(line);
    let frame = frame.parse().ok().filter(|&frame| frame < MOST_FRAMES as u64)?;
    Some(Marker {
        frame,
        note: note.to_owned(),
        fixed: false,
    })
}

fn read_input_log(movie: &mut Movie, log: &str) -> Result<()> {
    let usual_key = log_key(Ports::Controllers);
    let key = lines(log)
        .find_map(|(_, line)| line.strip_prefix("LogKey:"))
        .unwrap_or(&usual_key);
    let columns: Vec<&str> = key.split(['#', '|']).filter(|name| !name.is_empty()).collect();
    ensure!(
        !key.contains("P1 Zapper"),
        "a Zapper in the first port is not supported"
    );
    if key.contains("Zapper") {
        movie.power_on.ports = Ports::Zapper;
    } else if key.contains("P3 ") {
        movie.power_on.ports = Ports::FourScore;
    }
    for (number, line) in lines(log).filter(|(_, line)| line.starts_with('|')) {
        let frame = read_row(movie, line, &columns).with_context(|| format!("line {number} of the input log"))?;
        movie.push(frame)?;
    }
    Ok(())
}

/// Takes an axis, which is a number and a comma, off the front of a row.
fn next_axis(row: &mut &str) -> Option<i64> {
    let (number, rest) = row.split_once(',')?;
    let value = number.trim().parse().ok()?;
    *row = rest;
    Some(value)
}

fn read_row(movie: &mut Movie, line: &str, columns: &[&str]) -> Result<MovieFrame> {
    const MISMATCH: &str = "it does not match the LogKey";

    let mut frame = MovieFrame::default();
    let mut row = line;
    for &column in columns {
        row = row.trim_start_matches('|');
        let (player, name) = column
            .strip_prefix('P')
            .and_then(|rest| rest.split_once(' '))
            .unwrap_or(("", column));
        // Axes come first in their group, so a number here is this column's.
        match (name, next_axis(&mut row)) {
            ("Zapper X", value) => frame.input.zapper.x = value.context(MISMATCH)?.clamp(0, 255) as u8,
            ("Zapper Y", value) => frame.input.zapper.y = value.context(MISMATCH)?.clamp(0, 255) as u8,
            (_, Some(_)) => bail!("the movie has the axis `{column}`, which is not supported"),
            (_, None) => {
                let mut letters = row.chars();
                let letter = letters.next().context(MISMATCH)?;
                row = letters.as_str();
                if let Some(command) = disk_command(column).filter(|_| is_pressed(letter)) {
                    movie.note_disk_command(command);
                } else if is_pressed(letter) && !press(&mut frame, player, name) {
                    bail!("the movie presses `{column}`, which is not supported");
                }
            }
        }
    }
    Ok(frame)
}

fn disk_command(column: &str) -> Option<DiskCommand> {
    match column.strip_prefix("FDS ")? {
        "Eject" => Some(DiskCommand::Eject),
        other => other.strip_prefix("Insert ")?.parse().ok().map(DiskCommand::Insert),
    }
}

/// Returns whether the button is known.
fn press(frame: &mut MovieFrame, player: &str, name: &str) -> bool {
    match (name, player.parse::<usize>(), Buttons::from_name(&name.to_uppercase())) {
        ("Reset", ..) => frame.reset = true,
        ("Power", ..) => frame.power = true,
        ("Fire", ..) => frame.input.zapper.trigger = true,
        (_, Ok(player @ 1..=4), Some(button)) => frame.input.pads[player - 1].insert(button),
        _ => return false,
    }
    true
}

fn pad_count(ports: Ports) -> usize {
    match ports {
        Ports::Zapper => 1,
        Ports::Controllers => 2,
        Ports::FourScore => 4,
    }
}

fn log_key(ports: Ports) -> String {
    let mut key = "#Power|Reset|".to_owned();
    for player in 1..=pad_count(ports) {
        key.push('#');
        for (name, ..) in BUTTONS {
            key += &format!("P{player} {name}|");
        }
    }
    if ports == Ports::Zapper {
        key += "#P2 Zapper X|P2 Zapper Y|P2 Fire|";
    }
    key
}

fn write_row(log: &mut String, row: MovieFrame, ports: Ports) {
    let shown = |letter: char, is_down: bool| if is_down { letter } else { '.' };
    log.extend(['|', shown('P', row.power), shown('r', row.reset), '|']);
    for pad in &row.input.pads[..pad_count(ports)] {
        log.extend(BUTTONS.map(|(_, letter, button)| shown(letter, pad.contains(button))));
        log.push('|');
    }
    if ports == Ports::Zapper {
        let zapper = row.input.zapper;
        *log += &format!("{:5},{:5},{}|", zapper.x, zapper.y, shown('F', zapper.trigger));
    }
    log.push_str("\r\n");
}

fn settings(power_on: PowerOn, region: Region) -> Value {
    let (left, right) = match power_on.ports {
        Ports::Controllers => ("ControllerNES", "ControllerNES"),
        Ports::FourScore => ("FourScore", "FourScore"),
        Ports::Zapper => ("ControllerNES", "Zapper"),
    };
    let region_number = REGIONS
        .iter()
        .find(|(_, known)| *known == region)
        .map(|(number, _)| number);
    let pattern = RAM_PATTERNS
        .iter()
        .find(|(_, fill)| *fill == power_on.ram)
        .map(|(bytes, _)| bytes);
    json!({ "o": {
        "$type": "BizHawk.Emulation.Cores.Nintendo.NES.NES+NESSyncSettings, BizHawk.Emulation.Cores",
        "RegionOverride": region_number,
        "Controls": { "Famicom": false, "NesLeftPort": left, "NesRightPort": right },
        "InitialWRamStatePattern": pattern,
    }})
}

/// A movie for NESHawk, the more exact of BizHawk's cores.
pub(super) fn write(take: &Take, game: &Game) -> Result<Vec<u8>> {
    let power_on = take.start.power_on;
    let region = power_on.region.unwrap_or(game.rom.region);
    let mut header = vec![
        "MovieVersion BizHawk v2.0.0".to_owned(),
        "Platform NES".into(),
        "Core NesHawk".into(),
        format!("GameName {}", game.info.name.replace(char::is_control, " ")),
        format!("SHA1 {}", hex::encode_upper(game.info.sha1)),
        "rerecordCount 0".into(),
    ];
    if region == Region::Pal {
        header.push("PAL 1".into());
    }
    if take.start.battery.is_some() {
        header.push("StartsFromSaveRam True".into());
    }
    let mut log = format!("[Input]\r\nLogKey:{}\r\n", log_key(power_on.ports));
    for row in to_neshawk_rows(&take.frames, &game.rom) {
        write_row(&mut log, row, power_on.ports);
    }
    log += "[/Input]\r\n";

    let mut members = vec![
        (HEADER, (header.join("\r\n") + "\r\n").into_bytes()),
        (SETTINGS, settings(power_on, region).to_string().into_bytes()),
        (INPUT_LOG, log.into_bytes()),
    ];
    if let Some(save) = &take.start.battery {
        members.push((BATTERY, save.to_vec()));
    }
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in members {
        archive.start_file(name, zip::write::SimpleFileOptions::default())?;
        archive.write_all(&bytes)?;
    }
    Ok(archive.finish()?.into_inner())
}
