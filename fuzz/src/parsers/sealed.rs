//! Sealed datagrams.

use arbitrary::{Arbitrary, Unstructured};
use padlink_link::Secret;
use padlink_link::testing::{Message, MessageKind, Opened, Refusal, Session, Side};

use crate::golden;

/// The input is a key and a datagram. What opens does so once, and is what we would have sealed.
pub(crate) fn datagram(input: &[u8]) {
    let Some((key, datagram)) = input.split_first_chunk() else { return };
    let initiator = Side::Initiator;
    let responder = Side::Responder;
    for (sender, receiver) in [(initiator, responder), (responder, initiator)] {
        let mut session = session(key, receiver);
        let mut plaintext = Vec::new();
        let Ok(opened) = session.open(datagram, &mut plaintext) else { continue };
        assert!(seal(key, sender, opened).is_none_or(|ours| ours == datagram));
        assert_eq!(session.open(datagram, &mut Vec::new()), Err(Refusal::Replayed));
    }
}

pub(crate) fn seeds() -> Vec<Vec<u8>> {
    let rows = golden::rows("sealed");
    rows.iter().map(|row| [&row["key"], &row["hex"]].map(golden::bytes).concat()).collect()
}

#[derive(Arbitrary)]
struct Delivery<'a> {
    key: [u8; 32],
    sequence: u32,
    kind: u8,
    slot: u8,
    timestamp_us: u64,
    flipped_bit: u16,
    payload: &'a [u8],
}

/// Any message opens at the other end only, and a damaged copy neither opens nor blocks it.
pub(crate) fn round_trip(choices: &[u8]) {
    let Ok(delivery) = Delivery::arbitrary_take_rest(Unstructured::new(choices)) else { return };
    let Delivery { ref key, sequence, kind, slot, timestamp_us, flipped_bit, payload } = delivery;
    let message = Message { kind: MessageKind(kind % 16), slot, timestamp_us, payload };
    let Some(sealed) = seal(key, Side::Initiator, Opened { sequence, message }) else {
        return assert_eq!(sequence, u32::MAX, "only a spent counter refuses");
    };
    let mut damaged = sealed.clone();
    damaged[usize::from(flipped_bit / 8) % sealed.len()] ^= 1 << (flipped_bit % 8);

    let mut receiver = session(key, Side::Responder);
    let plaintext = &mut Vec::new();
    assert_eq!(
        session(key, Side::Initiator).open(&sealed, plaintext),
        Err(Refusal::NotAuthentic),
        "a reflection"
    );
    assert!(receiver.open(&damaged, plaintext).is_err());
    assert_eq!(receiver.open(&sealed, plaintext), Ok(Opened { sequence, message }));
}

fn seal(key: &[u8; 32], sender: Side, Opened { sequence, message }: Opened) -> Option<Vec<u8>> {
    let mut session = session(key, sender);
    let mut sealed = Vec::new();
    session.skip_to(sequence);
    session.seal(&message, &mut sealed).ok().map(|()| sealed)
}

fn session(key: &[u8; 32], role: Side) -> Session {
    Session::new(&Secret::from_slice(key).expect("a key has 32 bytes"), role)
}
