//! Sorts the ways in which a dial can fail, and decides when one is worth the user's attention.

use std::time::Duration;

use padlink_core::Instant;

use super::beacons::Beacons;
use super::schedule::DialTarget;
use crate::event::ConnectError;
use crate::handshake::HandshakeError;
use crate::limits::{CODE_NOTICE, NAME_TIMEOUT};

/// Each kind is reported once for a target, however often it recurs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum FailureKind {
    Unreachable,
    TurnedAway,
    /// Something answered that is not the computer that we want.
    WrongAnswer,
}

impl FailureKind {
    /// `None` if the error is no failure at all.
    pub(super) fn of(error: &ConnectError) -> Option<Self> {
        use ConnectError::{
            Handshake, NoRelay, NobodyAnswers, NotFound, Superseded, Unreachable, WrongIdentity,
        };
        match error {
            NotFound | Unreachable(_) | NobodyAnswers | NoRelay => Some(Self::Unreachable),
            Handshake(_) | WrongIdentity(_) | ConnectError::Namesakes(_) => Some(Self::WrongAnswer),
            Superseded => None,
            _ => Some(Self::TurnedAway),
        }
    }
}

/// What to tell the user of a failure, after trying for `age`. `None` while it is too early to say.
pub(super) fn for_user(
    error: ConnectError,
    age: Duration,
    is_also_calling: bool,
) -> Option<ConnectError> {
    // That a peer is not on this network says little while it is being called across the internet.
    if is_also_calling && FailureKind::of(&error) == Some(FailureKind::Unreachable) {
        return (age >= CODE_NOTICE).then_some(ConnectError::NobodyAnswers);
    }
    let beacon_may_yet_come = matches!(error, ConnectError::NotFound) && age < NAME_TIMEOUT;
    (!beacon_may_yet_come).then_some(error)
}

/// A name may not have been found because its beacons carry our own identity, and so are ignored.
pub(super) fn with_cause(
    error: ConnectError,
    now: Instant,
    target: &DialTarget,
    beacons: &Beacons,
) -> ConnectError {
    match (&error, target) {
        (ConnectError::NotFound, DialTarget::Named(typed))
            if beacons.has_our_identity(now, typed) =>
        {
            HandshakeError::OwnIdentity.into()
        }
        _ => error,
    }
}

/// Whether calling the same code again could only end the same way.
pub(super) fn is_final_for_code(error: &ConnectError) -> bool {
    use ConnectError::{CodeExpired, Handshake, NoInternet, WrongIdentity};
    matches!(
        error,
        CodeExpired | NoInternet | WrongIdentity(_) | Handshake(HandshakeError::OwnIdentity)
    )
}
