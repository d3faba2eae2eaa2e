//! Wheels, pedals and flight gear: what is said of them, where they rest, and how hard they push.

use padlink_link::controller::{Axis, AxisRest, Description};
use padlink_link::ports::Player;
use padlink_link::testing::{Capabilities, Kind, descriptions};
use padlink_link::wire::device_list::{DeviceInfo, DeviceList, ListBudget, device_type};
use padlink_link::wire::input::{InputState, axis, hat};
use padlink_link::wire::output::Effect;
use padlink_sim::{Generation, Happening, RawPeer, Trouble, World, gamepad, millis, seconds};

use crate::stage::{Stage, list_of, untimed};

const LOW: u16 = 0;
const MIDDLE: u16 = axis::CENTER;
const HIGH: u16 = u16::MAX;
const PADFORGE: Option<Generation> = Some(Generation::V5_2);

/// A device as Linux reads it, with axes of these codes, 24 buttons and a hat.
fn joystick(name: &str, axis_codes: &[u16]) -> DeviceInfo {
    let axis = |&code: &u16| {
        let mut axis = Axis::new(code, -i32::from(code), 1023);
        (axis.flat, axis.resolution) = (15, 7);
        axis
    };
    let (axes, buttons) = (axis_codes.iter().map(axis), (0x120..0x130).chain(0x2c0..0x2c8));
    // Real names have bytes that are not UTF-8.
    let own_name = [name.as_bytes(), b" \xae"].concat();
    let description =
        Description::new((3, 0x111), own_name, buttons.collect(), axes.collect(), vec![0x10, 0x11]);
    let mut info = DeviceInfo::default();
    (info.id, info.name, info.online) = (name.to_lowercase(), name.into(), true);
    (info.device_type, info.vendor_id, info.product_id) = (device_type::JOYSTICK, 0x1234, 0x5678);
    (info.axes, info.buttons, info.hats) =
        (axis_codes.len().try_into().expect("a few axes"), 24, 1);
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

/// The den has opened `device`, which is `stage.pad`, and has not met the office yet.
fn unlinked(owner: Option<Generation>, device: DeviceInfo, found: InputState) -> Stage {
    let mut world = World::new(1);
    let den = match owner {
        Some(generation) => world.add_padforge("den", generation),
        None => world.add_host("den"),
    };
    let office = world.add_host("office");
    let pad = world.plug_controller(den, device, found);
    world.run_for(seconds(1));
    Stage { world, den, office, pad }
}

fn link(stage: &mut Stage) {
    stage.world.pair(stage.office, stage.den);
    stage.wait_until_in_step(seconds(3));
}

fn linked(owner: Option<Generation>, device: DeviceInfo, found: InputState) -> Stage {
    let mut stage = unlinked(owner, device, found);
    link(&mut stage);
    stage
}

fn hold(stage: &mut Stage, held: InputState) {
    stage.world.play(stage.pad, |state| *state = held);
    stage.wait_until_in_step(millis(20));
}

/// Cuts the den off. The game must see `expected` within 500 ms, and still when the link has ended.
#[track_caller]
fn assert_dropout_shows(stage: &mut Stage, expected: &InputState) {
    stage.world.cut(stage.den, stage.office);
    for span in [millis(500), seconds(3), seconds(20)] {
        stage.world.run_for(span);
        let shown = stage.world.virtual_state(stage.office, 1).expect("the pad outlives a dropout");
        assert_eq!(shown.axes[..4], expected.axes[..4], "after {span:?} more");
        assert_eq!(shown, *expected, "after {span:?} more");
    }
}

/// What padlink 0.1 offers, but for its incarnation.
fn without_descriptions() -> Capabilities {
    let mut it = Capabilities::default();
    (it.force_refresh, it.goodbye, it.echo, it.recovery, it.traversal) =
        (true, true, true, true, true);
    it
}

fn with_descriptions() -> Capabilities {
    let mut it = without_descriptions();
    it.descriptions = true;
    it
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
    let mut stage = linked(None, wheel(), state(&[MIDDLE, HIGH, HIGH, HIGH], &[]));
    stage.world.plug_controller(
        stage.den,
        flight_stick(),
        state(&[MIDDLE, MIDDLE, MIDDLE, 9000], &[20]),
    );
    stage.settle();
    for (number, real) in [(1, wheel()), (2, flight_stick())] {
        let copy = stage.world.virtual_source(stage.office, number).unwrap();
        assert_eq!(copy.description, real.description);
        assert_eq!((copy.vendor_id, copy.product_id), (real.vendor_id, real.product_id));
    }
    let [wheel, stick] =
        [1, 2].map(|number| stage.world.virtual_rest(stage.office, number).unwrap());
    assert_eq!(wheel.axes[..4], [MIDDLE, HIGH, HIGH, HIGH].map(AxisRest::Returns));
    assert_eq!((stick.axes[3], stick.latched.contains(20)), (AxisRest::Stays(9000), true));
    assert_eq!((stage.pads_made_and_removed(), stage.troubles(stage.office)), ((2, 0), vec![]));
}

#[test]
fn in_a_dropout_a_wheel_centres_and_its_pedals_come_up() {
    for (up, down) in [(LOW, HIGH), (HIGH, LOW)] {
        let rest = state(&[MIDDLE, up, up, up], &[]);
        let mut stage = linked(None, wheel(), rest.clone());
        hold(&mut stage, state(&[900, down, 20_000, up], &[4]));
        assert_dropout_shows(&mut stage, &rest);
    }
}

#[test]
fn pedals_that_happen_to_match_a_gamepad_s_neutral_come_up_too() {
    let rest = state(&[MIDDLE, HIGH, HIGH, HIGH], &[]);
    let mut stage = linked(None, wheel(), rest.clone());
    hold(&mut stage, InputState::default());
    assert_dropout_shows(&mut stage, &rest);
}

#[test]
fn in_a_dropout_a_stick_centres_while_its_lever_and_its_switch_stay() {
    let mut stage = linked(None, flight_stick(), state(&[MIDDLE, MIDDLE, MIDDLE, LOW], &[20]));
    let mut held = state(&[LOW, HIGH, 9000, 50_000], &[0, 15, 20]);
    held.povs[0] = Some(hat::UP);
    hold(&mut stage, held);
    assert_dropout_shows(&mut stage, &state(&[MIDDLE, MIDDLE, MIDDLE, 50_000], &[20]));

    stage.world.heal();
    stage.wait_until_in_step(seconds(40));
    assert_eq!(stage.pads_made_and_removed(), (1, 0));
}

#[test]
fn pedals_that_are_down_when_the_link_comes_up_are_released_in_a_dropout() {
    let rest = state(&[MIDDLE, HIGH, HIGH, HIGH], &[]);
    let mut stage = unlinked(None, wheel(), rest.clone());
    // With all three down, no guess from the frames could be right.
    stage.world.play(stage.pad, |it| *it = state(&[MIDDLE, LOW, LOW, LOW], &[]));
    link(&mut stage);
    assert_dropout_shows(&mut stage, &rest);
}

#[test]
fn the_consumer_is_told_when_a_foot_turns_out_to_have_been_on_a_pedal() {
    let (rest, flat_out) =
        (state(&[MIDDLE, HIGH, HIGH, HIGH], &[]), state(&[MIDDLE, LOW, HIGH, HIGH], &[]));
    let mut stage = linked(None, wheel(), flat_out.clone());
    hold(&mut stage, rest.clone());
    stage.world.run_for(seconds(3));
    hold(&mut stage, flat_out);
    assert_dropout_shows(&mut stage, &rest);
    assert_eq!(stage.pads_made_and_removed(), (1, 0));
}

#[test]
fn a_throttle_that_is_flat_out_for_a_minute_still_comes_up() {
    for owner in [None, PADFORGE] {
        for (device, rest) in [
            (wheel(), &[MIDDLE, HIGH, HIGH, HIGH][..]),
            (joystick("Wheel", &[0, 1, 2]), &[MIDDLE, HIGH, HIGH]),
        ] {
            let mut stage = linked(owner, device, state(rest, &[]));
            stage.world.play(stage.pad, |state| state.axes[1] = LOW);
            stage.world.run_for(seconds(60));
            assert_dropout_shows(&mut stage, &state(rest, &[]));
        }
    }
}

#[test]
fn a_padforge_s_throttle_comes_up_wherever_it_was_in_the_first_frame() {
    for (up, down) in [(LOW, HIGH), (HIGH, LOW)] {
        for first in [up, down, 12_000, 52_000] {
            let mut stage = linked(PADFORGE, wheel(), state(&[MIDDLE, first, up, up], &[]));
            assert_eq!(stage.world.virtual_source(stage.office, 1).unwrap().description, None);
            hold(&mut stage, state(&[900, down, up, up], &[20]));
            assert_dropout_shows(&mut stage, &state(&[MIDDLE, up, up, up], &[]));
        }
    }
}

#[test]
fn a_wheel_s_pedals_stay_up_when_a_gamepad_that_shares_its_player_falls_silent_last() {
    let rest = state(&[MIDDLE, HIGH, HIGH, HIGH], &[]);
    let mut stage = linked(None, wheel(), rest.clone());
    stage.world.plug(stage.den, "pad");
    stage.settle();
    let (office, den) = (stage.world.node(stage.office), stage.world.fingerprint(stage.den));
    stage.world.finish(office.assign(den, "pad", Player::from_number(1))).unwrap();
    stage.world.cut(stage.den, stage.office);
    stage.world.run_for(seconds(4));
    assert_eq!(stage.world.virtual_state(stage.office, 1), Some(rest));
}

#[test]
fn every_padforge_is_offered_a_plain_joystick() {
    for generation in Generation::ALL {
        let mut world = World::new(1);
        let (den, office) = (world.add_host("den"), world.add_padforge("office", generation));
        world.plug_controller(den, wheel(), state(&[MIDDLE, HIGH, HIGH, HIGH], &[]));
        world.pair(office, den);
        world.plug_controller(den, flight_stick(), state(&[MIDDLE; 4], &[20]));
        world.run_for(seconds(5));
        let offered = world
            .remote_devices(office)
            .into_iter()
            .map(|it| (it.device_type, it.axes, it.buttons));
        assert_eq!(Vec::from_iter(offered), [(device_type::JOYSTICK, 4, 24); 2], "{generation}");
        let puzzles = world.puzzles(office);
        assert!(puzzles.iter().all(|it| it.is_harmless()), "{generation}: {puzzles:?}");
    }
}

#[test]
fn descriptions_follow_a_list_only_for_a_peer_that_offered_them() {
    for offered in [Capabilities::default(), without_descriptions(), with_descriptions()] {
        let Stage { mut world, den, .. } =
            unlinked(None, wheel(), state(&[MIDDLE, HIGH, HIGH, HIGH], &[]));
        let mut nothing = list_of(&[]).encode(ListBudget::Handshake);
        if offered.descriptions {
            descriptions::append(&[], &mut nothing);
        }
        let mut peer = RawPeer::pair_offering(&mut world, "raw", den, offered, &nothing);
        world.run_for(seconds(5));
        let later = peer.hear(&world).into_iter().filter(|it| it.kind == Kind::DEVICE_LIST);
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
    peer.send(Kind::DEVICE_LIST, 0, &payload);
    world.run_for(millis(5));
    let copies = [1, 2].map(|number| world.virtual_source(office, number).unwrap());
    let copy_of = |id: &str| copies.iter().find(|it| it.id == id).unwrap().description.clone();
    assert_eq!([copy_of("wheel"), copy_of("flight stick")], [None, flight_stick().description]);

    let problems = world.trace().select(office, |what| match what {
        Happening::Problem(trouble) => Some(trouble.clone()),
        _ => None,
    });
    let cause = "its button 0x1e is not one that a controller may have";
    assert_eq!(untimed(problems), [Trouble::DescriptionRefused("wheel".into(), cause.into())]);
}

/// The strongest plain rumble that an owner is sent for `device`: by identify, and then by a game
/// that asks for all there is.
fn strongest_rumble(owner: Capabilities, device: DeviceInfo) -> [u16; 2] {
    let mut stage = Stage::strangers(1);
    let (id, list) = (device.id.clone(), list_with([device]));
    let mut payload = list.encode(ListBudget::Handshake);
    if owner.descriptions {
        descriptions::append(&list.devices, &mut payload);
    }
    let mut peer = RawPeer::pair_offering(&mut stage.world, "raw", stage.office, owner, &payload);
    stage.settle();
    let (office, key) = (stage.world.node(stage.office), stage.world.fingerprint(peer.host));
    let mut strongest = |world: &World| {
        let effects = peer.hear(world).into_iter().filter(|it| it.kind == Kind::OUTPUT);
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
    stage.world.finish(office.identify(key, &id)).expect("the device is known");
    let identify = strongest(&stage.world);
    stage.rumble_at((stage.office, 1), u16::MAX, None);
    stage.world.run_for(millis(500));
    [identify, strongest(&stage.world)]
}

#[test]
fn identify_and_rumble_stay_at_a_quarter_for_a_wheel_whose_owner_would_not_tame_them() {
    const QUARTER: u16 = 16_384;
    let model = |ids, device_type, haptic| {
        let mut it = wheel();
        ((it.vendor_id, it.product_id), it.device_type, it.haptic) = (ids, device_type, haptic);
        it
    };
    let (unknown, g29) = ((0x1234, 0x5678), (0x046d, 0xc24f));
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
