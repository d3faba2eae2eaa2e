//! An effect in the device's memory, and whether it is playing.
//!
//! The engine does the playing. This follows it only to tell the host when an effect has ended.

use padlink_core::Instant;
use padlink_link::ports::RumbleCommand;

use super::effect::{Effect, Parameters};

pub(super) struct Block {
    effect: Effect,
    playback: Playback,
    /// It has started or stopped since the host was last told.
    has_news: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Playback {
    Stopped,
    /// It has been started since the time was last known.
    Starting {
        count: u32,
    },
    Playing {
        count: u32,
        ends_at: Instant,
    },
}

impl Block {
    pub(super) fn new(effect: Effect) -> Self {
        Self { effect, playback: Playback::Stopped, has_news: false }
    }

    /// The command for the change, if it is one. An effect starts over with each upload, so a game
    /// that keeps sending the same values must not cause any.
    pub(super) fn set(&mut self, id: u8, parameters: Parameters) -> Option<RumbleCommand> {
        let before = self.effect.upload(id);
        self.effect.set(parameters);
        let upload = Some(self.effect.upload(id)).filter(|&upload| upload != before)?;
        if let Playback::Playing { count, .. } = self.playback {
            self.playback = Playback::Starting { count };
        }
        Some(upload)
    }

    pub(super) fn play(&mut self, id: u8, count: u32) -> RumbleCommand {
        self.has_news |= count > 0 || self.playback != Playback::Stopped;
        self.playback = if count == 0 { Playback::Stopped } else { Playback::Starting { count } };
        RumbleCommand::Play { id, count }
    }

    pub(super) fn advance(&mut self, now: Instant) {
        if let Playback::Starting { count } = self.playback {
            let ends_at = self.effect.playing_time(count).map_or(Instant::NEVER, |time| now + time);
            self.playback = Playback::Playing { count, ends_at };
        }
        if matches!(self.playback, Playback::Playing { ends_at, .. } if now >= ends_at) {
            self.playback = Playback::Stopped;
            self.has_news = true;
        }
    }

    /// Whether it is playing, if the host has yet to be told.
    pub(super) fn take_news(&mut self) -> Option<bool> {
        std::mem::take(&mut self.has_news).then_some(self.playback != Playback::Stopped)
    }
}
