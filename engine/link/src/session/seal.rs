//! Encrypts and authenticates the messages of one link.

use padlink_core::{DecodeError, Reader, Writer};

use super::ReplayWindow;
use crate::refusal::Refusal;
use crate::side::Side;
use crate::trust::Secret;
use crate::trust::cipher::{Cipher, NONCE_BYTES, TAG_BYTES};

const HEADER_BYTES: usize = 14;
const EPOCH: u8 = 1;

/// What a sealed message carries: four bits of its header.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MessageKind(pub u8);

impl MessageKind {
    /// A device's state.
    pub const INPUT: Self = Self(1);
    /// Nothing: a sign of life.
    pub const KEEPALIVE: Self = Self(3);
    /// An effect.
    pub const OUTPUT: Self = Self(4);
    /// Sound for a device's speaker.
    pub const AUDIO: Self = Self(5);
    /// The sender's devices.
    pub const DEVICE_LIST: Self = Self(6);
    /// A request to keep a sensor on.
    pub const SOURCE_DEMAND: Self = Self(7);
    /// Where the sender of a relayed link may be reached directly.
    pub const PATH_OFFER: Self = Self(8);
    /// A question or answer about which player a device is.
    pub const ASSIGNMENTS: Self = Self(9);
    /// An [`Extension`](super::Extension): one of padlink's own messages.
    pub const EXTENSION: Self = Self(15);
}

/// A message in the clear.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Message<'a> {
    /// What the payload is.
    pub kind: MessageKind,
    /// The device that it concerns, or 0.
    pub slot: u8,
    /// The sender's clock.
    pub timestamp_us: u64,
    /// The contents.
    pub payload: &'a [u8],
}

/// A message that proved authentic and new.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Opened<'a> {
    /// Its place among all that the peer has sent on this session.
    pub sequence: u32,
    /// The message.
    pub message: Message<'a>,
}

/// One key, with our counter for sealing and the peer's window for opening.
pub struct Session {
    cipher: Cipher,
    initiator: bool,
    next_sequence: u32,
    window: ReplayWindow,
}

impl Session {
    /// Our end of the session under `key`.
    pub fn new(key: &Secret, side: Side) -> Self {
        Self {
            cipher: Cipher::new(key),
            initiator: side == Side::Initiator,
            next_sequence: 0,
            window: ReplayWindow::default(),
        }
    }

    /// Jumps the counter forward, as if that many messages had been sent.
    #[cfg(feature = "testing")]
    pub fn skip_to(&mut self, sequence: u32) {
        self.next_sequence = self.next_sequence.max(sequence);
    }

    /// Replaces `sealed` with the datagram for `message`. It fails once the counter is used up,
    /// since a nonce must never repeat.
    pub fn seal(&mut self, message: &Message<'_>, sealed: &mut Vec<u8>) -> Result<(), Refusal> {
        let sequence = self.next_sequence;
        self.next_sequence = sequence.checked_add(1).ok_or(Refusal::SequencesUsedUp)?;
        let mut header = [message.kind.0 << 4 | EPOCH; HEADER_BYTES];
        header[1] = message.slot;
        header[2..6].copy_from_slice(&sequence.to_le_bytes());
        header[6..].copy_from_slice(&message.timestamp_us.to_le_bytes());
        sealed.clear();
        Writer::new(sealed).bytes(&header).bytes(message.payload);
        let (header, body) = sealed.split_at_mut(HEADER_BYTES);
        let nonce = nonce(self.initiator, sequence);
        let tag = self.cipher.seal(nonce, header, body);
        sealed.extend_from_slice(tag.as_ref());
        Ok(())
    }

    /// Decrypts into `plaintext`. It fails for anything forged, damaged or seen before.
    pub fn open<'a>(
        &mut self,
        sealed: &[u8],
        plaintext: &'a mut Vec<u8>,
    ) -> Result<Opened<'a>, Refusal> {
        let (rest, tag) = sealed.split_last_chunk::<TAG_BYTES>().ok_or(Refusal::TooShort)?;
        let (header, body) = rest.split_at_checked(HEADER_BYTES).ok_or(Refusal::TooShort)?;
        let Opened { sequence, message } = read_header(header)?;

        body.clone_into(plaintext);
        self.cipher.open(nonce(!self.initiator, sequence), header, plaintext, *tag)?;

        // Only now, so that a forgery cannot move the window.
        if !self.window.accept(sequence) {
            return Err(Refusal::Replayed);
        }
        Ok(Opened { sequence, message: Message { payload: plaintext, ..message } })
    }

    pub(crate) fn sequences_left(&self) -> u32 {
        u32::MAX - self.next_sequence
    }

    pub(crate) fn highest_received(&self) -> Option<u32> {
        self.window.highest()
    }
}

/// The sequence in the header of `sealed`. Nothing has been authenticated yet.
pub(crate) fn claimed_sequence(sealed: &[u8]) -> Result<u32, Refusal> {
    let header = sealed.get(..HEADER_BYTES + TAG_BYTES).ok_or(Refusal::TooShort)?;
    Ok(read_header(header)?.sequence)
}

fn read_header(header: &[u8]) -> Result<Opened<'static>, DecodeError> {
    let mut reader = Reader::new("header", header);
    let first = reader.u8()?;
    if first & 0x0f != EPOCH {
        return Err(reader.invalid("unknown epoch"));
    }
    let slot = reader.u8()?;
    let sequence = reader.u32()?;
    let timestamp_us = reader.u64()?;
    let message = Message { kind: MessageKind(first >> 4), slot, timestamp_us, payload: &[] };
    Ok(Opened { sequence, message })
}

/// Both directions share the key, so the sender's side keeps their nonces apart.
fn nonce(from_initiator: bool, sequence: u32) -> [u8; NONCE_BYTES] {
    let mut nonce = [0; NONCE_BYTES];
    nonce[0] = u8::from(!from_initiator);
    nonce[4..8].copy_from_slice(&sequence.to_le_bytes());
    nonce
}

#[cfg(test)]
mod tests {
    use super::*;

    const KEEPALIVE: Message =
        Message { kind: MessageKind::KEEPALIVE, slot: 0, timestamp_us: 0, payload: &[] };

    fn session(side: Side) -> Session {
        Session::new(&Secret::from_slice(&[9; 32]).unwrap(), side)
    }

    #[test]
    fn the_counter_stops_rather_than_wraps() {
        let mut sender = Session { next_sequence: u32::MAX - 1, ..session(Side::Initiator) };
        let results = [(); 3].map(|()| sender.seal(&KEEPALIVE, &mut Vec::new()));
        assert_eq!(results, [Ok(()), Err(Refusal::SequencesUsedUp), Err(Refusal::SequencesUsedUp)]);
    }

    #[test]
    fn a_forged_sequence_does_not_move_the_window() {
        let mut sealed = Vec::new();
        let mut plaintext = Vec::new();
        session(Side::Initiator).seal(&KEEPALIVE, &mut sealed).unwrap();
        let mut forged = sealed.clone();
        forged[4] = 1;

        let mut receiver = session(Side::Responder);
        assert_eq!(receiver.open(&forged, &mut plaintext), Err(Refusal::NotAuthentic));
        assert!(receiver.open(&sealed, &mut plaintext).is_ok());
        assert_eq!(receiver.open(&sealed, &mut plaintext), Err(Refusal::Replayed));
    }
}
