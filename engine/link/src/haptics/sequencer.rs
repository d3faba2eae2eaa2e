//! The owner's side: puts one consumer's blocks of sound back in order.

use std::collections::BTreeMap;

use padlink_core::Instant;

use super::{FRAME_BYTES, HapticsBlock};
use crate::limits::{HAPTICS_REORDER_WAIT, MAX_HAPTICS_GAP_FRAMES, MAX_HELD_HAPTICS_BLOCKS};
use crate::refusal::Refusal;

/// A block that is next in line comes out at once. One that has overtaken another waits a little
/// for it. Whatever is still missing then is replaced by silence, so that the rest keeps its time.
#[derive(Debug, Default)]
pub(crate) struct Sequencer {
    /// The position at which the sound played so far ends.
    next_position: u64,
    /// When the last block that was played was sent, by the consumer's clock.
    played_sent_us: u64,
    /// By position.
    held: BTreeMap<u64, HeldBlock>,
}

#[derive(Debug)]
struct HeldBlock {
    pcm: Vec<u8>,
    sent_us: u64,
    due_at: Instant,
}

impl Sequencer {
    /// Takes a block, unless its turn has passed. It comes out of [`Sequencer::poll`].
    pub(crate) fn push(
        &mut self,
        now: Instant,
        sent_us: u64,
        block: &HapticsBlock<'_>,
    ) -> Result<(), Refusal> {
        let is_behind = block.position < self.next_position;
        if sent_us < self.played_sent_us || (is_behind && sent_us == self.played_sent_us) {
            return Err(Refusal::OutOfOrder);
        }
        if is_behind {
            // The consumer has lost the device and found it again, and so counts from 0.
            self.held.clear();
            self.next_position = 0;
        }
        let held = HeldBlock { pcm: block.unpack(), sent_us, due_at: now + HAPTICS_REORDER_WAIT };
        self.held.entry(block.position).or_insert(held);
        Ok(())
    }

    /// The next sound that is due. Call it until there is none.
    pub(crate) fn poll(&mut self, now: Instant) -> Option<Vec<u8>> {
        let may_skip = now >= self.deadline() || self.held.len() > MAX_HELD_HAPTICS_BLOCKS;
        let first = self.held.first_entry()?;
        let gap_frames = first.key().saturating_sub(self.next_position);
        if gap_frames > 0 && !may_skip {
            return None;
        }
        let (position, HeldBlock { pcm, sent_us, .. }) = first.remove_entry();
        self.next_position = position.saturating_add((pcm.len() / FRAME_BYTES) as u64);
        self.played_sent_us = sent_us;
        // In a longer gap the device has run out of sound, and has played the silence by itself.
        match usize::try_from(gap_frames) {
            Ok(count @ 1..=MAX_HAPTICS_GAP_FRAMES) => {
                Some([vec![0; count * FRAME_BYTES], pcm].concat())
            }
            _ => Some(pcm),
        }
    }

    pub(crate) fn deadline(&self) -> Instant {
        self.held.values().map(|block| block.due_at).min().unwrap_or(Instant::NEVER)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pacing::at_ms;

    /// What is played by `ms`, when blocks of one frame arrive then. Each is given as its position
    /// and the time at which it was sent, which is also each of its bytes.
    fn play(sequencer: &mut Sequencer, ms: u64, blocks: &[(u64, u8)]) -> Vec<u8> {
        let mut played = Vec::new();
        for &(position, sent_us) in blocks {
            let buffer = &mut Vec::new();
            let block = HapticsBlock::pack(position, &[[sent_us; FRAME_BYTES]], buffer);
            sequencer.push(at_ms(ms), sent_us.into(), &block).ok();
            played.extend(std::iter::from_fn(|| sequencer.poll(at_ms(ms))));
        }
        played.extend(std::iter::from_fn(|| sequencer.poll(at_ms(ms))));
        played.concat().into_iter().step_by(FRAME_BYTES).collect()
    }

    #[test]
    fn blocks_are_played_in_order_and_once() {
        let blocks = [(1, 2), (0, 1), (1, 2), (3, 4), (3, 4), (2, 3), (0, 1)];
        assert_eq!(play(&mut Sequencer::default(), 0, &blocks), [1, 2, 3, 4]);
    }

    #[test]
    fn a_missing_block_becomes_silence_and_is_not_played_late() {
        let sequencer = &mut Sequencer::default();
        assert_eq!(play(sequencer, 0, &[(0, 1), (2, 3)]), [1]);
        assert_eq!(play(sequencer, 5, &[(3, 4)]), []);
        assert_eq!(play(sequencer, 6, &[]), [0, 3, 4]);
        assert_eq!(play(sequencer, 7, &[(1, 2), (4, 5)]), [5]);
    }

    #[test]
    fn a_consumer_that_counts_from_zero_again_is_followed() {
        let sequencer = &mut Sequencer::default();
        assert_eq!(play(sequencer, 0, &[(0, 1), (1, 2), (0, 4), (2, 3), (1, 5)]), [1, 2, 4, 5]);
        assert_eq!(play(sequencer, 100, &[]), []);
    }

    #[test]
    fn gaps_cost_neither_memory_nor_long_silences() {
        let sequencer = &mut Sequencer::default();
        let scattered: Vec<_> = (1..=100).map(|it| (u64::MAX / 100 * u64::from(it), it)).collect();
        assert_eq!(play(sequencer, 0, &scattered).len(), 100 - MAX_HELD_HAPTICS_BLOCKS);
        assert_eq!(play(sequencer, 6, &[(u64::MAX, 101)]).len(), MAX_HELD_HAPTICS_BLOCKS);
    }
}
