//! The sound that a game plays on a DualSense: its speaker, and the actuators that make its haptics.
//!
//! On the consumer, a [`Packer`] cuts the sound into [`HapticsBlock`]s for a device that can play
//! it, and a [`Meter`] turns it into rumble for any other. On the owner, a [`Sequencer`] puts the
//! blocks back in order.
//!
//! Outside a block, all sound is in whole *frames* of four little-endian `i16`: the speaker's pair
//! of channels, and then the actuators' pair.

mod block;
mod meter;
mod packer;
mod sequencer;

pub use block::HapticsBlock;
pub(crate) use meter::Meter;
pub(crate) use packer::Packer;
pub(crate) use sequencer::Sequencer;

/// One sample for each of two channels.
const PAIR_BYTES: usize = 4;
/// One sample for each of the four channels.
pub(crate) const FRAME_BYTES: usize = 2 * PAIR_BYTES;

type Frame = [u8; FRAME_BYTES];

const SILENT_FRAME: Frame = [0; FRAME_BYTES];

/// The whole frames in `pcm`.
fn frames(pcm: &[u8]) -> &[Frame] {
    pcm.as_chunks().0
}

/// The left and right actuators' samples.
fn actuator_samples(&[.., left_low, left_high, right_low, right_high]: &Frame) -> [i16; 2] {
    [[left_low, left_high], [right_low, right_high]].map(i16::from_le_bytes)
}

/// Whether `pcm` moves either actuator.
pub(crate) fn moves_actuators(pcm: &[u8]) -> bool {
    frames(pcm).iter().any(|frame| actuator_samples(frame) != [0, 0])
}

/// `pcm`, with each of the actuators' samples passed through `scale`.
pub(crate) fn scale_actuators(pcm: &[u8], scale: impl Fn(i16) -> i16) -> Vec<u8> {
    let mut scaled = Vec::with_capacity(pcm.len());
    for frame in frames(pcm) {
        scaled.extend_from_slice(&frame[..PAIR_BYTES]);
        for sample in actuator_samples(frame) {
            scaled.extend(scale(sample).to_le_bytes());
        }
    }
    scaled
}

/// `count` frames that are all alike.
#[cfg(test)]
fn steady(samples: [i16; 4], count: usize) -> Vec<u8> {
    samples.map(i16::to_le_bytes).as_flattened().repeat(count)
}
