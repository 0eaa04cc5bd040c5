//! The savestate file: a signature, a version, a CRC-32, then LZ4-compressed MessagePack with field names.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use hitscope_core::PowerOn;
use hitscope_lua::Recorder;
use serde::{Deserialize, Serialize};

use crate::MovieFrame;
use crate::files::{self, STATE_LIMIT, named};

const SIGNATURE: &[u8] = b"hitscope-state\n";
const VERSION: u32 = 1;
const DAMAGED: &str = "the savestate is cut short or damaged";

#[derive(Clone, Serialize, Deserialize)]
pub struct SaveState {
    pub(crate) rom_crc32: u32,
    pub(crate) rom_name: String,
    pub(crate) power_on: PowerOn,
    pub frame: u64,
    #[serde(with = "serde_bytes")]
    pub(crate) console: Vec<u8>,
    /// The last picture's colour indices, with emphasis in a second plane.
    #[serde(with = "serde_bytes")]
    pub(crate) picture: Vec<u8>,
    pub(crate) recorder: Recorder,
    pub(crate) script_variables: BTreeMap<String, String>,
    /// The input since power-on as runs of equal frames, if it is known, so that recording can go on.
    pub(crate) input: Option<Vec<(u16, MovieFrame)>>,
}

impl SaveState {
    pub fn open(path: &Path) -> Result<Self> {
        Self::from_bytes(&files::read(path, STATE_LIMIT)?).with_context(named(path))
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let Some(mut rest) = bytes.strip_prefix(SIGNATURE) else {
            bail!("this is not a hitscope savestate")
        };
        let mut word = || {
            rest.split_off(..4)
                .and_then(|bytes| bytes.try_into().ok())
                .map(u32::from_le_bytes)
                .context(DAMAGED)
        };
        let version = word()?;
        ensure!(
            version <= VERSION,
            "the savestate has format version {version}, and this hitscope reads version {VERSION}; upgrade hitscope"
        );
        let (crc, size) = (word()?, word()?);
        ensure!(crc32fast::hash(rest) == crc && u64::from(size) <= STATE_LIMIT, DAMAGED);
        rmp_serde::from_slice(&lz4_flex::decompress(rest, size as usize).context(DAMAGED)?).context(DAMAGED)
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let plain = rmp_serde::to_vec_named(self).expect("the state is plain data");
        let packed = lz4_flex::compress(&plain);
        [
            SIGNATURE,
            [VERSION, crc32fast::hash(&packed), plain.len() as u32]
                .map(u32::to_le_bytes)
                .as_flattened(),
            &packed,
        ]
        .concat()
    }

    pub fn picture(&self) -> hitscope_core::Picture {
        let mut picture = hitscope_core::Picture::default();
        picture
            .indices
            .iter_mut()
            .chain(&mut picture.emphasis)
            .zip(&self.picture)
            .for_each(|(pixel, &saved)| *pixel = saved);
        picture
    }
}
