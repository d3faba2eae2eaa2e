//! Motion is sent only to a consumer that has a use for it.

use padlink_link::wire::input::{InputState, axis};
use padlink_sim::{Conditions, Generation, HostId, millis, seconds};

use crate::fixture::{BAD_WIFI, Fixture, press};

fn with_xbox_pads(seed: u64) -> Fixture {
    let mut fixture = Fixture::unpaired(seed);
    fixture.world.use_xbox_pads(fixture.office);
    fixture.world.pair(fixture.office, fixture.den);
    fixture
}

/// Reports as a DualSense on a table does, 250 times a second. One stick flickers.
fn lie_still(fixture: &mut Fixture, reports: u16) {
    for report in 0..reports {
        let sensor_us = fixture.world.now().as_micros().try_into().expect("a test is short");
        fixture.world.set_input(fixture.pad, |state| {
            state.gyro = Some([f32::from(report % 7) * 0.001, 0.0, 0.0]);
            state.accel = Some([0.0, 9.8, f32::from(report % 5) * 0.01]);
            state.sensor_us = Some(sensor_us);
            state.axes[axis::LEFT_X] = 32_639 + 257 * (report % 2);
        });
        fixture.world.run_for(millis(4));
    }
}

fn has_motion(fixture: &Fixture, host: HostId) -> bool {
    fixture.world.virtual_state(host, 1).expect("it has the pad").gyro.is_some()
}

#[test]
fn a_dualsense_lying_still_is_quiet_as_an_xbox_pad_and_not_as_itself() {
    let rate = |mut fixture: Fixture| {
        lie_still(&mut fixture, 5000);
        fixture.datagrams_per_second(|fixture| lie_still(fixture, 5000))
    };
    assert!(rate(with_xbox_pads(1)) <= 5.0);
    assert!(rate(Fixture::linked(1)) >= 250.0);
}

#[test]
fn a_press_and_a_slight_move_in_play_still_go_at_once() {
    let mut fixture = with_xbox_pads(1);
    lie_still(&mut fixture, 1000);
    let changes: [fn(&mut InputState); _] =
        [press, |state| state.buttons = Default::default(), |state| state.axes[axis::LEFT_Y] += 1];
    for change in changes {
        fixture.world.set_input(fixture.pad, change);
        fixture.world.run_for(millis(1));
        let expected = fixture.world.real_state(fixture.pad).without_motion();
        assert_eq!(fixture.world.virtual_state(fixture.office, 1), Some(expected));
        fixture.world.run_for(seconds(1));
    }
}

#[test]
fn motion_comes_and_goes_with_a_program_that_reads_it_whatever_is_lost() {
    for seed in 0..4 {
        let mut fixture = with_xbox_pads(seed);
        fixture.world.set_conditions(Conditions { loss: 0.4, ..BAD_WIFI });
        for is_in_use in [false, true, false, true] {
            fixture.world.node(fixture.office).set_sensors_in_use(is_in_use);
            lie_still(&mut fixture, 1500);
            assert_eq!(has_motion(&fixture, fixture.office), is_in_use, "seed {seed}");
        }
    }
}

#[test]
fn one_consumer_s_choice_takes_nothing_from_another_or_from_a_padforge() {
    let mut fixture = with_xbox_pads(1);
    let attic = fixture.add_peer_of(fixture.den, "attic");
    let cellar = fixture.world.add_host_running("cellar", Some(Generation::V5_2));
    fixture.world.pair(cellar, fixture.den);
    lie_still(&mut fixture, 100);
    let sent = |fixture: &Fixture, host| {
        let address = fixture.world.address(host);
        fixture.sent(fixture.den).iter().filter(|datagram| datagram.to == address).count()
    };
    assert!(!has_motion(&fixture, fixture.office) && has_motion(&fixture, attic));
    assert!(sent(&fixture, cellar) >= 100);
}
