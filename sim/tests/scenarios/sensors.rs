//! Devices that are no gamepads, and sensors that are off until they are asked for.

use padlink_link::wire::device_list::{DeviceInfo, device_type};
use padlink_link::wire::input::{InputState, Midi, axis};
use padlink_link::{Demand, Feedback};
use padlink_sim::{Generation, TraceEvent, gamepad, millis, seconds};

use crate::fixture::{Fixture, untimed};

fn of_type(device_type: u16) -> DeviceInfo {
    let mut info = gamepad("device");
    info.device_type = device_type;
    info
}

/// Each time that the den has turned a sensor on or off.
fn demands(fixture: &Fixture) -> Vec<(Demand, bool)> {
    untimed(fixture.world.trace().select(fixture.den, |event| match *event {
        TraceEvent::Demand { demand, on, .. } => Some((demand, on)),
        _ => None,
    }))
}

/// The last state of a virtual device on the office's desktop.
fn on_desktop(fixture: &Fixture) -> Option<InputState> {
    let states = fixture.world.trace().select(fixture.office, |event| match event {
        TraceEvent::PeripheralUpdated(_, state) => Some((**state).clone()),
        _ => None,
    });
    untimed(states).pop()
}

#[test]
fn a_reader_is_on_only_while_something_uses_it_unless_a_program_overrules_that() {
    let mut fixture = Fixture::linked(1);
    fixture.world.plug_device(fixture.den, of_type(device_type::NFC_READER));
    let office = fixture.world.node(fixture.office);
    for (is_in_use, expected) in [(false, 0), (true, 1), (false, 2), (true, 3)] {
        office.set_sensors_in_use(is_in_use);
        fixture.world.run_for(seconds(30));
        assert_eq!(demands(&fixture).len(), expected);
    }
    fixture.world.feed_back(
        fixture.office,
        (fixture.den, "device"),
        Feedback::Demand(Demand::Nfc, false),
    );
    fixture.world.run_for(seconds(30));
    assert_eq!(demands(&fixture), [true, false, true, false].map(|on| (Demand::Nfc, on)));
}

#[test]
fn each_kind_that_can_drive_the_desktop_needs_the_permission() {
    use device_type::{MEDIA_KEYS, MIDI, TABLET, TOUCHPAD};
    for kind in [MEDIA_KEYS, TOUCHPAD, TABLET, MIDI] {
        let mut fixture = Fixture::linked(1);
        fixture.world.plug_device(fixture.den, of_type(kind));
        let made = |fixture: &Fixture| {
            fixture.count(fixture.office, |it| matches!(it, TraceEvent::PeripheralCreated(_)))
        };
        fixture.settle();
        assert_eq!(made(&fixture), 0);
        fixture.edit_peer(fixture.office, fixture.den, |peer| peer.gamepad_only = false);
        assert_eq!(made(&fixture), 1);
    }
}

#[test]
fn a_virtual_midi_port_keeps_a_padforge_s_open_and_its_notes_end_in_a_silence() {
    let mut fixture = Fixture::mixed([Some(Generation::V6_0), None]);
    fixture.edit_peer(fixture.office, fixture.den, |peer| peer.gamepad_only = false);
    let piano = fixture.world.plug_device(fixture.den, of_type(device_type::MIDI));
    fixture.world.run_for(seconds(30));
    let mut chord = Midi::default();
    chord.notes = [60, 64, 67].into_iter().collect();
    fixture.world.set_input(piano, |state| state.midi = Some(chord.clone()));
    fixture.world.run_for(millis(10));
    assert_eq!(on_desktop(&fixture).unwrap().midi, Some(chord));

    fixture.world.cut_power(fixture.den);
    fixture.world.run_for(millis(500));
    assert_eq!(on_desktop(&fixture).unwrap().midi, None);
}

#[test]
fn a_padforge_is_told_which_pedals_rest_at_zero() {
    let mut fixture = Fixture::mixed([None, Some(Generation::V5_2)]);
    let mut wheel = of_type(device_type::DRIVING);
    wheel.axes = 4;
    let mut found = InputState::default();
    found.axes[..4].copy_from_slice(&[axis::CENTER, 0, u16::MAX, 0]);
    fixture.world.plug_controller(fixture.den, wheel, found);
    fixture.settle();
    assert_eq!(fixture.world.remote_devices(fixture.office).pop().unwrap().rest_mask, Some(0b1010));
}
