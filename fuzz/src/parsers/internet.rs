//! The parsers of unauthenticated data from the internet: codes, probes, STUN, DHT records, offers.

use std::time::Duration;

use arbitrary::Unstructured;
use padlink_core::Instant;
use padlink_link::internet::Code;
use padlink_link::testing::{
    Arq, CallRecord, CandidateOffer, Frame, Mailbox, PathOffer, PresenceRecord, stun,
};

use super::assert_stable;
use crate::golden;

pub(crate) fn code(text: &[u8]) {
    let text = String::from_utf8_lossy(text);
    for code in [text.parse().ok(), Code::find(&text).and_then(Result::ok)].into_iter().flatten() {
        assert_eq!(code.to_string().parse().as_ref(), Ok(&code));
        let canonical = assert_stable(&code, |code| code.canonical().to_string().parse());
        assert_eq!(
            (canonical.expiry(), CandidateOffer::from(&canonical)),
            (code.expiry(), CandidateOffer::from(&code))
        );
        assert_eq!(Mailbox::for_calls(&code).0.open(0, text.as_bytes()), None);
    }
}

pub(crate) fn code_seeds() -> Vec<Vec<u8>> {
    golden::rows("code").iter().filter_map(|row| row["text"].as_str()).map(Vec::from).collect()
}

pub(crate) fn frame(datagram: &[u8]) {
    if let Ok(frame) = Frame::decode(datagram) {
        assert!(datagram.starts_with(&frame.encode()));
    }
}

pub(crate) fn stun_answer(datagram: &[u8]) {
    if let Ok((transaction, _)) = stun::answer(datagram) {
        assert_eq!(datagram[8..20], transaction);
    }
}

pub(crate) fn records(record: &[u8]) {
    if let Ok(call) = CallRecord::decode(record) {
        let sent = assert_stable(&call, |call| CallRecord::decode(&call.encode()));
        assert!(call.endpoints.starts_with(&sent.endpoints));
        assert!(call.is_fresh(call.issued_unix_s));
    }
    if let Ok(presence) = PresenceRecord::decode(record) {
        assert!(record.starts_with(&presence.encode()));
        assert_eq!(presence.offer().endpoints.len(), presence.candidates.len());
    }
}

pub(crate) fn offers(payload: &[u8]) {
    let theirs = PathOffer::decode(payload);
    assert!(theirs.0.starts_with(&PathOffer::decode(&theirs.encode()).0));
    if let Ok(offer) = CandidateOffer::decode(payload) {
        assert_eq!(
            assert_stable(&offer, |offer| CandidateOffer::decode(&offer.encode())).nat,
            offer.nat
        );
    }
}

/// Under any loss, duplication and reordering, the reliable channel delivers a prefix of what was
/// sent.
pub(crate) fn channel(script: &[u8]) {
    let mut script = Unstructured::new(script);
    let mut now = Instant::default();
    let mut ends = [Arq::new(1, 2), Arq::new(1, 3)];
    ends.iter_mut().for_each(|end| end.wake(now));
    // For each end: its counts of messages, and every datagram that it has produced.
    let mut sent = [0_u32; 2];
    let mut received = [0_u32; 2];
    let mut datagrams = [vec![], vec![]];
    while !script.is_empty()
        && let Ok((action, pick)) = script.arbitrary::<(u8, u8)>()
    {
        let side = usize::from(action & 1);
        let other = usize::from(!action & 1);
        let end = &mut ends[side];
        // 0 sends a message, 1 lets time pass, 2 delivers a recent datagram, and 3 reads a message.
        match action >> 1 & 3 {
            0 => {
                end.send(now, &sent[side].to_le_bytes());
                sent[side] += 1;
            }
            1 => {
                now = now + Duration::from_millis(u64::from(pick) * 2);
                datagrams[side].extend(end.poll(now));
            }
            2 if let Some(datagram) =
                datagrams[other].iter().rev().nth((pick % 8).into()).cloned() =>
            {
                let Ok(Frame::Control(1, segment)) = Frame::decode(&datagram) else {
                    panic!("{datagram:?}")
                };
                datagrams[side].extend(end.handle(now, segment));
            }
            _ if let Some(message) = end.receive() => {
                assert_eq!(message, received[side].to_le_bytes());
                received[side] += 1;
            }
            _ => {}
        }
    }
}

/// Every string of hex digits under `key`.
fn seeds(file: &str, key: &str) -> Vec<Vec<u8>> {
    golden::rows(file).iter().filter_map(|row| row.get(key)).map(golden::bytes).collect()
}

pub(crate) fn frame_seeds() -> Vec<Vec<u8>> {
    [seeds("punch", "hex"), seeds("rendezvous", "hello"), vec![vec![0xc0; 12]]].concat()
}

pub(crate) fn record_seeds() -> Vec<Vec<u8>> {
    seeds("rendezvous", "plaintext")
}
