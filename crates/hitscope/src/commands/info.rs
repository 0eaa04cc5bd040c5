use std::io::{Write, stdout};
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use hitscope_core::BOARDS;
use hitscope_runtime::{Game, bundled_script};
use serde_json::{Value, json};

#[derive(Args)]
pub struct Arguments {
    rom: PathBuf,
    /// The ROM to open, in an archive that holds several
    #[arg(long, value_name = "NAME")]
    member: Option<String>,
    /// An IPS, BPS or UPS patch to apply; repeatable
    #[arg(long, value_name = "FILE")]
    patch: Vec<PathBuf>,
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let game = Game::open_member(&arguments.rom, arguments.member.as_deref(), &arguments.patch)?;
    let rom = &game.rom;
    let hex = |bytes: &[u8]| bytes.iter().map(|byte| format!("{byte:02x}")).collect::<String>();
    let mut facts = vec![
        ("name", json!(game.info.name)),
        ("format", json!(rom.format)),
        ("board", json!(rom.board.name)),
        ("mapper", json!(rom.mapper)),
        ("submapper", json!(rom.submapper)),
        ("prg_rom", json!(rom.prg.len())),
        ("chr_rom", json!(rom.chr.len())),
        ("prg_ram", json!(rom.prg_ram_size)),
        ("chr_ram", json!(rom.chr_ram_size)),
        ("mirroring", json!(format!("{:?}", rom.mirroring).to_lowercase())),
        ("battery", json!(rom.battery)),
        ("region", json!(rom.region.name())),
        ("crc32", json!(format!("{:08X}", rom.crc32))),
        ("md5", json!(hex(&game.info.md5))),
        ("sha1", json!(hex(&game.info.sha1))),
        ("script", json!(bundled_script(&game).map(|script| script.name))),
    ];
    if rom.disk_sides() > 0 {
        facts.push(("sides", json!(rom.disk_sides())));
        facts.push((
            "bios",
            json!(if rom.has_own_bios() {
                "hitscope's own"
            } else {
                "disksys.rom"
            }),
        ));
    }
    if !rom.corrections.is_empty() {
        facts.push(("corrected", json!(rom.corrections.join("; "))));
    }
    if arguments.json {
        return Ok(writeln!(stdout(), "{:#}", facts.into_iter().collect::<Value>())?);
    }
    for (name, value) in facts {
        let text = match value {
            Value::String(text) => text,
            Value::Null => "none bundled; `hitscope discover` can write one".into(),
            Value::Number(size) if name.ends_with("_rom") || name.ends_with("_ram") => {
                format!("{} KiB", size.as_f64().unwrap_or(0.0) / 1024.0)
            }
            other => other.to_string(),
        };
        writeln!(stdout(), "{name:10} {text}")?;
    }
    Ok(())
}

pub fn boards() -> Result<()> {
    writeln!(stdout(), "| mapper | board |\n|---|---|")?;
    for board in BOARDS {
        writeln!(stdout(), "| {} | {} |", board.mapper, board.name)?;
    }
    Ok(())
}
