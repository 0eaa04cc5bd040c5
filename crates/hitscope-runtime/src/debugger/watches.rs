//! Named addresses to watch, and the `.wch` files in which BizHawk and FCEUX list them.

use anyhow::{Context, Result, bail};

use super::ValueType;

const CARTRIDGE_RAM: u32 = 0x6000;

#[derive(Clone, Debug, PartialEq)]
pub struct Watched {
    pub address: u16,
    pub value_type: ValueType,
    pub name: String,
}

impl Watched {
    pub fn unnamed(address: u16, value_type: ValueType) -> Self {
        Self {
            address,
            value_type,
            name: String::new(),
        }
    }

    pub fn reads_as(&self, other: &Self) -> bool {
        self.address == other.address && self.value_type == other.value_type
    }

    /// `None` for a separator.
    fn of_fields(fields: &[&str]) -> Result<Option<Self>> {
        let (address, size, display, order, domain, name) = match *fields {
            // FCEUX numbers its lines, and has only the CPU's addresses.
            [_, address, size, display, order, name] if address.len() > 1 => (address, size, display, order, "", name),
            [address, size, display, order, domain, name] => (address, size, display, order, domain, name),
            [address, size, display, order, domain] => (address, size, display, order, domain, ""),
            _ => bail!("a watch has six fields, with tabs between them"),
        };
        let is_wide = match (size, order) {
            ("S", _) => return Ok(None),
            ("b", _) => false,
            ("w", "0") => true,
            _ => bail!("only bytes, and words with the low byte first, can be watched"),
        };
        let start = match domain {
            "" | "RAM" | "System Bus" => 0,
            "WRAM" | "Battery RAM" => CARTRIDGE_RAM,
            _ => bail!("the memory `{domain}` cannot be watched"),
        };
        let offset = u32::from_str_radix(address, 16).ok();
        let found = offset.and_then(|offset| u16::try_from(offset.checked_add(start)?).ok());
        Ok(Some(Self {
            address: found.with_context(|| format!("`{address}` is no address of the NES"))?,
            value_type: ValueType {
                is_wide,
                is_signed: display == "s",
            },
            name: name.to_owned(),
        }))
    }
}

/// Lines without a tab are the file's header.
pub fn parse_watches(text: &str) -> Result<Vec<Watched>> {
    let mut watches = Vec::new();
    for (number, line) in (1..).zip(text.lines()).filter(|(_, line)| line.trim().contains('\t')) {
        let fields: Vec<&str> = line.splitn(6, '\t').map(str::trim).collect();
        watches.extend(Watched::of_fields(&fields).with_context(|| format!("line {number}"))?);
    }
    Ok(watches)
}

/// In BizHawk's form.
pub fn spell_watches(watches: &[Watched]) -> String {
    let mut text = String::from("SystemID NES\n");
    for watched in watches {
        let size = if watched.value_type.is_wide { 'w' } else { 'b' };
        let display = if watched.value_type.is_signed { 's' } else { 'u' };
        let name = watched.name.replace(char::is_control, " ");
        text += &format!("{:04X}\t{size}\t{display}\t0\tSystem Bus\t{name}\n", watched.address);
    }
    text
}

#[test]
fn both_emulators_lists_give_the_same_watches() {
    let bizhawk = "SystemID NES\r\n0057\tb\ts\t1\tRAM\tX speed\r\n0\tS\t_\t1\t\t\r\n0010\tw\th\t0\tWRAM\t\r\n";
    let fceux = "\n2\n00000\t0057\tb\ts\t0\tX speed\n00001\t6010\tw\th\t0\t\n";
    let watches = parse_watches(bizhawk).unwrap();
    assert_eq!((watches[0].address, &*watches[0].name), (0x57, "X speed"));
    assert_eq!((watches[1].address, watches[1].value_type.is_wide), (0x6010, true));
    assert_eq!(parse_watches(fceux).unwrap(), watches);
    assert_eq!(parse_watches(&spell_watches(&watches)).unwrap(), watches);
    let refusal = parse_watches("\n10\tb\tu\t0\tOAM\ty").unwrap_err();
    assert_eq!(format!("{refusal:#}"), "line 2: the memory `OAM` cannot be watched");
}
