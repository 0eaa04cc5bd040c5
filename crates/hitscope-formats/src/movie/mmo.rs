//! Mesen's movies: a zip of settings and an input log with a field for each device.

use anyhow::{Context, Result, bail, ensure};
use hitscope_core::{Buttons, Ports, PowerOn, RamFill, Region, Zapper};

use super::{Movie, is_pressed, key_and_value, lines};
use crate::archive::{Archive, member, text_member};
use crate::{Credits, MovieFrame};

pub(super) const SETTINGS: &str = "GameSettings.txt";
const INPUT_LOG: &str = "Input.txt";
/// In the order of a pad's letters, `UDLRSsBA`.
const BUTTONS: [Buttons; 8] = [
    Buttons::UP,
    Buttons::DOWN,
    Buttons::LEFT,
    Buttons::RIGHT,
    Buttons::START,
    Buttons::SELECT,
    Buttons::B,
    Buttons::A,
];
/// Before this version of the format, the log has no row for the frame in which the console starts.
const FIRST_VERSION_WITH_FRAME_0: u32 = 3;

pub(super) fn parse(mut archive: Archive) -> Result<Movie> {
    let has_state = ["SaveState.mss", "SaveState.mst"]
        .iter()
        .any(|name| archive.index_for_name(name).is_some());
    ensure!(
        !has_state,
        "the movie starts from a Mesen savestate, which only Mesen can load"
    );

    let mut movie = Movie::default();
    movie.power_on.ram = RamFill::Zeros;
    let mut version = 0;
    let settings = text_member(&mut archive, SETTINGS)?.unwrap_or_default();
    for (_, line) in lines(&settings) {
        match key_and_value(line) {
            ("MovieFormatVersion", number) => version = number.parse().unwrap_or(0),
            // The patched ROM's comes second.
            ("SHA1" | "PatchedRomSHA1", digits) => movie.checksum = hex::decode(digits).ok(),
            (key, value) => read_setting(&mut movie.power_on, key, value)?,
        }
    }
    if let Some(save) = member(&mut archive, "Battery.sav")? {
        movie.rest.start.set_battery(save);
    }
    if let Some(info) = text_member(&mut archive, "MovieInfo.txt")? {
        movie.rest.credits = read_credits(&info);
    }
    if version < FIRST_VERSION_WITH_FRAME_0 {
        movie.push(MovieFrame::default())?;
    }
    let log = text_member(&mut archive, INPUT_LOG)?;
    read_input_log(&mut movie, &log.context("the movie has no `Input.txt`")?)?;
    Ok(movie)
}

/// The first name of each pair is Mesen 2's, and the second is Mesen's.
fn read_setting(power_on: &mut PowerOn, key: &str, value: &str) -> Result<()> {
    match (key, value.to_lowercase().as_str()) {
        ("emu.consoleType", console) => ensure!(console == "nes", "the movie is for the {value}, not the NES"),
        ("nes.region" | "Region", "ntsc" | "ntscjapan") => power_on.region = Some(Region::Ntsc),
        ("nes.region" | "Region", "pal") => power_on.region = Some(Region::Pal),
        ("nes.region" | "Region", "dendy") => power_on.region = Some(Region::Dendy),
        ("nes.ramPowerOnState" | "RamPowerOnState", "allones" | "255") => power_on.ram = RamFill::Ones,
        ("nes.ramPowerOnState" | "RamPowerOnState", "random" | "-1") => {
            bail!("the movie starts from Mesen's random RAM, which cannot be reproduced")
        }
        ("nes.port1.type" | "Controller1", "neszapper" | "zapper") => {
            bail!("a Zapper in the first port is not supported")
        }
        ("Cheat", _) => bail!("the movie was made with Mesen's cheats, which are not supported"),
        (_, count) if key.to_lowercase().contains("extrascanlines") => {
            ensure!(count == "0", "the movie is overclocked, which is not supported");
        }
        _ => {}
    }
    Ok(())
}

/// `Author NAME`, then `Description` and its lines.
fn read_credits(info: &str) -> Credits {
    let mut credits = Credits::default();
    for (number, line) in lines(info) {
        match (number, key_and_value(line)) {
            (1, ("Author", name)) => credits.author = name.to_owned(),
            (2, ("Description", "")) => {}
            _ => credits.comments.push(line.to_owned()),
        }
    }
    credits
}

fn read_input_log(movie: &mut Movie, log: &str) -> Result<()> {
    // Mesen acts on Reset and Power when the frame that reads them has ended.
    let mut previous = MovieFrame::default();
    for (number, line) in lines(log) {
        let row = read_row(line, &mut movie.power_on.ports);
        let row = row.with_context(|| format!("line {number} of the input log"))?;
        movie.push(MovieFrame {
            reset: previous.reset,
            power: previous.power,
            ..row
        })?;
        previous = row;
    }
    Ok(())
}

/// `|RP|UDLRSsBA|UDLRSsBA`. Colons part the pads of a Four Score.
fn read_row(line: &str, ports: &mut Ports) -> Result<MovieFrame> {
    let line = line
        .strip_prefix('|')
        .context("this is not an input line, which starts with `|`")?;
    let mut fields = line.split(['|', ':']);
    let mut console = fields.next().unwrap_or("").chars().map(is_pressed);
    let mut frame = MovieFrame {
        reset: console.next() == Some(true),
        power: console.next() == Some(true),
        ..MovieFrame::default()
    };
    ensure!(
        console.all(|is_down| !is_down),
        "the movie changes disks or inserts coins, which is not supported"
    );
    let mut pads = 0;
    for field in fields {
        // A Famicom's second pad has a ninth letter, for its microphone.
        let pad = field.strip_suffix('.').filter(|pad| pad.len() == 8).unwrap_or(field);
        if let Some(zapper) = read_zapper(field) {
            frame.input.zapper = zapper;
            *ports = Ports::Zapper;
        } else if pad.len() == BUTTONS.len() && pads < frame.input.pads.len() {
            for (letter, button) in pad.chars().zip(BUTTONS) {
                frame.input.pads[pads].set(button, is_pressed(letter));
            }
            pads += 1;
        } else if field.chars().any(is_pressed) {
            bail!("the movie uses a device that is not supported, whose input is `{field}`");
        }
    }
    if pads > 2 {
        *ports = Ports::FourScore;
    }
    Ok(frame)
}

/// `X Y F`. A place below zero is off the screen.
fn read_zapper(field: &str) -> Option<Zapper> {
    let mut words = field.split_whitespace();
    let x: i64 = words.next()?.parse().ok()?;
    let y: i64 = words.next()?.parse().ok()?;
    let trigger = words.next().filter(|word| word.len() == 1)?;
    Some(Zapper {
        x: x.clamp(0, 255) as u8,
        y: u8::try_from(y).unwrap_or(u8::MAX),
        trigger: trigger != ".",
    })
}
