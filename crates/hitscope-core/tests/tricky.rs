//! What the NESdev Wiki's tricky-to-emulate games rely on, where no test ROM of the conformance check covers it.

mod common;

use common::*;
use hitscope_core::{Console, Memory, Stop};

/// Runs `code`, after the PPU has warmed up, and then waits.
fn ran(mapper: u16, code: &[&[u8]]) -> Console {
    const TWO_BLANKINGS: [u8; 10] = [0x2C, 0x02, 0x20, 0x10, 0xFB, 0x2C, 0x02, 0x20, 0x10, 0xFB];
    let mut program = [&TWO_BLANKINGS[..], &code.concat()].concat();
    let end = ORIGIN + program.len() as u16;
    program.push(0x4C);
    program.extend(end.to_le_bytes());
    let mut console = console(&image(mapper, 0, true, &program));
    for _ in 0..4 {
        console.run_frame();
    }
    console
}

const READ_PPU_DATA: &[u8] = &[0xAD, 0x07, 0x20];
const KEEP_A: &[u8] = &[0x85, 0x10];

#[test]
fn zombie_nation_wraps_a_chr_bank_that_the_rom_lacks() {
    assert_eq!(after(3, 0, true, &[(0x8000, 33)]).read(Memory::Ppu, 0), Some(8));
}

#[test]
fn air_fortress_finds_the_mmc1s_ram_enabled_at_power_on() {
    assert_eq!(after(1, 0, true, &[(0x6000, 0x42)]).peek(0x6000), 0x42);
}

#[test]
fn dragon_quest_reads_the_buffered_byte_of_the_bank_before() {
    let aim = [store(0x2006, 0x04), store(0x2006, 0x00)].concat();
    assert_eq!(
        ran(3, &[&aim, READ_PPU_DATA, &store(0x8000, 1), READ_PPU_DATA, KEEP_A]).peek(0x10),
        1
    );
}

#[test]
fn b_wings_cannot_write_to_chr_rom() {
    let write = [store(0x2006, 0x04), store(0x2006, 0x00), store(0x2007, 0x42)].concat();
    assert_eq!(ran(0, &[&write]).read(Memory::Ppu, 0x400), Some(1));
}

#[test]
fn low_g_man_reads_the_open_bus_where_ram_is_disabled() {
    assert_eq!(
        ran(4, &[&store(0xA001, 0), &[0xAD, 0x34, 0x72], KEEP_A]).peek(0x10),
        0x72
    );
}

#[test]
fn paperboy_reads_40_from_an_idle_pad() {
    assert_eq!(
        ran(0, &[&store(0x4016, 1), &store(0x4016, 0), &[0xAD, 0x16, 0x40], KEEP_A]).peek(0x10),
        0x40
    );
}

/// Bank 5, a bit at a time.
fn select_mmc1_bank() -> Vec<u8> {
    [1, 0, 1, 0, 0].map(|bit| store(0xE000, bit)).concat()
}

#[test]
fn bill_and_ted_reset_the_mmc1_with_an_inc_whose_second_write_is_ignored() {
    assert_eq!(ran(1, &[&[0xEE, 0x00, 0x80], &select_mmc1_bank()]).peek(0x8001), 20);
}

#[test]
fn shinsenden_resets_the_mmc1_with_the_second_write_of_an_instruction() {
    // The ROM holds 0 there, so DEC writes 0 and then $FF.
    assert_eq!(ran(1, &[&[0xCE, 0x01, 0x80], &select_mmc1_bank()]).peek(0x8001), 20);
}

#[test]
fn scheherazade_runs_an_instruction_across_two_banks() {
    let mut file = image(
        4,
        0,
        true,
        &[&store(0x8000, 7)[..], &store(0x8001, 9), &[0x4C, 0xFF, 0x9F]].concat(),
    );
    file[16 + 0x1FFF] = 0xA9;
    file[16 + 9 * 0x2000..][..6].copy_from_slice(&[0x42, 0x85, 0x10, 0x4C, 0x03, 0xA0]);
    let mut console = console(&file);
    console.run_frame();
    assert_eq!(console.peek(0x10), 0x42);
}

#[test]
fn slalom_calls_with_the_stack_pointer_at_zero() {
    let target = ORIGIN + 16;
    let console = ran(0, &[&[0xA2, 0x00, 0x9A, 0x20], &target.to_le_bytes()]);
    assert_eq!(
        u16::from_le_bytes([console.peek(0x1FF), console.peek(0x100)]),
        target - 1
    );
}

#[test]
fn ishin_no_arashi_sees_an_mmc5_pulse_end_in_5015() {
    let mut console = after(5, 0, true, &[(0x5015, 1), (0x5000, 0x0F), (0x5003, 0x00)]);
    assert_eq!(console.peek(0x5015) & 1, 1);
    for _ in 0..4 {
        console.run_frame();
    }
    assert_eq!(console.peek(0x5015) & 1, 0);
}

/// The line and the CPU cycle of an MMC3's first IRQ.
fn first_irq(submapper: u8, mask: u8) -> (u16, u64) {
    let writes = [(0x2000, 0x08), (0x2001, mask), (0xC000, 0x20), (0xC001, 0), (0xE001, 0)];
    let mut code = program(&writes);
    // Two-cycle instructions, so that the IRQ is taken soon after it comes.
    code.splice(code.len() - 3.., [0xEA; 2500]);
    let mut console = console(&image(4, submapper, true, &code));
    console.watch_interrupts(Stop::IRQ);
    assert!((0..3).any(|_| console.run().contains(Stop::IRQ)));
    (console.ppu_registers().line, console.cycle())
}

#[test]
fn g_i_joe_has_its_lines_counted_with_sprites_hidden() {
    assert_eq!(first_irq(0, 0x08), first_irq(0, 0x18));
}

#[test]
fn acclaims_chip_raises_its_irq_a_moment_after_nintendos() {
    let late = first_irq(3, 0x18).1 - first_irq(0, 0x18).1;
    assert!((1..=2).contains(&late), "{late} cycles");
}
