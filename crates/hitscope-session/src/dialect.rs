//! Which emulator a script was written for.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    Native,
    Mesen1,
    Mesen2,
    Fceux,
    Bizhawk,
}

/// Words that only one API has. A dialect with two rows shares the second's words with the other Mesen.
#[rustfmt::skip]
const CLUES: [(Dialect, u32, &str); 7] = [
    (Dialect::Native, 1000, "require\"hitscope\" require(\"hitscope\") require'hitscope' require('hitscope')"),
    (Dialect::Mesen1, 30, "memCallbackType memType.cpu memType.ppu memType.oam memType.p memType.chr memType.workRam memType.saveRam emu.executeCountType emu.readWord emu.writeWord emu.saveSavestate ().cpu ().ppu state.cpu state.ppu getPrgRomOffset setInput(0, setInput(1,"),
    (Dialect::Mesen2, 30, "emu.callbackType memType.nes emu.cpuType [\"cpu. [\"ppu. [\"frameCount emu.read16 emu.getScreenSize selectDrawSurface createSavestate"),
    (Dialect::Mesen1, 19, "emu.addEventCallback emu.addMemoryCallback emu.draw emu.log( emu.displayMessage emu.read("),
    (Dialect::Mesen2, 20, "emu.addEventCallback emu.addMemoryCallback emu.draw emu.log( emu.displayMessage emu.read("),
    (Dialect::Bizhawk, 10, "mainmemory. memory.read_ memory.write_ memory.usememorydomain event.on client. console. forms. gameinfo. bizstring. gui.drawBox gui.drawText gui.drawString gui.drawLine gui.drawRectangle gui.drawPixel gui.drawEllipse gui.drawPolygon gui.drawAxis gui.pixelText gui.addmessage emu.getregister emu.getsystemid emu.islagged emu.yield input.getmouse \"P1"),
    (Dialect::Fceux, 10, "FCEU. memory.register memory.getregister memory.readbytesigned memory.readword gui.box gui.line gui.pixel( gui.drawbox gui.drawline gui.drawpixel gui.drawtext gui.register emu.register rom.readbyte joypad.read savestate.create savestate.object"),
];

impl Dialect {
    pub const ALL: [Self; 5] = [Self::Native, Self::Mesen1, Self::Mesen2, Self::Fceux, Self::Bizhawk];

    pub fn name(self) -> &'static str {
        ["native", "mesen1", "mesen2", "fceux", "bizhawk"][self as usize]
    }

    /// With no clue either way it is FCEUX's, whose oldest functions BizHawk took over.
    pub fn recognise(source: &[u8]) -> Self {
        let text = String::from_utf8_lossy(source);
        let code: String = text
            .lines()
            .flat_map(|line| line.split("--").next().unwrap_or("").split_whitespace())
            .collect();
        let score = |dialect: Self| -> u32 {
            let rows = CLUES.iter().filter(|row| row.0 == dialect);
            rows.map(|(_, weight, words)| weight * words.split(' ').filter(|word| code.contains(word)).count() as u32)
                .sum()
        };
        let best = [Self::Native, Self::Mesen1, Self::Mesen2, Self::Bizhawk, Self::Fceux]
            .into_iter()
            .max_by_key(|&dialect| score(dialect));
        match best {
            Some(dialect) if score(dialect) > 0 => dialect,
            _ if code.contains("hs.") && !code.contains("emu.") && !code.contains("gui.") => Self::Native,
            _ => Self::Fceux,
        }
    }
}

impl std::str::FromStr for Dialect {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        Self::ALL
            .into_iter()
            .find(|dialect| dialect.name() == name)
            .ok_or_else(|| format!("choose from {}", Self::ALL.map(Self::name).join(", ")))
    }
}
