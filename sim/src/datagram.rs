//! UDP datagrams, and what an observer without the keys can read of them.

use std::net::SocketAddr;

use padlink_link::testing::MessageKind;
use padlink_link::wire::beacon;

/// One UDP datagram.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Datagram {
    /// Where it claims to come from.
    pub from: SocketAddr,
    /// Where it is going.
    pub to: SocketAddr,
    /// Its contents.
    pub bytes: Vec<u8>,
}

impl Datagram {
    /// Its length with the headers of UDP and IPv6, which are longer than IPv4's.
    pub(crate) fn packet_bytes(&self) -> usize {
        self.bytes.len() + 8 + 40
    }
}

/// The unencrypted start of a sealed datagram.
pub(crate) struct Header {
    pub(crate) kind: MessageKind,
    /// Which of the owner's devices it is about.
    pub(crate) slot: u8,
    pub(crate) sequence: u32,
}

impl Header {
    pub(crate) const BYTES: usize = 14;
    /// A padlink asks for new keys when its counter gets here.
    pub(crate) const REKEY_SEQUENCE: u32 = u32::MAX - (1 << 24);
    /// The last sequence that is ever sent.
    pub(crate) const LAST_SEQUENCE: u32 = u32::MAX - 1;

    /// `None` for a beacon, or anything else that is not sealed.
    pub(crate) fn of(datagram: &Datagram) -> Option<Self> {
        if datagram.to.port() == beacon::PORT { None } else { Self::read(&datagram.bytes) }
    }

    /// `None` if the bytes are too short, or start like STUN or an unsealed frame.
    pub(crate) fn read(bytes: &[u8]) -> Option<Self> {
        let [first, slot, sequence @ ..] = *bytes.first_chunk::<6>()?;
        if matches!(first, 0 | 1 | 0xc0..=0xc5) {
            return None;
        }
        Some(Self { kind: MessageKind(first >> 4), slot, sequence: u32::from_le_bytes(sequence) })
    }
}
