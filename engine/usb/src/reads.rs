//! The host's requests for input reports. Each waits until there is a report to answer it with.

use std::collections::VecDeque;

use padlink_core::Instant;

use crate::function::Controls;
use crate::limits::{MAX_READ_GAP, RESTATE_AFTER};
use crate::wire::Replies;

#[derive(Default)]
pub(crate) struct Reads {
    waiting: VecDeque<Read>,
    /// Those on endpoints that never have anything to say, by their sequence numbers.
    held: Vec<u32>,
    /// When a read last ended.
    last_read_at: Option<Instant>,
    /// The host has been reading since it last cancelled a read, as it does when a game closes the device.
    is_open: bool,
    restate_at: Option<Instant>,
}

struct Read {
    sequence: u32,
    room_bytes: u32,
}

impl Reads {
    pub(crate) fn add(
        &mut self,
        now: Instant,
        sequence: u32,
        room_bytes: u32,
        controls: &mut dyn Controls,
    ) {
        let was_reading = self.last_read_at.is_some_and(|at| now <= at + MAX_READ_GAP);
        if self.waiting.is_empty() && !was_reading {
            controls.skip_to_latest();
        }
        if !std::mem::replace(&mut self.is_open, true) {
            self.restate_at = Some(now + RESTATE_AFTER);
        }
        self.waiting.push_back(Read { sequence, room_bytes });
    }

    /// Keeps a read until the host cancels it.
    pub(crate) fn hold(&mut self, sequence: u32) {
        self.held.push(sequence);
    }

    /// Answers as many as there are reports for.
    pub(crate) fn answer(
        &mut self,
        now: Instant,
        controls: &mut dyn Controls,
        replies: &mut Replies,
    ) {
        if self.restate_at.take_if(|due| *due <= now).is_some() {
            controls.restate();
        }
        let mut answer = |read: &mut Read| {
            replies.data(read.sequence, read.room_bytes, |report| controls.next_report(now, report))
        };
        while self.waiting.pop_front_if(&mut answer).is_some() {
            self.last_read_at = Some(now);
        }
    }

    /// Returns whether that read was waiting.
    pub(crate) fn cancel(&mut self, sequence: u32) -> bool {
        let before = self.waiting();
        self.is_open &= self.waiting.iter().all(|read| read.sequence != sequence);
        self.waiting.retain(|read| read.sequence != sequence);
        self.held.retain(|&held| held != sequence);
        self.waiting() < before
    }

    /// When a read can next be answered although no state has come.
    pub(crate) fn deadline(&self, controls: &dyn Controls) -> Instant {
        if self.waiting.is_empty() {
            return Instant::NEVER;
        }
        controls.deadline().min(self.restate_at.unwrap_or(Instant::NEVER))
    }

    pub(crate) fn waiting(&self) -> usize {
        self.waiting.len() + self.held.len()
    }
}
