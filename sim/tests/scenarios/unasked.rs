//! Traffic that nobody asked for, and codes that aim at others.

use std::net::SocketAddr;

use padlink_link::internet::Nat;
use padlink_link::testing::{Frame, Nonce, Prefix, Probe, Segment, new_code};
use padlink_sim::NatKind::FullCone;
use padlink_sim::{Datagram, HostId, World, millis, seconds};

use crate::stage::Stage;

fn bytes_sent_to_outsider(stage: &Stage, host: HostId) -> usize {
    let sent = stage.sent(host).into_iter().filter(|it| it.to.ip() == World::OUTSIDER);
    sent.map(|it| it.bytes.len()).sum()
}

/// Returns how many bytes that drew.
fn forge(stage: &mut Stage, frames: &[Frame<'_>]) -> usize {
    let code = stage.world.code(stage.den).expect("it has a code");
    let to = code.public_address().expect("the code has an address");
    for frame in frames {
        stage.world.inject(Datagram {
            from: SocketAddr::new(World::OUTSIDER, 7),
            to,
            bytes: frame.encode(),
        });
        stage.world.run_for(millis(100));
    }
    stage.world.run_for(seconds(30));
    bytes_sent_to_outsider(stage, stage.den)
}

fn ping(stage: &Stage, sender: Prefix) -> Probe {
    let nonce = Nonce::for_code(sender, stage.world.fingerprint(stage.den).into());
    Probe { pong: false, sender, nonce }
}

#[test]
fn forged_frames_draw_no_more_bytes_than_they_brought_and_no_prompt() {
    for sender in [Prefix([0; 8]), Prefix([255; 8])] {
        for count in [1, 2, 3, 4, 100] {
            let mut stage = Stage::abroad([FullCone; 2]);
            let probe = ping(&stage, sender);
            let mut frames = vec![Frame::Probe(probe); count];
            let segments = [Segment::Ack(0), Segment::Data(0, &[])];
            frames.extend(segments.map(|it| Frame::Control(probe.nonce.channel(), it)));
            frames.push(Frame::Hello(1));

            let (drawn, brought) =
                (forge(&mut stage, &frames), frames.iter().map(|it| it.encode().len()).sum());
            assert!(drawn <= brought, "{count} pings: {brought} bytes drew {drawn}");
            assert_eq!((drawn > 0, stage.prompts()), (count >= 3, [0, 0]));
        }
    }
}

#[test]
fn with_pairing_closed_a_stranger_s_pings_draw_nothing() {
    let mut stage = Stage::abroad([FullCone; 2]);
    stage.world.run_for(seconds(600));
    let pings = [Frame::Probe(ping(&stage, Prefix([0; 8]))); 20];
    assert_eq!(forge(&mut stage, &pings), 0);
}

#[test]
fn a_code_that_aims_at_a_bystander_sends_it_a_trickle() {
    let mut stage = Stage::abroad([FullCone; 2]);
    let victim =
        (format!("{}:2000", World::OUTSIDER).parse().unwrap(), Nat::Sequential { step: 5 }.into());
    let expiry = stage.world.code(stage.den).unwrap().expiry();
    stage.world.dial_code(stage.office, &new_code(Some(victim), None, Prefix([7; 8]), expiry));
    stage.world.run_for(seconds(600));
    let pings = bytes_sent_to_outsider(&stage, stage.office) / 25;
    assert!((2048..12_000).contains(&pings), "{pings} pings in ten minutes");
}
