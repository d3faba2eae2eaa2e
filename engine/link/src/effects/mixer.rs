//! Keeps the time for the effects that a game has stored in a virtual pad.

use std::collections::BTreeMap;
use std::time::Duration;

use padlink_core::Instant;

use super::RumbleCommand;
use super::combined::CombinedFeedback;
use super::game_force::{Force, Shape, Waveform};
use crate::haptics::Meter;
use crate::limits::FORCE_SAMPLE;

/// The frequency of the wave that a wheel plays in place of rumble.
const RUMBLE_WAVE_HZ: u64 = 25;

/// Turns a game's timed, overlapping effects into one [`CombinedFeedback`], since the wire has no
/// durations. It behaves as Linux does for a device with no memory of its own.
#[derive(Debug)]
pub(crate) struct Mixer {
    effects: BTreeMap<u8, StoredEffect>,
    /// Motor levels that the game set outright.
    held: [u16; 4],
    /// The rumble that stands in for the game's haptics.
    haptics: Meter,
    gain: u16,
    auto_center: u16,
    sampled_at: Instant,
    /// Rumble needs sampling, because it is going to a wheel.
    pub(crate) plays_rumble_as_wave: bool,
}

#[derive(Debug)]
struct StoredEffect {
    content: Content,
    delay: Duration,
    length: Option<Duration>,
    /// Repetitions left, counting the one under way.
    count: u32,
    playing_since: Option<Instant>,
    changes_at: Instant,
}

#[derive(Clone, Copy, Debug)]
enum Content {
    Motors([u16; 2]),
    Force(Force),
}

impl Default for Mixer {
    fn default() -> Self {
        Self {
            effects: BTreeMap::new(),
            held: [0; 4],
            haptics: Meter::default(),
            gain: u16::MAX,
            auto_center: 0,
            sampled_at: Instant::default(),
            plays_rumble_as_wave: false,
        }
    }
}

impl Mixer {
    pub(crate) fn handle(&mut self, now: Instant, command: RumbleCommand) {
        self.advance(now);
        self.sampled_at = now;
        match command {
            RumbleCommand::Upload { id, strong, weak, delay, length } => {
                self.store(id, Content::Motors([strong, weak]), delay, length);
            }
            RumbleCommand::UploadForce { id, force, delay, length } => {
                self.store(id, Content::Force(force), delay, length);
            }
            RumbleCommand::Play { id, count } => {
                self.effects.entry(id).and_modify(|stored| stored.play(now, count));
            }
            RumbleCommand::Erase { id } => drop(self.effects.remove(&id)),
            RumbleCommand::Gain(gain) => self.gain = gain,
            RumbleCommand::AutoCenter(strength) => self.auto_center = strength,
        }
    }

    pub(crate) fn hold(&mut self, motors: [u16; 4]) {
        self.held = motors;
    }

    /// Takes the game's haptics. Returns whether the rumble that stands in for them has changed.
    pub(crate) fn measure_haptics(&mut self, now: Instant, pcm: &[u8]) -> bool {
        self.haptics.push(now, pcm)
    }

    pub(crate) fn has_haptics(&self) -> bool {
        self.haptics.levels() != [0, 0]
    }

    /// As [`Mixer::advance`], and also ends haptics that the game has stopped playing. Only this
    /// does so, because its caller is sure to pass the change on.
    pub(crate) fn tick(&mut self, now: Instant) -> bool {
        let has_changed = self.advance(now);
        self.haptics.end_if_lapsed(now);
        has_changed
    }

    /// Starts, ends and samples the effects whose time has come. Says whether there were any.
    pub(crate) fn advance(&mut self, now: Instant) -> bool {
        if now < self.deadline() {
            return false;
        }
        for stored in self.effects.values_mut().filter(|stored| now >= stored.changes_at) {
            match stored.playing_since {
                Some(_) => stored.play(now, stored.count - 1),
                None => stored.start_repetition(now),
            }
        }
        self.sampled_at = now;
        true
    }

    /// All that is playing, for a device that feels the game's haptics as rumble.
    pub(crate) fn mix(&self) -> CombinedFeedback {
        self.mix_with(self.haptics.levels())
    }

    /// All that is playing, for a device that gets the game's haptics as sound.
    pub(crate) fn mix_without_haptics(&self) -> CombinedFeedback {
        self.mix_with([0, 0])
    }

    fn mix_with(&self, haptics: [u16; 2]) -> CombinedFeedback {
        let mut combined = CombinedFeedback::default();
        let mut totals = self.held.map(u64::from);
        let gain = f32::from(self.gain) / f32::from(u16::MAX);
        for (stored, since) in self.playing() {
            match stored.content {
                Content::Motors([strong, weak]) => {
                    totals[0] += u64::from(strong);
                    totals[1] += u64::from(weak);
                }
                Content::Force(Force::Directional { shape, direction, envelope }) => {
                    let age = self.sampled_at - since;
                    combined.add_push(shape, direction, envelope, age, stored.length, gain);
                }
                Content::Force(Force::Condition { kind, axes }) => {
                    combined.add_condition(kind, axes, gain);
                }
            }
        }
        let scaled = totals.map(|total| total * u64::from(self.gain) / u64::from(u16::MAX));
        combined.motors = scaled.map(|level| u16::try_from(level).unwrap_or(u16::MAX));
        // A game may play one event both ways, so their sum would be more than it asked for.
        for (motor, level) in combined.motors.iter_mut().zip(haptics) {
            *motor = level.max(*motor);
        }
        let turn =
            (self.sampled_at.as_micros() % 1_000_000 * RUMBLE_WAVE_HZ % 1_000_000) as f32 / 1e6;
        let strongest = f32::from(combined.motors[0].max(combined.motors[1])) / f32::from(u16::MAX);
        combined.rumble_wave = strongest * Waveform::Sine.at(turn);
        combined.auto_center = self.auto_center;
        combined
    }

    pub(crate) fn deadline(&self) -> Instant {
        let varies = |(stored, _): (&StoredEffect, _)| match stored.content {
            Content::Motors(motors) => self.plays_rumble_as_wave && motors != [0; 2],
            Content::Force(Force::Directional { shape, envelope, .. }) => {
                !(matches!(shape, Shape::Constant { .. }) && envelope.is_flat())
            }
            Content::Force(Force::Condition { .. }) => false,
        };
        let holds_rumble = self.held != [0; 4] || self.has_haptics();
        let varying = self.playing().any(varies) || (self.plays_rumble_as_wave && holds_rumble);
        let sample = if varying { self.sampled_at + FORCE_SAMPLE } else { Instant::NEVER };
        let changes = self.effects.values().map(|stored| stored.changes_at);
        changes.fold(sample.min(self.haptics.deadline()), Instant::min)
    }

    fn store(&mut self, id: u8, content: Content, delay: Duration, length: Option<Duration>) {
        let now = self.sampled_at;
        let count = self.effects.get(&id).map_or(0, |it| it.count);
        let mut stored =
            StoredEffect { content, delay, length, count, playing_since: None, changes_at: now };
        stored.play(now, count);
        self.effects.insert(id, stored);
    }

    fn playing(&self) -> impl Iterator<Item = (&StoredEffect, Instant)> {
        self.effects.values().filter_map(|stored| Some((stored, stored.playing_since?)))
    }
}

impl StoredEffect {
    fn play(&mut self, now: Instant, count: u32) {
        // Repetitions that take no time would keep the timers spinning, and move nothing.
        let takes_time = !self.delay.is_zero() || self.length != Some(Duration::ZERO);
        self.count = if takes_time { count } else { 0 };
        self.playing_since = None;
        match self.count {
            0 => self.changes_at = Instant::NEVER,
            _ if self.delay.is_zero() => self.start_repetition(now),
            _ => self.changes_at = now + self.delay,
        }
    }

    fn start_repetition(&mut self, now: Instant) {
        self.playing_since = Some(now);
        self.changes_at = self.length.map_or(Instant::NEVER, |length| now + length);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pacing::at_ms;

    fn upload(id: u8, strong: u16, delay_ms: u64, length_ms: Option<u64>) -> RumbleCommand {
        let delay = Duration::from_millis(delay_ms);
        let length = length_ms.map(Duration::from_millis);
        RumbleCommand::Upload { id, strong, weak: 0, delay, length }
    }

    /// Each change of the strong motor in the first second.
    fn changes(commands: &[(u64, RumbleCommand)]) -> Vec<(u64, u16)> {
        let mut mixer = Mixer::default();
        let mut level = 0;
        let mut changes = Vec::new();
        for ms in 0..1000 {
            let due = commands.iter().filter(|(at, _)| *at == ms);
            due.for_each(|&(_, command)| mixer.handle(at_ms(ms), command));
            mixer.advance(at_ms(ms));
            if std::mem::replace(&mut level, mixer.mix().motors[0]) != level {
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
        assert_eq!((mixer.deadline(), mixer.mix().motors[0]), (Instant::NEVER, 0));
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
