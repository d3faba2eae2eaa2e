//! What a PadForge model reports when it cannot use a message.

use padlink_link::testing::MessageKind;

/// Something that a PadForge model received and did not understand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Anomaly {
    /// All or part of a message that a later PadForge understands. This one ignores it.
    FromLaterRelease(MessageKind),
    /// A type of message that no PadForge has.
    UnknownType(MessageKind),
    /// A payload that every PadForge rejects.
    Malformed(MessageKind),
    /// A payload with bytes at its end that no PadForge reads.
    TrailingBytes(MessageKind),
    /// A datagram of this many bytes, which is more than the receive buffer holds.
    Oversized(usize),
    /// A list that gave this slot to a second device.
    SlotReused(u8),
}

impl Anomaly {
    /// Whether a later PadForge could have sent it. Anything else must never come from padlink.
    pub fn is_harmless(self) -> bool {
        matches!(self, Self::FromLaterRelease(_))
    }
}
