//! How SDL's events become states.

use padlink_link::wire::device_list::device_type;
use padlink_link::wire::input::{axis, button};

use super::*;

/// A gamepad with every standard control, and what `customise` adds.
fn gamepad(customise: impl FnOnce(&mut DeviceInfo)) -> DeviceInfo {
    let mut info = DeviceInfo::default();
    info.device_type = device_type::GAMEPAD;
    customise(&mut info);
    describe_gamepad(&mut info, [true; 6], [true; 22], &[0, 23].into());
    info
}

fn sent(changes: &[(u64, Change)]) -> Vec<InputState> {
    sent_by(&gamepad(|_| {}), changes)
}

/// What is sent for one pump's timestamped changes.
fn sent_by(info: &DeviceInfo, changes: &[(u64, Change)]) -> Vec<InputState> {
    let mut reports = Reports::new(info);
    let mut states = Vec::new();
    for &(timestamp_ns, change) in changes {
        reports.add(timestamp_ns, change, |state| states.push(state.clone()));
    }
    reports.flush(|state| states.push(state.clone()));
    states
}

#[test]
fn a_report_is_sent_whole() {
    let states = sent(&[
        (1, Change::Button(Button::DPAD_UP, true)),
        (1, Change::Button(Button::DPAD_LEFT, true)),
        (1, Change::Button(Button::TOUCHPAD, true)),
        (1, Change::Axis(Axis::RIGHTY, -32768)),
    ]);
    let mut expected = InputState::default();
    expected.povs[0] = Some(hat::UP_LEFT);
    expected.buttons.set(button::TOUCHPAD, true);
    expected.axes[axis::RIGHT_Y] = 0;
    assert_eq!(states, [expected]);
    assert_eq!(sent(&[]), []);
}

#[test]
fn a_tap_within_one_pump_is_a_press_and_a_release() {
    for released_at in [1, 2] {
        let south = |down| Change::Button(Button::SOUTH, down);
        let states = sent(&[(1, south(true)), (released_at, south(false))]);
        let held: Vec<_> = states.iter().map(|it| it.buttons.contains(button::SOUTH)).collect();
        assert_eq!(held, [true, false]);
    }
}

#[test]
fn a_trigger_pull_within_one_pump_is_kept() {
    let trigger = |value| Change::Axis(Axis::LEFT_TRIGGER, value);
    let states = sent(&[(1, trigger(32767)), (2, trigger(0))]);
    let pulls: Vec<_> = states.iter().map(|state| state.axes[axis::LEFT_TRIGGER]).collect();
    assert_eq!(pulls, [65535, 0]);
}

#[test]
fn each_motion_sample_is_one_state_with_the_pad_s_own_time() {
    let sample = |sensor, sensor_ns| (1, Change::Motion { sensor, data: [1.0; 3], sensor_ns });
    let samples = [5_000_000, 10_000_000]
        .map(|ns| [Sensor::GYRO, Sensor::ACCEL].map(|sensor| sample(sensor, ns)));
    let states = sent(samples.as_flattened());
    let seen: Vec<_> = states.iter().map(|it| (it.sensor_us, it.gyro.and(it.accel))).collect();
    assert_eq!(seen, [(Some(5000), Some([1.0; 3])), (Some(10_000), Some([1.0; 3]))]);
}

#[test]
fn axes_are_scaled_as_padforge_scales_them() {
    assert_eq!([-32768, 0, 32767].map(|it| wire_axis(Axis::LEFTX, it)), [0, 32768, 65535]);
    let pulls = [-1, 0, 16384, 32767].map(|it| wire_axis(Axis::RIGHT_TRIGGER, it));
    assert_eq!(pulls, [0, 0, 32768, 65535]);
}

#[test]
fn every_sdl_button_has_one_place() {
    let mut numbers: Vec<_> = BUTTONS.iter().chain(&DPAD).map(|button| button.0).collect();
    numbers.sort_unstable();
    assert_eq!(numbers, (0..Button::COUNT.0).collect::<Vec<_>>());
}

#[test]
fn the_battery_is_known_or_not() {
    let battery = |power, percent| {
        let battery = sent(&[(1, Change::Battery { power, percent })])[0].battery;
        (battery.percent, battery.charging)
    };
    assert_eq!(battery(Power::ON_BATTERY, 35), (Some(35), false));
    assert_eq!(battery(Power::CHARGED, 100), (Some(100), true));
    assert_eq!(battery(Power::UNKNOWN, -1), (None, false));
}

#[test]
fn a_pair_s_left_joy_con_is_the_second_sensor_and_does_not_set_the_time() {
    let sample = |sensor, x, sensor_ns| (1, Change::Motion { sensor, data: [x; 3], sensor_ns });
    let states = sent(&[
        sample(Sensor::GYRO, 1.0, 5000),
        sample(Sensor::GYRO_R, 1.0, 5000),
        sample(Sensor::GYRO_L, 2.0, 9000),
        sample(Sensor::ACCEL_L, 3.0, 9000),
        sample(Sensor::GYRO_L, 4.0, 14_000),
    ]);
    let seen: Vec<_> = states.iter().map(|it| (it.gyro_aux, it.accel_aux, it.sensor_us)).collect();
    assert_eq!(seen, [2.0, 4.0].map(|x| (Some([x; 3]), Some([3.0; 3]), Some(5))));
    assert_eq!(states[1].gyro, Some([1.0; 3]));
}

#[test]
fn each_touch_has_its_own_id_and_none_is_hidden_by_a_coarse_clock() {
    let touch = |finger, down, x| {
        (1, Change::Touch(Touch { pad: 0, finger, down, x, y: 1.0, pressure: 0.0 }))
    };
    let changes = [
        touch(0, true, 0.0),
        touch(1, true, 0.0),
        touch(0, true, 0.5),
        touch(0, false, 0.5),
        touch(0, true, 1.0),
        touch(7, true, 1.0),
    ];
    let states = sent_by(&gamepad(|it| it.touchpad_fingers = vec![2]), &changes);
    let fingers = |state: &InputState| [0, 1].map(|at| state.touchpads[0].fingers[at]);
    let seen: Vec<_> = states.iter().map(fingers).map(|[a, b]| (a.down, a.id, a.x, b.id)).collect();
    let expected = [
        (true, Some(0), 32768, Some(1)),
        (false, None, 32768, Some(1)),
        (true, Some(2), 65535, Some(1)),
    ];
    assert_eq!(seen, expected);
}

#[test]
fn a_click_is_both_the_touchpad_s_and_a_button() {
    let deck = gamepad(|it| it.touchpad_fingers = vec![1, 1]);
    let state = &sent_by(&deck, &[(1, Change::Button(Button::MISC2, true))])[0];
    assert_eq!([0, 1].map(|pad| state.touchpads[pad].clicked), [false, true]);
    assert_eq!(state.buttons.iter().collect::<Vec<_>>(), [17]);
}

#[test]
fn a_gamepad_s_raw_controls_count_only_past_the_standard_ones_and_if_unmapped() {
    let info = gamepad(|it| (it.raw_axes, it.raw_buttons) = (7, 25));
    let buttons = [1, 22, 23, 24].map(|index| (1, Change::RawButton(index, true)));
    let others = [Change::RawAxis(0, 5), Change::RawAxis(6, 5), Change::RawHat(0, 1)];
    let mut expected = InputState::default();
    expected.axes[6] = 32773;
    [22, 24].into_iter().for_each(|slot| expected.buttons.set(slot, true));
    assert_eq!(sent_by(&info, &[&buttons[..], &others.map(|it| (1, it))].concat()), [expected]);
    assert!(info.extra_axes);
}

#[test]
fn a_joystick_keeps_its_raw_numbers_and_sends_zero_for_the_axes_that_it_lacks() {
    let mut info = DeviceInfo::default();
    info.device_type = device_type::DRIVING;
    let changes = [
        Change::RawAxis(0, -32767),
        Change::RawAxis(31, 32767),
        Change::RawAxis(32, 1),
        Change::RawButton(200, true),
        Change::RawHat(3, 0b0110),
        Change::RawHat(4, 1),
    ];
    let mut expected = InputState::default();
    expected.axes = [0; 24];
    expected.axes[0] = 1;
    expected.sliders[7] = 65535;
    expected.povs[3] = Some(hat::DOWN_RIGHT);
    expected.buttons.set(200, true);
    assert_eq!(sent_by(&info, &changes.map(|it| (1, it))), [expected]);
}

#[test]
fn a_value_that_is_known_already_is_not_sent_again() {
    let changes = [(1, Change::RawAxis(2, 7)), (2, Change::RawAxis(2, 7))];
    assert_eq!(sent_by(&DeviceInfo::default(), &changes).len(), 1);
}
