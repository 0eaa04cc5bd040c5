//! FCEUX's movies, as text or binary, and the input of its TAS Editor's projects.

use std::fmt::Write;

use anyhow::{Context, Result, bail, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use hitscope_core::{Buttons, Ports, RamFill, Region, Zapper};

use super::{DiskCommand, Movie, Origin, fceux_timing, is_pressed, key_and_value, lines, lost_blanking, one_line};
use crate::{Credits, Game, MovieFrame, Subtitle, Take, files};

const LETTERS: &str = "RLDUTSBA";
const RESET: u8 = 1;
const POWER: u8 = 2;
const TOGGLE_DISK: u8 = 4;
const CHOOSE_SIDE: u8 = 8;
const NO_DEVICE: u8 = 0;
const PAD: u8 = 1;
const ZAPPER: u8 = 2;

/// What the header says about how to read the input.
struct Layout {
    has_version: bool,
    is_binary: bool,
    /// What follows this many input lines is TAS Editor's own data.
    length: Option<usize>,
    devices: [u8; 2],
}

pub(super) fn parse(bytes: &[u8]) -> Result<Movie> {
    let mut movie = Movie {
        trusts_header: true,
        ..Movie::default()
    };
    movie.power_on.ram = RamFill::Stripes;
    let mut layout = Layout {
        has_version: false,
        is_binary: false,
        length: None,
        devices: [PAD; 2],
    };
    let text = files::text(bytes);
    let mut numbered = lines(&text).peekable();
    while let Some((number, line)) = numbered.next_if(|(_, line)| !line.starts_with('|')) {
        read_header_line(&mut movie, &mut layout, line).with_context(|| format!("line {number}"))?;
    }
    ensure!(
        layout.has_version,
        "this is not an FM2, BK2, MMO or take: it has no `version` line"
    );
    if movie.origin == Origin::Fceux {
        // FCEUX plays `palFlag 0` at NTSC timing, whatever the ROM's header says.
        movie.power_on.region.get_or_insert(Region::Ntsc);
    }
    if layout.is_binary {
        read_binary_input(&mut movie, &layout, bytes)?;
    } else {
        for (number, line) in numbered {
            if layout.length.is_some_and(|length| movie.frames.len() >= length.max(1)) {
                break;
            }
            read_input_line(&mut movie, line).with_context(|| format!("line {number}"))?;
        }
    }
    // FCEUX spends the first line on power-on.
    let after_power_on = movie.frames.get(1..).unwrap_or_default();
    let (frames, frames_of_lines) = match movie.origin {
        Origin::Fceux => fceux_timing::to_frames(after_power_on),
        _ => (after_power_on.to_vec(), Vec::new()),
    };
    for (frame, _) in &mut movie.disk_commands {
        let line = frame.saturating_sub(1);
        *frame = frames_of_lines.get(line as usize).copied().unwrap_or(line);
    }
    movie.frames = frames;
    Ok(movie)
}

fn read_header_line(movie: &mut Movie, layout: &mut Layout, line: &str) -> Result<()> {
    let power_on = &mut movie.power_on;
    match key_and_value(line) {
        ("version", version) => {
            ensure!(version == "3", "only version 3 of the FM2 format exists");
            layout.has_version = true;
        }
        ("binary", "1" | "true") => layout.is_binary = true,
        ("length", count) => layout.length = count.parse().ok(),
        // A movie with no guid, or one of zeros, is not from FCEUX: it has our own timing.
        ("guid", guid) if guid.chars().any(|digit| !matches!(digit, '0' | '-')) => movie.origin = Origin::Fceux,
        ("savestate", _) => bail!("the movie starts from an FCEUX savestate, which only FCEUX can load"),
        ("saveram", value) => {
            let save = read_save(value).context("the movie's `saveram` is damaged")?;
            if !save.is_empty() {
                movie.rest.start.set_battery(save);
            }
        }

        ("port0", "2") => bail!("a Zapper in the first port is not supported"),
        ("port0", "0") => layout.devices[0] = NO_DEVICE,
        ("port1", "0") => layout.devices[1] = NO_DEVICE,
        ("port1", "2") if power_on.ports != Ports::FourScore => {
            power_on.ports = Ports::Zapper;
            layout.devices[1] = ZAPPER;
        }
        ("palFlag", "1" | "true") => power_on.region = Some(Region::Pal),
        ("ntscFlag", "1") => power_on.region = Some(Region::Ntsc),
        ("dendyFlag", "1") => power_on.region = Some(Region::Dendy),
        ("fourscore", "1" | "true") => power_on.ports = Ports::FourScore,
        ("microphone", "1" | "true") if power_on.ports == Ports::Controllers => power_on.ports = Ports::Microphone,
        ("RAMInitOption", "1") => power_on.ram = RamFill::Ones,
        ("RAMInitOption", "2") => power_on.ram = RamFill::Zeros,
        ("RAMInitOption", "3") => bail!("the movie starts from FCEUX's random RAM, which cannot be reproduced"),
        ("romChecksum", value) => movie.checksum = read_bytes(value).filter(|_| value.starts_with("base64:")),
        _ => read_credit(&mut movie.rest.credits, line),
    }
    Ok(())
}

fn read_credit(credits: &mut Credits, line: &str) {
    let (key, value) = key_and_value(line);
    match (key, key_and_value(value)) {
        ("rerecordCount", _) => credits.rerecords = value.parse().unwrap_or(0),
        ("comment", ("author", name)) if credits.author.is_empty() => credits.author = name.to_owned(),
        ("comment", _) => credits.comments.push(value.to_owned()),
        ("subtitle", (frame, text)) => credits.subtitles.push(Subtitle {
            frame: frame.parse().unwrap_or(0),
            text: text.to_owned(),
            style: None,
        }),
        _ => {}
    }
}

fn read_bytes(value: &str) -> Option<Vec<u8>> {
    match value.strip_prefix("base64:") {
        Some(digits) => BASE64_STANDARD.decode(digits).ok(),
        None => hex::decode(value.strip_prefix("0x")?).ok(),
    }
}

/// A word that says whether there is a battery, then each saved memory after its length.
fn read_save(value: &str) -> Option<Vec<u8>> {
    let bytes = read_bytes(value)?;
    let mut rest = bytes.get(4..)?;
    let mut save = Vec::new();
    while let Some((length, after)) = rest.split_first_chunk() {
        rest = after;
        save.extend(rest.split_off(..u32::from_le_bytes(*length) as usize)?);
    }
    Some(save)
}

/// Notes the command's part for the disk drive, and returns the rest.
fn frame_with_command(movie: &mut Movie, command: u8) -> MovieFrame {
    for (bit, disk_command) in [
        (TOGGLE_DISK, DiskCommand::Toggle),
        (CHOOSE_SIDE, DiskCommand::ChooseNext),
    ] {
        if command & bit != 0 {
            movie.note_disk_command(disk_command);
        }
    }
    MovieFrame {
        reset: command & RESET != 0,
        power: command & POWER != 0,
        ..MovieFrame::default()
    }
}

/// The right mouse button fires away from the screen.
fn zapper(x: i64, y: i64, mouse_buttons: i64) -> Zapper {
    let y = if mouse_buttons & 2 != 0 { 255 } else { y };
    Zapper {
        x: x.clamp(0, 255) as u8,
        y: y.clamp(0, 255) as u8,
        trigger: mouse_buttons != 0,
    }
}

fn pad_count(ports: Ports) -> usize {
    if ports == Ports::FourScore { 4 } else { 2 }
}

fn read_input_line(movie: &mut Movie, line: &str) -> Result<()> {
    if line.starts_with("comment") || line.starts_with("subtitle") {
        read_credit(&mut movie.rest.credits, line);
        return Ok(());
    }
    let line = line
        .strip_prefix('|')
        .context("this is not an input line, which starts with `|`")?;
    let mut fields = line.split('|');
    let command = fields.next().and_then(|field| field.trim().parse().ok());
    let mut frame = frame_with_command(movie, command.context("an input line looks like `|0|RLDUTSBA|||`")?);
    let ports = movie.power_on.ports;
    for pad in 0..pad_count(ports) {
        let field = fields.next().context("the input line is cut short")?;
        if pad == 1 && ports == Ports::Zapper {
            let numbers: Vec<i64> = field.split_whitespace().map(str::parse).collect::<Result<_, _>>()?;
            let [x, y, mouse_buttons, ..] = numbers[..] else {
                bail!("a Zapper's input is x, y and the trigger");
            };
            frame.input.zapper = zapper(x, y, mouse_buttons);
            continue;
        }
        ensure!(
            matches!(field.chars().count(), 0 | 8),
            "a controller's input is 8 characters, as in `{LETTERS}`"
        );
        let bits = field
            .chars()
            .fold(0, |bits, letter| bits << 1 | u8::from(is_pressed(letter)));
        frame.input.pads[pad] = Buttons::from_bits_retain(bits);
    }
    let expansion = fields.next().unwrap_or("");
    ensure!(
        !expansion.chars().any(is_pressed),
        "the movie uses a Famicom expansion device, which is not supported"
    );
    movie.push(frame)
}

/// After a `|` that starts a line, each frame is its command, then a byte for each pad or twelve for a Zapper.
fn read_binary_input(movie: &mut Movie, layout: &Layout, bytes: &[u8]) -> Result<()> {
    let bar = bytes.windows(2).position(|pair| matches!(pair, [b'\n' | b'\r', b'|']));
    let records = bar.map_or(&[][..], |bar| &bytes[bar + 2..]);
    let devices = if movie.power_on.ports == Ports::FourScore {
        &[PAD; 4][..]
    } else {
        &layout.devices
    };
    let size_of = |device: u8| [0, 1, 12][usize::from(device)];
    let record_size = 1 + devices.iter().map(|&device| size_of(device)).sum::<usize>();
    let length = layout.length.unwrap_or(records.len().div_ceil(record_size));
    ensure!(
        length <= records.len() / record_size,
        "the movie's binary input is cut short"
    );
    for record in records.chunks_exact(record_size).take(length) {
        let mut frame = frame_with_command(movie, record[0]);
        let mut at = 1;
        for (port, &device) in devices.iter().enumerate() {
            match device {
                PAD => frame.input.pads[port] = Buttons::from_bits_retain(record[at]),
                ZAPPER => frame.input.zapper = zapper(record[at].into(), record[at + 1].into(), record[at + 2].into()),
                _ => {}
            }
            at += size_of(device);
        }
        movie.push(frame)?;
    }
    Ok(())
}

pub(super) fn write(take: &Take, game: &Game) -> String {
    let mut text = String::new();
    for (key, value) in header(take, game) {
        let _ = writeln!(text, "{key} {}", one_line(&value));
    }
    for line in fceux_timing::to_lines(&lost_blanking::without_added_frames(take, &game.rom)) {
        write_input_line(&mut text, line, take.start.power_on.ports);
    }
    text
}

fn header(take: &Take, game: &Game) -> Vec<(&'static str, String)> {
    let power_on = take.start.power_on;
    let region = power_on.region.unwrap_or(game.rom.region);
    let flag = |is_set: bool| u8::from(is_set).to_string();
    let second_device = if power_on.ports == Ports::Zapper { ZAPPER } else { PAD };
    let ram_option = match power_on.ram {
        RamFill::Stripes => "0",
        RamFill::Ones => "1",
        RamFill::Zeros => "2",
    };
    let mut header = vec![
        ("version", "3".to_owned()),
        ("emuVersion", "20605".into()),
        ("rerecordCount", take.credits.rerecords.to_string()),
        ("palFlag", flag(region == Region::Pal)),
        ("romFilename", game.info.name.clone()),
        (
            "romChecksum",
            format!("base64:{}", BASE64_STANDARD.encode(game.info.md5)),
        ),
        (
            "guid",
            format!("{:08X}-0000-4000-8000-{:012X}", game.rom.crc32, take.end()),
        ),
        ("fourscore", flag(power_on.ports == Ports::FourScore)),
        ("port0", PAD.to_string()),
        ("port1", second_device.to_string()),
        ("port2", NO_DEVICE.to_string()),
        ("NewPPU", "1".into()),
        ("RAMInitOption", ram_option.into()),
    ];
    if power_on.ports == Ports::Microphone {
        header.push(("microphone", flag(true)));
    }
    // FCEUX does not know this key, so `MovieFormat::export` refuses such a play.
    if region == Region::Dendy {
        header.push(("dendyFlag", flag(true)));
    }
    let credits = &take.credits;
    if !credits.author.is_empty() {
        header.push(("comment", format!("author {}", credits.author)));
    }
    for comment in &credits.comments {
        header.push(("comment", comment.clone()));
    }
    for subtitle in &credits.subtitles {
        header.push(("subtitle", format!("{} {}", subtitle.frame, subtitle.text)));
    }
    if let Some(save) = &take.start.battery {
        let stored = [&1_u32.to_le_bytes()[..], &(save.len() as u32).to_le_bytes(), save].concat();
        header.push(("saveram", format!("base64:{}", BASE64_STANDARD.encode(stored))));
    }
    header
}

fn write_input_line(text: &mut String, line: MovieFrame, ports: Ports) {
    let command = u8::from(line.reset) * RESET + u8::from(line.power) * POWER;
    let _ = write!(text, "|{command}|");
    for (index, pad) in line.input.pads.iter().enumerate().take(pad_count(ports)) {
        if index == 1 && ports == Ports::Zapper {
            let Zapper { x, y, trigger } = line.input.zapper;
            let _ = write!(text, "{x:03} {y:03} {} 0 0", u8::from(trigger));
        } else {
            for (place, letter) in LETTERS.chars().enumerate() {
                let is_down = pad.bits() << place & 0x80 != 0;
                text.push(if is_down { letter } else { '.' });
            }
        }
        text.push('|');
    }
    text.push_str("|\n");
}
