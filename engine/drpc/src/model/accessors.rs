//! Methods that read what the model's values hold or imply.

use super::*;
use crate::codec::{CodecError, Encoder, Union, Wire};
use crate::limits::{CAST_TIMEOUT_MS, COMMAND_TIMEOUT_MS, SERVER_QUERY_TIMEOUT_MS};

impl WorldObject {
    /// The game's id for the object.
    pub fn id(&self) -> u32 {
        let (Self::Player { id, .. } | Self::Creature { id, .. } | Self::Item { id, .. }) = *self;
        id
    }

    /// The tile that it is on.
    pub fn position(&self) -> TilePosition {
        let (Self::Player { x, y, .. } | Self::Creature { x, y, .. } | Self::Item { x, y, .. }) =
            *self;
        TilePosition { x, y }
    }

    /// What it is called, if that is known.
    pub fn name(&self) -> Option<&str> {
        match self {
            Self::Player { name, .. } | Self::Creature { name, .. } => name.as_deref(),
            Self::Item { .. } => None,
        }
    }

    pub(crate) fn is_player(&self) -> bool {
        matches!(self, Self::Player { .. })
    }
}

impl CommandResult {
    /// The command's status, unless the endpoint holds no such command.
    pub fn status(&self) -> Option<&CommandStatus> {
        match self {
            Self::Status { status }
            | Self::Who { status, .. }
            | Self::Legend { status, .. }
            | Self::Player { status, .. }
            | Self::ExactRouteInvalidState { status, .. } => Some(status),
            Self::Busy | Self::NotFound | Self::Unavailable => None,
        }
    }

    /// The command's id, if it has not ended yet.
    pub fn pending_id(&self) -> Option<u32> {
        let status = self.status().filter(|status| status.state == CommandState::Accepted)?;
        Some(status.command_id)
    }
}

impl CommandKind {
    /// Checks that the command is within its limits, and exists in `version`.
    pub fn check(&self, version: Version) -> Result<(), CodecError> {
        self.write(&mut Encoder { bytes: Vec::new(), version })
    }

    /// The timeout that the reference's own controllers give it, in milliseconds.
    pub fn usual_timeout_ms(&self) -> u16 {
        match self {
            Self::Who | Self::Legend | Self::InspectPlayer { .. } | Self::Look { .. } => {
                SERVER_QUERY_TIMEOUT_MS
            }
            Self::CastSpell { .. } => CAST_TIMEOUT_MS,
            _ => COMMAND_TIMEOUT_MS,
        }
    }

    pub(crate) fn is_look(&self) -> bool {
        matches!(self, Self::Look { .. })
    }
}

impl TilePosition {
    /// The next tile in `direction`.
    pub fn neighbour(self, direction: Direction) -> Self {
        let Self { x, y } = self;
        match direction {
            Direction::North => Self { x, y: y.saturating_sub(1) },
            Direction::East => Self { x: x.saturating_add(1), y },
            Direction::South => Self { x, y: y.saturating_add(1) },
            Direction::West => Self { x: x.saturating_sub(1), y },
        }
    }
}

impl ClientSnapshot {
    /// The character's tile, if a character is playing and that is known.
    pub fn position(&self) -> Option<TilePosition> {
        self.character.as_ref()?.location.as_ref()?.position
    }
}

/// A slot update's position in its batch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct BatchPosition {
    /// The update's tag, which tells the inventory, spellbook and skillbook apart.
    pub(crate) collection: u8,
    pub(crate) index: u8,
    pub(crate) count: u8,
}

impl StateUpdate {
    pub(crate) fn batch_position(&self) -> Option<BatchPosition> {
        let (index, count) = match self {
            Self::Inventory(update) => (update.batch_index, update.batch_count),
            Self::Spellbook(update) => (update.batch_index, update.batch_count),
            Self::Skillbook(update) => (update.batch_index, update.batch_count),
            _ => return None,
        };
        Some(BatchPosition { collection: self.tag(), index, count })
    }
}
