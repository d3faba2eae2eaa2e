//! The two ends of a handshake.

/// Which end of a connection this is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// It speaks first. Over TCP, it dialled.
    Initiator,
    /// It answers.
    Responder,
}

impl Side {
    /// Our side where there is no TCP to show who dialled. The computer with the lower fingerprint
    /// prefix, or the lower relay key, is the initiator.
    pub fn by_rank<T: Ord>(ours: T, theirs: T) -> Self {
        if ours < theirs { Self::Initiator } else { Self::Responder }
    }
}
