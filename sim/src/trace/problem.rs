//! The problems that a node reports, in a form that can be kept and compared.

use padlink_link::{ConnectError, HandshakeError, Problem};

/// The kind of a [`Problem`]. For a dial or a pairing that failed, it is the [`ConnectError`]'s.
#[derive(Clone, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "each is described with the engine's variant of that name")]
pub enum ProblemKind {
    NotFound,
    Unreachable,
    NobodyAnswers,
    NoRelay,
    CodeExpired,
    WrongIdentity,
    TurnedAway,
    Declined,
    Unanswered,
    NotSaved,
    PairingClosed,
    HandshakesAbandoned,
    NobodyConsumes,
    ListTooLarge,
    ListFits,
    OwnIdentity,
    IdentityInUse,
    SharedIdentity,
    IdTooLong,
    PadFailed,
    DesktopDeviceFailed,
    RelayRateLimited,
    /// With the id of the device, and the cause in words.
    DescriptionRefused(String, String),
    /// Any other, in its `Debug` form.
    Other(String),
}

impl From<Problem<'_>> for ProblemKind {
    fn from(problem: Problem<'_>) -> Self {
        match problem {
            Problem::DialFailed { error, .. } | Problem::PairingFailed { error, .. } => {
                error.into()
            }
            Problem::PairingClosed { .. } => Self::PairingClosed,
            Problem::HandshakesAbandoned { .. } => Self::HandshakesAbandoned,
            Problem::NobodyConsumes { .. } => Self::NobodyConsumes,
            Problem::ListTooLarge { .. } => Self::ListTooLarge,
            Problem::ListFits { .. } => Self::ListFits,
            Problem::SharedIdentity { .. } => Self::SharedIdentity,
            Problem::IdTooLong { .. } => Self::IdTooLong,
            Problem::RelayRateLimited { .. } => Self::RelayRateLimited,
            Problem::PadFailed { .. } => Self::PadFailed,
            Problem::DesktopDeviceFailed { .. } => Self::DesktopDeviceFailed,
            Problem::DescriptionRefused { device, error, .. } => {
                Self::DescriptionRefused(device.id.clone(), error.to_string())
            }
            other => Self::Other(format!("{other:?}")),
        }
    }
}

impl From<&ConnectError> for ProblemKind {
    fn from(error: &ConnectError) -> Self {
        match error {
            ConnectError::NotFound => Self::NotFound,
            ConnectError::Unreachable(_) => Self::Unreachable,
            ConnectError::WrongIdentity(_) => Self::WrongIdentity,
            ConnectError::NobodyAnswers => Self::NobodyAnswers,
            ConnectError::NoRelay => Self::NoRelay,
            ConnectError::CodeExpired => Self::CodeExpired,
            ConnectError::TurnedAway => Self::TurnedAway,
            ConnectError::Declined => Self::Declined,
            ConnectError::Unanswered => Self::Unanswered,
            ConnectError::NotSaved(_) => Self::NotSaved,
            ConnectError::IdentityInUse => Self::IdentityInUse,
            ConnectError::Handshake(HandshakeError::OwnIdentity) => Self::OwnIdentity,
            ConnectError::PairingClosed => Self::PairingClosed,
            other => Self::Other(format!("{other:?}")),
        }
    }
}
