//! Holds what the controller learns against what the game really did.

use std::collections::BTreeSet;

use padlink_drpc::model::{
    ClientSnapshot, CommandKind, CommandResult, CommandState, EventPollResult, Hello, Message,
    MovementUpdate, SnapshotResult, StateEvent, StateUpdate,
};
use padlink_drpc::{CommandError, Frame, Resync, SessionError, Update, Version};

use super::Reach;
use super::witness::{Life, Moment, leaves_batch_open};

const FULL_POLL: usize = 192;

pub(super) type Finding = Result<(), String>;

#[derive(Default)]
pub(super) struct Audit {
    pub(super) reached: BTreeSet<Reach>,
    /// The controller's, as of its last update.
    pub(super) state: Option<ClientSnapshot>,
    peer: Option<(Hello, Version)>,
    /// That of the latest moment that has been shown of this life.
    age: usize,
}

impl Audit {
    pub(super) fn observe(
        &mut self,
        lives: &[Life],
        update: &Update,
        state: Option<&ClientSnapshot>,
    ) -> Finding {
        let before = std::mem::replace(&mut self.state, state.cloned());
        match update {
            Update::Connected(hello, version) => self.greet(hello, *version)?,
            Update::Events(events) => {
                self.check_events(lives, &before.ok_or("events came with no state")?, events)?;
            }
            Update::Resyncing(Resync::Lost(sequence)) => self.check_loss(lives, *sequence)?,
            Update::Resyncing(cause) => return Err(format!("sound events were refused: {cause}")),
            Update::Disconnected(SessionError::TimedOut) => self.note(Reach::TimedOut, true),
            Update::Disconnected(SessionError::Io(_) | SessionError::Closed) => {}
            Update::Disconnected(error) => return Err(format!("the session failed: {error}")),
            _ => self.note(Reach::Unavailable, matches!(update, Update::Unavailable(_))),
        }
        match (update, state) {
            (Update::Connected(..) | Update::Resyncing(_) | Update::Disconnected(_), Some(_)) => {
                Err(format!("a state is still shown after {update:?}"))
            }
            (_, Some(state)) => self.check_state(lives, state),
            (_, None) => Ok(()),
        }
    }

    /// Whether the controller holds the latest state of the latest life.
    pub(super) fn is_current(&self, lives: &[Life]) -> bool {
        self.state.as_ref().zip(lives.last()).is_some_and(|(state, latest)| {
            std::ptr::eq(self.life(lives), latest) && state.event_sequence == latest.sequence
        })
    }

    /// Checks the answer to a submission of `kind`.
    pub(super) fn check_answer(
        &mut self,
        lives: &[Life],
        kind: &CommandKind,
        answer: &Result<CommandResult, CommandError>,
    ) -> Finding {
        self.note(Reach::CommandCutOff, *answer == Err(CommandError::Disconnected));
        self.note(Reach::Backlog, *answer == Err(CommandError::Backlog));
        let Some(status) = answer.as_ref().ok().and_then(CommandResult::status) else {
            return Ok(());
        };
        self.note(Reach::CommandTimedOut, status.state == CommandState::TimedOut);
        let mut started = lives.iter().flat_map(|life| &life.started);
        let ran = started.any(|(id, it)| (*id, it) == (status.command_id, kind));
        if status.kind != *kind || (status.started_tick_ms.is_some() && !ran) {
            return Err(format!("{kind:?} was answered with {status:?}"));
        }
        Ok(())
    }

    /// Commands start once each, in the order of their ids.
    pub(super) fn check_order(&mut self, life: &Life) -> Finding {
        for [(one, _), (next, _)] in life.started.array_windows() {
            if *next == 0 || next.wrapping_sub(*one).cast_signed() <= 0 {
                return Err(format!("command {next} started after command {one}"));
            }
            self.note(Reach::CommandIdWrap, next < one);
        }
        Ok(())
    }

    fn greet(&mut self, hello: &Hello, version: Version) -> Finding {
        self.note(Reach::OlderVersion, version < Version::V1_9);
        let Some((last, _)) = self.peer.replace((hello.clone(), version)) else { return Ok(()) };
        let same = last.process_id == hello.process_id;
        self.note(if same { Reach::Reconnected } else { Reach::NewInstance }, true);
        self.age = if same { self.age } else { 0 };
        match same == (last.dll_instance_id == hello.dll_instance_id) {
            true => Ok(()),
            false => Err("the instance id does not follow the process".into()),
        }
    }

    fn check_events(
        &mut self,
        lives: &[Life],
        before: &ClientSnapshot,
        events: &[StateEvent],
    ) -> Finding {
        let mut later = (self.age + 1..).zip(events);
        let moments = &self.life(lives).moments;
        later.try_for_each(|(age, event)| {
            let moment = moments.get(&event.sequence).filter(|moment| moment.age == age);
            let told = |update| vec![StateEvent { update, ..event.clone() }];
            let [real, shown] =
                [moment.and_then(|it| it.update.clone()), Some(event.update.clone())]
                    .map(|update| self.on_wire(events_message(told(update?))));
            self.note(Reach::SequenceWrap, event.sequence < before.event_sequence);
            self.note(Reach::TickWrap, event.tick_ms < before.updated_tick_ms);
            let obstructed = matches!(
                event.update,
                StateUpdate::Movement { update: MovementUpdate::Obstructed { .. } }
            );
            self.note(Reach::Obstructed, obstructed);
            (real == shown).then_some(()).ok_or_else(|| format!("{event:?} is not what came next"))
        })?;
        let long = events
            .array_windows()
            .any(|pair: &[_; 2]| pair.iter().all(|it| leaves_batch_open(&it.update)));
        self.note(Reach::LongBatch, long);
        let following = events.last().and_then(|last| moments.get(&last.sequence.wrapping_add(1)));
        let opens_batch =
            following.and_then(|it| it.update.as_ref()).is_some_and(leaves_batch_open);
        self.note(Reach::BatchHeldBack, opens_batch && events.len() == FULL_POLL - 1);
        Ok(())
    }

    /// A needless snapshot hides a broken poll, so each loss must have a cause: an event that the
    /// agreed version cannot carry, or more unread ones than the queue holds.
    fn check_loss(&mut self, lives: &[Life], sequence: u32) -> Finding {
        let life = self.life(lives);
        let lost = life.moments.get(&sequence).ok_or("no such event was lost")?;
        if self.on_wire(update_message(lost)).is_none() {
            return Ok(());
        }
        let unread = life.moments.values().filter(|moment| moment.age > self.age);
        let header_bytes = frame_bytes(events_message(Vec::new()));
        let bytes: usize = unread.map(|it| frame_bytes(update_message(it)) - header_bytes).sum();
        if bytes <= life.queue_bytes {
            return Err(format!("event {sequence} was lost from a queue that had room"));
        }
        self.note(Reach::Overflow, true);
        Ok(())
    }

    fn check_state(&mut self, lives: &[Life], shown: &ClientSnapshot) -> Finding {
        let sequence = shown.event_sequence;
        let moment = self.life(lives).moments.get(&sequence).ok_or("a state is from the future")?;
        if moment.age < std::mem::replace(&mut self.age, moment.age) {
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
            ..moment.state.clone().ok_or("half of a batch is shown")?
        };
        let [real, shown] = [real, shown.clone()].map(|it| self.on_wire(snapshot_message(it)));
        let wrong = || format!("the state at event {sequence} is not one that the game had");
        (real == shown).then_some(()).ok_or_else(wrong)
    }

    /// Leaves out what the agreed version cannot carry.
    fn on_wire(&self, message: Message) -> Option<Vec<u8>> {
        Frame { sequence: 0, tick_ms: 0, message }.encode(self.peer.as_ref()?.1).ok()
    }

    fn life<'a>(&self, lives: &'a [Life]) -> &'a Life {
        let (hello, _) = self.peer.as_ref().expect("all else comes after a greeting");
        &lives[hello.process_id as usize]
    }

    fn note(&mut self, reach: Reach, reached: bool) {
        self.reached.extend(reached.then_some(reach));
    }
}

fn events_message(events: Vec<StateEvent>) -> Message {
    Message::EventPollResponse { request_id: 0, result: EventPollResult::Events { events } }
}

fn update_message(moment: &Moment) -> Message {
    let event = |update| StateEvent { sequence: 1, revision: 1, tick_ms: 0, update };
    events_message(moment.update.iter().cloned().map(event).collect())
}

fn frame_bytes(message: Message) -> usize {
    let frame = Frame { sequence: 0, tick_ms: 0, message }.encode(Version::V1_9);
    frame.expect("the village keeps to the limits").len()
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
    use crate::seconds;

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

        let (lives, audit) = (&rig.testimony.lock().lives, &mut rig.log.borrow_mut().audit);
        let mut judge = |update, state| audit.observe(lives, &update, Some(state));
        assert_eq!(judge(Update::Synchronized, &late), Ok(()));
        assert!(judge(Update::Synchronized, &false_gold).unwrap_err().contains("not one that"));
        assert!(judge(Update::Synchronized, &early).unwrap_err().contains("went back"));
        let gone = Update::Disconnected(SessionError::Closed);
        assert!(judge(gone, &late).unwrap_err().contains("still shown"));
        let lost = Update::Resyncing(Resync::Lost(late.event_sequence));
        assert!(judge(lost, &late).unwrap_err().contains("had room"));
    }
}
