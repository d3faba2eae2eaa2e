//! One reliable channel over datagrams: a message at a time, repeated until it is acknowledged.

use std::collections::VecDeque;

use padlink_core::Instant;

use crate::limits::{
    CHALLENGES, CHANNEL_REPEAT, CHANNEL_SILENCE, MAX_CHANNEL_MESSAGE_BYTES, MAX_UNREAD_MESSAGES,
};
use crate::signalling::{Frame, Segment};

/// Sequences with these bits set are long past, so any peer acknowledges them and reads nothing.
const LONG_PAST: u32 = 0xc000_0000;

/// A datagram that a peer answers if it has `channel` open. Anyone could forge that answer.
pub(super) fn any_challenge(channel: u32) -> Vec<u8> {
    Arq::new(channel, 0).challenge()
}

/// The state of one channel.
///
/// The protocol has no way to ask whether the peer is there, but a message from the past is always
/// acknowledged again. An empty one at a random sequence, the *challenge*, therefore shows that the
/// peer has not hung up, and that its address is not forged.
#[derive(Debug)]
pub struct Arq {
    channel: u32,
    challenge: u32,
    /// Until a challenge is answered, how many more may be sent. Nothing else is sent meanwhile.
    challenges_left: Option<u8>,
    unsent: VecDeque<Vec<u8>>,
    sending: u32,
    unread: VecDeque<Vec<u8>>,
    expected: u32,
    due: Instant,
    silent_at: Instant,
}

impl Arq {
    /// A channel that says nothing until it is woken.
    pub fn new(channel: u32, random: u32) -> Self {
        Self {
            channel,
            challenge: random | LONG_PAST,
            challenges_left: None,
            unsent: VecDeque::new(),
            sending: 0,
            unread: VecDeque::new(),
            expected: 0,
            due: Instant::NEVER,
            silent_at: Instant::NEVER,
        }
    }

    /// Holds every message back until the peer has answered a challenge.
    pub(super) fn require_address_proof(&mut self) {
        self.challenges_left = Some(CHALLENGES);
    }

    /// A datagram that a peer answers if it has this channel open.
    pub(super) fn challenge(&self) -> Vec<u8> {
        Frame::Control(self.channel, Segment::Data(self.challenge, &[])).encode()
    }

    /// Notes a sign that the peer is there.
    pub fn wake(&mut self, now: Instant) {
        if !self.is_awake() {
            self.due = now;
        }
        self.silent_at = now + CHANNEL_SILENCE;
    }

    /// Queues a message.
    pub fn send(&mut self, now: Instant, message: &[u8]) {
        if self.unsent.is_empty() && self.is_awake() && self.challenges_left.is_none() {
            self.due = now;
        }
        self.unsent.push_back(message.to_vec());
    }

    /// The next message that has arrived.
    pub fn receive(&mut self) -> Option<Vec<u8>> {
        self.unread.pop_front()
    }

    /// Takes a segment, and returns any datagram that answers it.
    pub fn handle(&mut self, now: Instant, segment: Segment<'_>) -> Option<Vec<u8>> {
        self.wake(now);
        match segment {
            Segment::Ack(sequence) => {
                let is_proof = sequence == self.challenge && self.challenges_left.take().is_some();
                let is_delivered = sequence == self.sending
                    && self.challenges_left.is_none()
                    && self.unsent.pop_front().is_some();
                self.sending = self.sending.wrapping_add(is_delivered.into());
                if (is_proof || is_delivered) && !self.unsent.is_empty() {
                    self.due = now;
                }
                None
            }
            Segment::Data(sequence, message) => {
                let fits = message.len() <= MAX_CHANNEL_MESSAGE_BYTES;
                if sequence == self.expected && fits && self.unread.len() < MAX_UNREAD_MESSAGES {
                    self.unread.push_back(message.to_vec());
                    self.expected = self.expected.wrapping_add(1);
                }
                let taken = sequence.wrapping_sub(self.expected).cast_signed() < 0;
                taken.then(|| Frame::Control(self.channel, Segment::Ack(sequence)).encode())
            }
        }
    }

    /// The datagram that is due, if any.
    pub fn poll(&mut self, now: Instant) -> Option<Vec<u8>> {
        if now < self.due {
            return None;
        }
        self.due = now + CHANNEL_REPEAT;
        match (&mut self.challenges_left, self.unsent.front()) {
            (Some(left), _) => *left = left.checked_sub(1)?,
            (None, Some(message)) => {
                return Some(
                    Frame::Control(self.channel, Segment::Data(self.sending, message)).encode(),
                );
            }
            (None, None) => {}
        }
        Some(self.challenge())
    }

    pub(super) fn is_awake(&self) -> bool {
        self.due != Instant::NEVER
    }

    /// Whether the peer has stopped answering, which is how it hangs up.
    pub(super) fn is_silent(&self, now: Instant) -> bool {
        now >= self.silent_at
    }

    /// When [`Arq::poll`] next has work.
    pub fn deadline(&self) -> Instant {
        self.due
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pacing::at_ms;

    #[test]
    fn an_unproven_address_gets_a_few_challenges_and_no_message() {
        let mut arq = Arq::new(7, 1);
        arq.require_address_proof();
        arq.wake(at_ms(0));
        arq.send(at_ms(0), b"hello");
        arq.handle(at_ms(0), Segment::Ack(0));
        let sent: Vec<_> = (0..10_000).filter_map(|ms| arq.poll(at_ms(ms))).collect();
        assert_eq!(sent, vec![Frame::Control(7, Segment::Data(0xc000_0001, &[])).encode(); 5]);

        arq.handle(at_ms(10_000), Segment::Ack(0xc000_0001));
        let hello = Frame::Control(7, Segment::Data(0, b"hello")).encode();
        assert_eq!(arq.poll(at_ms(10_000)), Some(hello));
    }
}
