//! Sound, by measurement.

mod common;

use common::*;
use hitscope_core::{Console, PowerOn, Region, Rom};

/// Half a second, once the high-pass filter has settled.
fn record(mapper: u16, region: Region, writes: &[(u16, u8)]) -> Vec<f64> {
    let rom = Rom::parse(&image(mapper, 0, true, &program(writes))).unwrap();
    let mut console = Console::new(
        &rom,
        PowerOn {
            region: Some(region),
            ..PowerOn::default()
        },
    );
    let frames = (0..45).flat_map(|_| {
        console.run_frame();
        console.samples().to_vec()
    });
    frames.skip(9600).take(24_000).map(f64::from).collect()
}

/// The amplitude at a frequency, through a Hann window.
fn level(samples: &[f64], hertz: f64) -> f64 {
    let (turn, count) = (std::f64::consts::TAU, samples.len() as f64);
    let sum = |wave: fn(f64) -> f64| {
        (0..)
            .zip(samples)
            .map(|(at, sample)| {
                sample * (1.0 - (turn * f64::from(at) / count).cos()) * wave(turn * hertz * f64::from(at) / 48_000.0)
            })
            .sum::<f64>()
    };
    sum(f64::sin).hypot(sum(f64::cos)) * 2.0 / count
}

fn assert_pitch(samples: &[f64], hertz: f64, what: &str) {
    let [flat, right, sharp] = [0.985, 1.0, 1.015].map(|ratio| level(samples, hertz * ratio));
    assert!(
        right > 300.0 && right > 10.0 * flat.max(sharp),
        "{what}: {flat:.0} {right:.0} {sharp:.0}"
    );
}

#[test]
fn pulse_and_triangle_have_each_regions_pitch() {
    for region in [Region::Ntsc, Region::Pal, Region::Dendy] {
        assert_pitch(
            &record(0, region, &[(0x4015, 1), (0x4000, 0xBF), (0x4002, 253), (0x4003, 0)]),
            region.cpu_hz() / 16.0 / 254.0,
            "pulse",
        );
        assert_pitch(
            &record(0, region, &[(0x4015, 4), (0x4008, 0xFF), (0x400A, 126), (0x400B, 0)]),
            region.cpu_hz() / 32.0 / 127.0,
            "triangle",
        );
    }
}

#[test]
fn a_high_tone_does_not_alias() {
    let samples = record(
        0,
        Region::Ntsc,
        &[(0x4015, 1), (0x4000, 0xBF), (0x4002, 12), (0x4003, 0)],
    );
    let hertz = Region::Ntsc.cpu_hz() / 16.0 / 13.0;
    for harmonic in [5.0, 7.0] {
        let alias = level(&samples, (48_000.0 - hertz * harmonic).abs()) / level(&samples, hertz);
        assert!(alias < 0.002, "harmonic {harmonic} folds back at {alias}");
    }
}

#[test]
fn cartridge_sound_chips_play_in_tune() {
    let clock = Region::Ntsc.cpu_hz();
    let fm = [
        (0x00, 0x21),
        (0x01, 0x21),
        (0x02, 0x3F),
        (0x05, 0xF0),
        (0x10, 0x22),
        (0x30, 0x00),
        (0x20, 0x19),
    ];
    let wavetable = [0xFF, 0xFF, 0, 0].map(|byte| (0x4800, byte));
    let channel = [0x00, 0, 0x08, 0, 0xF8, 0, 0, 0x0F].map(|byte| (0x4800, byte));
    let chips = [
        (
            "MMC5",
            5,
            vec![(0x5015, 1), (0x5000, 0xBF), (0x5002, 253), (0x5003, 0)],
            clock / 16.0 / 254.0,
        ),
        (
            "VRC6 pulse",
            24,
            vec![(0x9000, 0x7F), (0x9001, 253), (0x9002, 0x80)],
            clock / 16.0 / 254.0,
        ),
        (
            "VRC6 saw",
            24,
            vec![(0xB000, 0x2A), (0xB001, 253), (0xB002, 0x80)],
            clock / 14.0 / 254.0,
        ),
        (
            "5B",
            69,
            vec![
                (0xC000, 0),
                (0xE000, 127),
                (0xC000, 7),
                (0xE000, 0x3E),
                (0xC000, 8),
                (0xE000, 15),
            ],
            clock / 32.0 / 127.0,
        ),
        (
            "163",
            19,
            [&[(0xF800, 0x80)], &wavetable[..], &[(0xF800, 0xF8)], &channel[..]].concat(),
            clock * 2048.0 / 15.0 / 65536.0 / 8.0,
        ),
        (
            "VRC7",
            85,
            fm.iter()
                .flat_map(|&(register, value)| [(0x9010, register), (0x9030, value)])
                .collect(),
            clock / 36.0 * 290.0 / 32768.0,
        ),
    ];
    for (name, mapper, writes, hertz) in chips {
        assert_pitch(&record(mapper, Region::Ntsc, &writes), hertz, name);
    }
}
