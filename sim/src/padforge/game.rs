//! What a game asks of one virtual controller.

use std::collections::BTreeMap;
use std::ops::Range;
use std::time::Duration;

use padlink_core::Instant;
use padlink_link::ports::RumbleCommand;

/// A Windows game sets motor levels and keeps the time itself. This is that part of the game.
#[derive(Default)]
pub(super) struct Game {
    effects: BTreeMap<u8, Stored>,
    /// How far below full the gain is.
    attenuation: u16,
}

/// An effect that the game has uploaded.
#[derive(Default)]
struct Stored {
    motors: [u16; 2],
    delay: Duration,
    length: Option<Duration>,
    playing: Range<Instant>,
}

impl Game {
    pub(super) fn command(&mut self, now: Instant, command: RumbleCommand) {
        match command {
            RumbleCommand::Upload { id, strong, weak, delay, length } => {
                let stored = self.effects.entry(id).or_default();
                stored.motors = [strong, weak];
                stored.delay = delay;
                stored.length = length;
                stored.play(now, (now < stored.playing.end).into());
            }
            RumbleCommand::Play { id, count } => {
                self.effects.entry(id).and_modify(|stored| stored.play(now, count));
            }
            RumbleCommand::Erase { id } => _ = self.effects.remove(&id),
            RumbleCommand::Gain(gain) => self.attenuation = u16::MAX - gain,
            _ => {}
        }
    }

    pub(super) fn motors(&self, now: Instant) -> [u16; 2] {
        let full = u64::from(u16::MAX);
        let gain = u64::from(u16::MAX - self.attenuation);
        [0, 1].map(|motor| {
            let playing = self.effects.values().filter(|stored| stored.playing.contains(&now));
            let total: u64 = playing.map(|stored| u64::from(stored.motors[motor])).sum();
            (total * gain / full).try_into().unwrap_or(u16::MAX)
        })
    }

    pub(super) fn next_change(&self, now: Instant) -> Option<Instant> {
        let edges = self.effects.values().flat_map(|it| [it.playing.start, it.playing.end]);
        edges.filter(|&edge| edge > now).min()
    }
}

impl Stored {
    fn play(&mut self, now: Instant, count: u32) {
        let start = now + self.delay;
        let span = self.length.unwrap_or(Duration::MAX).saturating_mul(count);
        self.playing = if count == 0 { now..now } else { start..start + span };
    }
}
