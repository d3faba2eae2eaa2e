//! A copy of what a controller knows, from which its proxy answers snapshots and polls.

use std::collections::VecDeque;
use std::time::Duration;

use padlink_core::{Clock, before};
use parking_lot::Mutex;
use tokio::sync::Notify;

use super::Update;
use crate::counter::next;
use crate::limits::MIRRORED_POLLS;
use crate::model::{ClientSnapshot, EventPollResult, Hello, SnapshotUnavailableReason, StateEvent};

#[derive(Default)]
pub(super) struct Mirror {
    view: Mutex<View>,
    changed: Notify,
}

#[derive(Default)]
pub(super) struct View {
    /// Counts the controller's connections and its losses of them.
    pub(super) connection: u64,
    /// The game's greeting while there is a connection, offering only the version that was agreed.
    pub(super) hello: Option<Hello>,
    /// Counts the times that the state was replaced or discarded. Events follow on only within one.
    pub(super) baseline: u64,
    pub(super) state: Option<ClientSnapshot>,
    /// Why there is no state, if the game has said.
    pub(super) unavailable: Option<SnapshotUnavailableReason>,
    /// How many guests are waiting for the reply to a command.
    pub(super) open_commands: usize,
    /// The events of the latest polls, oldest first. The game made sure that no batch is split.
    polls: VecDeque<Vec<StateEvent>>,
}

/// Counts as one of [`View::open_commands`] until it is dropped.
pub(super) struct OpenCommand<'a>(&'a Mirror);

impl Drop for OpenCommand<'_> {
    fn drop(&mut self) {
        self.0.view.lock().open_commands -= 1;
        self.0.changed.notify_waiters();
    }
}

impl Mirror {
    pub(super) fn open_command(&self) -> OpenCommand<'_> {
        self.view.lock().open_commands += 1;
        OpenCommand(self)
    }

    /// `state` is the controller's, after `update`.
    pub(super) fn record(&self, update: &Update, state: Option<&ClientSnapshot>) {
        self.view.lock().record(update, state);
        self.changed.notify_waiters();
    }

    pub(super) fn read<T>(&self, look: impl FnOnce(&View) -> T) -> T {
        look(&self.view.lock())
    }

    /// Calls `check` now and after each change, until it returns something or `timeout` has passed.
    pub(super) async fn wait_for<T>(
        &self,
        clock: &dyn Clock,
        timeout: Duration,
        check: impl Fn(&View) -> Option<T>,
    ) -> Option<T> {
        let deadline = clock.now() + timeout;
        loop {
            let changed = self.changed.notified();
            if let Some(found) = self.read(&check) {
                return Some(found);
            }
            before(clock, deadline, changed).await?;
        }
    }
}

impl View {
    fn record(&mut self, update: &Update, state: Option<&ClientSnapshot>) {
        match update {
            Update::Health(_) => return,
            Update::Events(events) => {
                if self.polls.len() == MIRRORED_POLLS {
                    self.polls.pop_front();
                }
                self.polls.push_back(events.clone());
            }
            Update::Unavailable(reason) => self.unavailable = Some(*reason),
            Update::Synchronized | Update::Resyncing(_) => self.start_baseline(),
            Update::Connected(hello, version) => self.start_connection(Some(Hello {
                protocol_min: *version,
                protocol_max: *version,
                ..hello.clone()
            })),
            Update::Disconnected(_) => self.start_connection(None),
        }
        self.state = state.cloned();
    }

    fn start_connection(&mut self, hello: Option<Hello>) {
        self.connection += 1;
        self.hello = hello;
        self.start_baseline();
    }

    fn start_baseline(&mut self) {
        self.baseline += 1;
        self.unavailable = None;
        self.polls.clear();
    }

    /// Answers the poll of a guest whose snapshot is of `baseline`. `None` if there is nothing yet.
    pub(super) fn poll(
        &self,
        baseline: Option<u64>,
        after: u32,
        max_events: usize,
    ) -> Option<EventPollResult> {
        let latest_sequence = self.state.as_ref().map_or(after, |state| state.event_sequence);
        let resync =
            EventPollResult::ResyncRequired { missing_sequence: next(after), latest_sequence };
        if baseline != Some(self.baseline) {
            return Some(resync);
        }
        if after == latest_sequence {
            return None;
        }
        let is_next = |poll: &&Vec<StateEvent>| poll[0].sequence == next(after);
        let mut events = Vec::new();
        for poll in self.polls.iter().skip_while(|poll| !is_next(poll)) {
            if events.len() + poll.len() > max_events {
                break;
            }
            events.extend_from_slice(poll);
        }
        Some(if events.is_empty() { resync } else { EventPollResult::Events { events } })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{AudioUpdate, StateUpdate};

    /// A view that has had one snapshot, and then `polls` polls of two events each.
    fn view_after(polls: usize) -> View {
        let mut view = View::default();
        let mut state = ClientSnapshot::default();
        view.record(&Update::Synchronized, Some(&state));
        for _ in 0..polls {
            let events = [1, 2].map(|step| StateEvent {
                sequence: state.event_sequence + step,
                revision: state.revision + step,
                tick_ms: 0,
                update: StateUpdate::Audio { update: AudioUpdate::MusicStopped },
            });
            state = state.reduce(&events).unwrap();
            view.record(&Update::Events(events.into()), Some(&state));
        }
        view
    }

    /// The sequences that are returned, or the one that is missing.
    fn poll(view: &View, baseline: u64, after: u32, max_events: usize) -> Result<Vec<u32>, u32> {
        match view.poll(Some(baseline), after, max_events) {
            Some(EventPollResult::Events { events }) => {
                Ok(events.iter().map(|event| event.sequence).collect())
            }
            Some(EventPollResult::ResyncRequired { missing_sequence, .. }) => Err(missing_sequence),
            None => Ok(Vec::new()),
        }
    }

    #[test]
    fn a_guest_gets_as_many_whole_polls_as_it_has_room_for() {
        let view = view_after(4);
        assert_eq!(poll(&view, 1, 2, 5), Ok(vec![3, 4, 5, 6]));
        assert_eq!(poll(&view, 1, 8, 5), Ok(vec![]));
        assert_eq!(poll(&view, 1, 2, 1), Err(3));
    }

    #[test]
    fn a_guest_that_is_far_behind_or_on_an_old_snapshot_needs_a_new_one() {
        let view = view_after(MIRRORED_POLLS + 1);
        assert_eq!(poll(&view, 1, 2, 2), Ok(vec![3, 4]));
        assert_eq!(poll(&view, 1, 0, 2), Err(1));
        assert_eq!(poll(&view, 0, 2, 2), Err(3));
    }
}
