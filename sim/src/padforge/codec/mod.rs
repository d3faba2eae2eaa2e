//! Payloads as each generation writes and reads them.
//!
//! This shares only plain data types with the engine's codecs, so a mistake in those cannot cancel
//! itself out.

mod input;
mod list_reader;
mod list_writer;
mod output;
#[cfg(test)]
mod tests;

use padlink_core::{DecodeError, Reader};

pub(super) use input::{read_input, write_input};
pub(super) use list_reader::read_list;
pub(super) use list_writer::{FULL_LIST_BYTES, SMALL_LIST_BYTES, write_list};
pub(super) use output::{read_effect, write_effect};

use super::Generation;

pub(super) type Read<T> = Result<T, DecodeError>;

/// One of the `read_` functions. Whatever it ignores is left in the reader.
pub(super) type Decoder<T> = fn(Generation, &mut Reader<'_>) -> Read<T>;

const KEY_CODES: std::ops::RangeInclusive<u16> = 1..=0x6FF;

/// The positions of the set bits, lowest first.
fn ones(mask: &[u8]) -> impl Iterator<Item = usize> {
    (0..mask.len() * 8).filter(|bit| mask[bit / 8] >> (bit % 8) & 1 == 1)
}

/// A mask of at least `length` bytes.
fn mask(length: usize, ones: impl IntoIterator<Item = usize>) -> Vec<u8> {
    let mut mask = vec![0; length];
    for bit in ones {
        mask.resize(mask.len().max(bit / 8 + 1), 0);
        mask[bit / 8] |= 1 << (bit % 8);
    }
    mask
}

/// A byte from its bits, lowest first.
fn flags(bits: &[bool]) -> u8 {
    bits.iter().rev().fold(0, |byte, &bit| byte << 1 | u8::from(bit))
}

fn read_flags(reader: &mut Reader<'_>) -> Read<[bool; 8]> {
    reader.u8().map(|byte| std::array::from_fn(|bit| byte & 1 << bit != 0))
}

fn read_flag(reader: &mut Reader<'_>) -> Read<bool> {
    Ok(reader.u8()? != 0)
}

/// A mask that follows its length.
fn read_mask<'a>(reader: &mut Reader<'a>) -> Read<&'a [u8]> {
    let length = reader.u8()?;
    reader.bytes(length.into())
}

/// A one-byte count, which saturates.
fn count(items: usize) -> u8 {
    items.try_into().unwrap_or(u8::MAX)
}
