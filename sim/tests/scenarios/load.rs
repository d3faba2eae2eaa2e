//! Floods neither keep a paired peer out nor starve a live link.

use std::net::{IpAddr, SocketAddr};

use padlink_sim::{Datagram, Trouble, World, millis, seconds};
use rand::RngExt;

use crate::stage::Stage;

/// A well-formed first frame, which earns an answer.
fn commitment() -> Vec<u8> {
    [[0, 0, 0, 34, 0, 32].as_slice(), &[7; 32]].concat()
}

/// The den restarts while `flood` hits the office each millisecond, and must be back in one dial.
/// Meanwhile a third computer's pad must miss nothing.
fn assert_gets_in(mut flood: impl FnMut(&mut Stage, u8)) {
    let mut stage = Stage::holding(1);
    let attic = stage.add_peer_of(stage.office, "attic");
    let bystander = stage.world.plug(attic, "bystander");
    stage.world.firewall(stage.den);
    stage.world.kill(stage.den);
    stage.world.node(stage.office).open_pairing();
    stage.settle();
    for step in 0..60 {
        if step == 40 {
            stage.world.start(stage.den);
            stage.world.node(stage.den).connect(stage.world.address(stage.office).into());
        }
        flood(&mut stage, step);
        stage.world.play(bystander, |state| state.axes[0] = step.into());
        stage.world.run_for(millis(1));
        let real = stage.world.real_state(bystander);
        assert_eq!(stage.world.virtual_state(stage.office, 2), Some(real));
    }
    assert!(stage.sees_press(stage.office, 1));
}

#[test]
fn idle_sockets_from_many_addresses_do_no_harm() {
    assert_gets_in(|stage, step| {
        (0..20)
            .for_each(|_| stage.world.call_with_junk([192, 0, 2, step].into(), stage.office, b""));
    });
}

#[test]
fn idle_sockets_from_the_peers_own_address_do_no_harm() {
    assert_gets_in(|stage, _| {
        let from = stage.world.address(stage.den).ip();
        (0..10).for_each(|_| stage.world.call_with_junk(from, stage.office, b""));
    });
}

#[test]
fn a_flood_of_handshakes_does_no_harm() {
    assert_gets_in(|stage, step| {
        for from in [World::OUTSIDER, IpAddr::from([192, 0, 2, step])].repeat(3) {
            stage.world.call_with_junk(from, stage.office, &commitment());
        }
    });
}

#[test]
fn a_flood_of_forged_datagrams_does_no_harm_even_from_the_peers_own_address() {
    assert_gets_in(|stage, step| {
        let (mut rng, to) = (stage.world.fork_rng(), stage.world.address(stage.office));
        let sources =
            [stage.world.address(stage.den), SocketAddr::new(World::OUTSIDER, step.into())];
        for from in sources.repeat(20) {
            let mut bytes = vec![0x11; 60];
            rng.fill(&mut bytes[1..]);
            stage.world.inject(Datagram { from, to, bytes });
        }
    });
}

#[test]
fn callers_that_keep_learning_the_code_and_leaving_are_reported_once() {
    let mut stage = Stage::strangers(1);
    stage.world.node(stage.office).open_pairing();
    for (callers, reports) in [(4, 0), (1, 1), (20, 1)] {
        (0..callers)
            .for_each(|_| stage.world.call_with_junk(World::OUTSIDER, stage.office, &commitment()));
        stage.world.run_for(seconds(6));
        assert_eq!(stage.problems(stage.office, Trouble::HandshakesAbandoned), reports);
    }
    stage.world.pair(stage.den, stage.office);
}
