//! What padlink peers recover when frames are lost.

use std::f64::consts::TAU;
use std::time::Duration;

use padlink_link::Feedback;
use padlink_link::wire::input::{InputState, hat};
use padlink_link::wire::output::Effect;
use padlink_sim::{Conditions, NatKind, PadId, TraceEvent, millis, seconds};
use rand::RngExt;

use crate::fixture::{BAD_WIFI, Fixture, assert_millis, keyboard, press, untimed};

const TAPS_PER_WORLD: usize = 500;
const OUTAGE: Duration = millis(100);

/// The buttons and the D-pad.
type Switches = (Vec<usize>, Option<u16>);

fn switches(state: &InputState) -> Switches {
    (state.buttons.iter().collect(), state.povs[0])
}

fn inputs(fixture: &Fixture) -> Vec<(Duration, InputState)> {
    fixture.world.trace().select(fixture.office, |event| match event {
        TraceEvent::Input { state, .. } => Some((**state).clone()),
        _ => None,
    })
}

fn buttons_held(fixture: &Fixture) -> Vec<Vec<usize>> {
    inputs(fixture).iter().map(|(_, state)| switches(state).0).collect()
}

fn tap(fixture: &mut Fixture, device: PadId, button: usize) {
    for down in [true, false] {
        fixture.world.set_input(device, |state| state.buttons.set(button, down));
    }
}

/// Taps four buttons and the D-pad, overlapping, for 1 to 80 ms each, with pauses. A fifth of the
/// packets are lost, and about once a second all of them are, for 100 ms.
fn tap_through_loss_and_outages(seed: u64) {
    let mut fixture = Fixture::linked(seed);
    fixture.world.set_conditions(BAD_WIFI);
    let mut rng = fixture.world.fork_rng();
    let mut played = Vec::new();
    let mut taps = 0;
    let mut outage = fixture.world.now()..fixture.world.now();
    while taps < TAPS_PER_WORLD || played.last() != Some(&Switches::default()) {
        let mut state = fixture.world.real_state(fixture.pad);
        let control = rng.random_range(0..5);
        let held =
            if control == 4 { state.povs[0].is_some() } else { state.buttons.contains(control) };
        if !held && taps == TAPS_PER_WORLD {
            continue;
        }
        match control {
            4 => state.povs[0] = (!held).then_some(hat::LEFT),
            button => state.buttons.set(button, !held),
        }
        taps += usize::from(!held);
        played.push(switches(&state));
        fixture.world.set_input(fixture.pad, |real| *real = state);

        let pause = millis(if rng.random_bool(0.02) { 600 } else { rng.random_range(1..=16) });
        let until = fixture.world.now() + pause;
        while fixture.world.now() < until {
            let now = fixture.world.now();
            if now >= outage.end {
                fixture.world.heal();
                let start = now + millis(rng.random_range(200..2000));
                outage = start..start + OUTAGE;
            } else if now >= outage.start {
                fixture.world.cut(fixture.den, fixture.office);
            }
            let next = if now < outage.start { outage.start } else { outage.end };
            fixture.world.run_for(next.min(until) - now);
        }
    }
    fixture.world.heal();
    fixture.world.run_for(seconds(1));
    let mut shown: Vec<_> = fixture.shown().iter().map(switches).collect();
    shown.dedup();
    assert!(shown == played, "seed {seed}: {} changes played, {} shown", played.len(), shown.len());
}

#[test]
fn no_tap_is_lost_doubled_or_reordered() {
    (0..4).for_each(tap_through_loss_and_outages);
}

#[test]
#[ignore = "slow; ci/sweep runs it"]
fn not_one_in_a_hundred_thousand_taps_is_lost_doubled_or_reordered() {
    (0..(100_000 / TAPS_PER_WORLD) as u64).for_each(tap_through_loss_and_outages);
}

#[test]
fn a_tap_inside_an_outage_lasts_a_frame_and_one_long_before_its_end_is_dropped() {
    for (outage, expected) in [(100, 2), (300, 0)] {
        let mut fixture = Fixture::linked(1);
        fixture.world.cut(fixture.den, fixture.office);
        fixture.world.set_input(fixture.pad, press);
        fixture.world.run_for(millis(2));
        fixture.world.set_input(fixture.pad, |state| *state = InputState::default());
        fixture.world.run_for(millis(outage));
        fixture.world.heal();
        fixture.world.run_for(seconds(1));

        let inputs = inputs(&fixture);
        assert_eq!(inputs.len(), expected);
        if let [(down, _), (up, _)] = inputs[..] {
            assert_millis(up - down, 20..=21);
        }
    }
}

#[test]
fn a_peer_is_not_told_of_taps_from_before_it_got_the_device() {
    let mut fixture = Fixture::linked(1);
    let den = fixture.den;
    let office = fixture.office;
    let pad = fixture.pad;
    fixture.edit_peer(den, office, |peer| peer.sharing = padlink_link::Sharing::Only([].into()));
    tap(&mut fixture, pad, 0);
    fixture.edit_peer(den, office, |peer| peer.sharing = padlink_link::Sharing::All);
    fixture.world.run_for(seconds(1));
    assert_eq!((fixture.seats(office).len(), inputs(&fixture).len()), (1, 0));
}

#[test]
fn only_keys_struck_after_a_keyboard_was_let_in_are_recovered() {
    let mut fixture = Fixture::linked(1);
    let keys = fixture.world.plug_device(fixture.den, keyboard("keys"));
    tap(&mut fixture, keys, 0);
    fixture.settle();
    fixture.world.cut(fixture.den, fixture.office);
    fixture.edit_peer(fixture.office, fixture.den, |peer| peer.gamepad_only = false);
    tap(&mut fixture, keys, 1);
    fixture.settle();
    fixture.world.heal();
    fixture.world.run_for(seconds(1));
    assert_eq!(buttons_held(&fixture), [vec![1], vec![]]);
}

#[test]
fn a_link_that_ends_for_the_consumer_alone_neither_doubles_nor_loses_a_tap() {
    // A relay carries no word of a link's end, so to the den the next link is the same one.
    let mut fixture = Fixture::linked_on_internet([NatKind::UdpBlocked; 2]);
    fixture.world.set_conditions(Conditions::WIRED);
    fixture.world.run_for(seconds(1));
    let pad = fixture.pad;
    tap(&mut fixture, pad, 0);
    fixture.world.run_for(millis(30));
    fixture.world.step_clock(fixture.office, seconds(30));
    fixture.settle();
    tap(&mut fixture, pad, 1);
    // Past the pause before it dials again.
    fixture.world.step_clock(fixture.office, seconds(10));
    fixture.wait_until_linked(millis(200));
    fixture.world.run_for(seconds(1));

    let links = [fixture.den, fixture.office].map(|host| fixture.links_made_and_ended(host));
    assert_eq!(links, [(1, 0), (2, 1)]);
    assert_eq!(buttons_held(&fixture), [vec![0], vec![], vec![1], vec![]]);
}

#[test]
fn mouse_and_wheel_distance_is_exact_under_loss() {
    let mut fixture = Fixture::linked(1);
    fixture.world.set_conditions(BAD_WIFI);
    let mut rng = fixture.world.fork_rng();
    let mut moved = [0; 3];
    for _ in 0..2000 {
        let counts =
            [rng.random_range(-3..9), rng.random_range(-9..3), 120 * rng.random_range(0..2)];
        moved = std::array::from_fn(|axis| moved[axis] + counts[axis]);
        let click = rng.random_bool(0.02);
        fixture.world.set_input(fixture.pad, |state| {
            state.mouse_raw = [counts[0], counts[1]];
            state.mouse_wheel = [counts[2], 0];
            state.buttons.set(0, state.buttons.contains(0) != click);
        });
        fixture.world.run_for(millis(1));
    }
    fixture.world.set_input(fixture.pad, |state| *state = InputState::default());
    fixture.world.run_for(seconds(1));

    let inputs = untimed(inputs(&fixture));
    let sum = |of: fn(&InputState) -> i32| inputs.iter().map(of).sum::<i32>();
    assert_eq!(
        [sum(|it| it.mouse_raw[0]), sum(|it| it.mouse_raw[1]), sum(|it| it.mouse_wheel[0])],
        moved
    );
    assert_eq!(inputs.last(), Some(&InputState::default()));
}

/// A flick with a hand's tremor in it, which skipping samples would get wrong.
#[test]
fn a_full_turn_integrates_to_within_a_hundredth_of_a_percent_under_jitter_and_loss() {
    for (seed, period_ms) in (0..10).zip([1, 4].into_iter().cycle()) {
        let mut fixture = Fixture::linked(seed);
        fixture.world.set_conditions(Conditions {
            jitter: millis(20),
            loss: 0.02,
            ..Conditions::WIRED
        });
        for ms in (0..500_i32).step_by(period_ms) {
            let phase = TAU * f64::from(ms - 100) / 300.0;
            let turning = (100..400).contains(&ms);
            let rate = TAU / 0.3 * (1.0 - phase.cos() + 0.3 * (phase * 7.0).sin());
            fixture.world.set_input(fixture.pad, |state| {
                #[expect(clippy::cast_possible_truncation)]
                let yaw = if turning { rate as f32 } else { 0.0 };
                state.gyro = Some([0.0, yaw, 0.0]);
                state.sensor_us = Some(7_000_000 + u64::from(ms.unsigned_abs()) * 1000);
            });
            fixture.world.run_for(millis(period_ms as u64));
        }
        fixture.world.run_for(millis(100));

        let samples: Vec<_> = untimed(inputs(&fixture));
        let step = |pair: &[InputState]| {
            let interval_us = pair[1].sensor_us.unwrap_or(0) - pair[0].sensor_us.unwrap_or(0);
            f64::from(pair[1].gyro.unwrap_or_default()[1]) * interval_us as f64 / 1e6
        };
        let degrees = samples.windows(2).map(step).sum::<f64>().to_degrees();
        assert!((degrees - 360.0).abs() < 0.036, "seed {seed}: {degrees} degrees");
    }
}

#[test]
fn lights_converge_within_a_second_of_any_outage_even_if_a_later_report_set_something_else() {
    let report = |bytes: &[(usize, u8)]| {
        let mut body = vec![0; 47];
        bytes.iter().for_each(|&(offset, byte)| body[offset] = byte);
        Effect::SonyEffect(body)
    };
    let lightbar = report(&[(1, 0x04), (44, 255)]);
    let player_lights = report(&[(1, 0x10), (43, 4)]);
    let both = report(&[(1, 0x14), (43, 4), (44, 255)]);
    for outage_ms in [0, 50, 3000, 11_000] {
        let mut fixture = Fixture::linked(1);
        let earlier = fixture.world.effects(fixture.pad).len();
        if outage_ms > 0 {
            fixture.world.cut(fixture.office, fixture.den);
        }
        for effect in [&lightbar, &player_lights, &Effect::GuideLed(9)] {
            let node = fixture.world.node(fixture.office);
            let owner = fixture.world.fingerprint(fixture.den);
            node.feed_back(owner, "pad", Feedback::Effect(effect)).expect("the pad is there");
        }
        fixture.world.run_for(millis(outage_ms));
        fixture.world.heal();
        fixture.world.run_for(millis(1001));

        let expected = match outage_ms {
            0 => vec![lightbar.clone(), player_lights.clone(), Effect::GuideLed(9)],
            _ => vec![both.clone(), Effect::GuideLed(9)],
        };
        assert_eq!(untimed(fixture.world.effects(fixture.pad))[earlier..], expected);
    }
}

#[test]
fn status_measures_round_trip_jitter_and_loss() {
    let mut fixture = Fixture::linked(1);
    let conditions =
        Conditions { delay: millis(15), jitter: millis(3), loss: 0.1, ..Conditions::WIRED };
    fixture.world.set_conditions(conditions);
    fixture.world.set_input(fixture.pad, press);
    fixture.world.run_for(seconds(60));

    let link = fixture.world.node(fixture.office).status().peers.remove(0).link;
    let quality = link.expect("the two are linked").quality;
    assert_millis(quality.round_trip, 30..=36);
    assert!((500..2000).contains(&quality.jitter.as_micros()), "{quality:?}");
    assert!((0.07..0.13).contains(&quality.loss), "{quality:?}");
}
