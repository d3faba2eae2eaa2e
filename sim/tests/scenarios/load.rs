//! Floods neither keep a paired peer out nor starve a live link.

use std::net::{IpAddr, SocketAddr};

use padlink_sim::{Datagram, OUTSIDER, ProblemKind, millis, seconds};
use rand::RngExt;

use crate::fixture::Fixture;

/// A well-formed first frame, which earns an answer.
fn commitment() -> Vec<u8> {
    [[0, 0, 0, 34, 0, 32].as_slice(), &[7; 32]].concat()
}

/// The den restarts while `flood` hits the office each millisecond, and must be back in one dial.
/// Meanwhile a third computer's pad must miss nothing.
fn assert_gets_in(mut flood: impl FnMut(&mut Fixture, u8)) {
    let mut fixture = Fixture::holding(1);
    let attic = fixture.add_peer_of(fixture.office, "attic");
    let bystander = fixture.world.plug(attic, "bystander");
    fixture.world.firewall(fixture.den);
    fixture.world.kill(fixture.den);
    fixture.world.node(fixture.office).open_pairing();
    fixture.settle();
    for step in 0..60 {
        if step == 40 {
            fixture.world.start(fixture.den);
            fixture.world.node(fixture.den).connect(fixture.world.address(fixture.office).into());
        }
        flood(&mut fixture, step);
        fixture.world.set_input(bystander, |state| state.axes[0] = step.into());
        fixture.world.run_for(millis(1));
        let real = fixture.world.real_state(bystander);
        assert_eq!(fixture.world.virtual_state(fixture.office, 2), Some(real));
    }
    assert!(fixture.sees_press(fixture.office, 1));
}

#[test]
fn idle_sockets_from_many_addresses_do_no_harm() {
    assert_gets_in(|fixture, step| {
        (0..20).for_each(|_| {
            fixture.world.connect_with_junk([192, 0, 2, step].into(), fixture.office, b"")
        });
    });
}

#[test]
fn idle_sockets_from_the_peers_own_address_do_no_harm() {
    assert_gets_in(|fixture, _| {
        let from = fixture.world.address(fixture.den).ip();
        (0..10).for_each(|_| fixture.world.connect_with_junk(from, fixture.office, b""));
    });
}

#[test]
fn a_flood_of_handshakes_does_no_harm() {
    assert_gets_in(|fixture, step| {
        for from in [OUTSIDER, IpAddr::from([192, 0, 2, step])].repeat(3) {
            fixture.world.connect_with_junk(from, fixture.office, &commitment());
        }
    });
}

#[test]
fn a_flood_of_forged_datagrams_does_no_harm_even_from_the_peers_own_address() {
    assert_gets_in(|fixture, step| {
        let mut rng = fixture.world.fork_rng();
        let to = fixture.world.address(fixture.office);
        let sources = [fixture.world.address(fixture.den), SocketAddr::new(OUTSIDER, step.into())];
        for from in sources.repeat(20) {
            let mut bytes = vec![0x11; 60];
            rng.fill(&mut bytes[1..]);
            fixture.world.inject(Datagram { from, to, bytes });
        }
    });
}

#[test]
fn callers_that_keep_learning_the_code_and_leaving_are_reported_once() {
    let mut fixture = Fixture::unpaired(1);
    fixture.world.node(fixture.office).open_pairing();
    for (callers, reports) in [(4, 0), (1, 1), (20, 1)] {
        (0..callers)
            .for_each(|_| fixture.world.connect_with_junk(OUTSIDER, fixture.office, &commitment()));
        fixture.world.run_for(seconds(6));
        assert_eq!(
            fixture.count_problems(fixture.office, ProblemKind::HandshakesAbandoned),
            reports
        );
    }
    fixture.world.pair(fixture.den, fixture.office);
}
