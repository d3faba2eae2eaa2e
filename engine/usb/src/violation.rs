//! Why an attachment ends.

use padlink_core::DecodeError;

use crate::limits::{MAX_PACKETS, MAX_TRANSFER_BYTES, MAX_UNSENT_BYTES, MAX_WAITING};

/// Something that no USB/IP host may do. The stream cannot be followed after it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Violation {
    /// A message that cannot be read.
    #[error("a malformed message: {0}")]
    Malformed(#[from] DecodeError),
    /// A transfer for the endpoint with this address, which the device lacks.
    #[error("a transfer for endpoint {0:#04x}, which the device does not have")]
    UnknownEndpoint(u8),
    /// A transfer of this many bytes.
    #[error("a transfer of {0} bytes, where the most is {MAX_TRANSFER_BYTES}")]
    TooLong(u32),
    /// An isochronous transfer of this many packets.
    #[error("a transfer of {0} packets, where 1 to {MAX_PACKETS} are allowed")]
    PacketCount(u32),
    /// Too many transfers at once.
    #[error("more than {MAX_WAITING} transfers at once")]
    TooManyWaiting,
    /// The host sends transfers, and does not read their answers.
    #[error("more than {MAX_UNSENT_BYTES} bytes of answers left unread")]
    NotReading,
    /// An import request for some other device.
    #[error("a request for a device that is not served here")]
    UnknownBusId,
}
