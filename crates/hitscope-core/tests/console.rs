//! Headers, hooks, input and timing.

mod common;

use common::*;
use hitscope_core::*;

fn lab() -> Vec<u8> {
    include_bytes!("../../../roms-test/lab/lab.nes").to_vec()
}

#[test]
fn junk_in_the_header_and_after_the_data_changes_nothing() {
    let mut file = lab();
    file[7..16].copy_from_slice(b"DiskDude!");
    file.extend(b"A title");
    let (clean, dirty) = (Rom::parse(&lab()).unwrap(), Rom::parse(&file).unwrap());
    assert_eq!(
        (dirty.mapper, dirty.region, dirty.crc32),
        (0, Region::Ntsc, clean.crc32)
    );
}

#[test]
fn bad_files_are_named_for_what_they_are() {
    let message = |file: &[u8]| Rom::parse(file).unwrap_err().to_string();
    assert!(message(&lab()[..9000]).contains("promises 16 KiB of PRG ROM but the file holds 8 KiB"));
    for (start, word) in [
        (&b"FDS\x1A"[..], "FDS"),
        (b"NESM\x1A", "NSF"),
        (b"UNIF", "UNIF"),
        (b"", "not a NES ROM"),
    ] {
        assert!(message(start).contains(word));
    }
}

#[test]
fn old_headers_of_mapper_78_tell_holy_diver_by_the_four_screen_bit() {
    let submapper = |flags: u8| {
        Rom::parse(&[&lab()[..6], &[0xE0 | flags, 0x40], &lab()[8..]].concat())
            .unwrap()
            .submapper
    };
    assert_eq!((submapper(8), submapper(0)), (3, 1));
}

#[test]
fn a_trainer_is_loaded_at_7000() {
    let file = [&lab()[..6], &[4], &lab()[7..16], &[0x42; 512], &lab()[16..]].concat();
    assert_eq!(console(&file).peek(0x71FF), 0x42);
}

#[test]
fn frames_take_each_regions_cycles() {
    for region in [Region::Ntsc, Region::Pal, Region::Dendy] {
        let mut console = Console::new(
            &Rom::parse(&lab()).unwrap(),
            PowerOn {
                region: Some(region),
                ..PowerOn::default()
            },
        );
        let cycles = [10, 100].map(|frames| {
            for _ in 0..frames {
                console.run_frame();
            }
            console.cycle() as f64
        });
        assert!(
            ((cycles[1] - cycles[0]) / 100.0 - region.cycles_per_frame()).abs() < 0.1,
            "{region:?}"
        );
    }
}

#[test]
fn game_genie_codes_decode_and_apply() {
    assert_eq!(
        "GOSSIP".parse(),
        Ok(Cheat {
            address: 0xD1DD,
            value: 0x14,
            replaces: None
        })
    );
    assert_eq!(
        "zexpygla".parse(),
        Ok(Cheat {
            address: 0x94A7,
            value: 0x02,
            replaces: Some(0x03)
        })
    );
    assert!("HELLO!".parse::<Cheat>().is_err());
    let mut console = console(&image(0, 0, true, &program(&[(0x10, 1), (0x11, 1)])));
    console.set_cheats(vec![
        Cheat {
            address: ORIGIN + 6,
            value: 9,
            replaces: None,
        },
        Cheat {
            address: ORIGIN + 11,
            value: 9,
            replaces: Some(2),
        },
    ]);
    console.run_frame();
    assert_eq!((console.peek(0x10), console.peek(0x11)), (9, 1));
}

#[test]
fn watches_stop_before_code_after_accesses_and_on_return() {
    // JSR +6; JMP self; INC $10; RTS
    let mut console = console(&image(
        0,
        0,
        true,
        &[0x20, 0x16, 0xF0, 0x4C, 0x13, 0xF0, 0xE6, 0x10, 0x60],
    ));
    console.watch(0xF016..=0xF016, Watch::EXEC);
    console.watch(0x10..=0x10, Watch::WRITE);
    assert_eq!((console.run(), console.registers().pc), (Stop::EXEC, 0xF016));
    console.watch_return(Some(console.registers().s));
    assert_eq!(console.run(), Stop::ACCESS);
    assert_eq!(
        console
            .accesses()
            .iter()
            .map(|access| (access.value, access.pc))
            .collect::<Vec<_>>(),
        [(0, 0xF016), (1, 0xF016)]
    );
    assert_eq!((console.run(), console.registers().pc), (Stop::RETURN, 0xF013));
}

#[test]
fn four_score_reports_two_pads_and_its_signature() {
    // Strobe, then: LDA $4016; STA $00,X; INX; BNE again; JMP self
    let code = [
        &store(0x4016, 1)[..],
        &store(0x4016, 0),
        &[0xAD, 0x16, 0x40, 0x95, 0x00, 0xE8, 0xD0, 0xF8, 0x4C, 0x22, 0xF0],
    ]
    .concat();
    let mut console = console(&image(0, 0, true, &code));
    console.set_ports(Ports::FourScore);
    console.set_input(Input {
        pads: [Buttons::A, Buttons::all(), Buttons::START, Buttons::all()],
        ..Input::default()
    });
    console.run_frame();
    assert_eq!(
        (0..25).filter(|&read| console.peek(read) & 1 == 1).collect::<Vec<_>>(),
        [0, 11, 19, 24]
    );
}

#[test]
fn a_sound_swings_the_microphones_line() {
    // LDA $4016; STA $00,X; INX; BNE again; JMP self
    let code = [0xAD, 0x16, 0x40, 0x95, 0x00, 0xE8, 0xD0, 0xF8, 0x4C, 0x18, 0xF0];
    for (ports, heard) in [(Ports::Microphone, [4, 0, 4, 0]), (Ports::Controllers, [0; 4])] {
        let mut console = console(&image(0, 0, true, &code));
        console.set_ports(ports);
        let mut input = Input::default();
        input.pads[1] = Buttons::START;
        console.set_input(input);
        console.run_frame();
        assert_eq!([0, 1, 2, 3].map(|read| console.peek(read) & 4), heard);
    }
}

#[test]
fn zapper_sees_white_and_not_black() {
    for (colour, seen) in [(0x30, 0x00), (0x0F, 0x08)] {
        // Set the backdrop, then: LDA $4017; AND $10; STA $10; JMP again
        let setup = [
            (0x2006, 0x3F),
            (0x2006, 0),
            (0x2007, colour),
            (0x2006, 0),
            (0x2006, 0),
            (0x10, 0x18),
        ]
        .map(|(address, value)| store(address, value))
        .concat();
        let mut console = console(&image(
            0,
            0,
            true,
            &[
                &setup[..],
                &[0xAD, 0x17, 0x40, 0x25, 0x10, 0x85, 0x10, 0x4C, 0x2E, 0xF0],
            ]
            .concat(),
        ));
        console.set_ports(Ports::Zapper);
        console.set_input(Input {
            zapper: Zapper {
                x: 100,
                y: 100,
                trigger: true,
            },
            ..Input::default()
        });
        console.run_frame();
        assert_eq!(console.peek(0x10), 0x10 | seen);
    }
}

#[test]
fn greyscale_and_emphasis_reach_the_picture() {
    let console = after(
        0,
        0,
        true,
        &[
            (0x2006, 0x3F),
            (0x2006, 0),
            (0x2007, 0x16),
            (0x2006, 0),
            (0x2006, 0),
            (0x2001, 0x21),
        ],
    );
    assert_eq!(
        (console.picture().indices[30_000], console.picture().emphasis[30_000]),
        (0x10, 1)
    );
}

#[test]
fn the_battery_survives_a_power_cycle() {
    let mut file = image(1, 0, true, &program(&[]));
    file[6] |= 2;
    let mut console = console(&file);
    console.write(Memory::Cpu, 0x6001, 7);
    console.write(Memory::Cpu, 0x0001, 7);
    console.power_cycle();
    assert_eq!(
        (console.peek(0x6001), console.peek(1), console.battery().unwrap().len()),
        (7, 0, 0x2000)
    );
}

#[test]
fn two_reads_of_2007_in_successive_cycles_get_the_same_byte() {
    // LDA $2007; LDX #$10; LDA $20F7,X, whose dummy read is of $2007 too; STA $10; LDA $2007; STA $11; JMP self
    let setup = [(0x2006, 0x03), (0x2006, 0xFF)]
        .map(|(address, value)| store(address, value))
        .concat();
    let reads = [
        0xAD, 7, 0x20, 0xA2, 0x10, 0xBD, 0xF7, 0x20, 0x85, 0x10, 0xAD, 7, 0x20, 0x85, 0x11, 0x4C, 0x29, 0xF0,
    ];
    let mut console = console(&image(0, 0, true, &[&setup[..], &reads].concat()));
    console.run_frame();
    assert_eq!((console.peek(0x10), console.peek(0x11)), (0, 1));
}
