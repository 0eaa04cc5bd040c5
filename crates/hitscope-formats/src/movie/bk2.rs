//! BizHawk's movies and TAStudio's projects: a zip of a header and an input log whose first line names its columns.

use std::io::{Cursor, Write};

use anyhow::{Context, Result, bail, ensure};
use hitscope_core::{Buttons, Ports, PowerOn, RamFill, Region};
use serde_json::{Value, json};

use super::bizhawk_timing::{Core, to_neshawk_rows};
use super::{DiskCommand, Movie, Origin, is_pressed, key_and_value, lines, one_line};
use crate::archive::{Archive, member, text_member};
use crate::{Game, MOST_FRAMES, Marker, MovieFrame, Subtitle, Take, files};

const HEADER: &str = "Header.txt";
const INPUT_LOG: &str = "Input Log.txt";
const SETTINGS: &str = "SyncSettings.json";
const MARKERS: &str = "Markers.txt";
const COMMENTS: &str = "Comments.txt";
const SUBTITLES: &str = "Subtitles.txt";
/// In the top left corner, for two seconds, in white.
const USUAL_SUBTITLE_STYLE: &str = "0 0 120 FFFFFFFF";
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

fn needed_member(archive: &mut Archive, name: &str) -> Result<String> {
    text_member(archive, name)?.with_context(|| format!("this is not a BK2 movie: it has no `{name}`"))
}

pub(super) fn parse(mut archive: Archive) -> Result<Movie> {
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
    if let Some(comments) = text_member(&mut archive, COMMENTS)? {
        movie.rest.credits.comments = lines(&comments).map(|(_, line)| read_comment(line)).collect();
    }
    if let Some(subtitles) = text_member(&mut archive, SUBTITLES)? {
        movie.rest.credits.subtitles = lines(&subtitles).filter_map(|(_, line)| read_subtitle(line)).collect();
    }
    Ok(movie)
}

/// One that BizHawk has imported from an FM2 keeps that format's key.
fn read_comment(line: &str) -> String {
    line.strip_prefix("comment ").unwrap_or(line).to_owned()
}

/// `subtitle FRAME X Y DURATION COLOUR TEXT`.
fn read_subtitle(line: &str) -> Option<Subtitle> {
    let words: Vec<&str> = line.splitn(7, ' ').collect();
    Some(Subtitle {
        frame: words.get(1)?.parse().ok()?,
        style: Some(words.get(2..6)?.join(" ")),
        text: (*words.get(6)?).to_owned(),
    })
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
            "neshawk" | "neshawk2" => movie.origin = Origin::BizHawk(Core::NesHawk),
            name if name.starts_with("quick") => {
                movie.origin = Origin::BizHawk(Core::QuickNes);
                movie.power_on.ram = RamFill::Ones;
            }
            _ => {}
        },
        ("SHA1" | "MD5", value) if movie.checksum.is_none() => {
            movie.checksum = hex::decode(value.rsplit(':').next().unwrap_or(value)).ok();
        }
        ("Author", name) => movie.rest.credits.author = name.to_owned(),
        ("rerecordCount", count) => movie.rest.credits.rerecords = count.parse().unwrap_or(0),
        _ => {}
    }
    Ok(())
}

/// Those of the core's settings that change how the console starts.
fn read_settings(power_on: &mut PowerOn, text: &str) -> Result<()> {
    if text.trim().is_empty() {
        return Ok(());
    }
    // BizHawk's reader takes hexadecimal numbers too, as JSON5 does.
    let settings = &json5::from_str::<Value>(text)?["o"];
    let controls = &settings["Controls"];
    if controls["NesRightPort"] == "Zapper" {
        power_on.ports = Ports::Zapper;
    } else if controls["NesLeftPort"] == "FourScore" {
        power_on.ports = Ports::FourScore;
    }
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

/// The key of a log that has none, as BizHawk makes it from the core's controls. `console` is a row's first group.
fn implied_key(movie: &Movie, console: &str) -> String {
    let mut key = match movie.origin {
        Origin::BizHawk(Core::QuickNes) => "#Reset|Power|FDS Eject|",
        _ => "#Power|Reset|FDS Eject|",
    }
    .to_owned();
    for side in 0..console.len() {
        key += &format!("FDS Insert {side}|");
    }
    let mut key: String = key.split_inclusive('|').take(console.len()).collect();
    key += &pads_key(movie.power_on.ports);
    key
}

fn read_input_log(movie: &mut Movie, log: &str) -> Result<()> {
    let rows = || lines(log).filter(|(_, line)| line.starts_with('|'));
    let written_key = lines(log).find_map(|(_, line)| line.strip_prefix("LogKey:"));
    let mut key = written_key.unwrap_or("").trim().to_owned();
    if key.is_empty() {
        let first_group = rows().next().and_then(|(_, row)| row.split('|').nth(1));
        key = implied_key(movie, first_group.unwrap_or(""));
    } else if !key.contains("P2 ") {
        // Rows may have a pad that the key has not.
        key += &pad_key(2);
    }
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
    for (number, line) in rows() {
        let mut frame = read_row(movie, line, &columns).with_context(|| format!("line {number} of the input log"))?;
        if movie.origin == Origin::BizHawk(Core::NesHawk) {
            renumber_pads(&mut frame, movie.power_on.ports);
        }
        movie.push(frame)?;
    }
    Ok(())
}

/// NESHawk numbers a Four Score's pads port by port, where the console alternates. It is the same change both ways.
fn renumber_pads(frame: &mut MovieFrame, ports: Ports) {
    if ports == Ports::FourScore {
        frame.input.pads.swap(1, 2);
    }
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
        let has_ended_group = row.starts_with('|');
        row = row.trim_start_matches('|');
        // The key may name pads that are not plugged in.
        if row.is_empty() && has_ended_group && column.starts_with('P') && !column.starts_with("P1") {
            break;
        }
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

fn pad_key(player: usize) -> String {
    let mut key = "#".to_owned();
    for (name, ..) in BUTTONS {
        key += &format!("P{player} {name}|");
    }
    key
}

fn pads_key(ports: Ports) -> String {
    let mut key: String = (1..=ports.pad_count()).map(pad_key).collect();
    if ports == Ports::Zapper {
        key += "#P2 Zapper X|P2 Zapper Y|P2 Fire|";
    }
    key
}

fn write_row(log: &mut String, mut row: MovieFrame, ports: Ports) {
    renumber_pads(&mut row, ports);
    let shown = |letter: char, is_down: bool| if is_down { letter } else { '.' };
    log.extend(['|', shown('P', row.power), shown('r', row.reset), '|']);
    for pad in &row.input.pads[..ports.pad_count()] {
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
        Ports::Controllers | Ports::Microphone => ("ControllerNES", "ControllerNES"),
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
        format!("GameName {}", one_line(&game.info.name)),
        format!("SHA1 {}", hex::encode_upper(game.info.sha1)),
        format!("Author {}", one_line(&take.credits.author)),
        format!("rerecordCount {}", take.credits.rerecords),
    ];
    if region == Region::Pal {
        header.push("PAL 1".into());
    }
    if take.start.battery.is_some() {
        header.push("StartsFromSaveRam True".into());
    }
    let mut log = format!("[Input]\r\nLogKey:#Power|Reset|{}\r\n", pads_key(power_on.ports));
    for row in to_neshawk_rows(&take.frames, &game.rom) {
        write_row(&mut log, row, power_on.ports);
    }
    log += "[/Input]\r\n";

    let mut comments = String::new();
    for comment in &take.credits.comments {
        comments += &format!("{}\r\n", one_line(comment));
    }
    let mut subtitles = String::new();
    for Subtitle { frame, text, style } in &take.credits.subtitles {
        let style = style.as_deref().unwrap_or(USUAL_SUBTITLE_STYLE);
        subtitles += &one_line(&format!("subtitle {frame} {style} {text}"));
        subtitles += "\r\n";
    }

    let mut members = vec![
        (HEADER, (header.join("\r\n") + "\r\n").into_bytes()),
        (SETTINGS, settings(power_on, region).to_string().into_bytes()),
        (INPUT_LOG, log.into_bytes()),
        (COMMENTS, comments.into_bytes()),
        (SUBTITLES, subtitles.into_bytes()),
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
