//! Forged probes and codes cannot make a node flood a third party.

use std::net::SocketAddr;

use padlink_link::internet::Nat;
use padlink_link::testing::{Frame, Nonce, Prefix, Probe, Segment, new_code};
use padlink_sim::NatKind::FullCone;
use padlink_sim::{Datagram, HostId, OUTSIDER, millis, seconds};

use crate::fixture::Fixture;

fn bytes_sent_to_outsider(fixture: &Fixture, host: HostId) -> usize {
    let sent = fixture.sent(host).into_iter().filter(|it| it.to.ip() == OUTSIDER);
    sent.map(|it| it.bytes.len()).sum()
}

/// Sends `frames` to the den from an outsider's address, and returns the bytes sent in reply.
fn forge(fixture: &mut Fixture, frames: &[Frame<'_>]) -> usize {
    let code = fixture.world.code(fixture.den).expect("it has a code");
    let to = code.public_address().expect("the code has an address");
    for frame in frames {
        fixture.world.inject(Datagram {
            from: SocketAddr::new(OUTSIDER, 7),
            to,
            bytes: frame.encode(),
        });
        fixture.world.run_for(millis(100));
    }
    fixture.world.run_for(seconds(30));
    bytes_sent_to_outsider(fixture, fixture.den)
}

fn ping(fixture: &Fixture, sender: Prefix) -> Probe {
    let nonce = Nonce::for_code(sender, fixture.world.fingerprint(fixture.den).into());
    Probe { pong: false, sender, nonce }
}

#[test]
fn forged_frames_draw_no_more_bytes_than_they_brought_and_no_prompt() {
    for sender in [Prefix([0; 8]), Prefix([255; 8])] {
        for count in [1, 2, 3, 4, 100] {
            let mut fixture = Fixture::on_internet([FullCone; 2]);
            let probe = ping(&fixture, sender);
            let mut frames = vec![Frame::Probe(probe); count];
            let segments = [Segment::Ack(0), Segment::Data(0, &[])];
            frames.extend(segments.map(|it| Frame::Control(probe.nonce.channel(), it)));
            frames.push(Frame::Hello(1));

            let replied = forge(&mut fixture, &frames);
            let received = frames.iter().map(|it| it.encode().len()).sum();
            assert!(replied <= received, "{count} pings: {received} bytes drew {replied}");
            assert_eq!((replied > 0, fixture.prompts()), (count >= 3, [0, 0]));
        }
    }
}

#[test]
fn with_pairing_closed_a_stranger_s_pings_draw_nothing() {
    let mut fixture = Fixture::on_internet([FullCone; 2]);
    fixture.world.run_for(seconds(600));
    let pings = [Frame::Probe(ping(&fixture, Prefix([0; 8]))); 20];
    assert_eq!(forge(&mut fixture, &pings), 0);
}

#[test]
fn a_code_that_aims_at_a_bystander_sends_it_a_trickle() {
    let mut fixture = Fixture::on_internet([FullCone; 2]);
    let victim =
        (format!("{}:2000", OUTSIDER).parse().unwrap(), Nat::Sequential { step: 5 }.into());
    let expiry = fixture.world.code(fixture.den).unwrap().expiry();
    fixture.world.dial_code(fixture.office, &new_code(Some(victim), None, Prefix([7; 8]), expiry));
    fixture.world.run_for(seconds(600));
    let pings = bytes_sent_to_outsider(&fixture, fixture.office) / 25;
    assert!((2048..12_000).contains(&pings), "{pings} pings in ten minutes");
}
