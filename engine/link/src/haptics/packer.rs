//! The consumer's side: cuts a game's sound into blocks, and leaves out its silences.

use padlink_core::Instant;

use super::{Frame, HapticsBlock, SILENT_FRAME, frames};
use crate::limits::{HAPTICS_BLOCK_FRAMES, HAPTICS_FLUSH, HAPTICS_TRAILING_FRAMES};

/// The sound for one device.
#[derive(Debug, Default)]
pub(crate) struct Packer {
    /// Less than a block.
    waiting: Vec<Frame>,
    last_push_at: Instant,
    /// That of the next block.
    position: u64,
    /// How much more silence is sent before the blocks stop.
    trailing_frames: usize,
    samples: Vec<u8>,
}

impl Packer {
    /// Takes more sound, and gives `send` each block that it completes.
    pub(crate) fn push(
        &mut self,
        now: Instant,
        pcm: &[u8],
        mut send: impl FnMut(HapticsBlock<'_>),
    ) {
        self.last_push_at = now;
        for &frame in frames(pcm) {
            let is_between_sounds = self.trailing_frames == 0 && self.waiting.is_empty();
            if is_between_sounds && frame == SILENT_FRAME {
                continue;
            }
            self.waiting.push(frame);
            if self.waiting.len() == HAPTICS_BLOCK_FRAMES {
                send(self.take_block());
            }
        }
    }

    /// The rest of the sound, if the game has stopped in the middle of a block.
    pub(crate) fn poll(&mut self, now: Instant) -> Option<HapticsBlock<'_>> {
        (now >= self.deadline()).then(|| self.take_block())
    }

    /// Forgets whatever has not been sent.
    pub(crate) fn discard(&mut self) {
        self.waiting.clear();
        self.trailing_frames = 0;
    }

    pub(crate) fn deadline(&self) -> Instant {
        if self.waiting.is_empty() { Instant::NEVER } else { self.last_push_at + HAPTICS_FLUSH }
    }

    fn take_block(&mut self) -> HapticsBlock<'_> {
        let block = HapticsBlock::pack(self.position, &self.waiting, &mut self.samples);
        self.waiting.clear();
        self.position += block.frame_count() as u64;
        self.trailing_frames = if block.is_silent() {
            self.trailing_frames.saturating_sub(block.frame_count())
        } else {
            HAPTICS_TRAILING_FRAMES
        };
        block
    }
}

#[cfg(test)]
mod tests {
    use super::super::steady;
    use super::*;
    use crate::pacing::at_ms;

    /// The position and length of each block that `pcm` completes.
    fn push(packer: &mut Packer, pcm: &[u8]) -> Vec<(u64, usize)> {
        let mut blocks = Vec::new();
        packer.push(at_ms(0), pcm, |block| blocks.push((block.position, block.frame_count())));
        blocks
    }

    #[test]
    fn the_rest_of_a_block_is_sent_when_the_game_stops_playing() {
        let mut packer = Packer::default();
        assert_eq!(push(&mut packer, &steady([1; 4], 300)), [(0, 144), (144, 144)]);
        assert_eq!(packer.poll(at_ms(11)), None);
        assert_eq!(packer.poll(at_ms(12)).unwrap().unpack(), steady([1; 4], 12));
        assert_eq!(packer.deadline(), Instant::NEVER);
    }

    #[test]
    fn silence_is_sent_only_just_after_a_sound_and_sets_no_timer() {
        let mut packer = Packer::default();
        let silence = steady([0; 4], 4801);
        assert_eq!(push(&mut packer, &silence), []);
        assert_eq!(push(&mut packer, &steady([1; 4], 144)), [(0, 144)]);
        assert_eq!(push(&mut packer, &silence).len(), 10);
        assert_eq!(packer.deadline(), Instant::NEVER);
        assert_eq!(push(&mut packer, &steady([1; 4], 144)), [(11 * 144, 144)]);
    }
}
