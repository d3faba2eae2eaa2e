use std::collections::BTreeMap;
use std::time::Duration;

use padlink_core::Instant;

use crate::ports::RumbleCommand;
use crate::wire::output::Vibration;

/// Turns a game's timed, overlapping rumble effects into one level for two motors, since the wire
/// has no durations. It behaves as Linux does for an Xbox pad.
#[derive(Debug)]
pub(crate) struct Mixer {
    effects: BTreeMap<u8, Stored>,
    gain: u16,
}

#[derive(Debug)]
struct Stored {
    motors: [u16; 2],
    delay: Duration,
    length: Option<Duration>,
    /// Repetitions left, counting the one under way.
    count: u32,
    sounding: bool,
    changes_at: Instant,
}

impl Default for Mixer {
    fn default() -> Self {
        Self { effects: BTreeMap::new(), gain: u16::MAX }
    }
}

impl Mixer {
    pub(crate) fn handle(&mut self, now: Instant, command: RumbleCommand) {
        self.advance(now);
        match command {
            RumbleCommand::Upload { id, strong, weak, delay, length } => {
                let count = self.effects.get(&id).map_or(0, |stored| stored.count);
                let motors = [strong, weak];
                let mut stored =
                    Stored { motors, delay, length, count, sounding: false, changes_at: now };
                stored.play(now, count);
                self.effects.insert(id, stored);
            }
            RumbleCommand::Play { id, count } => {
                self.effects.entry(id).and_modify(|stored| stored.play(now, count));
            }
            RumbleCommand::Erase { id } => drop(self.effects.remove(&id)),
            RumbleCommand::Gain(gain) => self.gain = gain,
            RumbleCommand::UploadForce { .. } | RumbleCommand::AutoCenter(_) => {}
        }
    }

    /// Starts and ends effects whose time has come. Says whether any did.
    pub(crate) fn advance(&mut self, now: Instant) -> bool {
        let mut changed = false;
        for stored in self.effects.values_mut().filter(|stored| now >= stored.changes_at) {
            if stored.sounding {
                stored.play(now, stored.count - 1);
            } else {
                stored.sound(now);
            }
            changed = true;
        }
        changed
    }

    pub(crate) fn level(&self) -> Vibration {
        let sum = |motor: usize| {
            let sounding = self.effects.values().filter(|stored| stored.sounding);
            let total: u64 = sounding.map(|stored| u64::from(stored.motors[motor])).sum();
            u16::try_from(total * u64::from(self.gain) / u64::from(u16::MAX)).unwrap_or(u16::MAX)
        };
        Vibration::rumble(sum(0), sum(1))
    }

    pub(crate) fn deadline(&self) -> Instant {
        self.effects.values().map(|stored| stored.changes_at).min().unwrap_or(Instant::NEVER)
    }
}

impl Stored {
    fn play(&mut self, now: Instant, count: u32) {
        // Repetitions that take no time would keep the timers spinning, and move nothing.
        let takes_time = !self.delay.is_zero() || self.length != Some(Duration::ZERO);
        (self.count, self.sounding) = (if takes_time { count } else { 0 }, false);
        match self.count {
            0 => self.changes_at = Instant::NEVER,
            _ if self.delay.is_zero() => self.sound(now),
            _ => self.changes_at = now + self.delay,
        }
    }

    fn sound(&mut self, now: Instant) {
        self.sounding = true;
        self.changes_at = self.length.map_or(Instant::NEVER, |length| now + length);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pacing::at_ms;

    fn upload(id: u8, strong: u16, delay_ms: u64, length_ms: Option<u64>) -> RumbleCommand {
        let (delay, length) =
            (Duration::from_millis(delay_ms), length_ms.map(Duration::from_millis));
        RumbleCommand::Upload { id, strong, weak: 0, delay, length }
    }

    /// Each change of the strong motor in the first second.
    fn changes(commands: &[(u64, RumbleCommand)]) -> Vec<(u64, u16)> {
        let (mut mixer, mut level, mut changes) = (Mixer::default(), 0, Vec::new());
        for ms in 0..1000 {
            let due = commands.iter().filter(|(at, _)| *at == ms);
            due.for_each(|&(_, command)| mixer.handle(at_ms(ms), command));
            mixer.advance(at_ms(ms));
            if std::mem::replace(&mut level, mixer.level().left) != level {
                changes.push((ms, level));
            }
        }
        changes
    }

    #[test]
    fn delay_length_and_count_are_honoured() {
        let commands =
            [(0, upload(0, 7, 10, Some(100))), (5, RumbleCommand::Play { id: 0, count: 2 })];
        assert_eq!(changes(&commands), [(15, 7), (115, 0), (125, 7), (225, 0)]);
    }

    #[test]
    fn an_effect_that_takes_no_time_sets_no_deadline() {
        let mut mixer = Mixer::default();
        mixer.handle(at_ms(0), upload(0, 7, 0, Some(0)));
        mixer.handle(at_ms(0), RumbleCommand::Play { id: 0, count: u32::MAX });
        assert_eq!((mixer.deadline(), mixer.level().left), (Instant::NEVER, 0));
    }

    #[test]
    fn effects_add_up_to_full_and_gain_scales_them() {
        let commands = [
            (0, upload(0, 40_000, 0, None)),
            (0, upload(1, 40_000, 0, None)),
            (1, RumbleCommand::Play { id: 0, count: 1 }),
            (2, RumbleCommand::Play { id: 1, count: 1 }),
            (3, RumbleCommand::Gain(u16::MAX / 5)),
            (4, RumbleCommand::Erase { id: 1 }),
            (5, RumbleCommand::Play { id: 0, count: 0 }),
        ];
        assert_eq!(changes(&commands), [(1, 40_000), (2, 65_535), (3, 16_000), (4, 8000), (5, 0)]);
    }

    #[test]
    fn an_upload_changes_a_playing_effect_and_does_not_revive_a_finished_one() {
        let commands = [
            (0, upload(0, 1, 0, Some(100))),
            (0, RumbleCommand::Play { id: 0, count: 1 }),
            (50, upload(0, 2, 0, Some(100))),
            (200, upload(0, 3, 0, Some(100))),
        ];
        assert_eq!(changes(&commands), [(0, 1), (50, 2), (150, 0)]);
    }
}
