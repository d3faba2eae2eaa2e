//! One datagram's worth of sound.

use padlink_core::{DecodeError, Reader, Writer};

use super::{FRAME_BYTES, Frame, PAIR_BYTES};
use crate::limits::{HAPTICS_BLOCK_FRAMES, MAX_PAYLOAD_BYTES};

/// Each pair of channels: its flag, and where it starts in a frame.
const PAIRS: [(u8, usize); 2] = [(0x01, 0), (0x02, PAIR_BYTES)];
const BOTH_PAIRS: u8 = 0x03;
/// The message's kind, and then the position, the count of frames and the flags.
const HEADER_BYTES: usize = 1 + 8 + 1 + 1;

const _: () = assert!(HEADER_BYTES + HAPTICS_BLOCK_FRAMES * FRAME_BYTES <= MAX_PAYLOAD_BYTES);

/// Up to 3 ms of a pad's four channels, without any pair of them that is silent throughout.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct HapticsBlock<'a> {
    /// How many frames were in the blocks that the device was sent before it.
    pub(super) position: u64,
    frame_count: u8,
    /// The flags of the pairs that are in `samples`.
    pairs: u8,
    samples: &'a [u8],
}

impl<'a> HapticsBlock<'a> {
    /// The block for the first of `frames`, as many as fit. Its samples are kept in `buffer`.
    pub fn pack(position: u64, frames: &[Frame], buffer: &'a mut Vec<u8>) -> Self {
        let frames = &frames[..frames.len().min(HAPTICS_BLOCK_FRAMES)];
        let mut pairs = 0;
        for (flag, start) in PAIRS {
            if frames.iter().any(|frame| frame[start..][..PAIR_BYTES] != [0; PAIR_BYTES]) {
                pairs |= flag;
            }
        }
        buffer.clear();
        for frame in frames {
            for start in starts_of(pairs) {
                buffer.extend_from_slice(&frame[start..][..PAIR_BYTES]);
            }
        }
        let frame_count = u8::try_from(frames.len()).unwrap_or(u8::MAX);
        Self { position, frame_count, pairs, samples: buffer }
    }

    /// Its frames, with all four channels.
    pub fn unpack(&self) -> Vec<u8> {
        let mut pcm = vec![0; self.frame_count() * FRAME_BYTES];
        let frame_starts = (0..pcm.len()).step_by(FRAME_BYTES);
        let starts = frame_starts.flat_map(|frame| starts_of(self.pairs).map(move |it| frame + it));
        for (start, pair) in starts.zip(self.samples.chunks_exact(PAIR_BYTES)) {
            pcm[start..][..PAIR_BYTES].copy_from_slice(pair);
        }
        pcm
    }

    pub(super) fn frame_count(&self) -> usize {
        self.frame_count.into()
    }

    pub(super) fn is_silent(&self) -> bool {
        self.pairs == 0
    }

    pub(crate) fn write(&self, writer: &mut Writer<'_>) {
        writer.u64(self.position).u8(self.frame_count).u8(self.pairs).bytes(self.samples);
    }

    pub(crate) fn read(reader: &mut Reader<'a>) -> Result<Self, DecodeError> {
        let position = reader.u64()?;
        let frame_count = reader.u8()?;
        if !(1..=HAPTICS_BLOCK_FRAMES).contains(&frame_count.into()) {
            return Err(reader.invalid("a block of haptics has 1 to 144 frames"));
        }
        let pairs = reader.u8()?;
        if pairs & !BOTH_PAIRS != 0 {
            return Err(reader.invalid("unknown channels"));
        }
        let length = usize::from(frame_count) * starts_of(pairs).count() * PAIR_BYTES;
        Ok(Self { position, frame_count, pairs, samples: reader.bytes(length)? })
    }
}

/// Where each of these pairs starts in a frame.
fn starts_of(pairs: u8) -> impl Iterator<Item = usize> {
    PAIRS.into_iter().filter(move |(flag, _)| pairs & flag != 0).map(|(_, start)| start)
}

#[cfg(test)]
mod tests {
    use super::super::{frames, steady};
    use super::*;

    fn read(bytes: &[u8]) -> Result<HapticsBlock<'_>, DecodeError> {
        HapticsBlock::read(&mut Reader::new("block", bytes))
    }

    #[test]
    fn a_silent_pair_is_left_out_and_comes_back_as_zeros() {
        for (samples, expected) in [
            ([1, 2, 3, -1], "0203010002000300ffff010002000300ffff"),
            ([0, 2, 0, 0], "02010000020000000200"),
            ([0, 0, 3, 0], "02020300000003000000"),
            ([0, 0, 0, 0], "0200"),
        ] {
            let pcm = steady(samples, 2);
            let mut bytes = Vec::new();
            HapticsBlock::pack(0x0201, frames(&pcm), &mut Vec::new())
                .write(&mut Writer::new(&mut bytes));
            assert_eq!(hex::encode(&bytes), format!("0102000000000000{expected}"));
            assert_eq!(read(&bytes).unwrap().unpack(), pcm);
        }
    }

    #[test]
    fn a_block_that_is_empty_too_long_cut_short_or_of_unknown_channels_is_refused() {
        let block = |rest: &[u8]| [&[0; 8], rest].concat();
        assert!(read(&block(&[144, 0])).is_ok());
        for rest in [&[0, 0][..], &[145, 0], &[1, 4], &[1, 1, 9, 9, 9]] {
            assert!(read(&block(rest)).is_err(), "{rest:?}");
        }
    }
}
