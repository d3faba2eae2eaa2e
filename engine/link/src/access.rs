//! What a consumer's user lets a peer's device do.

/// What becomes of a device's input at one consumer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Access {
    /// It is used.
    #[default]
    Allowed,
    /// It keeps its place, but is shown at rest.
    Muted,
    /// It is kept out, because the user sent its owner away.
    Kicked,
    /// It is kept out, because the user plays with another computer alone.
    NotChosen,
    /// It is kept out, because it can type or point and its owner is gamepad-only.
    NeedsPermission,
}

impl Access {
    /// Whether the device does not exist for the players, the desktop and the observer.
    pub fn is_kept_out(self) -> bool {
        !matches!(self, Self::Allowed | Self::Muted)
    }

    pub(crate) fn to_byte(self) -> u8 {
        match self {
            Self::Allowed => 0,
            Self::Muted => 1,
            Self::Kicked => 2,
            Self::NotChosen => 3,
            Self::NeedsPermission => 4,
        }
    }

    /// A later version may keep a device out for a reason that this one does not know.
    pub(crate) fn from_byte(byte: u8) -> Self {
        match byte {
            0 => Self::Allowed,
            1 => Self::Muted,
            2 => Self::Kicked,
            4 => Self::NeedsPermission,
            _ => Self::NotChosen,
        }
    }
}
