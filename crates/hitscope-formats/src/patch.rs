//! IPS, BPS and UPS patches.

use anyhow::{Context, Result, bail, ensure};

use crate::files::ROM_LIMIT;

const CUT_SHORT: &str = "the patch is cut short or damaged";
const INES_HEADER: usize = 16;

pub fn apply_patch(rom: &[u8], patch: &[u8]) -> Result<Vec<u8>> {
    if let Some(records) = patch.strip_prefix(b"PATCH") {
        return ips(rom, records).context(CUT_SHORT);
    }
    let apply_body = match patch.first_chunk() {
        Some(b"BPS1") => bps,
        Some(b"UPS1") => ups,
        _ => bail!("this is not an IPS, BPS or UPS patch"),
    };
    let (body, footer) = patch[4..].split_last_chunk::<12>().context(CUT_SHORT)?;
    let [source_crc, target_crc, patch_crc] = [0, 1, 2].map(|index| u32::from_le_bytes(footer.as_chunks().0[index]));
    ensure!(crc32fast::hash(&patch[..patch.len() - 4]) == patch_crc, CUT_SHORT);
    // Patches are made against the file with its header, or without.
    let splits = [0, INES_HEADER].into_iter().filter_map(|at| rom.split_at_checked(at));
    let Some((header, source)) = splits
        .into_iter()
        .find(|(_, source)| crc32fast::hash(source) == source_crc)
    else {
        bail!("the patch is for another ROM, whose CRC-32 is {source_crc:08X}");
    };
    let target = apply_body(source, body)
        .filter(|target| crc32fast::hash(target) == target_crc)
        .context(CUT_SHORT)?;
    Ok([header, &target].concat())
}

fn big_endian(data: &mut &[u8], bytes: usize) -> Option<usize> {
    Some(
        data.split_off(..bytes)?
            .iter()
            .fold(0, |value, &byte| value << 8 | usize::from(byte)),
    )
}

fn ips(rom: &[u8], mut records: &[u8]) -> Option<Vec<u8>> {
    let mut target = rom.to_vec();
    while !records.starts_with(b"EOF") {
        let offset = big_endian(&mut records, 3)?;
        let bytes = match big_endian(&mut records, 2)? {
            0 => {
                let count = big_endian(&mut records, 2)?;
                vec![*records.split_off_first()?; count]
            }
            count => records.split_off(..count)?.to_vec(),
        };
        target.resize(target.len().max(offset + bytes.len()), 0);
        target[offset..][..bytes.len()].copy_from_slice(&bytes);
    }
    if records.len() == 6 {
        target.truncate(big_endian(&mut &records[3..], 3)?);
    }
    Some(target)
}

fn number(data: &mut &[u8]) -> Option<usize> {
    let mut value = 0_u64;
    for shift in (0..35).step_by(7) {
        let byte = *data.split_off_first()?;
        value += u64::from(byte & 0x7F) << shift;
        if byte & 0x80 != 0 {
            return value.try_into().ok();
        }
        value += 0x80 << shift;
    }
    None
}

fn bps(source: &[u8], mut body: &[u8]) -> Option<Vec<u8>> {
    let [_, size, metadata] = [
        number(&mut body)?,
        number(&mut body).filter(|&size| size as u64 <= ROM_LIMIT)?,
        number(&mut body)?,
    ];
    body.split_off(..metadata)?;
    let mut target = Vec::new();
    let mut cursors = [0_usize; 2];
    while !body.is_empty() {
        let word = number(&mut body)?;
        let (action, count) = (
            word & 3,
            Some((word >> 2) + 1).filter(|count| target.len() + count <= size)?,
        );
        match action {
            0 => target.extend(source.get(target.len()..target.len() + count)?),
            1 => target.extend(body.split_off(..count)?),
            _ => {
                let cursor = &mut cursors[action - 2];
                let step = number(&mut body)?;
                *cursor = if step & 1 == 0 {
                    cursor.checked_add(step >> 1)
                } else {
                    cursor.checked_sub(step >> 1)
                }?;
                for at in *cursor..*cursor + count {
                    target.push(*if action == 2 { source.get(at) } else { target.get(at) }?);
                }
                *cursor += count;
            }
        }
    }
    Some(target)
}

/// Each record is a distance, then bytes to XOR with the source's, up to and including a zero.
fn ups(source: &[u8], mut body: &[u8]) -> Option<Vec<u8>> {
    number(&mut body)?;
    let size = number(&mut body).filter(|&size| size as u64 <= ROM_LIMIT)?;
    let mut target = source.to_vec();
    target.resize(size, 0);
    let mut at = 0_usize;
    while !body.is_empty() {
        at = at.checked_add(number(&mut body)?)?;
        let length = body.iter().position(|&byte| byte == 0)? + 1;
        for (byte, change) in target.iter_mut().skip(at).zip(body.split_off(..length)?) {
            *byte ^= change;
        }
        at = at.checked_add(length)?;
    }
    Some(target)
}
