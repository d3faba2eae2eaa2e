//! The policies between a node and its devices: effect rendering, the queue for a slow driver, and
//! the keyboard grab.

use std::time::Duration;

use padlink_link::Access;
use padlink_link::grab::{GrabAction, GrabId, GrabPolicy, InputKind};
use padlink_link::ports::RumbleCommand;
use padlink_link::render::DeviceForce;
use padlink_link::wire::device_list::{DeviceInfo, device_type};
use padlink_link::wire::input::{InputState, axis, button};
use padlink_sim::{PadId, PadOutputs, ProblemKind, TraceEvent, gamepad, millis, seconds};

use crate::fixture::{Fixture, keyboard, press, untimed};

/// The device is player 2 and `fixture.pad`, and its game rumbles at full strength without end.
fn rumbling(edit: impl FnOnce(&mut DeviceInfo)) -> Fixture {
    let mut fixture = Fixture::linked(1);
    let mut info = gamepad("device");
    edit(&mut info);
    fixture.pad = fixture.world.plug_device(fixture.den, info);
    fixture.world.run_for(seconds(3));
    let delay = Duration::ZERO;
    let full =
        RumbleCommand::Upload { id: 0, strong: u16::MAX, weak: u16::MAX, delay, length: None };
    fixture.world.rumble(fixture.office, 2, full);
    fixture.world.rumble(fixture.office, 2, RumbleCommand::Play { id: 0, count: 1 });
    fixture
}

#[test]
fn a_long_rumble_outlasts_the_pad_s_own_timeout_and_ends_with_its_consumer() {
    let xbox_pad = (0x045e, 0x028e);
    let dualshock_4 = (0x054c, 0x09cc);
    let dualsense = (0x054c, 0x0ce6);
    for ids in [xbox_pad, dualshock_4, dualsense] {
        let mut fixture = rumbling(|info| (info.vendor_id, info.product_id) = ids);
        for _ in 0..20 {
            fixture.world.run_for(seconds(1));
            assert_eq!(fixture.world.pad_outputs(fixture.pad).motors, [u16::MAX; 2], "{ids:04x?}");
        }
        fixture.world.cut_power(fixture.office);
        fixture.world.run_for(millis(500));
        assert_eq!(fixture.world.pad_outputs(fixture.pad), PadOutputs::default(), "{ids:04x?}");
    }
}

#[test]
fn a_wheel_plays_full_rumble_as_waves_of_at_most_a_quarter_of_its_torque() {
    let mut fixture = rumbling(|info| {
        info.device_type = device_type::DRIVING;
        info.haptic = true;
    });
    fixture.world.run_for(seconds(1));
    let magnitude = |force: DeviceForce| match force {
        DeviceForce::Wave { magnitude, .. } => magnitude,
        _ => panic!("{force:?} is no wave"),
    };
    let total: i16 = fixture.world.pad_outputs(fixture.pad).forces.into_iter().map(magnitude).sum();
    assert!((1..=i16::MAX / 4).contains(&total), "{total}");

    fixture.world.cut_power(fixture.office);
    fixture.world.run_for(millis(500));
    assert_eq!(fixture.world.pad_outputs(fixture.pad), PadOutputs::default());
}

#[test]
fn a_stalled_driver_gets_every_press_and_release_but_only_the_latest_positions() {
    let mut fixture = Fixture::linked(1);
    let shown_before = fixture.shown().len();
    fixture.world.stall_driver(fixture.office, 1);
    for step in 0..20 {
        fixture.world.set_input(fixture.pad, |state| {
            state.buttons.set(button::SOUTH, step % 10 < 5);
            state.axes[axis::LEFT_X] = step;
        });
        fixture.world.run_for(millis(2));
    }
    assert_eq!(fixture.shown().len(), shown_before);

    fixture.world.resume_driver(fixture.office, 1);
    let summary =
        |state: &InputState| (state.buttons.contains(button::SOUTH), state.axes[axis::LEFT_X]);
    let shown: Vec<_> = fixture.shown()[shown_before..].iter().map(summary).collect();
    assert_eq!(shown, [(true, 4), (false, 9), (true, 14), (false, 19)]);
}

/// A keyboard on the owner, behind the grab policy as `padlink-hw` has it.
struct SharedKeyboard {
    fixture: Fixture,
    device: PadId,
    policy: GrabPolicy,
    id: GrabId,
    is_key_down: bool,
    is_grabbed: bool,
}

impl SharedKeyboard {
    fn new() -> Self {
        let mut fixture = Fixture::linked(1);
        fixture.edit_peer(fixture.office, fixture.den, |peer| peer.gamepad_only = false);
        let device = fixture.world.plug_device(fixture.den, keyboard("keys"));
        let mut policy = GrabPolicy::default();
        let id = policy.add_device();
        Self { fixture, device, policy, id, is_key_down: false, is_grabbed: false }
    }

    fn hold(&mut self, keys: &[usize]) {
        let mut state = InputState::default();
        state.buttons = keys.iter().copied().collect();
        self.is_key_down = !keys.is_empty();
        if self.policy.handle_report(self.id, InputKind::Keyboard, &state) {
            self.fixture.world.set_input(self.device, |real| *real = state);
        }
        self.run_for(millis(10));
    }

    fn run_for(&mut self, duration: Duration) {
        let world = &mut self.fixture.world;
        world.run_for(duration);
        let has_consumers = world.trace().select(self.fixture.den, |event| match event {
            TraceEvent::Consumers { id, consumers } if id == "keys" => Some(!consumers.is_empty()),
            _ => None,
        });
        self.policy.set_has_consumers(untimed(has_consumers).pop().unwrap_or(false));
        while let Some(action) = self.policy.poll_action(|_| self.is_key_down) {
            match action {
                GrabAction::Grab(_) => self.is_grabbed = true,
                GrabAction::Release(_) => self.is_grabbed = false,
                GrabAction::SendNeutral(_) => {
                    world.set_input(self.device, |real| *real = InputState::default())
                }
            }
        }
        world.run_for(millis(10));
    }

    /// Each set of keys that the consumer has seen held.
    fn typed(&self) -> Vec<Vec<usize>> {
        let mut typed =
            untimed(self.fixture.world.trace().select(self.fixture.office, |event| match event {
                TraceEvent::PeripheralUpdated(_, state) => Some(state.buttons.iter().collect()),
                _ => None,
            }));
        typed.dedup();
        typed
    }
}

#[test]
fn the_escape_chord_frees_the_keyboard_and_leaves_no_key_down_on_the_consumer() {
    const CTRL_KEYS: [usize; 2] = [0xA2, 0xA3];
    const ESC: usize = 0x1B;
    const A: usize = 0x41;

    let mut keyboard = SharedKeyboard::new();
    keyboard.run_for(seconds(3));
    assert!(keyboard.is_grabbed);
    keyboard.hold(&CTRL_KEYS);
    keyboard.hold(&[CTRL_KEYS[0], CTRL_KEYS[1], ESC]);
    keyboard.hold(&[A]);
    assert!(!keyboard.is_grabbed);
    let typed = keyboard.typed();
    assert!(typed.ends_with(&[CTRL_KEYS.to_vec(), Vec::new()]), "{typed:?}");
}

#[test]
fn a_keyboard_that_its_consumer_refuses_is_given_back_and_its_owner_told() {
    let mut keyboard = SharedKeyboard::new();
    keyboard.run_for(seconds(3));
    let Fixture { den, office, .. } = keyboard.fixture;
    let grabs = [true, false].map(|gamepad_only| {
        keyboard.fixture.edit_peer(office, den, |peer| peer.gamepad_only = gamepad_only);
        keyboard.run_for(millis(5));
        keyboard.is_grabbed
    });
    assert_eq!(grabs, [false, true]);
    assert_eq!(keyboard.fixture.told(den), [Access::NeedsPermission, Access::Allowed]);
}

#[test]
fn a_keyboard_that_was_never_allowed_is_not_grabbed_for_a_moment() {
    let mut fixture = Fixture::linked(1);
    fixture.world.plug_device(fixture.den, keyboard("keys"));
    fixture.world.run_for(seconds(3));
    let is_used = |event: &TraceEvent| match event {
        TraceEvent::Consumers { id, consumers } => id == "keys" && !consumers.is_empty(),
        _ => false,
    };
    assert_eq!(fixture.count(fixture.den, is_used), 0);
}

#[test]
fn a_keyboard_is_released_when_its_consumer_vanishes() {
    let mut keyboard = SharedKeyboard::new();
    keyboard.run_for(seconds(3));
    assert!(keyboard.is_grabbed);
    keyboard.fixture.world.cut_power(keyboard.fixture.office);
    keyboard.run_for(seconds(30));
    assert!(!keyboard.is_grabbed);
}

#[test]
fn a_pad_that_cannot_be_made_is_shown_as_no_player_and_made_once_it_can_be() {
    let mut fixture = Fixture::unpaired(1);
    fixture.world.set_driver_failing(fixture.office, true);
    fixture.world.pair(fixture.office, fixture.den);
    fixture.world.set_input(fixture.pad, press);
    fixture.world.run_for(seconds(60));
    fixture.assert_seats(fixture.office, &[("pad", 0)]);
    assert_eq!(fixture.problems(fixture.office), [ProblemKind::PadFailed]);

    fixture.world.set_driver_failing(fixture.office, false);
    fixture.wait_for_state(seconds(8));
    fixture.world.run_for(seconds(1));
    fixture.assert_seats(fixture.office, &[("pad", 1)]);
}
