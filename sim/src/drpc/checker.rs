//! Checks what the controller learns against what the game really did.

use std::collections::BTreeSet;

use padlink_drpc::model::{
    ClientSnapshot, CommandFailure, CommandKind, CommandResult, CommandState, EventPollResult,
    Hello, Message, MovementUpdate, SnapshotResult, StateEvent, StateUpdate,
};
use padlink_drpc::{CommandError, Frame, Resync, SessionError, Update, Version};

use super::RarePath;
use super::game::{HistoryEntry, Instance, leaves_batch_open};

/// The most events that one poll returns.
const FULL_POLL: usize = 192;
/// The least that the reference gives a look.
const SAFE_LOOK_MS: u32 = 3000;

/// The error says what was wrong.
pub(super) type CheckResult = Result<(), String>;

#[derive(Default)]
pub(super) struct Checker {
    pub(super) reached: BTreeSet<RarePath>,
    /// The controller's state, as of its last update.
    pub(super) state: Option<ClientSnapshot>,
    /// The endpoint that it last connected to, and the version agreed.
    peer: Option<(Hello, Version)>,
    /// The [`HistoryEntry::index`] of the latest event that the controller has shown from this
    /// instance.
    index: usize,
    /// It reaches the game through another controller's proxy.
    pub(super) is_guest: bool,
}

impl Checker {
    pub(super) fn observe(
        &mut self,
        instances: &[Instance],
        update: &Update,
        state: Option<&ClientSnapshot>,
    ) -> CheckResult {
        let before = std::mem::replace(&mut self.state, state.cloned());
        match update {
            Update::Connected(hello, version) => self.check_hello(hello, *version)?,
            Update::Events(events) => {
                self.check_events(instances, &before.ok_or("events came with no state")?, events)?;
            }
            // A guest loses its place whenever its host does, and that one's losses are checked.
            Update::Resyncing(Resync::Lost(_)) if self.is_guest => {
                self.note(RarePath::GuestResynced, true)
            }
            Update::Resyncing(Resync::Lost(sequence)) => self.check_loss(instances, *sequence)?,
            Update::Resyncing(cause) => return Err(format!("valid events were refused: {cause}")),
            Update::Disconnected(SessionError::TimedOut) => self.note(RarePath::TimedOut, true),
            Update::Disconnected(SessionError::Io(_) | SessionError::Closed) => {}
            Update::Disconnected(error) => return Err(format!("the session failed: {error}")),
            _ => self.note(RarePath::Unavailable, matches!(update, Update::Unavailable(_))),
        }
        match (update, state) {
            (Update::Connected(..) | Update::Resyncing(_) | Update::Disconnected(_), Some(_)) => {
                Err(format!("a state is still shown after {update:?}"))
            }
            (_, Some(state)) => self.check_state(instances, state),
            (_, None) => Ok(()),
        }
    }

    /// Whether the controller holds the latest state of the latest instance.
    pub(super) fn is_current(&self, instances: &[Instance]) -> bool {
        self.state.as_ref().zip(instances.last()).is_some_and(|(state, latest)| {
            std::ptr::eq(self.instance(instances), latest)
                && state.event_sequence == latest.sequence
        })
    }

    /// Checks the answer to a submission of `kind`.
    pub(super) fn check_answer(
        &mut self,
        instances: &[Instance],
        kind: &CommandKind,
        answer: &Result<CommandResult, CommandError>,
    ) -> CheckResult {
        self.note(RarePath::CommandCutOff, *answer == Err(CommandError::Disconnected));
        self.note(RarePath::Backlog, *answer == Err(CommandError::Backlog));
        let Some(status) = answer.as_ref().ok().and_then(CommandResult::status) else {
            return Ok(());
        };
        self.note(RarePath::CommandTimedOut, status.state == CommandState::TimedOut);
        let mut started = instances.iter().flat_map(|instance| &instance.started);
        let ran = started.any(|(id, started)| (*id, started) == (status.command_id, kind));
        let is_look = matches!(kind, CommandKind::Look { .. });
        // The endpoint refuses such a look by itself, so the game never sees it.
        let is_refused_look = is_look && status.failure == Some(CommandFailure::Rejected);
        self.note(RarePath::LookRefused, is_refused_look);
        self.note(RarePath::GuestCommand, self.is_guest && ran);
        if status.kind != *kind || (status.started_tick_ms.is_some() && !ran && !is_refused_look) {
            return Err(format!("{kind:?} was answered with {status:?}"));
        }
        let timeout_ms = status.deadline_tick_ms.wrapping_sub(status.enqueued_tick_ms);
        let has_fragile_looks = self.peer.as_ref().is_some_and(|(_, it)| *it >= Version::V1_10);
        if is_look && has_fragile_looks && timeout_ms < SAFE_LOOK_MS {
            return Err(format!(
                "a look was given only {timeout_ms} ms, which risks all later ones"
            ));
        }
        Ok(())
    }

    /// Commands start once each, in the order of their ids.
    pub(super) fn check_order(&mut self, instance: &Instance) -> CheckResult {
        for [(one, _), (next, _)] in instance.started.array_windows() {
            if *next == 0 || next.wrapping_sub(*one).cast_signed() <= 0 {
                return Err(format!("command {next} started after command {one}"));
            }
            self.note(RarePath::CommandIdWrap, next < one);
        }
        Ok(())
    }

    fn check_hello(&mut self, hello: &Hello, version: Version) -> CheckResult {
        self.note(RarePath::OlderVersion, version < Version::V1_10);
        let Some((last, _)) = self.peer.replace((hello.clone(), version)) else { return Ok(()) };
        let same = last.process_id == hello.process_id;
        self.note(if same { RarePath::Reconnected } else { RarePath::NewInstance }, true);
        if !same {
            self.index = 0;
        }
        if same != (last.dll_instance_id == hello.dll_instance_id) {
            return Err("the instance id does not follow the process".into());
        }
        Ok(())
    }

    fn check_events(
        &mut self,
        instances: &[Instance],
        before: &ClientSnapshot,
        events: &[StateEvent],
    ) -> CheckResult {
        let history = &self.instance(instances).history;
        for (index, event) in (self.index + 1..).zip(events) {
            let encode =
                |update| self.on_wire(events_message(vec![StateEvent { update, ..event.clone() }]));
            let entry = history.get(&event.sequence).filter(|entry| entry.index == index);
            let real = entry.and_then(|entry| entry.update.clone()).and_then(encode);
            let shown = encode(event.update.clone());
            self.note(RarePath::SequenceWrap, event.sequence < before.event_sequence);
            self.note(RarePath::TickWrap, event.tick_ms < before.updated_tick_ms);
            let obstructed = matches!(
                event.update,
                StateUpdate::Movement { update: MovementUpdate::Obstructed { .. } }
            );
            self.note(RarePath::Obstructed, obstructed);
            let is_attributed = matches!(event.update, StateUpdate::AttributedMessage(_));
            self.note(RarePath::AttributedMessage, is_attributed);
            if real != shown {
                return Err(format!("{event:?} is not what came next"));
            }
        }
        let long = events
            .array_windows()
            .any(|pair: &[_; 2]| pair.iter().all(|it| leaves_batch_open(&it.update)));
        self.note(RarePath::LongBatch, long);
        let following = events.last().and_then(|last| history.get(&last.sequence.wrapping_add(1)));
        let opens_batch =
            following.and_then(|entry| entry.update.as_ref()).is_some_and(leaves_batch_open);
        self.note(RarePath::BatchHeldBack, opens_batch && events.len() == FULL_POLL - 1);
        Ok(())
    }

    /// A needless snapshot hides a broken poll, so each loss must have a cause: an event that the
    /// agreed version cannot carry, or more unread ones than the queue holds.
    fn check_loss(&mut self, instances: &[Instance], sequence: u32) -> CheckResult {
        let instance = self.instance(instances);
        let lost = instance.history.get(&sequence).ok_or("no such event was lost")?;
        if self.on_wire(update_message(lost)).is_none() {
            return Ok(());
        }
        let unread = instance.history.values().filter(|entry| entry.index > self.index);
        let header_bytes = frame_bytes(events_message(Vec::new()));
        let bytes: usize =
            unread.map(|entry| frame_bytes(update_message(entry)) - header_bytes).sum();
        if bytes <= instance.queue_bytes {
            return Err(format!("event {sequence} was lost from a queue that had room"));
        }
        self.note(RarePath::Overflow, true);
        Ok(())
    }

    fn check_state(&mut self, instances: &[Instance], shown: &ClientSnapshot) -> CheckResult {
        let sequence = shown.event_sequence;
        let entry =
            self.instance(instances).history.get(&sequence).ok_or("a state is from the future")?;
        if entry.index < std::mem::replace(&mut self.index, entry.index) {
            return Err(format!("the state went back to event {sequence}"));
        }
        // These are the endpoint's, and not the game's.
        let ClientSnapshot {
            revision, captured_tick_ms, updated_tick_ms, capture_duration_us, ..
        } = *shown;
        let real = ClientSnapshot {
            revision,
            event_sequence: sequence,
            captured_tick_ms,
            updated_tick_ms,
            capture_duration_us,
            ..entry.state.clone().ok_or("half of a batch is shown")?
        };
        let [real, shown] =
            [real, shown.clone()].map(|state| self.on_wire(snapshot_message(state)));
        if real != shown {
            return Err(format!("the state at event {sequence} is not one that the game had"));
        }
        Ok(())
    }

    /// Encodes `message` in the agreed version, which leaves out what that version cannot carry.
    fn on_wire(&self, message: Message) -> Option<Vec<u8>> {
        Frame { sequence: 0, tick_ms: 0, message }.encode(self.peer.as_ref()?.1).ok()
    }

    fn instance<'a>(&self, instances: &'a [Instance]) -> &'a Instance {
        let (hello, _) = self.peer.as_ref().expect("`Connected` is the first update");
        &instances[hello.process_id as usize]
    }

    fn note(&mut self, path: RarePath, reached: bool) {
        if reached {
            self.reached.insert(path);
        }
    }
}

fn events_message(events: Vec<StateEvent>) -> Message {
    Message::EventPollResponse { request_id: 0, result: EventPollResult::Events { events } }
}

fn update_message(entry: &HistoryEntry) -> Message {
    let event = |update| StateEvent { sequence: 1, revision: 1, tick_ms: 0, update };
    events_message(entry.update.iter().cloned().map(event).collect())
}

fn frame_bytes(message: Message) -> usize {
    let frame = Frame { sequence: 0, tick_ms: 0, message }.encode(Version::V1_10);
    frame.expect("the game keeps to the limits").len()
}

fn snapshot_message(snapshot: ClientSnapshot) -> Message {
    let result = SnapshotResult::Ready { snapshot: snapshot.into() };
    Message::SnapshotResponse { request_id: 0, result }
}

#[cfg(test)]
mod tests {
    use padlink_drpc::{ClientOptions, EndpointOptions};

    use super::*;
    use crate::drpc::Rig;
    use crate::time::seconds;

    #[test]
    fn a_false_stale_or_lingering_state_is_found() {
        let mut rig = Rig::new(0, EndpointOptions::new(0));
        rig.follow(ClientOptions::default());
        let [early, late] = [1, 2].map(|span| {
            rig.world.run_for(seconds(span));
            rig.state().unwrap()
        });
        let mut false_gold = late.clone();
        false_gold.character.as_mut().unwrap().gold += 1;

        let instances = &rig.game_log.lock().instances;
        let checker = &mut rig.log.borrow_mut().checker;
        let mut judge = |update, state| checker.observe(instances, &update, Some(state));
        assert_eq!(judge(Update::Synchronized, &late), Ok(()));
        assert!(judge(Update::Synchronized, &false_gold).unwrap_err().contains("not one that"));
        assert!(judge(Update::Synchronized, &early).unwrap_err().contains("went back"));
        let gone = Update::Disconnected(SessionError::Closed);
        assert!(judge(gone, &late).unwrap_err().contains("still shown"));
        let lost = Update::Resyncing(Resync::Lost(late.event_sequence));
        assert!(judge(lost, &late).unwrap_err().contains("had room"));
    }
}
