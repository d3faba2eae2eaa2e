//! Whom one of our devices is switched to.

use crate::trust::Fingerprint;

/// The chord that moves a gamepad to the next computer, in words for the user.
pub const SWITCH_CHORD: &str = "both shoulder buttons, Back and the top face button";

/// Who gets one of our devices, of the peers that may have it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Recipient {
    /// Every linked consumer.
    #[default]
    Everyone,
    /// This one alone, whenever it is linked.
    Peer(Fingerprint),
    /// None: it has been taken back.
    Nobody,
}

impl Recipient {
    pub(crate) fn includes(self, peer: Fingerprint) -> bool {
        self == Self::Everyone || self == Self::Peer(peer)
    }
}
