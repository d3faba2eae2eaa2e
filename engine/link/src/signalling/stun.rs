//! STUN Binding (RFC 8489): asks a server which public address our datagrams come from.

use std::net::{IpAddr, SocketAddr};

use padlink_core::{DecodeError, Reader, Writer};

/// Matches an answer to its request.
pub type Transaction = [u8; 12];

const BINDING_REQUEST: u16 = 0x0001;
const BINDING_SUCCESS: u16 = 0x0101;
const MAGIC_COOKIE: [u8; 4] = [0x21, 0x12, 0xa4, 0x42];
const MAPPED_ADDRESS: u16 = 0x0001;
const XOR_MAPPED_ADDRESS: u16 = 0x0020;
const FAMILY_IPV4: u8 = 1;
const FAMILY_IPV6: u8 = 2;

/// A Binding request with no attributes.
pub fn request(transaction: Transaction) -> Vec<u8> {
    let mut bytes = Vec::new();
    let attributes_length = 0;
    Writer::new(&mut bytes)
        .u16_be(BINDING_REQUEST)
        .u16_be(attributes_length)
        .bytes(&MAGIC_COOKIE)
        .bytes(&transaction);
    bytes
}

/// Whether `datagram` has the first byte of a Binding success, which no sealed datagram has.
pub(crate) fn starts_an_answer(datagram: &[u8]) -> bool {
    datagram.starts_with(&BINDING_SUCCESS.to_be_bytes()[..1])
}

/// The transaction and the address in a Binding success.
pub fn answer(datagram: &[u8]) -> Result<(Transaction, SocketAddr), DecodeError> {
    let mut reader = Reader::new("STUN answer", datagram);
    if reader.u16_be()? != BINDING_SUCCESS {
        return Err(reader.invalid("it is not a Binding success"));
    }
    let attributes_length = reader.u16_be()?;
    if reader.array()? != MAGIC_COOKIE {
        return Err(reader.invalid("its magic cookie is wrong"));
    }
    let transaction: Transaction = reader.array()?;
    let mut attributes = Reader::new("STUN attribute", reader.bytes(attributes_length.into())?);

    // Some routers rewrite any address that they see in a datagram, so the masked one is preferred.
    let mut unmasked = None;
    while !attributes.rest().is_empty() {
        let kind = attributes.u16_be()?;
        let length = usize::from(attributes.u16_be()?);
        let value = &attributes.bytes(length.next_multiple_of(4))?[..length];
        match kind {
            XOR_MAPPED_ADDRESS => {
                let mask = [MAGIC_COOKIE.as_slice(), &transaction].concat();
                return Ok((transaction, read_address(value, &mask)?));
            }
            MAPPED_ADDRESS => unmasked = unmasked.or(Some(value)),
            _ => {}
        }
    }
    let value = unmasked.ok_or_else(|| reader.invalid("it holds no address"))?;
    Ok((transaction, read_address(value, &[0; 16])?))
}

/// Reads an address attribute. Its port and its IP address are each XORed with the start of `mask`.
fn read_address(value: &[u8], mask: &[u8]) -> Result<SocketAddr, DecodeError> {
    fn unmask<const N: usize>(bytes: [u8; N], mask: &[u8]) -> [u8; N] {
        std::array::from_fn(|index| bytes[index] ^ mask[index])
    }
    let mut reader = Reader::new("STUN address", value);
    let [_reserved, family] = reader.array()?;
    let port = u16::from_be_bytes(unmask(reader.array()?, mask));
    let ip = match family {
        FAMILY_IPV4 => IpAddr::from(unmask::<4>(reader.array()?, mask)),
        FAMILY_IPV6 => IpAddr::from(unmask::<16>(reader.array()?, mask)),
        _ => return Err(reader.invalid("its address family is unknown")),
    };
    Ok(SocketAddr::new(ip, port))
}
