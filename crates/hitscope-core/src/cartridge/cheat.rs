//! Game Genie codes.

use std::str::FromStr;

const LETTERS: &str = "APZLGITYEOXUKSVN";

#[derive(Debug, thiserror::Error, PartialEq, Eq)]
#[error("`{0}` is not a Game Genie code, which is 6 or 8 of the letters {LETTERS}")]
pub struct CheatError(String);

/// Replaces what the CPU reads from one address of the cartridge.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Cheat {
    pub address: u16,
    pub value: u8,
    /// An eight-letter code acts only on this value, and so on one bank.
    pub replaces: Option<u8>,
}

impl FromStr for Cheat {
    type Err = CheatError;

    fn from_str(code: &str) -> Result<Self, CheatError> {
        let letters = code.trim().chars().filter(|&letter| letter != '-');
        let digits: Option<Vec<u16>> = letters
            .map(|letter| LETTERS.find(letter.to_ascii_uppercase()).map(|at| at as u16))
            .collect();
        let n = digits
            .filter(|digits| matches!(digits.len(), 6 | 8))
            .ok_or_else(|| CheatError(code.to_owned()))?;
        // Each nibble takes its low three bits from one letter and its top bit from another.
        let nibble = |low: usize, top: usize| n[low] & 7 | n[top] & 8;
        Ok(Self {
            address: 0x8000 | (n[3] & 7) << 12 | nibble(5, 4) << 8 | nibble(2, 1) << 4 | nibble(4, 3),
            value: (nibble(1, 0) << 4 | nibble(0, n.len() - 1)) as u8,
            replaces: (n.len() == 8).then(|| (nibble(7, 6) << 4 | nibble(6, 5)) as u8),
        })
    }
}
