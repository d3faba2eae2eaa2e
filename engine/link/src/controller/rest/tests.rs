//! How a controller's rest positions are estimated and tracked.

use super::*;
use crate::controller::{Axis, AxisRest, Description};
use crate::pacing::at_ms;
use crate::wire::device_list::device_type;
use crate::wire::input::axis;

const LOW: u16 = 0;
const MIDDLE: u16 = axis::CENTER;
const HIGH: u16 = u16::MAX;

/// One device and its tracker, with a clock.
struct Fixture {
    tracker: RestTracker,
    state: InputState,
    axis_count: usize,
    now_ms: u64,
}

fn device(name: &str, axis_codes: &[u16], button_count: u8) -> DeviceInfo {
    let axes = axis_codes.iter().map(|&code| Axis::new(code, 0, 1023)).collect();
    let buttons = (0x2c0..).take(button_count.into()).collect();
    DeviceInfo {
        name: name.into(),
        device_type: device_type::JOYSTICK,
        axes: axis_codes.len().try_into().unwrap(),
        buttons: button_count,
        description: Description::new((3, 1), name.into(), buttons, axes, vec![]).ok(),
        ..DeviceInfo::default()
    }
}

fn pedals() -> DeviceInfo {
    device("Pedals", &[0, 1, 2], 0)
}

fn wheel() -> DeviceInfo {
    device("Wheel", &[0, 1, 2, 5], 24)
}

/// X, Y, a throttle on Z, a rotary on RX, and the twist.
fn hotas() -> DeviceInfo {
    device("Flight stick", &[0, 1, 2, 3, 5], 32)
}

impl Fixture {
    fn start(device: &DeviceInfo, source: StateSource, axes: &[u16], buttons: &[usize]) -> Self {
        let tracker = RestTracker::new(device, source);
        let state = InputState::default();
        let mut fixture = Self { tracker, state, axis_count: axes.len(), now_ms: 0 };
        fixture.state.axes = [0; 24];
        fixture.state.buttons = buttons.iter().copied().collect();
        fixture.hold(axes, 600);
        fixture
    }

    fn hold(&mut self, axes: &[u16], span_ms: u64) {
        self.state.axes[..axes.len()].copy_from_slice(axes);
        self.tracker.observe(at_ms(self.now_ms), &self.state);
        self.now_ms += span_ms;
        while self.tracker.deadline() <= at_ms(self.now_ms) {
            self.tracker.tick(self.tracker.deadline());
        }
    }

    fn press(&mut self, buttons: &[usize], span_ms: u64) {
        self.state.buttons = buttons.iter().copied().collect();
        self.hold(&[], span_ms);
    }

    /// The axes after a dropout that begins with them at `axes`.
    fn drop_out_at(&mut self, axes: &[u16]) -> Vec<u16> {
        self.hold(axes, 100);
        self.tracker.rest().unwrap().after_release(&self.state).axes[..self.axis_count].into()
    }

    fn buttons_after_a_dropout(&self) -> Vec<usize> {
        self.tracker.rest().unwrap().after_release(&self.state).buttons.iter().collect()
    }
}

#[test]
fn pedals_come_up_to_whichever_end_they_were_found_at() {
    for (up, down) in [(LOW, HIGH), (HIGH, LOW)] {
        let mut fixture = Fixture::start(&pedals(), StateSource::Device, &[up; 3], &[]);
        assert_eq!(fixture.drop_out_at(&[down, down, up]), [up; 3]);
    }
}

#[test]
fn a_wheel_centres_though_it_was_found_turned() {
    let mut fixture = Fixture::start(&wheel(), StateSource::Device, &[LOW, HIGH, HIGH, HIGH], &[]);
    assert_eq!(fixture.drop_out_at(&[900, LOW, 30_000, HIGH]), [MIDDLE, HIGH, HIGH, HIGH]);
}

#[test]
fn a_stick_centres_and_its_throttle_stays_wherever_it_was_found() {
    for throttle in [LOW, 20_000, MIDDLE, HIGH] {
        let found = [MIDDLE, MIDDLE, throttle, MIDDLE, MIDDLE];
        let mut fixture = Fixture::start(&hotas(), StateSource::Device, &found, &[]);
        let expected = [MIDDLE, MIDDLE, 50_000, MIDDLE, MIDDLE];
        assert_eq!(fixture.drop_out_at(&[LOW, HIGH, 50_000, MIDDLE, LOW]), expected);
    }
}

#[test]
fn a_rotary_that_is_left_off_centre_turns_out_to_be_a_lever() {
    let mut fixture = Fixture::start(&hotas(), StateSource::Device, &[MIDDLE; 5], &[]);
    fixture.hold(&[MIDDLE, MIDDLE, MIDDLE, 10_000], 4000);
    assert_eq!(fixture.drop_out_at(&[MIDDLE, MIDDLE, MIDDLE, 12_000])[3], MIDDLE);
    fixture.hold(&[], 5000);
    assert_eq!(fixture.drop_out_at(&[MIDDLE, MIDDLE, MIDDLE, 60_000])[3], 60_000);
}

#[test]
fn a_stick_that_is_held_over_through_a_long_turn_still_centres() {
    for stick in [hotas(), device("Arduino", &[0, 1, 2, 3, 5], 8)] {
        let mut fixture = Fixture::start(&stick, StateSource::Device, &[MIDDLE; 5], &[]);
        fixture.hold(&[HIGH, 20_000], 60_000);
        assert_eq!(fixture.drop_out_at(&[])[..2], [MIDDLE; 2]);
    }
}

#[test]
fn a_steady_foot_never_makes_a_lever_of_a_pedal() {
    let mut fixture = Fixture::start(&wheel(), StateSource::Device, &[MIDDLE, LOW, LOW, LOW], &[]);
    fixture.hold(&[MIDDLE, 45_000], 15_000);
    assert_eq!(fixture.drop_out_at(&[MIDDLE, 45_000])[1], LOW);
}

#[test]
fn a_long_straight_does_not_outweigh_a_longer_wait_before_the_race() {
    let mut fixture = Fixture::start(&pedals(), StateSource::Device, &[LOW; 3], &[]);
    fixture.hold(&[], 120_000);
    fixture.hold(&[HIGH], 60_000);
    assert_eq!(fixture.drop_out_at(&[HIGH]), [LOW; 3]);
}

#[test]
fn a_pedal_that_was_pressed_at_the_start_is_soon_corrected() {
    let mut fixture = Fixture::start(&pedals(), StateSource::Device, &[HIGH, LOW, LOW], &[]);
    fixture.hold(&[LOW], 1100);
    assert_eq!(fixture.drop_out_at(&[HIGH]), [LOW; 3]);
}

#[test]
fn a_pedal_that_was_a_little_down_follows_as_it_rises() {
    let mut fixture = Fixture::start(&pedals(), StateSource::Device, &[15_000, 5000, LOW], &[]);
    fixture.hold(&[300], 10);
    assert_eq!(fixture.drop_out_at(&[HIGH, HIGH]), [LOW, 5000, LOW]);
}

#[test]
fn the_zeros_that_precede_a_first_report_are_not_taken_for_rest() {
    let mut fixture = Fixture::start(&pedals(), StateSource::Device, &[LOW; 3], &[]);
    fixture.hold(&[HIGH, HIGH, MIDDLE], 10);
    assert_eq!(fixture.drop_out_at(&[LOW; 3]), [HIGH, HIGH, MIDDLE]);
}

#[test]
fn a_mode_dial_stays_in_each_position_and_a_trigger_never_does() {
    let mut fixture = Fixture::start(&hotas(), StateSource::Device, &[MIDDLE; 5], &[0, 23]);
    assert_eq!(fixture.buttons_after_a_dropout(), [23]);
    fixture.press(&[], 20);
    fixture.press(&[24], 1000);
    fixture.press(&[15, 24], 100);
    assert_eq!(fixture.buttons_after_a_dropout(), [24]);
}

#[test]
fn a_button_that_was_held_at_the_start_is_no_switch_once_it_is_tapped() {
    let mut fixture = Fixture::start(&hotas(), StateSource::Device, &[MIDDLE; 5], &[20]);
    for (buttons, span_ms) in [(&[][..], 1000), (&[20], 100), (&[], 1000), (&[20], 100)] {
        fixture.press(buttons, span_ms);
    }
    assert_eq!(fixture.buttons_after_a_dropout(), []);
}

#[test]
fn a_shifter_stays_in_gear() {
    let mut fixture = Fixture::start(&device("USB Shifter", &[], 8), StateSource::Device, &[], &[]);
    for buttons in [&[2][..], &[], &[2]] {
        fixture.press(buttons, 100);
    }
    assert_eq!(fixture.buttons_after_a_dropout(), [2]);
}

#[test]
fn a_peer_s_throttle_that_is_down_in_the_first_frame_still_comes_up() {
    for (up, down) in [(LOW, HIGH), (HIGH, LOW)] {
        let mut fixture = Fixture::start(&wheel(), StateSource::Peer, &[LOW, up, down, up], &[]);
        fixture.hold(&[], 60_000);
        assert_eq!(fixture.drop_out_at(&[]), [MIDDLE, up, up, up]);
    }
}

#[test]
fn of_a_peer_s_two_pedals_that_disagree_neither_is_held_down_unless_its_mask_tells() {
    let two_pedals = device("Wheel", &[0, 1, 2], 24);
    let mut fixture = Fixture::start(&two_pedals, StateSource::Peer, &[MIDDLE, LOW, HIGH], &[]);
    assert_eq!(fixture.drop_out_at(&[]), [MIDDLE; 3]);

    let masked = DeviceInfo { rest_mask: Some(0b110), ..two_pedals };
    let mut fixture = Fixture::start(&masked, StateSource::Peer, &[MIDDLE, HIGH, HIGH], &[]);
    assert_eq!(fixture.drop_out_at(&[]), [MIDDLE, LOW, LOW]);
}

#[test]
fn a_device_from_a_peer_or_a_feed_has_no_levers_or_switches() {
    for source in [StateSource::Peer, StateSource::Feed] {
        let mut fixture =
            Fixture::start(&hotas(), source, &[LOW, MIDDLE, HIGH, 9000, MIDDLE], &[23]);
        assert_eq!(fixture.drop_out_at(&[LOW, LOW, LOW]), [MIDDLE, MIDDLE, HIGH, MIDDLE, MIDDLE]);
        assert_eq!(fixture.buttons_after_a_dropout(), []);
    }
}

#[test]
fn a_gamepad_s_own_controls_are_never_learnt_and_its_spare_axes_are() {
    let deck = DeviceInfo { device_type: device_type::GAMEPAD, axes: 7, ..DeviceInfo::default() };
    let mut state = InputState { buttons: [14].into_iter().collect(), ..InputState::default() };
    state.axes[..7].copy_from_slice(&[HIGH, LOW, HIGH, 9, 9, 9, MIDDLE]);
    let rest = Rest::of_device(&deck, &state);
    assert!(rest.is_valid_for_gamepad());
    assert_eq!(rest.axes[6], AxisRest::Returns(MIDDLE));
}
