//! The joystick's controls, read by its own descriptor.

use padlink_link::controller::{Axis, AxisRest, Description, Rest};
use padlink_link::wire::input::hat;

use super::JoystickInterface::{DirectInput, Evdev};
use super::*;
use crate::report_descriptor::parsed::{Parsed, Usage};
use crate::testing::Request;
use crate::tests::Bench;

const HAT: Usage = 0x1_0039;

fn counted(axes: u8, buttons: u8, hats: u8) -> DeviceInfo {
    let mut source = DeviceInfo::default();
    source.axes = axes;
    source.buttons = buttons;
    source.hats = hats;
    source
}

/// The one report that follows a state.
fn shown(source: &DeviceInfo, edit: impl FnOnce(&mut InputState)) -> Vec<(Usage, i64)> {
    let mut state = InputState::default();
    edit(&mut state);
    let mut joystick = Joystick::new(source, Evdev);
    joystick.show(&state, Instant::default());
    let [report] = Parsed::inputs(&mut joystick, Instant::default()).try_into().unwrap();
    report
}

#[test]
fn the_largest_joystick_carries_every_control_under_a_usage_of_its_own() {
    let value = |index: usize| u16::try_from(index * 2111 + 1).unwrap();
    let report = shown(&counted(255, 255, 255), |state| {
        (0..32).for_each(|index| state.set_axis(index, value(index)));
        state.povs = [Some(hat::UP), None, Some(hat::UP_LEFT), Some(9100)];
        state.buttons = [0, 128, 254, 255].into_iter().collect();
    });
    let (buttons, rest) = report.split_at(255);
    let (hats, axes) = rest.split_at(4);
    assert!(axes.iter().map(|axis| axis.1).eq((0..32).map(|index| value(index).into())));
    assert_eq!(std::collections::BTreeSet::from_iter(axes.iter().map(|axis| axis.0)).len(), 32);
    assert_eq!(hats, [0, 8, 7, 2].map(|eighths| (HAT, eighths)));
    let held = buttons.iter().filter(|button| button.1 == 1).map(|button| button.0);
    assert_eq!(Vec::from_iter(held), [0x9_0001, 0x9_0081, 0x9_00ff]);
}

#[test]
fn no_source_gets_anything_but_a_joystick_s_usages() {
    let counts = [0, 1, 2, 8, 9, 31, 32, 33, 75, 128, 255].into_iter();
    for (count, interface) in counts.flat_map(|count| [(count, Evdev), (count, DirectInput)]) {
        let mut source = counted(count, count, count);
        source.haptic = count % 2 == 0;
        for field in Parsed::new(Joystick::new(&source, interface).report_descriptor()).0 {
            assert_eq!(field.within[0], 0x1_0004);
            let allowed = [0x1_0030..=0x1_0046, 0x2_00b0..=0x2_00cc, 0x9_0001..=0x9_00ff];
            let is_joystick_s = |usage: &Usage| allowed.iter().any(|it| it.contains(usage));
            let is_for_forces = field.within.len() > 1 && field.within[1] >> 16 == 0xf;
            assert!(is_for_forces || field.usages.iter().all(is_joystick_s), "{field:x?}");
            assert!(field.within.len() == 1 || field.usages.iter().all(|usage| usage >> 16 != 9));
            assert!(source.haptic || !is_for_forces);
        }
    }
}

#[test]
fn a_handbrake_is_given_an_axis_and_buttons_that_never_move() {
    let report = shown(&counted(1, 0, 0), |state| {
        state.axes[..2].fill(7);
        state.buttons = [0, 1].into_iter().collect();
    });
    assert_eq!(report, [(0x9_0001, 0), (0x9_0002, 0), (0x1_0030, 7), (0x1_0031, 32768)]);
}

#[test]
fn for_linux_further_hats_are_also_buttons_while_there_is_room() {
    let report = shown(&counted(2, 70, 4), |state| {
        state.povs = [hat::UP, hat::DOWN_LEFT, hat::RIGHT, hat::UP].map(Some);
    });
    assert_eq!(Vec::from_iter(report[70..78].iter().map(|it| it.1)), [0, 0, 1, 1, 0, 1, 0, 0]);
    assert_eq!(report[78], (HAT, 0));
    assert_eq!(Evdev.omissions(&counted(2, 70, 4)), ["hat 4"]);
}

#[test]
fn axes_keep_the_real_device_s_usages_if_every_system_shows_them() {
    let usages = |codes: [u16; 4]| {
        let axes = codes.map(|code| Axis::new(code, 0, 255)).into();
        let mut source = counted(4, 0, 0);
        source.description = Description::new((3, 1), b"Stick".into(), vec![], axes, vec![]).ok();
        Vec::from_iter(shown(&source, |_| {})[2..].iter().map(|axis| axis.0 & 0xff))
    };
    assert_eq!(usages([0, 1, 5, 6]), [0x30, 0x31, 0x35, 0x36]);
    for codes in [[0, 1, 9, 10], [0, 2, 5, 6], [0, 1, 6, 5]] {
        assert_eq!(usages(codes), [0x30, 0x31, 0x32, 0x33]);
    }
}

#[test]
fn an_untouched_pedal_is_reported_at_rest_again_and_again() {
    let mut source = counted(3, 2, 0);
    source.rest.insert(Rest::default()).axes[2] = AxisRest::Returns(65535);
    let mut joystick = Joystick::new(&source, DirectInput);
    for _ in 0..2 {
        let now = joystick.deadline();
        let [report] = Parsed::inputs(&mut joystick, now).try_into().unwrap();
        assert_eq!(report[4], (0x1_0032, 65535));
        assert_eq!(joystick.deadline(), now + JOYSTICK_REPEAT);
    }
}

#[test]
fn a_slow_host_gets_every_press_and_only_the_latest_position_without_allocation() {
    let mut joystick = Joystick::new(&counted(2, 2, 0), Evdev);
    let mut state = InputState::default();
    let mut reports = Vec::with_capacity(64);
    let counted = allocation_counter::measure(|| {
        for (x, is_down) in [(1, true), (2, true), (3, false), (4, false)] {
            state.axes[..2].fill(x);
            state.buttons.set(0, is_down);
            joystick.show(&state, Instant::default());
        }
        while joystick.next_report(Instant::default(), &mut reports) {}
    });
    assert_eq!((reports, counted.count_total), (vec![1, 1, 2, 0, 2, 0, 1, 0, 4, 0, 4, 0], 0));
}

#[test]
fn the_host_sees_our_ids_a_plain_name_and_a_whole_report_longer_than_a_packet() {
    let mut source = counted(32, 255, 4);
    source.name = "G29\n\"x\"".into();
    source.vendor_id = 0x046d;
    let mut bench = Bench::new(Device::joystick(&source, Serial(1), DirectInput));
    let device = bench.ask(Request::get([0x80, 6, 0, 1, 0, 0], 18)).unwrap();
    assert_eq!(device[8..12], [0xc0, 0x16, 0xdc, 0x27]);
    let name = bench.ask(Request::get([0x80, 6, device[15], 3, 9, 4], 255)).unwrap();
    assert_eq!(name[2..], *b"G\x002\x009\0 \0x\0");
    assert_eq!(bench.ask(Request::Read { endpoint: 0x81, room_bytes: 128 }).unwrap().len(), 101);
}

#[test]
fn what_a_system_hides_is_named() {
    let mut source = counted(13, 130, 4);
    assert_eq!(Evdev.omissions(&source), ["axis 13", "buttons 80 to 130", "hats 2 to 4"]);
    source.gyro = true;
    let hidden = ["axes 9 to 13", "buttons 129 to 130", "the motion sensors"];
    assert_eq!(DirectInput.omissions(&source), hidden);
    assert!(Evdev.omissions(&counted(12, 67, 4)).is_empty());
}
