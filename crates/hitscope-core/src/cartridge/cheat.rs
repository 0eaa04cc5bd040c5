//! Game Genie codes, and codes that hold a byte of RAM.

use std::str::FromStr;

const LETTERS: &str = "APZLGITYEOXUKSVN";

#[derive(Debug, thiserror::Error, PartialEq, Eq)]
#[error(
    "`{0}` is neither a Game Genie code, which is 6 or 8 of the letters {LETTERS}, nor address:value in hexadecimal"
)]
pub struct CheatError(String);

/// Replaces what the CPU reads from one address of the cartridge, or sets a byte of console RAM after each frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Cheat {
    pub address: u16,
    pub value: u8,
    /// An eight-letter code acts only on this value, and so on one bank.
    pub replaces: Option<u8>,
}

impl Cheat {
    pub(crate) fn is_of_ram(&self) -> bool {
        self.address < 0x2000
    }

    /// `address:value`, or `address:value:replaced`.
    fn from_numbers(code: &str) -> Option<Self> {
        let number = |digits: &str| {
            let digits = digits.trim().trim_start_matches('$').trim_start_matches("0x");
            u16::from_str_radix(digits, 16).ok()
        };
        let numbers: Vec<u16> = code.split(':').map(number).collect::<Option<_>>()?;
        let (&address, bytes) = numbers.split_first()?;
        let bytes: Vec<u8> = bytes.iter().map(|&byte| byte.try_into().ok()).collect::<Option<_>>()?;
        let is_memory = !(0x2000..0x6000).contains(&address);
        (is_memory && bytes.len() <= 2).then(|| Self {
            address,
            value: bytes[0],
            replaces: bytes.get(1).copied(),
        })
    }
}

impl FromStr for Cheat {
    type Err = CheatError;

    fn from_str(code: &str) -> Result<Self, CheatError> {
        if code.contains(':') {
            return Self::from_numbers(code).ok_or_else(|| CheatError(code.to_owned()));
        }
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
