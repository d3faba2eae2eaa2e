//! The nonces, channel numbers and relay addresses that two computers derive separately, so that
//! they can find each other.

use super::Code;
use crate::limits::RELAYS_PER_LISTENER;
use crate::trust::{Fingerprint, Identity, PublicKey, Secret};

/// The first eight bytes of a fingerprint.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Prefix(pub [u8; 8]);

impl From<Fingerprint> for Prefix {
    fn from(fingerprint: Fingerprint) -> Self {
        Self(leading(fingerprint.as_bytes()))
    }
}

/// Tells one pair's probes from another's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Nonce(pub [u8; 16]);

impl Nonce {
    /// For a first meeting. Anyone who knows both prefixes can work it out.
    pub fn for_code(one: Prefix, other: Prefix) -> Self {
        let pair = [one.min(other).0, one.max(other).0];
        Self(derive(pair.as_flattened(), "PadForge/code-punch/v1"))
    }

    /// For paired peers, from the secret of their pairing.
    pub fn for_pair(rendezvous: &Secret) -> Self {
        Self(derive(rendezvous.expose(), "PadForge/punch/v1"))
    }

    /// For moving a link off the relay.
    pub fn for_upgrade(data_key: &Secret) -> Self {
        Self(derive(data_key.expose(), "PadForge/path-upgrade/v1"))
    }

    /// The channel of the handshake that follows the punch.
    pub fn channel(self) -> u32 {
        u32::from_be_bytes(leading(&self.0))
    }
}

/// An address at a relay, where a computer waits to be called.
pub struct RelayListener {
    /// The key that holds the address.
    pub key: Identity,
    relay_hash: u32,
}

impl RelayListener {
    /// Where the maker of `code` waits.
    pub fn for_code(code: &Code) -> Self {
        Self::derive(code.key_material(), "code")
    }

    /// Where the computer with this key waits for its paired peers.
    pub fn for_identity(identity: PublicKey) -> Self {
        Self::derive(&identity.0, "id")
    }

    /// The channel on which a code's listener is called.
    pub fn code_channel(code: &Code) -> u32 {
        u32::from_be_bytes(derive(code.key_material(), "PadForge/code-rdv/relay-chan/v1"))
    }

    /// The channel on which a paired peer's listener is called.
    pub fn pair_channel(rendezvous: &Secret) -> u32 {
        u32::from_be_bytes(derive(rendezvous.expose(), "PadForge/id-rdv/relay-chan/v1"))
    }

    /// Which of `relays` it is at. PadForge waits only at the first of them.
    pub fn relays<'a, T>(&self, relays: &'a [T]) -> impl Iterator<Item = &'a T> + use<'a, T> {
        let first = (self.relay_hash as usize).checked_rem(relays.len()).unwrap_or(0);
        relays[first..].iter().chain(&relays[..first]).take(RELAYS_PER_LISTENER)
    }

    fn derive(material: &[u8], kind: &str) -> Self {
        let label = |part| format!("PadForge/{kind}-rdv/relay-{part}/v1");
        let seed = Secret::derive(material, None, &[label("seed").as_bytes()]);
        let relay_hash = u32::from_be_bytes(derive(material, &label("host")));
        Self { key: Identity::from_seed(&seed), relay_hash }
    }
}

/// HKDF's shorter outputs are the start of its longer ones.
pub(crate) fn derive<const N: usize>(material: &[u8], label: &str) -> [u8; N] {
    leading(Secret::derive(material, None, &[label.as_bytes()]).expose())
}

pub(crate) fn leading<const N: usize>(bytes: &[u8]) -> [u8; N] {
    std::array::from_fn(|index| bytes[index])
}
