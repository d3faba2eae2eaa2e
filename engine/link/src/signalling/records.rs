//! The two records kept in the DHT: a call to the maker of a code, and a paired peer's presence.

use std::net::SocketAddr;

use padlink_core::{DecodeError, Reader, Writer};

use super::offer::{read_endpoint, read_endpoints, write_endpoint, write_endpoints};
use super::{CandidateOffer, NatBytes, Prefix};
use crate::limits::{CALL_AHEAD_S, CALL_LIFE_S};
use crate::trust::PublicKey;

const VERSION: u8 = 1;
const RELAY_TAIL: u8 = 0xe0;

/// Asks the maker of a code to punch toward the caller.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CallRecord {
    /// When it was written.
    pub issued_unix_s: i64,
    /// Who is calling.
    pub caller: Prefix,
    /// Where it may be.
    pub endpoints: Vec<SocketAddr>,
    /// The relay key and host at which an older PadForge waits to be called back.
    pub relay: Option<(PublicKey, String)>,
}

impl CallRecord {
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
    if !reader.skip_if(&[RELAY_TAIL]) {
        return None;
    }
    let key = PublicKey(reader.array().ok()?);
    let length = reader.u8().ok()?;
    Some((key, str::from_utf8(reader.bytes(length.into()).ok()?).ok()?.to_owned()))
}

/// Tells a paired peer where its publisher is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PresenceRecord {
    /// When it was written.
    pub issued_unix_s: i64,
    /// When it stops being worth trying.
    pub expiry_unix_s: i64,
    /// The publisher's router.
    pub nat: NatBytes,
    /// Where the publisher may be.
    pub candidates: Vec<Candidate>,
}

/// One address in a [`PresenceRecord`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Candidate {
    /// 1 for public, 2 for private and 3 for IPv6. Any value may arrive.
    pub kind: u8,
    /// The address.
    pub endpoint: SocketAddr,
}

impl Candidate {
    const PUBLIC: u8 = 1;
    const PRIVATE: u8 = 2;
    const IPV6: u8 = 3;
}

impl PresenceRecord {
    /// The record that holds `offer`.
    pub fn new(issued_unix_s: i64, expiry_unix_s: i64, offer: &CandidateOffer) -> Self {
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
        let issued_unix_s = reader.i64_be()?;
        let expiry_unix_s = reader.i64_be()?;
        let nat = NatBytes { kind: reader.u8()?, step: reader.u8()? };
        let candidates = (0..reader.u8()?)
            .map(|_| Ok(Candidate { kind: reader.u8()?, endpoint: read_endpoint(&mut reader)? }))
            .collect::<Result<_, DecodeError>>()?;
        Ok(Self { issued_unix_s, expiry_unix_s, nat, candidates })
    }

    /// The addresses to punch toward.
    pub fn offer(&self) -> CandidateOffer {
        let latest = self.candidates.iter().rfind(|it| it.kind == Candidate::PUBLIC);
        CandidateOffer {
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
