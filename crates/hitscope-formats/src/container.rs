//! The wrapping of hitscope's own binary files: a signature, then the version, a CRC-32 and the unpacked size as
//! little-endian words, then an LZ4 block of MessagePack with field names.

use anyhow::{Context, Result, bail, ensure};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::files::STATE_LIMIT;

pub struct Container {
    pub signature: &'static [u8],
    /// The version that is written, and the newest that is read.
    pub version: u32,
    /// What messages call such a file.
    pub noun: &'static str,
}

fn next_word(bytes: &mut &[u8]) -> Option<u32> {
    let (word, rest) = bytes.split_first_chunk()?;
    *bytes = rest;
    Some(u32::from_le_bytes(*word))
}

impl Container {
    pub fn pack(&self, content: &impl Serialize) -> Vec<u8> {
        let plain = rmp_serde::to_vec_named(content).expect("the content is plain data");
        let packed = lz4_flex::compress(&plain);
        let mut bytes = self.signature.to_vec();
        for word in [self.version, crc32fast::hash(&packed), plain.len() as u32] {
            bytes.extend(word.to_le_bytes());
        }
        bytes.extend(packed);
        bytes
    }

    pub fn unpack<T: DeserializeOwned>(&self, bytes: &[u8]) -> Result<T> {
        let noun = self.noun;
        let damaged = || format!("the {noun} is cut short or damaged");
        let Some(mut rest) = bytes.strip_prefix(self.signature) else {
            bail!("this is not a hitscope {noun}");
        };
        let version = next_word(&mut rest).with_context(damaged)?;
        ensure!(
            version <= self.version,
            "the {noun} has format version {version}, and this hitscope reads version {}; upgrade hitscope",
            self.version
        );
        let crc = next_word(&mut rest).with_context(damaged)?;
        let size = next_word(&mut rest).with_context(damaged)?;
        ensure!(
            crc32fast::hash(rest) == crc && u64::from(size) <= STATE_LIMIT,
            damaged()
        );
        let plain = lz4_flex::decompress(rest, size as usize).with_context(damaged)?;
        rmp_serde::from_slice(&plain).with_context(damaged)
    }
}
