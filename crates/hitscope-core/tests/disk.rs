//! The Disk System and our own BIOS, with synthetic disks.

mod common;

use common::store;
use hitscope_core::{Console, Memory, Outputs, PowerOn, Rom, Stop};

const CODE: u16 = 0x6000;
/// Where the boot file's data begins.
const DATA: u16 = 0x6200;
const DONE: u16 = 0x07FF;
const ANY_DISK: [u8; 10] = [0xFF; 10];

struct File<'a> {
    id: u8,
    address: u16,
    bytes: &'a [u8],
}

fn side(number: u8, files: &[File]) -> Vec<u8> {
    let mut side = b"\x01*NINTENDO-HVC*\0TST \0".to_vec();
    side.extend([number, 0, 0, 0, 1]);
    side.resize(56, 0xFF);
    side.extend([2, files.len() as u8]);
    for (number, file) in (0..).zip(files) {
        side.extend([3, number, file.id]);
        side.extend(b"FILENAME");
        side.extend(file.address.to_le_bytes());
        side.extend((file.bytes.len() as u16).to_le_bytes());
        side.extend([0, 4]);
        side.extend(file.bytes);
    }
    side.resize(65_500, 0);
    side
}

fn call(address: u16, pointers: &[u16]) -> Vec<u8> {
    let words = [address].into_iter().chain(pointers.iter().copied());
    [0x20].into_iter().chain(words.flat_map(u16::to_le_bytes)).collect()
}

fn with_registers(a: u8, x: u8, y: u8) -> Vec<u8> {
    vec![0xA9, a, 0xA2, x, 0xA0, y]
}

fn keep_a(address: u16) -> Vec<u8> {
    [&[0x8D][..], &address.to_le_bytes()].concat()
}

/// Two sides. The first boots `code` and has file 5; the second has file 6.
fn disk(code: &[Vec<u8>], data: &[u8]) -> Rom {
    let mut program = code.concat();
    program.extend(store(DONE, 1));
    let end = CODE + program.len() as u16;
    program.push(0x4C);
    program.extend(end.to_le_bytes());
    program.resize(usize::from(DATA - CODE), 0);
    program.extend(data);
    let vectors = [end, CODE, end].map(u16::to_le_bytes);
    let first = [
        File {
            id: 0,
            address: CODE,
            bytes: &program,
        },
        File {
            id: 1,
            address: 0xDFFA,
            bytes: vectors.as_flattened(),
        },
        File {
            id: 5,
            address: 0x7000,
            bytes: b"five",
        },
    ];
    Rom::parse(
        &[
            side(0, &first),
            side(
                1,
                &[File {
                    id: 6,
                    address: 0x7000,
                    bytes: b"six!",
                }],
            ),
        ]
        .concat(),
    )
    .unwrap()
}

fn finish(console: &mut Console) {
    for _ in 0..1000 {
        if console.peek(DONE) == 1 {
            return;
        }
        console.run_frame();
    }
    panic!("the program is at ${:04X}", console.registers().pc);
}

fn ran(code: &[Vec<u8>], data: &[u8]) -> Console {
    let mut console = Console::new(&disk(code, data), PowerOn::default());
    finish(&mut console);
    console
}

fn bytes(console: &Console, memory: Memory, start: usize, count: usize) -> Vec<u8> {
    (start..start + count)
        .map(|address| console.read(memory, address).unwrap())
        .collect()
}

#[test]
fn only_the_boot_files_load_until_the_game_asks_for_another() {
    assert_eq!(ran(&[], &[]).peek(0x7000), 0);
    let console = ran(
        &[call(0xE1F8, &[DATA, DATA + 10]), keep_a(0x500)],
        &[&ANY_DISK[..], &[5, 0xFF]].concat(),
    );
    assert_eq!(
        (bytes(&console, Memory::Cpu, 0x7000, 4), console.peek(0x500)),
        (b"five".to_vec(), 0)
    );
    assert_eq!(console.registers().y, 1);
}

#[test]
fn the_wrong_side_is_an_error_until_the_disk_is_turned() {
    let mut second_side = ANY_DISK;
    second_side[6] = 1;
    // The branch goes back to the call for as long as it fails.
    let code = [
        call(0xE1F8, &[DATA, DATA + 10]),
        vec![0xF0, 0x05],
        keep_a(0x500),
        vec![0xD0, 0xF2],
    ];
    let mut console = Console::new(
        &disk(&code, &[&second_side[..], &[6, 0xFF]].concat()),
        PowerOn::default(),
    );
    let errors_in = |console: &mut Console, frames: u32| {
        for _ in 0..frames {
            console.run_frame();
        }
        console.peek(0x500)
    };
    assert_eq!(errors_in(&mut console, 120), 7);
    console.insert_disk(Some(1));
    assert_eq!(errors_in(&mut console, 30), 1);
    finish(&mut console);
    assert_eq!(bytes(&console, Memory::Cpu, 0x7000, 4), b"six!");
}

#[test]
fn a_written_file_is_in_the_save_and_loads_after_the_next_start() {
    let header = [
        &[9][..],
        b"SAVEDATA",
        &[0x00, 0x71, 5, 0, 0],
        &(DATA + 29).to_le_bytes(),
        &[0],
    ]
    .concat();
    let data = [&ANY_DISK[..], &[9, 0xFF], &header, b"saved"].concat();
    let load = call(0xE1F8, &[DATA, DATA + 10]);
    let rom = disk(&[load, call(0xE237, &[DATA, DATA + 12]), keep_a(0x500)], &data);
    let mut first = Console::new(&rom, PowerOn::default());
    let blank = first.battery().unwrap();
    finish(&mut first);
    assert_eq!((first.peek(0x500), first.peek(0x7100)), (0, 0));
    assert_ne!(first.battery().unwrap(), blank);

    let mut second = Console::new(&rom, PowerOn::default());
    second.load_battery(&first.battery().unwrap());
    finish(&mut second);
    assert_eq!(bytes(&second, Memory::Cpu, 0x7100, 5), b"saved");
}

#[test]
fn a_call_that_the_bios_lacks_is_named() {
    let mut console = Console::new(&disk(&[call(0xEC22, &[])], &[]), PowerOn::default());
    for _ in 0..90 {
        console.run_frame();
    }
    assert_eq!(console.missing_bios_call().unwrap(), "UploadObject at $EC22");
}

#[test]
fn the_calls_for_the_ppu_write_structures_strings_fills_and_tiles() {
    let mut data = vec![0x20, 0x41, 2, 7, 8, 0x4C, 0x10, 0x62, 0xFF];
    data.resize(0x10, 0);
    data.extend([0x20, 0x80, 0xC2, 9, 0x60, 0x22, 1, 2, 3, 4, 0x5A, 0, 0, 0, 0, 0, 0, 0]);
    let code = [
        with_registers(0x20, 0x24, 0x55),
        call(0xEA84, &[]),
        call(0xE7BB, &[DATA]),
        with_registers(0x21, 0x00, 0),
        call(0xE8E1, &[DATA + 0x15]),
        call(0xE86A, &[]),
        with_registers(0x1D, 1, 0x03),
        call(0xEBAF, &[DATA + 0x1A]),
    ];
    let console = ran(&code, &data);
    let at = |address| console.read(Memory::Ppu, address).unwrap();
    assert_eq!(
        [0x2040, 0x2041, 0x2042, 0x2080, 0x20A0, 0x20C0, 0x23BF, 0x23C0].map(at),
        [0x24, 7, 8, 9, 9, 0x24, 0x24, 0x55]
    );
    assert_eq!([0x2100, 0x2101, 0x2120, 0x2121].map(at), [1, 2, 3, 4]);
    assert_eq!([0x310, 0x318].map(at), [0xA5, 0x5A]);
}

#[test]
fn the_calls_for_memory_counters_and_places_do_as_described() {
    let code = [
        with_registers(0x33, 4, 5),
        call(0xEAD2, &[]),
        [
            store(0x20, 0),
            store(0x21, 5),
            store(0x22, 5),
            store(0x02, 0x58),
            store(0x03, 0x30),
        ]
        .concat(),
        with_registers(0x21, 0x20, 0x22),
        call(0xE9D3, &[]),
        with_registers(0x21, 0x20, 0x22),
        call(0xE9D3, &[]),
        call(0xE97D, &[]),
        call(0xE997, &[]),
    ];
    let console = ran(&code, &[]);
    assert_eq!(
        [0x3FF, 0x400, 0x5FF, 0x600].map(|address| console.peek(address)),
        [0, 0x33, 0x33, 0]
    );
    assert_eq!(bytes(&console, Memory::Cpu, 0x20, 3), [8, 3, 4]);
    assert_eq!(bytes(&console, Memory::Cpu, 0, 4), [0x21, 0x66, 0x58, 0x30]);
}

#[test]
fn the_timer_repeats_at_its_period() {
    let mut console = ran(&[], &[]);
    console.watch_interrupts(Stop::IRQ);
    for (address, value) in [(0x4020, 0xE7), (0x4021, 0x03), (0x4022, 3)] {
        console.write_bus(address, value);
    }
    let mut cycles = Vec::new();
    while cycles.len() < 11 {
        if console.run().contains(Stop::IRQ) {
            cycles.push(console.cycle());
        }
    }
    assert!((cycles[10] - cycles[0]).abs_diff(10_000) < 4, "{cycles:?}");
}

#[test]
fn the_wave_plays_at_its_pitch() {
    let mut console = ran(&[], &[]);
    console.set_outputs(Outputs::ALL);
    console.write_bus(0x4089, 0x80);
    for step in 0..64 {
        console.write_bus(0x4040 + step, if step < 32 { 63 } else { 0 });
    }
    // 1,031 is 440 Hz.
    for (address, value) in [(0x4089, 0), (0x4080, 0xA0), (0x4082, 0x07), (0x4083, 0x04)] {
        console.write_bus(address, value);
    }
    let mut samples = Vec::new();
    while samples.len() < 60_000 {
        console.run_frame();
        samples.extend_from_slice(console.samples());
    }
    let rises = samples[12_000..60_000]
        .windows(2)
        .filter(|pair| pair[0] < 0 && pair[1] >= 0)
        .count();
    assert!(rises.abs_diff(440) <= 1, "{rises}");
}

#[test]
fn a_state_taken_while_the_disk_turns_goes_on_the_same_with_and_without_shortcuts() {
    let rom = disk(&[], &[]);
    let [mut fast, mut slow] = [(); 2].map(|()| Console::new(&rom, PowerOn::default()));
    for _ in 0..24 {
        fast.run_frame();
    }
    slow.restore(&slow.parse_snapshot(&fast.snapshot().to_bytes()).unwrap());
    slow.use_reference_path();
    finish(&mut fast);
    finish(&mut slow);
    assert!(fast.snapshot().to_bytes() == slow.snapshot().to_bytes());
}

#[test]
fn disabling_the_disks_registers_resets_the_mirroring() {
    const HORIZONTAL: u8 = 0x08;

    let mut console = ran(&[], &[]);
    console.write_bus(0x4025, 0x26 | HORIZONTAL);
    assert_eq!(console.peek(0x4030) & HORIZONTAL, HORIZONTAL);
    console.write_bus(0x4023, 0x82);
    assert_eq!(console.peek(0x4030) & HORIZONTAL, 0);
}

#[test]
fn a_blank_disk_is_refused() {
    let blank = [b"FDS\x1A\x01".as_slice(), &[0; 65_511]].concat();
    assert!(Rom::parse(&blank).is_err_and(|error| error.to_string().contains("blank")));
}
