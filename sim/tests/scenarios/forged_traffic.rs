//! Forged, replayed and malformed traffic creates nothing and disturbs no link.

use std::net::SocketAddr;

use padlink_link::wire::input::{InputState, axis};
use padlink_sim::{Datagram, OUTSIDER, TraceEvent, millis, seconds};
use rand::RngExt;

use crate::fixture::Fixture;

/// Runs `intrude` after the den has played and let go, while a third computer's pad is in use.
/// Neither the den nor the office may notice anything but that pad, and it may miss nothing.
#[track_caller]
fn assert_harmless(intrude: impl FnOnce(&mut Fixture)) {
    let mut fixture = Fixture::linked(1);
    let attic = fixture.world.add_host("attic");
    let bystander = fixture.world.plug(attic, "bystander");
    fixture.world.pair(attic, fixture.office);
    fixture.sweep_stick(50);
    fixture.world.set_input(fixture.pad, |state| *state = InputState::default());
    fixture.world.run_for(seconds(5));
    let before_len = fixture.world.trace().records().len();

    intrude(&mut fixture);
    for position in 0..20 {
        fixture.world.set_input(bystander, |state| state.axes[axis::LEFT_X] = position);
        fixture.world.run_for(millis(1));
        let real = fixture.world.real_state(bystander);
        assert_eq!(fixture.world.virtual_state(fixture.office, 2), Some(real));
    }
    fixture.world.run_for(seconds(20));

    let expected = |event: &TraceEvent| match event {
        TraceEvent::Fault(_) | TraceEvent::InputSet { .. } => true,
        TraceEvent::Arrived { .. }
        | TraceEvent::HandshakeArrived { .. }
        | TraceEvent::Impaired(_) => true,
        TraceEvent::Sent(datagram) => datagram.to.ip() != OUTSIDER,
        TraceEvent::Input { id, .. } => id == "bystander",
        TraceEvent::PadUpdated(player, _) => player.number() == 2,
        _ => false,
    };
    for record in &fixture.world.trace().records()[before_len..] {
        assert!(expected(&record.event), "{record:?}");
    }
    fixture.sweep_stick(1);
    fixture.wait_for_state(millis(0));
}

/// Injects `datagram` as it is, and again from an outsider's address.
fn inject_from_both(fixture: &mut Fixture, datagram: Datagram) {
    let from = SocketAddr::new(OUTSIDER, 4000);
    fixture.world.inject(Datagram { from, ..datagram.clone() });
    fixture.world.inject(datagram);
}

fn captured(fixture: &Fixture) -> Vec<Datagram> {
    [fixture.sent(fixture.den), fixture.sent(fixture.office)].concat()
}

#[test]
fn replayed_and_reflected_datagrams_do_nothing() {
    assert_harmless(|fixture| {
        for datagram in captured(fixture) {
            let reflected = Datagram { from: datagram.to, to: datagram.from, ..datagram.clone() };
            inject_from_both(fixture, datagram);
            inject_from_both(fixture, reflected);
        }
    });
}

#[test]
fn a_datagram_with_any_bit_flipped_or_cut_short_does_nothing() {
    assert_harmless(|fixture| {
        let real = fixture.sent(fixture.den).pop().unwrap();
        for bit in 0..real.bytes.len() * 8 {
            let mut forged = real.clone();
            forged.bytes[bit / 8] ^= 1 << (bit % 8);
            inject_from_both(fixture, forged);
        }
        for length in 0..real.bytes.len() {
            inject_from_both(
                fixture,
                Datagram { bytes: real.bytes[..length].into(), ..real.clone() },
            );
        }
    });
}

#[test]
fn a_flood_of_noise_does_nothing() {
    assert_harmless(|fixture| {
        let mut rng = fixture.world.fork_rng();
        let from = fixture.world.address(fixture.den);
        let to = fixture.world.address(fixture.office);
        for first_byte in (0..=u8::MAX).cycle().take(2000) {
            let mut bytes = vec![first_byte; rng.random_range(1..200)];
            rng.fill(&mut bytes[1..]);
            inject_from_both(fixture, Datagram { from, to, bytes });
        }
    });
}

#[test]
fn junk_connections_do_nothing_even_while_pairing_is_open() {
    assert_harmless(|fixture| {
        fixture.world.node(fixture.office).open_pairing();
        let junk: [&[u8]; 5] =
            [b"", b"GET / HTTP/1.1\r\n\r\n", &[0, 0, 0, 0], &[0, 0, 0, 34, 0], &[0, 0, 0, 2, 9, 9]];
        for bytes in junk.iter().cycle().take(200) {
            fixture.world.connect_with_junk(OUTSIDER, fixture.office, bytes);
        }
    });
}

#[test]
fn idle_connections_do_not_keep_a_paired_peer_out() {
    let mut fixture = Fixture::holding(1);
    fixture.world.kill(fixture.den);
    fixture.world.run_for(seconds(1));
    fixture.world.start(fixture.den);
    for host in [fixture.den, fixture.office].repeat(300) {
        fixture.world.connect_with_junk(OUTSIDER, host, b"");
    }
    fixture.wait_for_state(millis(1100));
}

#[test]
fn datagrams_from_an_earlier_link_do_nothing_on_the_next() {
    let mut fixture = Fixture::holding(1);
    let earlier = captured(&fixture);
    fixture.world.kill(fixture.den);
    fixture.world.set_input(fixture.pad, |state| *state = InputState::default());
    fixture.world.start(fixture.den);
    fixture.world.run_for(seconds(3));
    assert!(fixture.world.are_linked(fixture.den, fixture.office));

    earlier.into_iter().for_each(|datagram| inject_from_both(&mut fixture, datagram));
    fixture.world.run_for(seconds(1));
    assert_eq!(fixture.shown().len(), 2, "the press and its release");
}
