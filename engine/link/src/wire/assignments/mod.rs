//! How a device's owner reads and changes the player slots that it feeds on a consumer.

mod codec;

use serde::{Deserialize, Serialize};

/// The most bytes in a device id, a profile name or a slot name.
pub(crate) const MAX_TEXT_BYTES: usize = 128;

/// A request from a device's owner, or the consumer's reply to one.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Message {
    /// Chosen by the owner and echoed in the reply. Never all zero.
    #[serde(with = "hex")]
    pub request_id: [u8; 16],
    /// The device, as the owner's list names it. Never empty.
    pub device_id: String,
    /// What is asked or answered.
    #[serde(flatten)]
    pub body: Body,
}

/// The operation of a [`Message`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "op", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Body {
    /// Asks which slots the device feeds.
    Query,
    /// Puts the device on a slot, or takes it off.
    Set {
        /// The revision of the last reply. Any other makes the request [`Status::Stale`].
        revision: i64,
        /// The slot, from 0 to 15.
        slot: u8,
        /// Whether the device should feed it.
        assigned: bool,
    },
    /// Answers either request.
    Reply(Reply),
}

/// How a request went, and the consumer's slots after it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Reply {
    /// How the request went.
    pub status: Status,
    /// An opaque token for this state of the slots.
    pub revision: i64,
    /// The name of the consumer's current profile.
    pub profile: String,
    /// At most 16, each with its own index. Empty if the peer or the device was refused.
    pub slots: Vec<PlayerSlot>,
}

/// One of the consumer's player slots.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PlayerSlot {
    /// Its number, from 0 to 15.
    pub index: u8,
    /// What the consumer calls it.
    pub name: String,
    /// Whether the device feeds it.
    pub assigned: bool,
    /// Whether this peer may put the device on it.
    pub can_assign: bool,
}

/// The outcome of a request.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Status {
    /// It was carried out.
    Ok = 0,
    /// The consumer does not allow this peer to do that.
    Denied = 1,
    /// The device or the slot is not there.
    Unavailable = 2,
    /// The slots have changed since the revision given.
    Stale = 3,
    /// The request id was used before, for something else.
    Invalid = 4,
    /// Too many requests are open.
    Busy = 5,
}

/// The earlier name of [`PlayerSlot`].
pub use self::PlayerSlot as Slot;
