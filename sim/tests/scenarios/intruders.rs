//! Forged, replayed and malformed traffic creates nothing and disturbs no link.

use std::net::SocketAddr;

use padlink_link::wire::input::{InputState, axis};
use padlink_sim::{Datagram, Happening, World, millis, seconds};
use rand::RngExt;

use crate::stage::Stage;

/// Runs `intrude` after the den has played and let go, while a third computer's pad is in use.
/// Neither the den nor the office may notice anything but that pad, and it may miss nothing.
#[track_caller]
fn assert_harmless(intrude: impl FnOnce(&mut Stage)) {
    let mut stage = Stage::linked(1);
    let attic = stage.world.add_host("attic");
    let bystander = stage.world.plug(attic, "bystander");
    stage.world.pair(attic, stage.office);
    stage.sweep_stick(50);
    stage.world.play(stage.pad, |state| *state = InputState::default());
    stage.world.run_for(seconds(5));
    let calm = stage.world.trace().records().len();

    intrude(&mut stage);
    for position in 0..20 {
        stage.world.play(bystander, |state| state.axes[axis::LEFT_X] = position);
        stage.world.run_for(millis(1));
        let real = stage.world.real_state(bystander);
        assert_eq!(stage.world.virtual_state(stage.office, 2), Some(real));
    }
    stage.world.run_for(seconds(20));

    let expected = |what: &Happening| match what {
        Happening::Fault(_) | Happening::Played { .. } => true,
        Happening::Arrived { .. } | Happening::Streamed { .. } | Happening::Harmed(_) => true,
        Happening::Sent(datagram) => datagram.to.ip() != World::OUTSIDER,
        Happening::Input { id, .. } => id == "bystander",
        Happening::PadShowed(player, _) => player.number() == 2,
        _ => false,
    };
    for record in &stage.world.trace().records()[calm..] {
        assert!(expected(&record.what), "{record:?}");
    }
    stage.sweep_stick(1);
    stage.wait_until_in_step(millis(0));
}

/// Injects `datagram` as it is, and again from an outsider's address.
fn inject_from_both(stage: &mut Stage, datagram: Datagram) {
    let from = SocketAddr::new(World::OUTSIDER, 4000);
    stage.world.inject(Datagram { from, ..datagram.clone() });
    stage.world.inject(datagram);
}

fn overheard(stage: &Stage) -> Vec<Datagram> {
    [stage.sent(stage.den), stage.sent(stage.office)].concat()
}

#[test]
fn replayed_and_reflected_datagrams_do_nothing() {
    assert_harmless(|stage| {
        for datagram in overheard(stage) {
            let reflected = Datagram { from: datagram.to, to: datagram.from, ..datagram.clone() };
            inject_from_both(stage, datagram);
            inject_from_both(stage, reflected);
        }
    });
}

#[test]
fn a_datagram_with_any_bit_flipped_or_cut_short_does_nothing() {
    assert_harmless(|stage| {
        let real = stage.sent(stage.den).pop().unwrap();
        for bit in 0..real.bytes.len() * 8 {
            let mut forged = real.clone();
            forged.bytes[bit / 8] ^= 1 << (bit % 8);
            inject_from_both(stage, forged);
        }
        for length in 0..real.bytes.len() {
            inject_from_both(
                stage,
                Datagram { bytes: real.bytes[..length].into(), ..real.clone() },
            );
        }
    });
}

#[test]
fn a_flood_of_noise_does_nothing() {
    assert_harmless(|stage| {
        let mut rng = stage.world.fork_rng();
        let (from, to) = (stage.world.address(stage.den), stage.world.address(stage.office));
        for first_byte in (0..=u8::MAX).cycle().take(2000) {
            let mut bytes = vec![first_byte; rng.random_range(1..200)];
            rng.fill(&mut bytes[1..]);
            inject_from_both(stage, Datagram { from, to, bytes });
        }
    });
}

#[test]
fn junk_connections_do_nothing_even_while_pairing_is_open() {
    assert_harmless(|stage| {
        stage.world.node(stage.office).open_pairing();
        let junk: [&[u8]; 5] =
            [b"", b"GET / HTTP/1.1\r\n\r\n", &[0, 0, 0, 0], &[0, 0, 0, 34, 0], &[0, 0, 0, 2, 9, 9]];
        for bytes in junk.iter().cycle().take(200) {
            stage.world.call_with_junk(World::OUTSIDER, stage.office, bytes);
        }
    });
}

#[test]
fn idle_connections_do_not_keep_a_paired_peer_out() {
    let mut stage = Stage::holding(1);
    stage.world.kill(stage.den);
    stage.world.run_for(seconds(1));
    stage.world.start(stage.den);
    for host in [stage.den, stage.office].repeat(300) {
        stage.world.call_with_junk(World::OUTSIDER, host, b"");
    }
    stage.wait_until_in_step(millis(1100));
}

#[test]
fn datagrams_from_an_earlier_link_do_nothing_on_the_next() {
    let mut stage = Stage::holding(1);
    let earlier = overheard(&stage);
    stage.world.kill(stage.den);
    stage.world.play(stage.pad, |state| *state = InputState::default());
    stage.world.start(stage.den);
    stage.world.run_for(seconds(3));
    assert!(stage.world.are_linked(stage.den, stage.office));

    earlier.into_iter().for_each(|datagram| inject_from_both(&mut stage, datagram));
    stage.world.run_for(seconds(1));
    assert_eq!(stage.shown().len(), 2, "the press and its release");
}
