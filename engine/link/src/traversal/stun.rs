//! Asking a STUN server where our datagrams seem to come from.

use std::net::SocketAddr;

use stun_types::attribute::{AttributeType, MappedSocketAddr, XorMappedAddress};
use stun_types::message::{
    BINDING, Message, MessageClass, MessageHeader, MessageType, MessageWriteVec,
};
use stun_types::prelude::*;

/// Matches an answer to its request.
pub type Transaction = [u8; 12];

const MAPPED_ADDRESS: AttributeType = AttributeType::new(1);

/// A bare Binding request.
pub fn request(transaction: Transaction) -> Vec<u8> {
    let mut number = [0; 16];
    number[4..].copy_from_slice(&transaction);
    let kind = MessageType::from_class_method(MessageClass::Request, BINDING);
    Message::builder(kind, u128::from_be_bytes(number).into(), MessageWriteVec::new()).finish()
}

/// Whether `datagram` has the first byte of a Binding success, which no sealed datagram has.
pub(crate) fn starts_an_answer(datagram: &[u8]) -> bool {
    datagram.first() == Some(&1)
}

/// The transaction and the address in a Binding success.
pub fn answer(datagram: &[u8]) -> Option<(Transaction, SocketAddr)> {
    // The crate would read attributes beyond the stated length.
    let length = usize::from(MessageHeader::from_bytes(datagram).ok()?.data_length());
    let message = Message::from_bytes(datagram.get(..MessageHeader::LENGTH + length)?).ok()?;
    (message.has_class(MessageClass::Success) && message.has_method(BINDING)).then_some(())?;
    let id = message.transaction_id();
    let address = match message.attribute::<XorMappedAddress>() {
        Ok(masked) => masked.addr(id),
        Err(_) => MappedSocketAddr::from_raw(&message.raw_attribute(MAPPED_ADDRESS)?).ok()?.addr(),
    };
    Some((*u128::from(id).to_be_bytes().last_chunk()?, address))
}
