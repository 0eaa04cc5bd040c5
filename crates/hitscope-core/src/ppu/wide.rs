//! Painting four rows of a tile at once, on a processor that has AVX2.

use std::arch::x86_64::{
    __m256i, _mm256_and_si256, _mm256_cmpeq_epi8, _mm256_extract_epi64, _mm256_set1_epi64x, _mm256_setr_epi64x,
    _mm256_shuffle_epi8, _mm256_xor_si256,
};

use super::Ppu;
use super::paint::{Colours, EACH_BYTE, Strip, TILE_HEIGHT};
use crate::cartridge::Cartridge;

const ROWS_AT_ONCE: usize = 4;
/// Byte `i` has the bit of a plane that belongs to pixel `i`.
const BIT_OF_EACH_PIXEL: i64 = 0x0102_0408_1020_4080;

/// False, and nothing is drawn, if the processor cannot.
#[allow(unsafe_code)]
#[inline]
pub(super) fn try_to_draw_strip(ppu: &Ppu, strip: &mut Strip, v: u16, cartridge: &Cartridge) -> bool {
    let has_avx2 = is_x86_feature_detected!("avx2");
    if has_avx2 {
        // SAFETY: AVX2 is all that the function asks for.
        unsafe { draw_strip(ppu, strip, v, cartridge) };
    }
    has_avx2
}

#[target_feature(enable = "avx2")]
fn draw_strip(ppu: &Ppu, strip: &mut Strip, v: u16, cartridge: &Cartridge) {
    ppu.draw_strip_with(strip, v, cartridge, |strip, column, colours, pattern| {
        paint_tile(strip, column, colours, pattern);
    });
}

/// For four rows of a plane, a byte for each pixel, which is $FF where the pixel is set.
#[target_feature(enable = "avx2")]
#[inline]
fn pixels_of(plane: u64, first_row: usize) -> __m256i {
    let row = |after: usize| ((first_row + after) as u64 * EACH_BYTE) as i64;
    let rows = _mm256_setr_epi64x(row(0), row(1), row(2), row(3));
    let spread = _mm256_shuffle_epi8(_mm256_set1_epi64x(plane as i64), rows);
    let bits = _mm256_set1_epi64x(BIT_OF_EACH_PIXEL);
    _mm256_cmpeq_epi8(_mm256_and_si256(spread, bits), bits)
}

/// The polynomial of [`Colours::paint`].
#[target_feature(enable = "avx2")]
#[inline]
fn paint(colours: Colours, low: __m256i, high: __m256i) -> [i64; ROWS_AT_ONCE] {
    let term = |index: usize| _mm256_set1_epi64x(colours.0[index] as i64);
    let if_high_is_clear = _mm256_xor_si256(term(0), _mm256_and_si256(low, term(1)));
    let change = _mm256_xor_si256(term(2), _mm256_and_si256(low, term(3)));
    let pixels = _mm256_xor_si256(if_high_is_clear, _mm256_and_si256(high, change));
    [
        _mm256_extract_epi64::<0>(pixels),
        _mm256_extract_epi64::<1>(pixels),
        _mm256_extract_epi64::<2>(pixels),
        _mm256_extract_epi64::<3>(pixels),
    ]
}

#[target_feature(enable = "avx2")]
#[inline]
fn paint_tile(strip: &mut Strip, column: usize, colours: Colours, pattern: &[u8; 16]) {
    let planes = pattern.as_chunks::<TILE_HEIGHT>().0;
    let low = u64::from_le_bytes(planes[0]);
    let high = u64::from_le_bytes(planes[1]);
    let opaque = (low | high).to_le_bytes();
    for first_row in [0, ROWS_AT_ONCE] {
        let rows = paint(colours, pixels_of(low, first_row), pixels_of(high, first_row));
        for (row, pixels) in (first_row..).zip(rows) {
            strip[row].set_pixels(column, pixels as u64, opaque[row]);
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::super::paint::{self, Palettes, TILES};
    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        #[allow(unsafe_code)]
        fn a_tile_is_painted_as_without_avx2(pattern: [u8; 16], entries: [u8; 4], column in 0..TILES) {
            if !is_x86_feature_detected!("avx2") {
                return Ok(());
            }
            let mut plain = [Palettes::default().blank_line(); TILE_HEIGHT];
            let mut wide = plain;
            paint::paint_tile(&mut plain, column, Colours::new(entries), &pattern);
            // SAFETY: the processor has AVX2.
            unsafe { paint_tile(&mut wide, column, Colours::new(entries), &pattern) };
            prop_assert_eq!(wide, plain);
        }
    }
}
