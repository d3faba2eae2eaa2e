//! Feeds an open sound device, with little queued ahead of each block.

use std::sync::mpsc::Receiver;
use std::time::Duration;

/// 48 frames, each of four 16-bit samples.
const BYTES_PER_MS: usize = 48 * FRAME_BYTES;
pub(super) const FRAME_BYTES: usize = 8;
/// A block that would wait for longer than this is dropped, so that the delay cannot grow.
const MAX_QUEUED_MS: usize = 60;
/// A device that runs out of sound stops, and may leave the last of it unplayed. So this much
/// silence is added just before that.
const TAIL_MS: usize = 4;
/// The device is given back to other programs after this long without sound.
const IDLE: Duration = Duration::from_secs(10);

/// An open sound device with four channels. Each error says what is wrong, for the user.
pub(super) trait Output {
    /// The silence that each sound starts with, so that jitter does not break it up.
    fn head_start_ms(&self) -> usize;

    /// How much is waiting to be played. It is 0 once the device has run out.
    fn queued_bytes(&self) -> usize;

    /// Plays `pcm` after all that is waiting. It does not wait.
    fn queue(&mut self, pcm: &[u8]) -> Result<(), String>;
}

/// Plays `first` and the `blocks` after it, until none has come for a while.
pub(super) fn play(
    output: &mut dyn Output,
    first: Vec<u8>,
    blocks: &Receiver<Vec<u8>>,
) -> Result<(), String> {
    let mut block = first;
    loop {
        queue_block(output, &block)?;
        let spare_ms = (output.queued_bytes() / BYTES_PER_MS).saturating_sub(TAIL_MS);
        if let Ok(next) = blocks.recv_timeout(Duration::from_millis(spare_ms as u64)) {
            block = next;
            continue;
        }
        output.queue(&[0; TAIL_MS * BYTES_PER_MS])?;
        let Ok(next) = blocks.recv_timeout(IDLE) else { return Ok(()) };
        block = next;
    }
}

fn queue_block(output: &mut dyn Output, block: &[u8]) -> Result<(), String> {
    let queued_bytes = output.queued_bytes();
    if queued_bytes == 0 {
        let head_start = vec![0; output.head_start_ms() * BYTES_PER_MS];
        return output.queue(&[&head_start, block].concat());
    }
    if queued_bytes > MAX_QUEUED_MS * BYTES_PER_MS {
        return Ok(());
    }
    output.queue(block)
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc::channel;

    use super::*;

    /// A device that plays nothing, so that all stays queued.
    impl Output for Vec<u8> {
        fn head_start_ms(&self) -> usize {
            15
        }

        fn queued_bytes(&self) -> usize {
            self.len()
        }

        fn queue(&mut self, pcm: &[u8]) -> Result<(), String> {
            self.extend(pcm);
            Ok(())
        }
    }

    /// Each millisecond of what is queued for blocks of 3 ms, numbered from 1 to `last`.
    fn queued_for(last: u8) -> Vec<u8> {
        let block = |number| vec![number; 3 * BYTES_PER_MS];
        let (sender, blocks) = channel();
        (2..=last).for_each(|number| sender.send(block(number)).unwrap());
        drop(sender);
        let mut output = Vec::new();
        play(&mut output, block(1), &blocks).unwrap();
        output.into_iter().step_by(BYTES_PER_MS).collect()
    }

    #[test]
    fn a_sound_has_a_head_start_and_a_tail() {
        assert_eq!(queued_for(2), [&[0; 15][..], &[1, 1, 1, 2, 2, 2], &[0; 4]].concat());
    }

    #[test]
    fn a_backlog_is_dropped() {
        let queued = queued_for(200);
        assert_eq!((queued.len(), queued.iter().max()), (67, Some(&16)));
    }
}
