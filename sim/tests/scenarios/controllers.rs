//! Wheels, pedals and flight gear: how they are described, where they rest, and how hard they push.

use padlink_link::controller::{Axis, AxisRest, Description};
use padlink_link::ports::Player;
use padlink_link::testing::{Capabilities, MessageKind, descriptions};
use padlink_link::wire::device_list::{DeviceInfo, DeviceList, ListBudget, device_type};
use padlink_link::wire::input::{InputState, axis, hat};
use padlink_link::wire::output::Effect;
use padlink_sim::{Generation, ProblemKind, RawPeer, TraceEvent, World, gamepad, millis, seconds};

use crate::fixture::{Fixture, list_of, untimed};

const LOW: u16 = 0;
const MIDDLE: u16 = axis::CENTER;
const HIGH: u16 = u16::MAX;
const PADFORGE: Option<Generation> = Some(Generation::V5_2);

/// A device as Linux reads it, with axes of these codes, 24 buttons and a hat.
fn joystick(name: &str, axis_codes: &[u16]) -> DeviceInfo {
    let axis = |&code: &u16| {
        let mut axis = Axis::new(code, -i32::from(code), 1023);
        axis.flat = 15;
        axis.resolution = 7;
        axis
    };
    let axes = axis_codes.iter().map(axis);
    let buttons = (0x120..0x130).chain(0x2c0..0x2c8);
    // Real names have bytes that are not UTF-8.
    let own_name = [name.as_bytes(), b" \xae"].concat();
    let description =
        Description::new((3, 0x111), own_name, buttons.collect(), axes.collect(), vec![0x10, 0x11]);
    let mut info = DeviceInfo::default();
    info.id = name.to_lowercase();
    info.name = name.into();
    info.online = true;
    info.device_type = device_type::JOYSTICK;
    info.vendor_id = 0x1234;
    info.product_id = 0x5678;
    info.axes = axis_codes.len().try_into().expect("a few axes");
    info.buttons = 24;
    info.hats = 1;
    info.description = Some(description.expect("these codes are allowed"));
    info
}

/// The wheel, and then the throttle, the brake and the clutch.
fn wheel() -> DeviceInfo {
    joystick("Wheel", &[0, 1, 2, 5])
}

/// X, Y, the twist, and a throttle lever.
fn flight_stick() -> DeviceInfo {
    joystick("Flight stick", &[0, 1, 5, 6])
}

fn state(axes: &[u16], buttons: &[usize]) -> InputState {
    let mut state = InputState::default();
    state.axes[..axes.len()].copy_from_slice(axes);
    state.buttons = buttons.iter().copied().collect();
    state
}

/// The den has opened `device`, which is `fixture.pad`, and has not met the office yet.
fn unlinked(owner: Option<Generation>, device: DeviceInfo, found: InputState) -> Fixture {
    let mut world = World::new(1);
    let den = world.add_host_running("den", owner);
    let office = world.add_host("office");
    let pad = world.plug_controller(den, device, found);
    world.run_for(seconds(1));
    Fixture { world, den, office, pad }
}

fn link(fixture: &mut Fixture) {
    fixture.world.pair(fixture.office, fixture.den);
    fixture.wait_for_state(seconds(3));
}

fn linked(owner: Option<Generation>, device: DeviceInfo, found: InputState) -> Fixture {
    let mut fixture = unlinked(owner, device, found);
    link(&mut fixture);
    fixture
}

fn hold(fixture: &mut Fixture, held: InputState) {
    fixture.world.set_input(fixture.pad, |state| *state = held);
    fixture.wait_for_state(millis(20));
}

/// Cuts the den off. The game must see `expected` within 500 ms, and still when the link has ended.
#[track_caller]
fn assert_dropout_shows(fixture: &mut Fixture, expected: &InputState) {
    fixture.world.cut(fixture.den, fixture.office);
    for span in [millis(500), seconds(3), seconds(20)] {
        fixture.world.run_for(span);
        let shown =
            fixture.world.virtual_state(fixture.office, 1).expect("the pad outlives a dropout");
        assert_eq!(shown.axes[..4], expected.axes[..4], "after {span:?} more");
        assert_eq!(shown, *expected, "after {span:?} more");
    }
}

/// What padlink 0.1 offers, but for its incarnation.
fn without_descriptions() -> Capabilities {
    let mut offered = Capabilities::default();
    offered.force_refresh = true;
    offered.goodbye = true;
    offered.echo = true;
    offered.recovery = true;
    offered.traversal = true;
    offered
}

fn with_descriptions() -> Capabilities {
    let mut offered = without_descriptions();
    offered.descriptions = true;
    offered
}

fn list_with(devices: impl IntoIterator<Item = DeviceInfo>) -> DeviceList {
    let mut list = list_of(&[]);
    for (slot, mut device) in (0..).zip(devices) {
        device.slot = slot;
        list.devices.push(device);
    }
    list
}

#[test]
fn a_description_reaches_the_virtual_pad_whole_in_a_handshake_and_in_a_later_list() {
    let mut fixture = linked(None, wheel(), state(&[MIDDLE, HIGH, HIGH, HIGH], &[]));
    fixture.world.plug_controller(
        fixture.den,
        flight_stick(),
        state(&[MIDDLE, MIDDLE, MIDDLE, 9000], &[20]),
    );
    fixture.settle();
    for (number, real) in [(1, wheel()), (2, flight_stick())] {
        let copy = fixture.world.virtual_source(fixture.office, number).unwrap();
        assert_eq!(copy.description, real.description);
        assert_eq!((copy.vendor_id, copy.product_id), (real.vendor_id, real.product_id));
    }
    let [wheel, stick] =
        [1, 2].map(|number| fixture.world.virtual_rest(fixture.office, number).unwrap());
    assert_eq!(wheel.axes[..4], [MIDDLE, HIGH, HIGH, HIGH].map(AxisRest::Returns));
    assert_eq!((stick.axes[3], stick.latched.contains(20)), (AxisRest::Stays(9000), true));
    assert_eq!(
        (fixture.pads_made_and_removed(), fixture.problems(fixture.office)),
        ((2, 0), vec![])
    );
}

#[test]
fn in_a_dropout_a_wheel_centres_and_its_pedals_come_up() {
    for (up, down) in [(LOW, HIGH), (HIGH, LOW)] {
        let rest = state(&[MIDDLE, up, up, up], &[]);
        let mut fixture = linked(None, wheel(), rest.clone());
        hold(&mut fixture, state(&[900, down, 20_000, up], &[4]));
        assert_dropout_shows(&mut fixture, &rest);
    }
}

#[test]
fn pedals_that_happen_to_match_a_gamepad_s_neutral_come_up_too() {
    let rest = state(&[MIDDLE, HIGH, HIGH, HIGH], &[]);
    let mut fixture = linked(None, wheel(), rest.clone());
    hold(&mut fixture, InputState::default());
    assert_dropout_shows(&mut fixture, &rest);
}

#[test]
fn in_a_dropout_a_stick_centres_while_its_lever_and_its_switch_stay() {
    let mut fixture = linked(None, flight_stick(), state(&[MIDDLE, MIDDLE, MIDDLE, LOW], &[20]));
    let mut held = state(&[LOW, HIGH, 9000, 50_000], &[0, 15, 20]);
    held.povs[0] = Some(hat::UP);
    hold(&mut fixture, held);
    assert_dropout_shows(&mut fixture, &state(&[MIDDLE, MIDDLE, MIDDLE, 50_000], &[20]));

    fixture.world.heal();
    fixture.wait_for_state(seconds(40));
    assert_eq!(fixture.pads_made_and_removed(), (1, 0));
}

#[test]
fn pedals_that_are_down_when_the_link_comes_up_are_released_in_a_dropout() {
    let rest = state(&[MIDDLE, HIGH, HIGH, HIGH], &[]);
    let mut fixture = unlinked(None, wheel(), rest.clone());
    // With all three down, no guess from the frames could be right.
    fixture.world.set_input(fixture.pad, |it| *it = state(&[MIDDLE, LOW, LOW, LOW], &[]));
    link(&mut fixture);
    assert_dropout_shows(&mut fixture, &rest);
}

#[test]
fn the_consumer_is_told_when_a_foot_turns_out_to_have_been_on_a_pedal() {
    let rest = state(&[MIDDLE, HIGH, HIGH, HIGH], &[]);
    let flat_out = state(&[MIDDLE, LOW, HIGH, HIGH], &[]);
    let mut fixture = linked(None, wheel(), flat_out.clone());
    hold(&mut fixture, rest.clone());
    fixture.world.run_for(seconds(3));
    hold(&mut fixture, flat_out);
    assert_dropout_shows(&mut fixture, &rest);
    assert_eq!(fixture.pads_made_and_removed(), (1, 0));
}

#[test]
fn a_throttle_that_is_flat_out_for_a_minute_still_comes_up() {
    for owner in [None, PADFORGE] {
        for (device, rest) in [
            (wheel(), &[MIDDLE, HIGH, HIGH, HIGH][..]),
            (joystick("Wheel", &[0, 1, 2]), &[MIDDLE, HIGH, HIGH]),
        ] {
            let mut fixture = linked(owner, device, state(rest, &[]));
            fixture.world.set_input(fixture.pad, |state| state.axes[1] = LOW);
            fixture.world.run_for(seconds(60));
            assert_dropout_shows(&mut fixture, &state(rest, &[]));
        }
    }
}

#[test]
fn a_padforge_s_throttle_comes_up_wherever_it_was_in_the_first_frame() {
    for (up, down) in [(LOW, HIGH), (HIGH, LOW)] {
        for first in [up, down, 12_000, 52_000] {
            let mut fixture = linked(PADFORGE, wheel(), state(&[MIDDLE, first, up, up], &[]));
            assert_eq!(fixture.world.virtual_source(fixture.office, 1).unwrap().description, None);
            hold(&mut fixture, state(&[900, down, up, up], &[20]));
            assert_dropout_shows(&mut fixture, &state(&[MIDDLE, up, up, up], &[]));
        }
    }
}

#[test]
fn a_wheel_s_pedals_stay_up_when_a_gamepad_that_shares_its_player_falls_silent_last() {
    let rest = state(&[MIDDLE, HIGH, HIGH, HIGH], &[]);
    let mut fixture = linked(None, wheel(), rest.clone());
    fixture.world.plug(fixture.den, "pad");
    fixture.settle();
    let office = fixture.world.node(fixture.office);
    let den = fixture.world.fingerprint(fixture.den);
    fixture.world.finish(office.assign(den, "pad", Player::from_number(1))).unwrap();
    fixture.world.cut(fixture.den, fixture.office);
    fixture.world.run_for(seconds(4));
    assert_eq!(fixture.world.virtual_state(fixture.office, 1), Some(rest));
}

#[test]
fn every_padforge_is_offered_a_plain_joystick() {
    for generation in Generation::ALL {
        let mut world = World::new(1);
        let den = world.add_host("den");
        let office = world.add_padforge("office", generation);
        world.plug_controller(den, wheel(), state(&[MIDDLE, HIGH, HIGH, HIGH], &[]));
        world.pair(office, den);
        world.plug_controller(den, flight_stick(), state(&[MIDDLE; 4], &[20]));
        world.run_for(seconds(5));
        let offered = world
            .remote_devices(office)
            .into_iter()
            .map(|it| (it.device_type, it.axes, it.buttons));
        assert_eq!(Vec::from_iter(offered), [(device_type::JOYSTICK, 4, 24); 2], "{generation}");
        let anomalies = world.anomalies(office);
        assert!(anomalies.iter().all(|it| it.is_harmless()), "{generation}: {anomalies:?}");
    }
}

#[test]
fn descriptions_follow_a_list_only_for_a_peer_that_offered_them() {
    for offered in [Capabilities::default(), without_descriptions(), with_descriptions()] {
        let Fixture { mut world, den, .. } =
            unlinked(None, wheel(), state(&[MIDDLE, HIGH, HIGH, HIGH], &[]));
        let mut nothing = list_of(&[]).encode(ListBudget::Handshake);
        if offered.descriptions {
            descriptions::append(&[], &mut nothing);
        }
        let mut peer = RawPeer::pair_offering(&mut world, "raw", den, offered, &nothing);
        world.run_for(seconds(5));
        let later =
            peer.new_messages(&world).into_iter().filter(|it| it.kind == MessageKind::DEVICE_LIST);
        let payloads: Vec<_> = later.map(|it| it.payload).chain([peer.first_payload]).collect();
        assert!(payloads.len() > 1);
        for payload in payloads {
            let mut list = DeviceList::decode(&payload).unwrap();
            assert_eq!(
                (list.devices[0].device_type, list.devices[0].axes),
                (device_type::JOYSTICK, 4)
            );
            if offered.descriptions {
                descriptions::apply(descriptions::split(&payload).unwrap().1, &mut list.devices);
                assert_eq!(list.devices[0].description, wheel().description);
            } else {
                assert_eq!(payload, list.encode(ListBudget::Update), "{offered:?}");
            }
        }
    }
}

#[test]
fn a_description_with_a_keyboard_s_keys_is_refused_once_and_for_its_own_device_alone() {
    let mut world = World::new(1);
    let office = world.add_host("office");
    let list = list_with([wheel(), flight_stick()]);
    let mut payload = list.encode(ListBudget::Handshake);
    descriptions::append(&list.devices, &mut payload);
    // The wheel's first run of 16 buttons now starts at `KEY_A`.
    let run = payload.windows(3).position(|bytes| bytes == [0x20, 0x01, 16]).unwrap();
    payload[run..run + 2].copy_from_slice(&[0x1e, 0]);

    let mut peer = RawPeer::pair_offering(&mut world, "raw", office, with_descriptions(), &payload);
    peer.send(MessageKind::DEVICE_LIST, 0, &payload);
    world.run_for(millis(5));
    let copies = [1, 2].map(|number| world.virtual_source(office, number).unwrap());
    let copy_of = |id: &str| copies.iter().find(|it| it.id == id).unwrap().description.clone();
    assert_eq!([copy_of("wheel"), copy_of("flight stick")], [None, flight_stick().description]);

    let problems = world.trace().select(office, |event| match event {
        TraceEvent::Problem(problem) => Some(problem.clone()),
        _ => None,
    });
    let cause = "its button 0x1e is not one that a controller may have";
    assert_eq!(untimed(problems), [ProblemKind::DescriptionRefused("wheel".into(), cause.into())]);
}

/// The strongest plain rumble that an owner is sent for `device`: by identify, and then by a game
/// that asks for all there is.
fn strongest_rumble(owner: Capabilities, device: DeviceInfo) -> [u16; 2] {
    let mut fixture = Fixture::unpaired(1);
    let id = device.id.clone();
    let list = list_with([device]);
    let mut payload = list.encode(ListBudget::Handshake);
    if owner.descriptions {
        descriptions::append(&list.devices, &mut payload);
    }
    let mut peer =
        RawPeer::pair_offering(&mut fixture.world, "raw", fixture.office, owner, &payload);
    fixture.settle();
    let office = fixture.world.node(fixture.office);
    let key = fixture.world.fingerprint(peer.host);
    let mut strongest = |world: &World| {
        let effects =
            peer.new_messages(world).into_iter().filter(|it| it.kind == MessageKind::OUTPUT);
        let levels = effects.map(|it| match Effect::decode(&it.payload).expect("an effect") {
            Effect::Vibration(it) => it.left.max(it.right),
            // Full torque is half of a motor's range.
            Effect::Wheel(it) => {
                it.force.unsigned_abs().max(it.peak.unsigned_abs()).saturating_mul(2)
            }
            _ => 0,
        });
        levels.max().expect("some effect was sent")
    };
    fixture.world.finish(office.identify(key, &id)).expect("the device is known");
    let identify = strongest(&fixture.world);
    fixture.rumble_at((fixture.office, 1), u16::MAX, None);
    fixture.world.run_for(millis(500));
    [identify, strongest(&fixture.world)]
}

#[test]
fn identify_and_rumble_stay_at_a_quarter_for_a_wheel_whose_owner_would_not_limit_them() {
    const QUARTER: u16 = 16_384;
    let model = |ids, device_type, haptic| {
        let mut device = wheel();
        (device.vendor_id, device.product_id) = ids;
        device.device_type = device_type;
        device.haptic = haptic;
        device
    };
    let unknown = (0x1234, 0x5678);
    let g29 = (0x046d, 0xc24f);
    for owner in [Capabilities::default(), without_descriptions()] {
        for wheel in [
            model(unknown, device_type::DRIVING, true),
            model(unknown, device_type::JOYSTICK, true),
            model(g29, device_type::DRIVING, true),
            // Its ids say that it has a motor, though its record does not.
            model(g29, device_type::DRIVING, false),
        ] {
            let case = (wheel.vendor_id, wheel.device_type, wheel.haptic);
            let levels = strongest_rumble(owner, wheel);
            assert!(levels.iter().all(|it| (1..=QUARTER).contains(it)), "{levels:?} for {case:?}");
        }
        assert_eq!(strongest_rumble(owner, gamepad("pad")), [u16::MAX; 2]);
    }
    // This owner takes the quarter itself, and a quarter of that would not be felt.
    let wheel = model(unknown, device_type::DRIVING, true);
    assert_eq!(strongest_rumble(with_descriptions(), wheel), [u16::MAX; 2]);
}
