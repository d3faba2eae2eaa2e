//! The village, with a record of all that it has been and done.

use std::collections::BTreeMap;
use std::sync::Arc;

use padlink_core::Instant;
use padlink_drpc::model::{
    ClientSnapshot, CollectionChange, CommandKind, MessageKind, SlotEntries, SlotUpdate,
    SnapshotUnavailableReason, StateUpdate,
};
use padlink_drpc::{EndpointOptions, Game, Outcome, Reports, Village};
use parking_lot::Mutex;

/// How the game misbehaves.
#[derive(Clone, Copy, Debug, Default)]
pub struct Mood {
    /// Its main loop cannot be reached.
    pub unhooked: bool,
    /// It allows no snapshot.
    pub changing_map: bool,
    /// It starts commands, and never finishes them.
    pub stuck: bool,
    /// The lines of chat that come just before each command's own events.
    pub chatter: usize,
    /// The length of a batch that follows the chat. The village's own have two updates at most.
    pub restated_slots: u8,
}

#[derive(Default)]
pub(super) struct Testimony {
    pub(super) mood: Mood,
    /// One for each start of the game, whose process id is its place here.
    pub(super) lives: Vec<Life>,
}

pub(super) struct Life {
    pub(super) sequence: u32,
    /// The size of its endpoint's queue.
    pub(super) queue_bytes: usize,
    /// By sequence.
    pub(super) moments: BTreeMap<u32, Moment>,
    /// The commands that were started, with their ids.
    pub(super) started: Vec<(u32, CommandKind)>,
}

pub(super) struct Moment {
    /// How many came before it.
    pub(super) age: usize,
    pub(super) update: Option<StateUpdate>,
    /// The state after the update. Inside a batch the game has none.
    pub(super) state: Option<ClientSnapshot>,
}

pub(super) struct Witness {
    village: Village,
    replayed: ClientSnapshot,
    testimony: Arc<Mutex<Testimony>>,
}

impl Witness {
    /// Begins a life behind an endpoint with these options.
    pub(super) fn new(testimony: Arc<Mutex<Testimony>>, options: &EndpointOptions) -> Self {
        let (sequence, queue_bytes) = (options.counters, options.queue_bytes);
        let village = Village::default();
        let replayed = village.snapshot().expect("the village always has a state");
        let first = Moment { age: 0, update: None, state: Some(replayed.clone()) };
        let moments = [(sequence, first)].into();
        testimony.lock().lives.push(Life { sequence, queue_bytes, moments, started: Vec::new() });
        Self { village, replayed, testimony }
    }

    fn mood(&self) -> Mood {
        self.testimony.lock().mood
    }

    /// Reports one batch that leaves the skills as they are.
    fn restate(&self, batch_count: u8, reports: &mut Reports) {
        let state = self.village.snapshot().expect("the village always has a state");
        let skills = state.character.and_then(|it| it.skillbook).unwrap_or_default();
        for (batch_index, skill) in (0..batch_count).zip(skills.iter().cycle()) {
            reports.emit(StateUpdate::Skillbook(Box::new(SlotUpdate {
                batch_index,
                batch_count,
                change: CollectionChange::Changed,
                slot: skill.slot,
                entry: SlotEntries { before: Some(skill.clone()), after: Some(skill.clone()) },
            })));
        }
    }

    fn record(&self, write: impl FnOnce(&mut Life)) {
        write(self.testimony.lock().lives.last_mut().expect("this life has begun"));
    }
}

impl Game for Witness {
    fn tick(&mut self, now: Instant, reports: &mut Reports) {
        self.village.tick(now, reports);
        for update in reports.updates() {
            self.replayed.apply(update).expect("the village has just applied it");
            let state = (!leaves_batch_open(update)).then(|| self.replayed.clone());
            self.record(|life| {
                life.sequence = life.sequence.wrapping_add(1).max(1);
                let moment =
                    Moment { age: life.moments.len(), update: Some(update.clone()), state };
                life.moments.insert(life.sequence, moment);
            });
        }
        if !reports.updates().is_empty() {
            assert_eq!(
                self.village.snapshot().as_ref(),
                Ok(&self.replayed),
                "an unreported change"
            );
        }
    }

    fn execute(&mut self, id: u32, kind: &CommandKind, reports: &mut Reports) -> Option<Outcome> {
        self.record(|life| life.started.push((id, kind.clone())));
        for line in 0..self.mood().chatter {
            let (kind, text) = (MessageKind::World, format!("Rumour {line}"));
            reports.emit(StateUpdate::Message {
                kind,
                sender: None,
                recipient: None,
                text: text.into(),
            });
        }
        if let count @ 1.. = self.mood().restated_slots {
            self.restate(count, reports);
        }
        if self.mood().stuck { None } else { self.village.execute(id, kind, reports) }
    }

    fn snapshot(&self) -> Result<ClientSnapshot, SnapshotUnavailableReason> {
        match self.mood().changing_map {
            true => Err(SnapshotUnavailableReason::CaptureTimedOut),
            false => self.village.snapshot(),
        }
    }

    fn is_hooked(&self) -> bool {
        !self.mood().unhooked
    }
}

pub(super) fn leaves_batch_open(update: &StateUpdate) -> bool {
    match update {
        StateUpdate::Inventory(it) => it.batch_index + 1 < it.batch_count,
        StateUpdate::Spellbook(it) => it.batch_index + 1 < it.batch_count,
        StateUpdate::Skillbook(it) => it.batch_index + 1 < it.batch_count,
        _ => false,
    }
}
