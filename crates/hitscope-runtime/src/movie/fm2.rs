//! FCEUX's text movies. FCEUX spends a frame at power-on, so the first input line is dropped.

use std::fmt::Write;

use anyhow::{Context, Result, bail, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use hitscope_core::{Buttons, Ports, RamFill, Region, Zapper};

use super::{Movie, MovieFrame, is_pressed, key_and_value, lines};
use crate::Game;

const LETTERS: &str = "RLDUTSBA";

pub(super) fn parse(text: &str) -> Result<Movie> {
    let mut movie = Movie::default();
    movie.power_on.ram = RamFill::Stripes;
    let (mut has_version, mut has_input) = (false, false);
    // With a `length`, what follows that many input lines is TAS Editor's own data.
    let mut length = None;
    for (number, line) in lines(text) {
        if has_input && length == Some(movie.frames.len() + 1) {
            break;
        }
        let read = match line.strip_prefix('|') {
            Some(_) if !has_version => break,
            Some(fields) => frame(fields, movie.power_on.ports).and_then(|frame| {
                if std::mem::replace(&mut has_input, true) {
                    movie.push(frame)
                } else {
                    Ok(())
                }
            }),
            None if has_input && !line.starts_with("comment") && !line.starts_with("subtitle") => {
                bail!("line {number}: this is not an input line, which starts with `|`")
            }
            None => {
                has_version |= key_and_value(line).0 == "version";
                length = length.or(line.strip_prefix("length ").and_then(|count| count.trim().parse().ok()));
                header(&mut movie, key_and_value(line))
            }
        };
        read.with_context(|| format!("line {number}"))?;
    }
    ensure!(has_version, "this is not an FM2 or BK2 movie: it has no `version` line");
    Ok(movie)
}

fn header(movie: &mut Movie, entry: (&str, &str)) -> Result<()> {
    let power_on = &mut movie.power_on;
    match entry {
        ("version", version) => ensure!(version == "3", "only version 3 of the FM2 format exists"),
        ("binary", "1" | "true") => bail!("the movie's input is binary; save it as text in FCEUX"),
        ("savestate", _) => bail!("the movie starts from an FCEUX savestate, which only FCEUX can load"),
        ("FDS", "1") => bail!("the movie is for a disk game"),
        ("port0", "2") => bail!("a Zapper in the first port is not supported"),
        ("port2", device) => ensure!(device == "0", "Famicom expansion devices are not supported"),
        ("palFlag", "1" | "true") => power_on.region = Some(Region::Pal),
        ("ntscFlag", "1") => power_on.region = Some(Region::Ntsc),
        ("dendyFlag", "1") => power_on.region = Some(Region::Dendy),
        ("fourscore", "1" | "true") => power_on.ports = Ports::FourScore,
        ("port1", "2") if power_on.ports == Ports::Controllers => power_on.ports = Ports::Zapper,
        ("RAMInitOption", "1") => power_on.ram = RamFill::Ones,
        ("RAMInitOption", "2") => power_on.ram = RamFill::Zeros,
        ("RAMInitOption", "3") => bail!("the movie starts from FCEUX's random RAM, which cannot be reproduced"),
        ("romChecksum", value) => {
            movie.checksum = value
                .strip_prefix("base64:")
                .and_then(|digits| BASE64_STANDARD.decode(digits).ok())
        }
        _ => {}
    }
    Ok(())
}

fn frame(line: &str, ports: Ports) -> Result<MovieFrame> {
    let mut fields = line.split('|');
    let command: u8 = fields
        .next()
        .and_then(|field| field.trim().parse().ok())
        .context("an input line looks like `|0|RLDUTSBA|||`")?;
    let mut frame = MovieFrame {
        reset: command & 1 != 0,
        power: command & 2 != 0,
        ..MovieFrame::default()
    };
    for pad in 0..if ports == Ports::FourScore { 4 } else { 2 } {
        let field = fields.next().context("the input line is cut short")?;
        if pad == 1 && ports == Ports::Zapper {
            let numbers: Vec<i64> = field.split_whitespace().map(str::parse).collect::<Result<_, _>>()?;
            let [x, y, button, ..] = numbers[..] else {
                bail!("a Zapper's input is x, y and the trigger")
            };
            // The right mouse button fires away from the screen.
            frame.input.zapper = Zapper {
                x: x.clamp(0, 255) as u8,
                y: if button & 2 != 0 { 255 } else { y.clamp(0, 255) as u8 },
                trigger: button != 0,
            };
        } else {
            ensure!(
                matches!(field.chars().count(), 0 | 8),
                "a controller's input is 8 characters, as in `{LETTERS}`"
            );
            frame.input.pads[pad] = Buttons::from_bits_retain(
                field
                    .chars()
                    .fold(0, |bits, letter| bits << 1 | u8::from(is_pressed(letter))),
            );
        }
    }
    Ok(frame)
}

pub(super) fn write(movie: &Movie, game: &Game) -> String {
    let (region, ports) = (movie.power_on.region.unwrap_or(game.rom.region), movie.power_on.ports);
    let header = [
        ("version", "3".to_owned()),
        ("emuVersion", "20605".into()),
        ("rerecordCount", "0".into()),
        ("palFlag", u8::from(region == Region::Pal).to_string()),
        ("romFilename", game.info.name.replace(char::is_control, " ")),
        (
            "romChecksum",
            format!("base64:{}", BASE64_STANDARD.encode(game.info.md5)),
        ),
        ("guid", "00000000-0000-0000-0000-000000000000".into()),
        ("fourscore", u8::from(ports == Ports::FourScore).to_string()),
        ("port0", "1".into()),
        ("port1", (1 + u8::from(ports == Ports::Zapper)).to_string()),
        ("port2", "0".into()),
        ("NewPPU", "1".into()),
        ("RAMInitOption", [2, 1, 0][movie.power_on.ram as usize].to_string()),
    ];
    // `palFlag 0` leaves the region to the ROM's header, so the others need keys of our own.
    let own_key = match region {
        Region::Dendy => Some("dendyFlag"),
        Region::Ntsc if game.rom.region != region => Some("ntscFlag"),
        _ => None,
    };
    let own_entry = own_key.map(|key| (key, "1".to_owned()));
    let mut text: String = header
        .into_iter()
        .chain(own_entry)
        .map(|(key, value)| format!("{key} {value}\n"))
        .collect();
    for frame in [&MovieFrame::default()].into_iter().chain(&movie.frames) {
        let _ = write!(text, "|{}|", u8::from(frame.reset) | u8::from(frame.power) << 1);
        for (index, pad) in frame
            .input
            .pads
            .iter()
            .enumerate()
            .take(if ports == Ports::FourScore { 4 } else { 2 })
        {
            if index == 1 && ports == Ports::Zapper {
                let Zapper { x, y, trigger } = frame.input.zapper;
                let _ = write!(text, "{x:03} {y:03} {} 0 0", u8::from(trigger));
            } else {
                text.extend(
                    LETTERS
                        .chars()
                        .enumerate()
                        .map(|(at, letter)| if pad.bits() << at & 0x80 != 0 { letter } else { '.' }),
                );
            }
            text.push('|');
        }
        text += "|\n";
    }
    text
}
