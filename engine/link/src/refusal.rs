//! Every reason for which a node ignores a message or a caller. `-v` logs them.

use padlink_core::DecodeError;

use crate::capabilities::Feature;

/// Why a message or a caller was ignored. The sender is not told.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each variant's message describes it")]
#[allow(private_interfaces, reason = "it is public only for the test harness")]
pub enum Refusal {
    #[error("it is malformed: {0}")]
    Malformed(#[from] DecodeError),

    // Sealed messages.
    #[error("it is too short to be a sealed message")]
    TooShort,
    #[error("no link's key opens it")]
    NotAuthentic,
    #[error("it has been received before")]
    Replayed,
    #[error("the link has used up its sequence numbers")]
    SequencesUsedUp,
    #[error("it is under keys that have been replaced")]
    OldKeys,
    #[error("its kind, {0}, is unknown")]
    UnknownKind(u8),
    #[error("the peer did not offer {0:?}")]
    NotOffered(Feature),
    #[error("only a goodbye may follow the handshake on a control connection")]
    NotAGoodbye,

    // Devices.
    #[error("this computer takes no devices from that peer")]
    NotConsuming,
    #[error("no device has slot {0}")]
    UnknownSlot(u8),
    #[error("a newer one has been received")]
    OutOfOrder,
    #[error("it was delayed for so long that playing it would be wrong")]
    Stale,
    #[error("the device cannot play haptics")]
    NoHaptics,
    #[error("another consumer is driving the device")]
    Leased,
    #[error("it asks for an unknown sensor")]
    UnknownSensor,
    #[error("it answers no request of ours")]
    UnexpectedReply,

    // Unsealed datagrams, which anyone can send.
    #[error("that kind of frame is not used on this transport")]
    WrongTransport,
    #[error("no channel with its number is open")]
    UnknownChannel,
    #[error("a handshake already uses its channel")]
    ChannelInUse,
    #[error("we are not listening at that relay address")]
    NotListening,
    #[error("it is one of our own probes")]
    OwnProbe,
    #[error("it answers no ping of ours")]
    UnsolicitedPong,
    #[error("its nonce belongs to no paired peer and no open code")]
    UnknownNonce,
    #[error("it answers a call of ours that has already reached its sender")]
    AlreadyReached,
    #[error("its source has not yet sent as many bytes as our answer would take")]
    TooFewPings,
    #[error("too many callers have been taken lately")]
    TooManyCallers,
    #[error("it offers no address")]
    EmptyOffer,
    #[error("the link was made over TCP, so it looks for no other path")]
    NoUpgrade,

    // Callers.
    #[error("too many handshakes are under way")]
    TooManyHandshakes,
    #[error("it called an address that is only for paired peers that may use the internet")]
    WrongAudience,
    #[error("it is not paired, and pairing is closed to it")]
    PairingClosed,
    #[error("another connection with that peer is preferred")]
    Superseded,
    #[error("it is paired, but it did not complete the exchange of device lists")]
    ListsNotExchanged,
    #[error("another computer with its identity is linked")]
    IdentityInUse,
    #[error("the peer was revoked, or this computer is exiting")]
    NoLongerWanted,
}
