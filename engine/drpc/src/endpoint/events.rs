//! The bounded queue of events, and the rules of a poll.

use std::collections::VecDeque;

use crate::Version;
use crate::codec::{Encoder, Wire};
use crate::counter::{is_after, next};
use crate::model::{EventPollResult, StateEvent, StateUpdate};

pub(super) struct Events {
    sequence: u32,
    revision: u32,
    /// Each event, with its encoded size.
    queue: VecDeque<(StateEvent, usize)>,
    free_bytes: usize,
    /// The sequence of the newest event that was dropped since the last snapshot.
    last_dropped: Option<u32>,
}

impl Events {
    pub(super) fn new(counters: u32, queue_bytes: usize) -> Self {
        Self {
            sequence: counters,
            revision: counters,
            queue: VecDeque::new(),
            free_bytes: queue_bytes,
            last_dropped: None,
        }
    }

    /// An event that does not fit, or that breaks a limit, is dropped and remembered.
    pub(super) fn push(&mut self, tick_ms: u32, update: StateUpdate) {
        self.sequence = next(self.sequence);
        self.revision = next(self.revision);
        let event =
            StateEvent { sequence: self.sequence, revision: self.revision, tick_ms, update };
        match encoded_size(&event, Version::NEWEST).filter(|&bytes| bytes <= self.free_bytes) {
            Some(bytes) => {
                self.free_bytes -= bytes;
                self.queue.push_back((event, bytes));
            }
            None => self.last_dropped = Some(self.sequence),
        }
    }

    /// Discards the events that a snapshot taken now includes. Returns that snapshot's revision and
    /// sequence.
    pub(super) fn discard_for_snapshot(&mut self) -> (u32, u32) {
        while self.pop().is_some() {}
        self.revision = next(self.revision);
        self.last_dropped = None;
        (self.revision, self.sequence)
    }

    /// Answers a poll, and removes the events that it returns. `None` if there are none yet.
    pub(super) fn poll(
        &mut self,
        after: u32,
        max_events: usize,
        version: Version,
    ) -> Option<EventPollResult> {
        let latest_sequence = self.sequence;
        let resync = |missing_sequence| {
            Some(EventPollResult::ResyncRequired { missing_sequence, latest_sequence })
        };
        if let Some(dropped) = self.last_dropped.filter(|&dropped| is_after(dropped, after)) {
            return resync(dropped);
        }
        while self.queue.front().is_some_and(|(event, _)| !is_after(event.sequence, after)) {
            self.pop();
        }
        let mut events = Vec::new();
        let mut expected = next(after);
        while let Some((first, _)) = self.queue.front() {
            let (index, count) = first
                .update
                .batch_position()
                .map_or((0, 1), |batch| (batch.index, batch.count.into()));
            // An event that the controller's version cannot encode forces a new snapshot.
            let is_encodable = version == Version::NEWEST || encoded_size(first, version).is_some();
            if first.sequence != expected || index != 0 || count > max_events || !is_encodable {
                return resync(expected);
            }
            if events.len() + count > max_events || self.queue.len() < count {
                break;
            }
            events.extend(std::iter::from_fn(|| self.pop()).take(count));
            expected = events.last().map_or(expected, |last| next(last.sequence));
        }
        (!events.is_empty()).then_some(EventPollResult::Events { events })
    }

    fn pop(&mut self) -> Option<StateEvent> {
        let (event, bytes) = self.queue.pop_front()?;
        self.free_bytes += bytes;
        Some(event)
    }
}

/// The encoded size of `event`, or `None` if `version` cannot encode it.
fn encoded_size(event: &StateEvent, version: Version) -> Option<usize> {
    let mut to = Encoder { bytes: Vec::new(), version };
    event.write(&mut to).ok().map(|()| to.offset())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{
        AudioUpdate, CollectionChange, CooldownStatus, Skill, SlotEntries, SlotUpdate,
    };

    fn plain() -> StateUpdate {
        StateUpdate::Audio { update: AudioUpdate::MusicStopped }
    }

    fn batched(batch_index: u8, batch_count: u8) -> StateUpdate {
        let cooldown = CooldownStatus::default();
        let after = Some(Skill { slot: 1, icon: 0, name: None, level: 0, max_level: 0, cooldown });
        let entry = SlotEntries { before: None, after };
        let change = CollectionChange::Added;
        StateUpdate::Skillbook(Box::new(SlotUpdate {
            batch_index,
            batch_count,
            change,
            slot: 1,
            entry,
        }))
    }

    fn queue(
        counters: u32,
        bytes: usize,
        updates: impl IntoIterator<Item = StateUpdate>,
    ) -> Events {
        let mut events = Events::new(counters, bytes);
        updates.into_iter().for_each(|update| events.push(0, update));
        events
    }

    /// The sequences that are returned, or the one that is missing.
    fn poll(events: &mut Events, after: u32, max_events: usize) -> Result<Vec<u32>, u32> {
        match events.poll(after, max_events, Version::NEWEST) {
            Some(EventPollResult::Events { events }) => {
                Ok(events.iter().map(|it| it.sequence).collect())
            }
            Some(EventPollResult::ResyncRequired { missing_sequence, .. }) => Err(missing_sequence),
            None => Ok(Vec::new()),
        }
    }

    #[test]
    fn polling_consumes_skips_the_past_and_wraps_round_zero() {
        let mut events = queue(u32::MAX - 2, 1000, vec![plain(); 5]);
        assert_eq!(poll(&mut events, u32::MAX - 1, 2), Ok(vec![u32::MAX, 1]));
        assert_eq!(poll(&mut events, u32::MAX - 1, 2), Err(u32::MAX));
        assert_eq!(poll(&mut events, 1, 9), Ok(vec![2, 3]));
    }

    #[test]
    fn a_full_queue_drops_the_new_event_until_a_snapshot_covers_it() {
        let mut events = queue(0, 2 * 14, vec![plain(); 4]);
        assert_eq!(poll(&mut events, 0, 9), Err(4));
        assert_eq!(events.discard_for_snapshot(), (5, 4));
        events.push(0, plain());
        assert_eq!(poll(&mut events, 4, 9), Ok(vec![5]));
    }

    #[test]
    fn a_batch_is_given_whole_or_not_at_all() {
        let mut events = queue(0, 1000, [plain(), batched(0, 3), batched(1, 3)]);
        assert_eq!(poll(&mut events, 0, 9), Ok(vec![1]));
        assert_eq!(poll(&mut events, 1, 9), Ok(vec![]));
        events.push(0, batched(2, 3));
        assert_eq!(poll(&mut events, 1, 2), Err(2));
        assert_eq!(poll(&mut events, 2, 9), Err(3));

        let mut events = queue(0, 1000, [plain(), batched(0, 2), batched(1, 2)]);
        assert_eq!([0, 1].map(|after| poll(&mut events, after, 2)), [Ok(vec![1]), Ok(vec![2, 3])]);
    }
}
