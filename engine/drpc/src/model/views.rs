//! Ways to read the model that are the same across variants.

use super::*;
use crate::codec::{CodecError, Encoder, Union, Wire};

impl WorldObject {
    /// What the game knows it by.
    pub fn id(&self) -> u32 {
        let (Self::Player { id, .. } | Self::Creature { id, .. } | Self::Item { id, .. }) = *self;
        id
    }

    /// Where it is.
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
    /// Where the command stands, unless the endpoint holds no such command.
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
    /// Checks it against its limits, and against what `version` has.
    pub fn check(&self, version: Version) -> Result<(), CodecError> {
        self.write(&mut Encoder { bytes: Vec::new(), version })
    }
}

/// A slot update's place in its batch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct BatchPlace {
    /// Tells the three collections apart.
    pub(crate) collection: u8,
    pub(crate) index: u8,
    pub(crate) count: u8,
}

impl StateUpdate {
    pub(crate) fn batch_place(&self) -> Option<BatchPlace> {
        let (index, count) = match self {
            Self::Inventory(it) => (it.batch_index, it.batch_count),
            Self::Spellbook(it) => (it.batch_index, it.batch_count),
            Self::Skillbook(it) => (it.batch_index, it.batch_count),
            _ => return None,
        };
        Some(BatchPlace { collection: self.tag(), index, count })
    }
}
