//! Applying events to a snapshot.

mod character;
mod objects;
mod windows;

use crate::counter::next;
use crate::model::rules::normalize_profiles;
use crate::model::{BatchPosition, ClientSnapshot, StateEvent, StateUpdate};

/// Why events do not apply to a state. The remedy is always a new snapshot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ReduceError {
    /// An event's sequence or revision is not the next one.
    #[error("an event is missing before number {0}")]
    Gap(u32),
    /// A batch of slot updates is not whole.
    #[error("a batch of slot updates is broken")]
    BrokenBatch,
    /// The state lacks what the update changes.
    #[error("an update needs {0}")]
    Needs(&'static str),
}

type Result<T = ()> = std::result::Result<T, ReduceError>;

impl ClientSnapshot {
    /// The state after one poll's events, or an error if any of them does not apply.
    pub fn reduce(&self, events: &[StateEvent]) -> Result<Self> {
        let mut state = self.clone();
        let mut expected = None;
        for event in events {
            if event.sequence != next(state.event_sequence)
                || event.revision != next(state.revision)
            {
                return Err(ReduceError::Gap(event.sequence));
            }
            expected = follow_batch(expected, event.update.batch_position())?;
            state.apply(&event.update)?;
            state.event_sequence = event.sequence;
            state.revision = event.revision;
            state.updated_tick_ms = event.tick_ms;
        }
        if expected.is_some() { Err(ReduceError::BrokenBatch) } else { Ok(state) }
    }

    /// Applies one update, and leaves the counters alone. A [`Game`](crate::Game) can keep its own
    /// state this way. After an error, nothing has changed.
    pub fn apply(&mut self, update: &StateUpdate) -> Result {
        match update {
            StateUpdate::Lifecycle { previous, current } => {
                need(self.lifecycle == *previous, "the lifecycle that it leaves")?;
                self.lifecycle = *current;
            }
            StateUpdate::Status(status) => self.character_mut()?.apply_status(status),
            StateUpdate::Location { x, y, map } => self.apply_location(*x, *y, map.as_ref())?,
            StateUpdate::Movement { update } => self.apply_movement(update)?,
            StateUpdate::PlannedRoute { route } => self.planned_route = Some(route.clone()),
            StateUpdate::Effect { update } => self.character_mut()?.apply_effect(update)?,
            StateUpdate::Inventory(update) => {
                character::apply_slot(&mut self.character_mut()?.inventory, update)?
            }
            StateUpdate::Spellbook(update) => {
                character::apply_slot(&mut self.character_mut()?.spellbook, update)?
            }
            StateUpdate::Skillbook(update) => {
                character::apply_slot(&mut self.character_mut()?.skillbook, update)?
            }
            StateUpdate::Ability { update } => self.character_mut()?.apply_ability(update),
            StateUpdate::CharacterProfile { current, .. } => {
                self.character_mut()?;
                self.identity = Some((**current).clone());
            }
            StateUpdate::Object { change, object } => {
                self.apply_object(*change, object)?;
                normalize_profiles(self);
            }
            StateUpdate::Player { player, profile, .. } => {
                self.apply_profile(player.id(), profile)?;
                normalize_profiles(self);
            }
            StateUpdate::Legend { update } => self.apply_legend(update)?,
            StateUpdate::Dialog { update } => self.apply_dialog(update),
            StateUpdate::Group { update } => self.apply_group(update),
            StateUpdate::Exchange { update } => self.apply_exchange(update),
            StateUpdate::Bulletin { update } => self.apply_bulletin(update),
            StateUpdate::FieldMap { change, state } => self.apply_field_map(*change, state),
            StateUpdate::MessageDialogs { state } => self.message_dialogs = state.clone(),
            StateUpdate::Message { .. }
            | StateUpdate::AttributedMessage(_)
            | StateUpdate::Action { .. }
            | StateUpdate::Entity { .. }
            | StateUpdate::Audio { .. }
            | StateUpdate::Command { .. }
            | StateUpdate::MapDownload { .. }
            | StateUpdate::Look { .. } => {}
        }
        Ok(())
    }
}

/// Checks that an event continues the open batch, or, if none is open, that it starts one or is in
/// none. Returns the position that the next event must have, or `None` once the batch is complete.
fn follow_batch(
    expected: Option<BatchPosition>,
    found: Option<BatchPosition>,
) -> Result<Option<BatchPosition>> {
    let start_of_batch = found.map(|position| BatchPosition { index: 0, ..position });
    if found != expected.or(start_of_batch) {
        return Err(ReduceError::BrokenBatch);
    }
    let Some(position) = found else { return Ok(None) };
    let index = position.index.saturating_add(1);
    Ok((index < position.count).then_some(BatchPosition { index, ..position }))
}

fn need(holds: bool, what: &'static str) -> Result {
    if holds { Ok(()) } else { Err(ReduceError::Needs(what)) }
}
