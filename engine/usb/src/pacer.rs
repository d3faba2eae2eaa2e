//! Answers one endpoint's isochronous transfers in real time. The host plays sound as fast as they
//! are answered, so this is the sound device's clock.

use std::collections::VecDeque;

use padlink_core::Instant;

use crate::limits::{MAX_SOUND_GAP, PACKET_TIME};
use crate::wire::Packet;

#[derive(Default)]
pub(crate) struct Pacer {
    waiting: VecDeque<Paced>,
    /// When the latest transfer that was answered was due.
    played_until: Option<Instant>,
}

pub(crate) struct Paced {
    pub(crate) sequence: u32,
    pub(crate) packets: Vec<Packet>,
    pub(crate) starts_at: Instant,
    due_at: Instant,
}

impl Pacer {
    /// Each transfer follows on from when the one before was due, so that lateness does not add up.
    pub(crate) fn add(&mut self, now: Instant, sequence: u32, packets: Vec<Packet>) {
        let beat = self.played_until.filter(|&until| now <= until + MAX_SOUND_GAP);
        let starts_at = self.waiting.back().map(|last| last.due_at).or(beat).unwrap_or(now);
        let due_at = packets.iter().fold(starts_at, |time, _| time + PACKET_TIME);
        self.waiting.push_back(Paced { sequence, packets, starts_at, due_at });
    }

    pub(crate) fn take_due(&mut self, now: Instant) -> Option<Paced> {
        let due = self.waiting.pop_front_if(|first| first.due_at <= now)?;
        self.played_until = Some(due.due_at);
        Some(due)
    }

    /// Returns whether that transfer was waiting.
    pub(crate) fn cancel(&mut self, sequence: u32) -> bool {
        let position = self.waiting.iter().position(|it| it.sequence == sequence);
        position.and_then(|position| self.waiting.remove(position)).is_some()
    }

    pub(crate) fn deadline(&self) -> Instant {
        self.waiting.front().map_or(Instant::NEVER, |first| first.due_at)
    }

    pub(crate) fn waiting(&self) -> usize {
        self.waiting.len()
    }
}
