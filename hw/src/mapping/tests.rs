//! Each source of mappings, and how a mapping is applied.

use padlink_link::controller::{AxisRest, Rest};
use padlink_link::wire::device_list::device_type;
use padlink_link::wire::input::button;

use super::*;

const MIDDLE: u16 = axis::CENTER;
const HIGH: u16 = u16::MAX;

fn raw(axes: &[u16], buttons: &[usize]) -> InputState {
    let mut state = InputState::default();
    state.axes = [0; 24];
    state.axes[..axes.len()].copy_from_slice(axes);
    state.buttons = buttons.iter().copied().collect();
    state
}

fn held(state: &InputState) -> Vec<usize> {
    state.buttons.iter().collect()
}

fn model(vendor_id: u16, product_id: u16) -> DeviceInfo {
    let mut device = DeviceInfo::default();
    device.vendor_id = vendor_id;
    device.product_id = product_id;
    device
}

fn xpad() -> Codes {
    let buttons = vec![0x130, 0x131, 0x133, 0x134, 0x136, 0x137, 0x13a, 0x13b, 0x13c, 0x13d, 0x13e];
    Codes { buttons, axes: (0..6).collect(), hats: vec![0x10, 0x11] }
}

#[test]
fn sdl_s_whole_inverted_and_half_axes_are_read() {
    let mapping =
        Mapping::parse("0,Pad,leftx:a0,lefty:a1~,lefttrigger:+a2,righttrigger:-a2,crc:00");
    let axes = |raw_axes: &[u16]| mapping.apply(&raw(raw_axes, &[])).axes[..6].to_vec();
    assert_eq!(axes(&[12_345, 1, HIGH]), [12_345, HIGH - 1, HIGH, MIDDLE, MIDDLE, 0]);
    assert_eq!(axes(&[MIDDLE, HIGH, 16_384]), [MIDDLE, 0, 0, MIDDLE, MIDDLE, MIDDLE]);
}

#[test]
fn any_kind_of_control_can_feed_any_other() {
    let mapping = Mapping::parse(
        "0,a:b0,paddle3:b2,dpleft:-a0,dpup:h1.4,-rightx:b3,+rightx:b4,lefttrigger:b5",
    );
    let mut state = raw(&[0], &[0, 2, 3, 5]);
    state.povs[1] = Some(hat::DOWN);
    let pad = mapping.apply(&state);
    assert_eq!(
        (held(&pad), pad.povs),
        (vec![button::RIGHT_PADDLE2], [Some(hat::UP_LEFT), None, None, None])
    );
    assert_eq!([pad.axes[axis::RIGHT_X], pad.axes[axis::LEFT_TRIGGER]], [0, HIGH]);
    assert_eq!(mapping.apply(&raw(&[32_639], &[])), InputState::default());
}

#[test]
fn a_line_that_points_past_a_frame_binds_nothing_there() {
    assert_eq!(
        Mapping::parse("0,Pad,leftx:a32,dpup:h4.1,dpdown:h0.3,a:,b:é,:b1").bindings().count(),
        0
    );
}

#[test]
fn the_top_face_button_depends_on_whose_driver_it_is() {
    let third = |device| held(&Mapping::by_codes(&xpad(), &device).apply(&raw(&[], &[2])));
    assert_eq!(third(model(0x045e, 0x028e)), [button::WEST]);
    assert_eq!(third(model(0x054c, 0x0ce6)), [button::NORTH]);
}

#[test]
fn an_android_pad_has_its_right_stick_on_z_and_its_triggers_on_brake_and_gas() {
    let android = Codes { axes: vec![0, 1, 2, 5, 9, 10], ..xpad() };
    let pad = Mapping::by_codes(&android, &model(1, 1)).apply(&raw(&[1, 2, 3, 4, 5, 6], &[]));
    assert_eq!(pad.axes[..6], [1, 2, 6, 3, 4, 5]);
}

#[test]
fn only_codes_that_a_driver_chose_are_known_to_follow_the_specification() {
    let follows = |codes: Codes, device| codes.follow_the_specification(&device);
    let counted_off = Codes { buttons: (0x130..0x13e).collect(), ..xpad() };
    let dance_mat = Codes { hats: vec![], ..xpad() };
    let android = || Codes { axes: vec![0, 1, 2, 5, 9, 10], ..counted_off.clone() };
    assert!(follows(xpad(), model(1, 1)) && follows(android(), model(0x045e, 0x0b13)));
    assert!(!follows(android(), model(1, 1)));
    assert!(!follows(counted_off.clone(), model(1, 1)) && !follows(dance_mat, model(1, 1)));
}

#[test]
fn only_a_button_that_repeats_a_trigger_or_the_hat_is_a_duplicate() {
    let mut codes = xpad();
    codes.buttons.extend([0x138, 0x220, 0x2c0, 0x2c1, 0x2c2, 0x2c3]);
    assert_eq!([11, 12, 13].map(|index| codes.is_duplicate(index, true)), [true, false, true]);
    assert!(!codes.is_duplicate(11, false) && codes.is_dpad_button(12));
}

#[test]
fn a_wheel_is_a_gamepad_at_rest_and_its_pedals_are_triggers() {
    let mut g29 = model(0x046d, 0xc24f);
    g29.device_type = device_type::DRIVING;
    g29.axes = 4;
    g29.buttons = 25;
    let mut rest = Rest::default();
    rest.axes[..4].copy_from_slice(&[MIDDLE, HIGH, HIGH, HIGH].map(AxisRest::Returns));
    let mapping = Mapping::by_rest(&g29, &rest);
    assert_eq!(mapping.apply(&raw(&[MIDDLE, HIGH, HIGH, HIGH], &[])), InputState::default());

    let throttle_down = mapping.apply(&raw(&[100, HIGH, 0, HIGH], &[1, 24]));
    assert_eq!(throttle_down.axes[..6], [100, MIDDLE, 0, MIDDLE, MIDDLE, HIGH]);
    assert_eq!(held(&throttle_down), [1]);
    let brake_and_clutch = mapping.apply(&raw(&[MIDDLE, 0, HIGH, 0], &[]));
    assert_eq!(brake_and_clutch.axes[..6], [MIDDLE, MIDDLE, HIGH, MIDDLE, HIGH, 0]);
}
