//! The simulated game, wrapped so that it records every state and command, and can misbehave.

use std::collections::BTreeMap;
use std::sync::Arc;

use padlink_core::Instant;
use padlink_drpc::model::{
    ClientSnapshot, CollectionChange, CommandKind, MessageKind, SlotEntries, SlotUpdate,
    SnapshotUnavailableReason, StateUpdate,
};
use padlink_drpc::{EndpointOptions, Game, Outcome, Reports, SimulatedGame};
use parking_lot::Mutex;

/// How the game misbehaves.
#[derive(Clone, Copy, Debug, Default)]
pub struct GameFaults {
    /// Its main loop cannot be reached.
    pub unhooked: bool,
    /// It allows no snapshot.
    pub changing_map: bool,
    /// It starts commands, and never finishes them.
    pub stuck: bool,
    /// The lines of chat that come just before each command's own events.
    pub chat_lines: usize,
    /// The length of a batch that follows the chat. The game's own have two updates at most.
    pub batch_length: u8,
}

/// What the game has done, across its restarts, and how it should misbehave now.
#[derive(Default)]
pub(super) struct GameLog {
    pub(super) game_faults: GameFaults,
    /// One for each start of the game, whose process id is its place here.
    pub(super) instances: Vec<Instance>,
}

/// The game from one start until it is killed.
pub(super) struct Instance {
    /// The sequence of its latest event.
    pub(super) sequence: u32,
    /// The size of its endpoint's queue.
    pub(super) queue_bytes: usize,
    /// By sequence.
    pub(super) history: BTreeMap<u32, HistoryEntry>,
    /// The commands that were started, with their ids.
    pub(super) started: Vec<(u32, CommandKind)>,
}

/// One event of an instance, or its initial state.
pub(super) struct HistoryEntry {
    /// How many came before it.
    pub(super) index: usize,
    pub(super) update: Option<StateUpdate>,
    /// The state after the update. Inside a batch the game has none.
    pub(super) state: Option<ClientSnapshot>,
}

/// The game that the endpoint serves.
pub(super) struct RecordedGame {
    inner: SimulatedGame,
    /// The initial state with every reported update applied, which must equal the game's own.
    replayed: ClientSnapshot,
    game_log: Arc<Mutex<GameLog>>,
}

impl RecordedGame {
    /// Starts an instance behind an endpoint with these options.
    pub(super) fn new(game_log: Arc<Mutex<GameLog>>, options: &EndpointOptions) -> Self {
        let sequence = options.counters;
        let queue_bytes = options.queue_bytes;
        let inner = SimulatedGame::default();
        let replayed = inner.snapshot().expect("the game always has a state");
        let first = HistoryEntry { index: 0, update: None, state: Some(replayed.clone()) };
        let history = [(sequence, first)].into();
        game_log.lock().instances.push(Instance {
            sequence,
            queue_bytes,
            history,
            started: Vec::new(),
        });
        Self { inner, replayed, game_log }
    }

    fn game_faults(&self) -> GameFaults {
        self.game_log.lock().game_faults
    }

    /// Reports one batch that leaves the skills as they are.
    fn emit_batch(&self, batch_count: u8, reports: &mut Reports) {
        let state = self.inner.snapshot().expect("the game always has a state");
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

    fn record(&self, write: impl FnOnce(&mut Instance)) {
        write(self.game_log.lock().instances.last_mut().expect("`new` added this instance"));
    }
}

impl Game for RecordedGame {
    fn tick(&mut self, now: Instant, reports: &mut Reports) {
        self.inner.tick(now, reports);
        for update in reports.updates() {
            self.replayed.apply(update).expect("the game has just applied it");
            let state = (!leaves_batch_open(update)).then(|| self.replayed.clone());
            self.record(|instance| {
                instance.sequence = instance.sequence.wrapping_add(1).max(1);
                let entry = HistoryEntry {
                    index: instance.history.len(),
                    update: Some(update.clone()),
                    state,
                };
                instance.history.insert(instance.sequence, entry);
            });
        }
        if !reports.updates().is_empty() {
            assert_eq!(self.inner.snapshot().as_ref(), Ok(&self.replayed), "an unreported change");
        }
    }

    fn execute(&mut self, id: u32, kind: &CommandKind, reports: &mut Reports) -> Option<Outcome> {
        self.record(|instance| instance.started.push((id, kind.clone())));
        for line in 0..self.game_faults().chat_lines {
            let kind = MessageKind::World;
            let text = format!("Rumour {line}");
            reports.emit(StateUpdate::Message {
                kind,
                sender: None,
                recipient: None,
                text: text.into(),
            });
        }
        if let count @ 1.. = self.game_faults().batch_length {
            self.emit_batch(count, reports);
        }
        if self.game_faults().stuck { None } else { self.inner.execute(id, kind, reports) }
    }

    fn snapshot(&self) -> Result<ClientSnapshot, SnapshotUnavailableReason> {
        if self.game_faults().changing_map {
            return Err(SnapshotUnavailableReason::CaptureTimedOut);
        }
        self.inner.snapshot()
    }

    fn is_hooked(&self) -> bool {
        !self.game_faults().unhooked
    }
}

pub(super) fn leaves_batch_open(update: &StateUpdate) -> bool {
    match update {
        StateUpdate::Inventory(slot) => slot.batch_index + 1 < slot.batch_count,
        StateUpdate::Spellbook(slot) => slot.batch_index + 1 < slot.batch_count,
        StateUpdate::Skillbook(slot) => slot.batch_index + 1 < slot.batch_count,
        _ => false,
    }
}
