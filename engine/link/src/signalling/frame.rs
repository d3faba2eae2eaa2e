//! The unsealed datagrams that share a socket, or a relay, with the sealed ones.

use padlink_core::{DecodeError, Reader, Writer};

use super::{Nonce, Prefix};

const DATA: u8 = 0xc0;
const ACK: u8 = 0xc1;
const PING: u8 = 0xc2;
const PONG: u8 = 0xc3;
const HELLO: u8 = 0xc4;
const HELLO_ANSWER: u8 = 0xc5;

/// One unsealed datagram.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Frame<'a> {
    /// Part of the reliable channel with this number.
    Control(u32, Segment<'a>),
    /// Opens a way through a router, or says that one is open.
    Probe(Probe),
    /// At a relay: asks a listener for a handshake on this channel.
    Hello(u32),
    /// At a relay: the listener is ready on this channel.
    HelloAnswer(u32),
    /// At a relay: calls back the writer of a call record.
    CallBack(Nonce),
}

/// What travels on a reliable channel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Segment<'a> {
    /// A whole message, and its sequence.
    Data(u32, &'a [u8]),
    /// The message with this sequence has arrived.
    Ack(u32),
}

/// A ping or its pong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Probe {
    /// It answers a ping.
    pub pong: bool,
    /// Who claims to have sent it.
    pub sender: Prefix,
    /// Which attempt it belongs to.
    pub nonce: Nonce,
}

impl<'a> Frame<'a> {
    /// Whether `datagram` has the first byte of one, which no sealed datagram has.
    pub(crate) fn starts(datagram: &[u8]) -> bool {
        matches!(datagram, [DATA..=HELLO_ANSWER, ..])
    }

    /// The datagram.
    pub fn encode(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        let mut writer = Writer::new(&mut bytes);
        match *self {
            Self::Control(channel, Segment::Data(sequence, message)) => {
                writer.u8(DATA).u32_be(channel).u32_be(sequence).bytes(message)
            }
            Self::Control(channel, Segment::Ack(sequence)) => {
                writer.u8(ACK).u32_be(channel).u32_be(sequence)
            }
            Self::Probe(Probe { pong, sender, nonce }) => {
                writer.u8(if pong { PONG } else { PING }).bytes(&sender.0).bytes(&nonce.0)
            }
            Self::Hello(channel) => writer.u8(HELLO).u32_be(channel),
            Self::HelloAnswer(channel) => writer.u8(HELLO_ANSWER).u32_be(channel),
            Self::CallBack(nonce) => writer.u8(HELLO).bytes(&nonce.0),
        };
        bytes
    }

    /// Reads a datagram.
    pub fn decode(datagram: &'a [u8]) -> Result<Self, DecodeError> {
        let mut reader = Reader::new("frame", datagram);
        Ok(match reader.u8()? {
            DATA => Self::Control(reader.u32_be()?, Segment::Data(reader.u32_be()?, reader.rest())),
            ACK => Self::Control(reader.u32_be()?, Segment::Ack(reader.u32_be()?)),
            tag @ (PING | PONG) => {
                let sender = Prefix(reader.array()?);
                let nonce = Nonce(reader.array()?);
                reader.finish()?;
                Self::Probe(Probe { pong: tag == PONG, sender, nonce })
            }
            HELLO => match reader.array() {
                Ok(nonce) => Self::CallBack(Nonce(nonce)),
                Err(_) => Self::Hello(reader.u32_be()?),
            },
            HELLO_ANSWER => Self::HelloAnswer(reader.u32_be()?),
            _ => return Err(reader.invalid("unknown tag")),
        })
    }
}
