//! What a completed handshake yields: the peer's key, the six digits, and the session's secrets.

use std::fmt;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::HandshakeError;
use crate::session::{Message, MessageKind, Session};
use crate::side::Side;
use crate::signalling::Nonce;
use crate::trust::{Fingerprint, PublicKey, Secret};
use crate::wire::fields;

/// The slot in the header of the list that ends a handshake.
const LIST_SLOT: u8 = 1;

/// A peer that has proved it holds its key. Whether that key is trusted is a separate question.
#[derive(Debug)]
pub struct Authenticated {
    side: Side,
    peer_key: PublicKey,
    peer_capabilities: Vec<u8>,
    sas: Sas,
    control_key: Secret,
    data_key: Secret,
    rendezvous: Secret,
}

impl Authenticated {
    pub(crate) fn derive(
        side: Side,
        [our_key, peer_key]: [PublicKey; 2],
        peer_capabilities: Vec<u8>,
        shared_secret: &[u8],
        transcript: [u8; 32],
    ) -> Self {
        let session_key = Secret::derive(
            shared_secret,
            Some(&transcript),
            &[b"padforge-link v1 session", &transcript],
        );
        let subkey = |label| Secret::derive(session_key.expose(), None, &[label]);

        let [a, b, c, d, ..] = fields::hash(&[b"padforge-link v1 sas", &transcript]);
        Self {
            side,
            peer_key,
            peer_capabilities,
            sas: Sas::of([a, b, c, d]),
            control_key: subkey(b"padforge-link v1 control"),
            data_key: subkey(b"padforge-link v1 data"),
            rendezvous: rendezvous_secret(
                &session_key,
                [our_key, peer_key].map(|key| key.fingerprint()),
            ),
        }
    }

    /// Our end of the connection.
    #[cfg(feature = "testing")]
    pub fn side(&self) -> Side {
        self.side
    }

    /// The key that the peer proved.
    pub fn peer_key(&self) -> PublicKey {
        self.peer_key
    }

    /// The peer's capability bytes, which its signature covers.
    pub fn peer_capabilities(&self) -> &[u8] {
        &self.peer_capabilities
    }

    /// The six digits that both people compare.
    pub fn sas(&self) -> &Sas {
        &self.sas
    }

    /// The secret that a new pairing keeps.
    pub fn rendezvous(&self) -> &Secret {
        &self.rendezvous
    }

    /// The nonce of this link's probes, should it look for a direct path.
    pub fn upgrade_nonce(&self) -> Nonce {
        Nonce::for_upgrade(&self.data_key)
    }

    /// The message that tells the peer that we accept it.
    ///
    /// Call this once. A second payload would be sealed with the same key and nonce.
    pub fn seal_list(&self, payload: &[u8]) -> Vec<u8> {
        // PadForge marks this list by its slot, and gives it the kind of an input frame.
        let list = Message { kind: MessageKind::INPUT, slot: LIST_SLOT, timestamp_us: 0, payload };
        let mut sealed = Vec::new();
        Session::new(&self.control_key, self.side)
            .seal(&list, &mut sealed)
            .expect("a new session has sequence numbers left");
        sealed
    }

    /// Reads the message that tells us that the peer accepts us.
    ///
    /// Any descriptions after the list are left unread.
    #[cfg(feature = "testing")]
    pub fn open_list(
        &self,
        sealed: &[u8],
    ) -> Result<crate::wire::device_list::DeviceList, HandshakeError> {
        Ok(crate::devices::decode_list(&self.open_list_payload(sealed)?, false)?)
    }

    /// The bytes of the list in the message that tells us that the peer accepts us.
    pub fn open_list_payload(&self, sealed: &[u8]) -> Result<Vec<u8>, HandshakeError> {
        let mut plaintext = Vec::new();
        let opened = Session::new(&self.control_key, self.side)
            .open(sealed, &mut plaintext)
            .ok()
            .filter(|opened| opened.message.slot == LIST_SLOT)
            .ok_or(HandshakeError::Forged("its device list is not authentic"))?;
        Ok(opened.message.payload.into())
    }

    /// The session for everything after the lists.
    pub fn into_session(self) -> Session {
        Session::new(&self.data_key, self.side)
    }
}

/// A pair's rendezvous secret. Every handshake yields one, and the one from pairing is kept.
pub fn rendezvous_secret(session_key: &Secret, mut pair: [Fingerprint; 2]) -> Secret {
    pair.sort_unstable();
    let pair_hash = Sha256::digest(pair.map(|it| *it.as_bytes()).as_flattened());
    Secret::derive(session_key.expose(), Some(&pair_hash), &[b"PadForge/BEP44/capability/v1"])
}

/// The short authentication string: six digits, which differ if anyone is in the middle.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sas(String);

impl Sas {
    /// Digits that prove nothing, but tell one browser from another.
    pub(crate) fn random(entropy: &dyn padlink_core::Entropy) -> Self {
        let mut bytes = [0; 4];
        entropy.fill(&mut bytes);
        Self::of(bytes)
    }

    fn of(bytes: [u8; 4]) -> Self {
        Self(format!("{:06}", u32::from_le_bytes(bytes) % 1_000_000))
    }
}

impl fmt::Display for Sas {
    /// `482913`, or with `{:#}`, `482 913`.
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0.split_at_checked(3) {
            Some((first, second)) if formatter.alternate() => write!(formatter, "{first} {second}"),
            _ => formatter.write_str(&self.0),
        }
    }
}
