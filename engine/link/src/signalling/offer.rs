//! The two formats in which a computer tells a linked peer its candidate addresses.

use std::net::{IpAddr, SocketAddr};

use padlink_core::{DecodeError, Reader, Writer};

use super::{Nat, NatBytes};
use crate::limits::MAX_ENDPOINTS;

/// Where a computer may be reached, and what its router will do.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct CandidateOffer {
    /// The addresses to try.
    pub endpoints: Vec<SocketAddr>,
    /// Its router's class.
    pub nat: Nat,
    /// The public endpoint that the router gave out last, from which a sequential one counts on.
    pub latest: Option<SocketAddr>,
}

impl CandidateOffer {
    /// The form that padlinks exchange.
    pub fn encode(&self) -> Vec<u8> {
        let (mut bytes, NatBytes { kind, step }) = (Vec::new(), self.nat.into());
        let mut writer = Writer::new(&mut bytes);
        write_endpoints(writer.u8(kind).u8(step), self.latest.as_slice());
        write_endpoints(&mut writer, &self.endpoints);
        bytes
    }

    /// Reads that form. Extra bytes are left for later versions.
    pub fn decode(bytes: &[u8]) -> Result<Self, DecodeError> {
        let mut reader = Reader::new("offer", bytes);
        let nat = NatBytes { kind: reader.u8()?, step: reader.u8()? }.into();
        let latest = read_endpoints(&mut reader)?.pop();
        Ok(Self { nat, latest, endpoints: read_endpoints(&mut reader)? })
    }
}

impl From<Vec<SocketAddr>> for CandidateOffer {
    fn from(endpoints: Vec<SocketAddr>) -> Self {
        Self { endpoints, ..Self::default() }
    }
}

/// PadForge's form of an offer: the endpoints alone.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PathOffer(pub Vec<SocketAddr>);

impl PathOffer {
    /// The payload, with at most 16 endpoints.
    pub fn encode(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        write_endpoints(&mut Writer::new(&mut bytes), &self.0);
        bytes
    }

    /// Keeps whatever comes before the first bad entry.
    pub fn decode(payload: &[u8]) -> Self {
        let mut reader = Reader::new("path offer", payload);
        let count = reader.u8().unwrap_or(0);
        Self((0..count).map_while(|_| read_endpoint(&mut reader).ok()).collect())
    }
}

pub(super) fn write_endpoints(writer: &mut Writer<'_>, endpoints: &[SocketAddr]) {
    let count = u8::try_from(endpoints.len()).unwrap_or(u8::MAX).min(MAX_ENDPOINTS);
    writer.u8(count);
    endpoints[..count.into()].iter().for_each(|&endpoint| write_endpoint(writer, endpoint));
}

pub(super) fn write_endpoint(writer: &mut Writer<'_>, endpoint: SocketAddr) {
    match endpoint.ip() {
        IpAddr::V4(ip) => writer.u8(4).bytes(&ip.octets()),
        IpAddr::V6(ip) => writer.u8(16).bytes(&ip.octets()),
    }
    .u16_be(endpoint.port());
}

pub(super) fn read_endpoints(reader: &mut Reader<'_>) -> Result<Vec<SocketAddr>, DecodeError> {
    (0..reader.u8()?).map(|_| read_endpoint(reader)).collect()
}

pub(super) fn read_endpoint(reader: &mut Reader<'_>) -> Result<SocketAddr, DecodeError> {
    let ip = match reader.field("endpoint").u8()? {
        4 => IpAddr::from(reader.array::<4>()?),
        16 => IpAddr::from(reader.array::<16>()?),
        _ => return Err(reader.invalid("an address has 4 or 16 bytes")),
    };
    Ok(SocketAddr::new(ip, reader.u16_be()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_offer_has_these_bytes() {
        let offer = CandidateOffer {
            endpoints: vec![([192, 0, 2, 20], 27500).into()],
            nat: Nat::Sequential { step: 2 },
            latest: Some(([203, 0, 113, 7], 40000).into()),
        };
        assert_eq!(hex::encode(offer.encode()), "02020104cb0071079c400104c00002146b6c");
        assert_eq!(CandidateOffer::decode(&offer.encode()), Ok(offer));
    }
}
