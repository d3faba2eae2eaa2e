//! Methods that read the same thing from every variant of a union.

use super::*;
use crate::codec::{CodecError, Encoder, Union, Wire};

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
}

impl CommandKind {
    /// Checks that the command is within its limits, and exists in `version`.
    pub fn check(&self, version: Version) -> Result<(), CodecError> {
        self.write(&mut Encoder { bytes: Vec::new(), version })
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
