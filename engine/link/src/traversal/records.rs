//! What is left in the DHT: a call to the maker of a code, and a paired peer's presence.

use std::net::SocketAddr;

use chacha20poly1305::{AeadInOut, ChaCha20Poly1305, KeyInit};
use padlink_core::{DecodeError, Entropy, Reader, Writer};
use sha1::{Digest, Sha1};

use super::keys::{derive, leading};
use super::offer::{read_endpoint, read_endpoints, write_endpoint, write_endpoints};
use super::{Code, NatBytes, Offer, Prefix};
use crate::internet::{Item, Slot};
use crate::limits::{CALL_AHEAD_S, CALL_LIFE_S};
use crate::trust::{Identity, PublicKey, Secret};

const VERSION: u8 = 1;
const RELAY_TAIL: u8 = 0xe0;
const NONCE_BYTES: usize = 12;
const TAG_BYTES: usize = 16;

/// A slot in the DHT, and the key to what is kept there.
pub struct Mailbox {
    /// Where it is.
    pub slot: Slot,
    key: Secret,
    /// For presence: which of the pair publishes here.
    direction: Option<u8>,
}

impl Mailbox {
    /// Where the maker of `code` looks for calls, and the key that signs them.
    pub fn for_calls(code: &Code) -> (Self, Identity) {
        let secret = |label: &str| Secret::derive(code.key_material(), None, &[label.as_bytes()]);
        let signer = Identity::from_seed(&secret("PadForge/code-rdv/seed/v1"));
        let salt = derive(code.key_material(), "PadForge/code-rdv/salt/v1");
        let (slot, key) =
            (Slot { key: signer.public_key(), salt }, secret("PadForge/code-rdv/aead/v1"));
        (Self { slot, key, direction: None }, signer)
    }

    /// Where `publisher` tells its peer where it is. `higher` if it has the higher fingerprint.
    pub fn for_presence(rendezvous: &Secret, publisher: PublicKey, higher: bool) -> Self {
        let direction = u8::from(higher);
        let secret = |label: &[u8]| {
            Secret::derive(rendezvous.expose(), Some(&[label, &[direction]].concat()), &[])
        };
        let salt = leading(secret(b"PadForge/BEP44/slot/v1").expose());
        let (slot, key) = (Slot { key: publisher, salt }, secret(b"PadForge/BEP44/aead/v1"));
        Self { slot, key, direction: Some(direction) }
    }

    /// Encrypts `record`, and signs it with the slot's key.
    pub fn seal(
        &self,
        signer: &Identity,
        sequence: i64,
        record: &[u8],
        entropy: &dyn Entropy,
    ) -> Item {
        let (mut nonce, mut body) = ([0; NONCE_BYTES], record.to_vec());
        entropy.fill(&mut nonce);
        let tag = self
            .cipher()
            .encrypt_inout_detached(&nonce.into(), &self.context(sequence), (&mut *body).into())
            .expect("a record is far below the cipher's limit");
        let value = [&nonce[..], &body, &tag].concat();
        let middle = format!("3:seqi{sequence}e1:v{}:", value.len());
        let signed = [b"4:salt20:", &self.slot.salt[..], middle.as_bytes(), &value].concat();
        Item { slot: self.slot, sequence, signature: signer.sign(&signed), value }
    }

    /// The record in an item's `value`, if it was sealed for this slot and `sequence`.
    pub fn open(&self, sequence: i64, value: &[u8]) -> Option<Vec<u8>> {
        let (nonce, rest) = value.split_first_chunk::<NONCE_BYTES>()?;
        let (body, tag) = rest.split_last_chunk::<TAG_BYTES>()?;
        let (context, mut record) = (self.context(sequence), body.to_vec());
        self.cipher()
            .decrypt_inout_detached(nonce.into(), &context, (&mut *record).into(), tag.into())
            .ok()?;
        Some(record)
    }

    fn cipher(&self) -> ChaCha20Poly1305 {
        ChaCha20Poly1305::new(self.key.expose().into())
    }

    fn context(&self, sequence: i64) -> Vec<u8> {
        let target = Sha1::new().chain_update(self.slot.key.0).chain_update(self.slot.salt);
        [&[VERSION], self.direction.as_slice(), &sequence.to_be_bytes(), &target.finalize()]
            .concat()
    }
}

/// Asks the maker of a code to punch toward the caller.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Call {
    /// When it was written.
    pub issued_unix_s: i64,
    /// Who is calling.
    pub caller: Prefix,
    /// Where it may be.
    pub endpoints: Vec<SocketAddr>,
    /// The relay key and host at which an older PadForge waits to be called back.
    pub relay: Option<(PublicKey, String)>,
}

impl Call {
    /// The record.
    pub fn encode(&self) -> Vec<u8> {
        let mut bytes = vec![VERSION];
        let mut writer = Writer::new(&mut bytes);
        write_endpoints(writer.i64_be(self.issued_unix_s).bytes(&self.caller.0), &self.endpoints);
        if let Some((key, host)) = &self.relay
            && let Ok(length) = host.len().try_into()
        {
            writer.u8(RELAY_TAIL).bytes(&key.0).u8(length).bytes(host.as_bytes());
        }
        bytes
    }

    /// Reads a record. A short or unknown tail is ignored.
    pub fn decode(record: &[u8]) -> Result<Self, DecodeError> {
        let mut reader = versioned("call record", record)?;
        Ok(Self {
            issued_unix_s: reader.i64_be()?,
            caller: Prefix(reader.array()?),
            endpoints: read_endpoints(&mut reader)?,
            relay: read_relay(&mut reader),
        })
    }

    /// Whether the caller may still be waiting, given that the two calendars differ.
    pub fn is_fresh(&self, now_unix_s: i64) -> bool {
        (-CALL_AHEAD_S..=CALL_LIFE_S).contains(&now_unix_s.saturating_sub(self.issued_unix_s))
    }
}

fn read_relay(reader: &mut Reader<'_>) -> Option<(PublicKey, String)> {
    reader.skip_if(&[RELAY_TAIL]).then_some(())?;
    let (key, length) = (PublicKey(reader.array().ok()?), reader.u8().ok()?);
    Some((key, str::from_utf8(reader.bytes(length.into()).ok()?).ok()?.to_owned()))
}

/// Tells a paired peer where its publisher is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Presence {
    /// When it was written.
    pub issued_unix_s: i64,
    /// When it stops being worth trying.
    pub expiry_unix_s: i64,
    /// The publisher's router.
    pub nat: NatBytes,
    /// Where the publisher may be.
    pub candidates: Vec<Candidate>,
}

/// One place in a [`Presence`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Candidate {
    /// One of the constants here. Any value may arrive.
    pub kind: u8,
    /// The place.
    pub endpoint: SocketAddr,
}

impl Candidate {
    const PUBLIC: u8 = 1;
    const PRIVATE: u8 = 2;
    const IPV6: u8 = 3;
}

impl Presence {
    /// The record that makes `offer`.
    pub fn new(issued_unix_s: i64, expiry_unix_s: i64, offer: &Offer) -> Self {
        let public_ip = offer.latest.map(|latest| latest.ip());
        // A reader counts on from the last public candidate.
        let others = offer.endpoints.iter().copied().filter(|&it| Some(it) != offer.latest);
        let candidates = others.chain(offer.latest).map(|endpoint| {
            let kind = match endpoint {
                SocketAddr::V6(_) => Candidate::IPV6,
                _ if Some(endpoint.ip()) == public_ip => Candidate::PUBLIC,
                _ => Candidate::PRIVATE,
            };
            Candidate { kind, endpoint }
        });
        Self {
            issued_unix_s,
            expiry_unix_s,
            nat: offer.nat.into(),
            candidates: candidates.collect(),
        }
    }

    /// The record.
    pub fn encode(&self) -> Vec<u8> {
        let mut bytes = vec![VERSION];
        let mut writer = Writer::new(&mut bytes);
        let count = u8::try_from(self.candidates.len()).unwrap_or(u8::MAX);
        writer.i64_be(self.issued_unix_s).i64_be(self.expiry_unix_s);
        writer.u8(self.nat.kind).u8(self.nat.step).u8(count);
        for candidate in &self.candidates[..count.into()] {
            write_endpoint(writer.u8(candidate.kind), candidate.endpoint);
        }
        bytes
    }

    /// Reads a record. Extra bytes are ignored.
    pub fn decode(record: &[u8]) -> Result<Self, DecodeError> {
        let mut reader = versioned("presence record", record)?;
        let (issued_unix_s, expiry_unix_s) = (reader.i64_be()?, reader.i64_be()?);
        let nat = NatBytes { kind: reader.u8()?, step: reader.u8()? };
        let candidates = (0..reader.u8()?)
            .map(|_| Ok(Candidate { kind: reader.u8()?, endpoint: read_endpoint(&mut reader)? }))
            .collect::<Result<_, DecodeError>>()?;
        Ok(Self { issued_unix_s, expiry_unix_s, nat, candidates })
    }

    /// Where to aim.
    pub fn offer(&self) -> Offer {
        let latest = self.candidates.iter().rfind(|it| it.kind == Candidate::PUBLIC);
        Offer {
            endpoints: self.candidates.iter().map(|it| it.endpoint).collect(),
            nat: self.nat.into(),
            latest: latest.map(|it| it.endpoint),
        }
    }
}

fn versioned<'a>(name: &'static str, record: &'a [u8]) -> Result<Reader<'a>, DecodeError> {
    let mut reader = Reader::new(name, record);
    if reader.u8()? == VERSION { Ok(reader) } else { Err(reader.invalid("unknown version")) }
}
