//! Each board's banking, mirroring and IRQ, on a synthetic cartridge.

mod common;

use common::*;
use hitscope_core::{BOARDS, Console, Memory, Stop};

/// Mapper and submapper | writes | the 8 KiB PRG banks from $8000 | the 1 KiB CHR banks at $0000 and $1000 | screens.
const BANKING: &str = "
0.0   |                                      | 0 1 62 63   | 0 4     | 0011
1.0   | 8000*0E E000*05 A000*04              | 10 11 30 31 | 16 20   | 0101
1.0   | 8000*19 E000*05 A000*13 C000*05      | 32 33 42 43 | 76 20   | 1111
155.0 | 8000*03 E000*05                      | 8 9 10 11   | 0 4     | 0011
105.0 | A000*00 A000*10 A000*04              | 8 9 10 11   | 0 4     | 0000
2.0   | 8000=05                              | 10 11 62 63 | 0 4     | 0011
2.2   | 8001=05                              | 0 1 62 63   | 0 4     | 0011
3.0   | 8000=03                              | 0 1 62 63   | 24 28   | 0011
4.0   | 8000=C6 8001=09 8000=C0 8001=11 A000=00 | 62 1 9 63 | 4 16   | 0101
118.0 | 8000=00 8001=82 8000=01 8001=04      | 0 1 62 63   | 130 4   | 0011
119.0 | 8000=00 8001=08                      | 0 1 62 63   | 8 4     | 0011
5.0   | 5100=02 5115=84 5116=89 5101=01 5123=03 5127=05 5105=44 | 4 5 9 63 | 12 20 | 0101
7.0   | 8000=13                              | 12 13 14 15 | 0 4     | 1111
9.0   | A000=05 C000=03 E000=07 F000=00      | 5 61 62 63  | 12 28   | 0101
10.0  | A000=05 C000=03 E000=07 F000=01      | 10 11 62 63 | 12 28   | 0011
11.0  | 8000=52                              | 8 9 10 11   | 40 44   | 0011
13.0  | 8000=03                              | 0 1 62 63   | 0 12    | 0011
16.4  | 6008=03 6000=09 6004=21 6009=00      | 6 7 30 31   | 9 33    | 0101
159.0 | 8008=03 8000=09 8004=21 8009=03      | 6 7 30 31   | 9 33    | 1111
153.0 | 8000=01 8008=03                      | 38 39 62 63 | 0 4     | 0011
18.0  | 8000=05 8001=01 9000=02 A000=03 A001=02 F002=01 | 21 1 2 63 | 35 4 | 0101
19.0  | E000=05 E800=06 F000=07 8000=11 A000=22 C000=E0 C800=E1 D000=E0 D800=E1 | 5 6 7 63 | 17 34 | 0101
210.2 | E000=45 8000=11                      | 5 1 62 63   | 17 4    | 0101
21.0  | 8000=05 9004=02 B000=03 B002=01 9000=00 | 62 1 5 63 | 19 4   | 0101
22.0  | 8000=05 B000=06 B002=01 9000=01      | 5 1 62 63   | 11 4    | 0011
23.0  | A000=05 D000=03 D004=02 9000=02      | 0 5 62 63   | 0 35    | 0000
25.0  | 8000=05 B000=03 B008=01 9000=03      | 5 1 62 63   | 19 4    | 1111
24.0  | 8000=03 C000=09 D000=11 E000=22 B003=24 | 6 7 9 63 | 17 34   | 0011
26.0  | 8000=03 C000=09 D000=11 E000=22 B003=20 | 6 7 9 63 | 17 34   | 0101
28.0  | 5000=81 8000=03 5000=80 8000=1E 5000=01 8000=01 | 10 11 14 15 | 0 4 | 0101
30.1  | C000=45                              | 10 11 62 63 | 16 20   | 0011
31.0  | 5000=0A 5001=0B                      | 5 1 62 63   | 0 4     | 0011
32.0  | 8000=05 9000=02 A000=06 B000=11      | 62 6 5 63   | 17 4    | 0101
33.0  | 8000=05 8001=06 8002=04 A000=22      | 5 6 62 63   | 8 34    | 0101
37.0  | A001=80 6000=04 8000=06 8001=03      | 19 17 30 31 | 128 132 | 0011
47.0  | A001=80 6000=01                      | 16 17 30 31 | 128 132 | 0011
47.0  | 6000=01                              | 0 1 14 15   | 0 4     | 0011
48.0  | 8000=05 8002=04 E000=00              | 5 1 62 63   | 8 4     | 0101
34.1  | 7FFD=01 7FFE=03 7FFF=05              | 4 5 6 7     | 12 20   | 0011
34.2  | 8000=03                              | 12 13 14 15 | 0 4     | 0011
64.0  | 8000=2F 8001=09 8000=20 8001=11 A000=00 | 0 1 9 63 | 17 4    | 0101
65.0  | 8000=05 A000=06 B004=22 9001=00      | 5 6 62 63   | 0 34    | 0101
66.0  | 8000=21                              | 8 9 10 11   | 8 12    | 0011
67.0  | F800=03 8800=05 A800=06 E800=00      | 6 7 62 63   | 10 12   | 0101
68.0  | F000=03 8000=05 A000=06 E000=01      | 6 7 62 63   | 10 12   | 0011
69.0  | 8000=09 A000=05 8000=04 A000=22 8000=0C A000=00 | 5 1 62 63 | 0 34 | 0101
70.0  | 8000=35                              | 6 7 62 63   | 40 44   | 0011
71.0  | C000=05 9000=10                      | 10 11 62 63 | 0 4     | 1111
72.0  | 8000=83 8000=45 8000=47              | 6 7 62 63   | 40 44   | 0011
73.0  | F000=05                              | 10 11 62 63 | 0 4     | 0011
75.0  | 8000=05 A000=06 C000=07 E000=03 F000=01 9000=04 | 5 6 7 63 | 12 68 | 0101
76.0  | 8000=02 8001=05 8000=06 8001=03      | 3 1 62 63   | 10 4    | 0011
77.0  | 8000=52                              | 8 9 10 11   | 10 0    | 0123
78.3  | 8000=5B                              | 6 7 62 63   | 40 44   | 0101
78.1  | 8000=5B                              | 6 7 62 63   | 40 44   | 1111
79.0  | 4100=0D                              | 4 5 6 7     | 40 44   | 0011
80.0  | 7EFA=05 7EF0=08 7EF2=22 7EF6=01      | 5 1 62 63   | 8 34    | 0101
207.0 | 7EFC=05 7EF0=88 7EF1=02              | 0 5 62 63   | 136 0   | 0011
82.0  | 7EFA=14 7EF0=08 7EF2=22 7EF6=03      | 5 1 62 63   | 34 8    | 0101
85.0  | 8000=05 8010=06 9000=07 A000=11 C000=22 E000=00 | 5 6 7 63 | 17 34 | 0101
86.0  | 6000=61                              | 8 9 10 11   | 40 44   | 0011
87.0  | 6000=01                              | 0 1 62 63   | 16 20   | 0011
88.0  | 8000=00 8001=48 8000=02 8001=03      | 0 1 62 63   | 8 67    | 0011
154.0 | 8000=42 8001=43                      | 0 1 62 63   | 0 67    | 1111
95.0  | 8000=00 8001=22 8000=01 8001=04      | 0 1 62 63   | 34 4    | 0011
206.0 | 8000=07 8001=05 8000=02 8001=22      | 0 5 62 63   | 0 34    | 0011
89.0  | 8000=B9                              | 6 7 62 63   | 72 76   | 1111
92.0  | 8000=83 8000=45                      | 0 1 6 7     | 40 44   | 0011
93.0  | 8000=31                              | 6 7 62 63   | 0 4     | 0011
94.0  | 8000=0C                              | 6 7 62 63   | 0 4     | 0011
96.0  | 8000=06                              | 8 9 10 11   | 16 28   | 0011
97.0  | 8000=83                              | 62 63 6 7   | 0 4     | 0101
111.0 | 5000=13                              | 12 13 14 15 | 8 12    | 0123
113.0 | 4100=D9                              | 12 13 14 15 | 72 76   | 0101
144.0 | 8000=52                              | 12 13 14 15 | 40 44   | 0011
148.0 | 8000=0D                              | 4 5 6 7     | 40 44   | 0011
157.0 | 8008=03 8000=09 8009=00              | 6 7 30 31   | 0 4     | 0101
188.0 | 8000=03                              | 22 23 14 15 | 0 4     | 0101
552.0 | 7EFA=28 7EF0=08 7EF2=22 7EF6=03      | 5 1 62 63   | 34 8    | 0101
140.0 | 6000=25                              | 8 9 10 11   | 40 44   | 0011
152.0 | 8000=B5                              | 6 7 62 63   | 40 44   | 1111
180.0 | 8000=03                              | 0 1 6 7     | 0 4     | 0011
184.0 | 6000=13                              | 0 1 62 63   | 12 20   | 0011
185.5 | 8000=02                              | 0 1 62 63   | 255 255 | 0011
218.0 |                                      | 0 1 62 63   | 0 0     | 0011
228.0 | 80A1=02                              | 4 5 4 5     | 48 52   | 0101
232.0 | 8000=10 C000=01                      | 18 19 22 23 | 0 4     | 0011
";

/// Mapper | writes | the CPU cycles from the last write to the IRQ, or the line that it comes in.
/// Rendering starts in the middle of line 0, so the MMC5 counts from line 1.
const IRQS: &str = "
4   | 2000=08 2001=18 C000=20 C001=00 E001=00         | line 32
48  | 2000=08 2001=18 C000=DF C001=00 C002=00         | line 32
64  | 2000=08 2001=18 C000=21 C001=00 E001=00         | line 33
64  | C000=31 E001=00 C001=01                         | cycles 200
5   | 5203=30 5204=80 2001=18                         | line 49
16  | 800B=E8 800C=03 800A=01                         | cycles 1000
18  | E000=08 E001=0E E002=03 F000=00 F001=01         | cycles 1000
19  | 5000=17 5800=FC                                 | cycles 1000
21  | F000=06 F002=0F F004=02                         | cycles 1137
24  | F000=38 F001=06                                 | cycles 200
85  | E010=38 F000=06                                 | cycles 200
65  | 9005=03 9006=E8 9004=00 9003=80                 | cycles 1000
67  | C800=03 C800=E8 D800=10                         | cycles 1000
69  | 8000=0E A000=E8 8000=0F A000=03 8000=0D A000=81 | cycles 1000
73  | 8000=08 9000=01 A000=0C B000=0F C000=02         | cycles 1000
";

/// `ADDRESS=VALUE`, or `ADDRESS*VALUE` for the MMC1's five writes.
fn writes(text: &str) -> Vec<(u16, u8)> {
    let write = |word: &str| {
        let (address, value) = (
            u16::from_str_radix(&word[..4], 16).unwrap(),
            u8::from_str_radix(&word[5..], 16).unwrap(),
        );
        if word.contains('*') {
            (0..5).map(|bit| (address, value >> bit & 1)).collect()
        } else {
            vec![(address, value)]
        }
    };
    text.split_whitespace().flat_map(write).collect()
}

fn rows(table: &str) -> impl Iterator<Item = Vec<&str>> {
    table
        .trim()
        .lines()
        .map(|line| line.split('|').map(str::trim).collect())
}

/// Which nametables are the same memory, numbered as they first appear; for one screen, which of the two it is.
fn screens(console: &mut Console) -> String {
    for index in (0..4).rev() {
        console.write(Memory::Ppu, 0x2005 + index * 0x400, 10 + index as u8);
    }
    let mut seen = Vec::new();
    let numbers = (0..4).map(|index| {
        let mark = console.read(Memory::Ppu, 0x2005 + index * 0x400);
        seen.extend((!seen.contains(&mark)).then_some(mark));
        seen.iter().position(|known| *known == mark).unwrap().to_string()
    });
    match numbers.collect::<String>() {
        one if one == "0000" && console.chip(Memory::Nametables)[0x405] == 10 => "1111".into(),
        other => other,
    }
}

#[test]
fn every_board_switches_its_banks_and_screens() {
    let mut wrong = Vec::new();
    for row in rows(BANKING) {
        let (mapper, submapper) = row[0].split_once('.').unwrap();
        let mut console = after(
            mapper.parse().unwrap(),
            submapper.parse().unwrap(),
            true,
            &writes(row[1]),
        );
        let prg = [0x8001, 0xA001, 0xC001, 0xE001]
            .map(|address| (console.peek(address) / 2).to_string())
            .join(" ");
        let chr = [0, 0x1000]
            .map(|address| console.read(Memory::Ppu, address).unwrap().to_string())
            .join(" ");
        // GTROM keeps its four screens in CHR RAM, which this cartridge lacks.
        let found = [
            prg,
            chr,
            if mapper == "111" {
                "0123".into()
            } else {
                screens(&mut console)
            },
        ];
        if found != row[2..] {
            wrong.push(format!("{}: {found:?}, not {:?}", row[0], &row[2..]));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
    for board in BOARDS {
        assert!(
            rows(BANKING).any(|row| row[0].starts_with(&format!("{}.", board.mapper))),
            "mapper {} has no test",
            board.mapper
        );
    }
}

#[test]
fn irq_counters_fire_on_time() {
    for row in rows(IRQS) {
        let writes = writes(row[1]);
        let mut console = console(&image(row[0].parse().unwrap(), 0, true, &program(&writes)));
        console.watch_interrupts(Stop::IRQ);
        assert!(
            (0..3).any(|_| console.run().contains(Stop::IRQ)),
            "mapper {} raised no IRQ",
            row[0]
        );
        let (unit, wanted) = row[2].split_once(' ').unwrap();
        let wanted: u64 = wanted.parse().unwrap();
        if unit == "line" {
            assert_eq!(u64::from(console.ppu_registers().line), wanted, "mapper {}", row[0]);
        } else {
            // Reset and the writes come first; a JMP may have to finish, and entering the handler takes 7 cycles.
            let waited = console.cycle() - 7 - 6 * (writes.len() as u64 + 1) - 7;
            assert!(
                (wanted..wanted + 6).contains(&waited),
                "mapper {}: {waited} cycles",
                row[0]
            );
        }
    }
}

#[test]
fn gtrom_has_two_sets_of_four_screens() {
    let mut console = after(111, 0, false, &[(0x5000, 0x20)]);
    assert_eq!(screens(&mut console), "0123");
    assert_eq!(console.chip(Memory::ChrRam)[0x6405], 11);
}

#[test]
fn mmc2_changes_bank_after_fetching_tile_fd() {
    let mut code = program(&writes("B000=02 C000=03 2006=0F 2006=D8"));
    code.splice(25..25, [0xAD, 0x07, 0x20]);
    code.splice(code.len() - 2.., (ORIGIN + 29).to_le_bytes());
    let mut console = console(&image(9, 0, true, &code));
    console.run_frame();
    assert_eq!(console.read(Memory::Ppu, 0), Some(8));
}

#[test]
fn unrom_512_saves_by_programming_its_flash() {
    let command = writes("C000=01 9555=AA C000=00 AAAA=55 C000=01 9555=A0 C000=03 8000=42");
    let mut file = image(30, 0, false, &program(&command));
    file[6] |= 2;
    let mut first = console(&file);
    assert_eq!(first.battery(), None);
    first.run_frame();
    let mut second = console(&file);
    second.load_battery(&first.battery().unwrap());
    assert_eq!(second.read(Memory::PrgRom, 3 * 0x4000), Some(0x42));
}

#[test]
fn bandai_eeprom_keeps_a_byte_written_over_its_two_wires() {
    let mut console = after(16, 5, true, &[]);
    let mut wires = vec![0x60, 0x20, 0x00];
    for byte in [0xA0_u8, 0x07, 0x5A] {
        wires.extend(
            (0..8)
                .rev()
                .map(|bit| (byte >> bit & 1) << 6)
                .chain([0x40])
                .flat_map(|data| [data, data | 0x20, data]),
        );
    }
    for value in wires.into_iter().chain([0x00, 0x20, 0x60]) {
        console.write_bus(0x800D, value);
    }
    assert_eq!(console.battery().unwrap()[7], 0x5A);
}

#[test]
fn mmc6_ram_needs_both_of_its_enables() {
    assert_eq!(after(4, 1, true, &writes("8000=20 A001=30 7001=42")).peek(0x7401), 0x42);
    assert_eq!(after(4, 1, true, &writes("8000=00 A001=30 7001=42")).peek(0x7001), 0);
}

#[test]
fn mmc5_multiplies() {
    let console = after(5, 0, true, &writes("5205=C8 5206=64"));
    assert_eq!(u16::from_le_bytes([console.peek(0x5205), console.peek(0x5206)]), 20_000);
}
