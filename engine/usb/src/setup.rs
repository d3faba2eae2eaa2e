//! The eight bytes that begin a control transfer.

/// What a control transfer asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Setup {
    /// One of [`kind`]: the direction, whose request it is, and whom it is for.
    pub(crate) kind: u8,
    pub(crate) request: u8,
    /// `wValue`, low byte first. Most requests give each byte a meaning of its own.
    pub(crate) value: [u8; 2],
    /// `wIndex`, low byte first. For an interface, the low byte is its number.
    pub(crate) index: [u8; 2],
    /// The most bytes that an answer may have.
    pub(crate) length: u16,
}

/// The values of `bmRequestType`.
pub(crate) mod kind {
    pub(crate) const TO_DEVICE: u8 = 0x00;
    pub(crate) const TO_INTERFACE: u8 = 0x01;
    pub(crate) const TO_ENDPOINT: u8 = 0x02;
    pub(crate) const FROM_DEVICE: u8 = 0x80;
    pub(crate) const FROM_INTERFACE: u8 = 0x81;
    pub(crate) const FROM_ENDPOINT: u8 = 0x82;
    pub(crate) const CLASS_TO_INTERFACE: u8 = 0x21;
    pub(crate) const CLASS_TO_ENDPOINT: u8 = 0x22;
    pub(crate) const CLASS_TO_PORT: u8 = 0x23;
    pub(crate) const CLASS_FROM_INTERFACE: u8 = 0xa1;
    pub(crate) const CLASS_FROM_ENDPOINT: u8 = 0xa2;
    pub(crate) const VENDOR_FROM_INTERFACE: u8 = 0xc1;
}

/// The standard values of `bRequest`.
pub(crate) mod request {
    pub(crate) const GET_STATUS: u8 = 0;
    pub(crate) const CLEAR_FEATURE: u8 = 1;
    pub(crate) const SET_FEATURE: u8 = 3;
    pub(crate) const GET_DESCRIPTOR: u8 = 6;
    pub(crate) const GET_CONFIGURATION: u8 = 8;
    pub(crate) const SET_CONFIGURATION: u8 = 9;
    pub(crate) const GET_INTERFACE: u8 = 10;
    pub(crate) const SET_INTERFACE: u8 = 11;
}

/// A control transfer's data, which is empty for one that only writes. `None` stalls it.
pub(crate) type Answer = Option<Vec<u8>>;

/// The answer to a request that has been carried out.
pub(crate) const DONE: Answer = Some(Vec::new());

impl From<[u8; 8]> for Setup {
    fn from(bytes: [u8; 8]) -> Self {
        Self {
            kind: bytes[0],
            request: bytes[1],
            value: [bytes[2], bytes[3]],
            index: [bytes[4], bytes[5]],
            length: u16::from_le_bytes([bytes[6], bytes[7]]),
        }
    }
}
