//! Decides when shared keyboards and mice are grabbed.
//!
//! What is typed goes either to this computer's programs or to the consumer, never to both. A
//! *grab* takes a device away from the local programs. The rules are:
//!
//! - A device is grabbed only while a consumer uses it.
//! - A device is not grabbed while one of its keys is down, because the local programs would never
//!   see that key come up.
//! - Either of the [`ESCAPE_CHORDS`] releases every device, and the next chord grabs them again.
//! - Only a grabbed device's input is forwarded, and never the report that completes a chord.
//! - After a release the consumer gets a neutral state, so that no key stays down there.
//!
//! [`GrabPolicy`] holds these rules and does no I/O. `padlink-hw` drives it with real devices.

use std::collections::BTreeMap;

use crate::wire::input::InputState;

/// The escape chords, in words for the user.
pub const ESCAPE_CHORDS: &str =
    "both Ctrl keys and Esc, or the left, middle and right mouse buttons";

/// The virtual-key codes of left Ctrl, right Ctrl and Esc.
const KEYBOARD_CHORD: [usize; 3] = [0xA2, 0xA3, 0x1B];
/// The left, middle and right buttons.
const MOUSE_CHORD: [usize; 3] = [0, 1, 2];

/// Which of a computer's shared keyboards and mice should be grabbed, and what to forward.
///
/// Tell it about devices, consumers and reports as they come. After each batch of those, call
/// [`GrabPolicy::poll_action`] until it returns `None`.
#[derive(Debug, Default)]
pub struct GrabPolicy {
    has_consumers: bool,
    /// The user has taken the devices back with an escape chord.
    is_escaped: bool,
    devices: BTreeMap<GrabId, Device>,
    next_id: u64,
}

/// Names one device that can be grabbed. A keyboard with a built-in trackpad is one such device.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct GrabId(u64);

/// Which function of a device a report comes from. Each has its own escape chord.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum InputKind {
    /// The report's buttons are virtual-key codes.
    Keyboard,
    /// The report's buttons are a mouse's.
    Mouse,
    /// Media keys, a touchpad or a pen. These have no chord, and follow those of the others.
    Other,
}

/// Something for the caller to do. It must carry out every one, so the list is exhaustive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GrabAction {
    /// Take the device from the local programs, or else call [`GrabPolicy::handle_grab_failed`].
    Grab(GrabId),
    /// Give the device back to the local programs.
    Release(GrabId),
    /// Send the consumer a state of the device with nothing pressed.
    SendNeutral(GrabId),
}

#[derive(Debug, Default)]
struct Device {
    phase: Phase,
    is_unused: bool,
    is_keyboard_chord_held: bool,
    is_mouse_chord_held: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Phase {
    /// The local programs get its input.
    #[default]
    Local,
    /// Still local, because a grab has just failed. The next round of polling tries again.
    GrabFailed,
    Grabbed,
    /// Still grabbed, but no longer forwarded. [`GrabAction::Release`] is due.
    Releasing,
    /// Local again. [`GrabAction::SendNeutral`] is due.
    Released,
}

impl GrabPolicy {
    /// Adds a device, which starts out local.
    pub fn add_device(&mut self) -> GrabId {
        let id = GrabId(self.next_id);
        self.next_id += 1;
        self.devices.insert(id, Device::default());
        id
    }

    /// Forgets a device that was unplugged.
    pub fn remove_device(&mut self, id: GrabId) {
        self.devices.remove(&id);
    }

    /// Says whether another computer is receiving this one's devices.
    pub fn set_has_consumers(&mut self, has_consumers: bool) {
        self.has_consumers = has_consumers;
        self.release_if_unwanted();
    }

    /// Says whether this device is one that no consumer uses, though some may use others.
    pub fn set_unused(&mut self, id: GrabId, is_unused: bool) {
        let Some(device) = self.devices.get_mut(&id) else { return };
        device.is_unused = is_unused;
        if is_unused && device.phase == Phase::Grabbed {
            device.phase = Phase::Releasing;
        }
    }

    /// Takes one whole report, also from a device that is local, and returns whether to forward it
    /// to the consumer. It does not allocate.
    #[must_use]
    pub fn handle_report(&mut self, id: GrabId, kind: InputKind, state: &InputState) -> bool {
        let Some(device) = self.devices.get_mut(&id) else { return false };
        if device.completes_chord(kind, state) {
            self.is_escaped = !self.is_escaped;
            self.release_if_unwanted();
            return false;
        }
        device.phase == Phase::Grabbed
    }

    /// Says that the last [`GrabAction::Grab`] failed, as it does if another program holds the
    /// device.
    pub fn handle_grab_failed(&mut self, id: GrabId) {
        if let Some(device) = self.devices.get_mut(&id) {
            device.phase = Phase::GrabFailed;
        }
    }

    /// The next thing to do, if any.
    ///
    /// `is_key_down` says whether any key or button of a device is down right now, including those
    /// that no report carries. It is called only just before a grab.
    pub fn poll_action(
        &mut self,
        mut is_key_down: impl FnMut(GrabId) -> bool,
    ) -> Option<GrabAction> {
        // Every release comes before any send, so that a slow send cannot keep the user locked out.
        if let Some(id) = self.advance_one(Phase::Releasing, Phase::Released) {
            return Some(GrabAction::Release(id));
        }
        if let Some(id) = self.advance_one(Phase::Released, Phase::Local) {
            return Some(GrabAction::SendNeutral(id));
        }
        if self.wants_grab() {
            for (&id, device) in &mut self.devices {
                if device.phase == Phase::Local && !device.is_unused && !is_key_down(id) {
                    device.phase = Phase::Grabbed;
                    return Some(GrabAction::Grab(id));
                }
            }
        }
        self.advance_all(Phase::GrabFailed, Phase::Local);
        None
    }

    fn wants_grab(&self) -> bool {
        self.has_consumers && !self.is_escaped
    }

    fn release_if_unwanted(&mut self) {
        if !self.wants_grab() {
            self.advance_all(Phase::Grabbed, Phase::Releasing);
        }
    }

    /// Moves the first device that is in the phase `from` to the phase `to`, and returns its id.
    fn advance_one(&mut self, from: Phase, to: Phase) -> Option<GrabId> {
        let (&id, device) = self.devices.iter_mut().find(|(_, device)| device.phase == from)?;
        device.phase = to;
        Some(id)
    }

    fn advance_all(&mut self, from: Phase, to: Phase) {
        for device in self.devices.values_mut().filter(|device| device.phase == from) {
            device.phase = to;
        }
    }
}

impl Device {
    /// Whether `state` has the whole chord down, and the report before it did not.
    fn completes_chord(&mut self, kind: InputKind, state: &InputState) -> bool {
        let (chord, is_held) = match kind {
            InputKind::Keyboard => (KEYBOARD_CHORD, &mut self.is_keyboard_chord_held),
            InputKind::Mouse => (MOUSE_CHORD, &mut self.is_mouse_chord_held),
            InputKind::Other => return false,
        };
        let was_held = *is_held;
        *is_held = chord.iter().all(|&button| state.buttons.contains(button));
        *is_held && !was_held
    }
}

#[cfg(test)]
mod tests {
    use super::GrabAction::{Grab, Release, SendNeutral};
    use super::*;

    const LEFT_CTRL: usize = 0xA2;
    const RIGHT_CTRL: usize = 0xA3;
    const ESC: usize = 0x1B;
    const A: usize = 0x41;

    fn holding(buttons: &[usize]) -> InputState {
        InputState { buttons: buttons.iter().copied().collect(), ..InputState::default() }
    }

    /// Reports that a keyboard has exactly these keys down, and returns whether that is forwarded.
    fn press(policy: &mut GrabPolicy, id: GrabId, keys: &[usize]) -> bool {
        policy.handle_report(id, InputKind::Keyboard, &holding(keys))
    }

    /// All the actions that are due while no key is down.
    fn actions(policy: &mut GrabPolicy) -> Vec<GrabAction> {
        std::iter::from_fn(|| policy.poll_action(|_| false)).collect()
    }

    fn with_grabbed_devices<const N: usize>() -> (GrabPolicy, [GrabId; N]) {
        let mut policy = GrabPolicy::default();
        let ids = std::array::from_fn(|_| policy.add_device());
        policy.set_has_consumers(true);
        assert_eq!(actions(&mut policy), ids.map(Grab));
        (policy, ids)
    }

    #[test]
    fn a_device_is_grabbed_and_forwarded_only_once_it_has_a_consumer() {
        let mut policy = GrabPolicy::default();
        let keyboard = policy.add_device();
        assert_eq!(actions(&mut policy), []);
        assert!(!press(&mut policy, keyboard, &[A]));

        policy.set_has_consumers(true);
        assert!(!press(&mut policy, keyboard, &[]), "the local programs got this report");
        assert_eq!(actions(&mut policy), [Grab(keyboard)]);
        assert!(press(&mut policy, keyboard, &[A]));
    }

    #[test]
    fn a_key_that_is_down_delays_the_grab_of_its_own_device_only() {
        let mut policy = GrabPolicy::default();
        let keyboard = policy.add_device();
        let mouse = policy.add_device();
        policy.set_has_consumers(true);
        assert_eq!(policy.poll_action(|id| id == keyboard), Some(Grab(mouse)));
        assert_eq!(policy.poll_action(|id| id == keyboard), None);
        assert_eq!(actions(&mut policy), [Grab(keyboard)]);
    }

    #[test]
    fn key_states_are_not_read_while_nothing_is_waiting_for_a_grab() {
        let (mut policy, [_]) = with_grabbed_devices();
        assert_eq!(policy.poll_action(|_| panic!("that is a system call for each report")), None);
    }

    #[test]
    fn when_the_last_consumer_leaves_every_device_is_released_before_anything_is_sent() {
        let (mut policy, [keyboard, mouse]) = with_grabbed_devices();
        policy.set_has_consumers(false);
        let expected =
            [Release(keyboard), Release(mouse), SendNeutral(keyboard), SendNeutral(mouse)];
        assert_eq!(actions(&mut policy), expected);
    }

    #[test]
    fn the_chord_works_in_any_order_and_only_once_while_it_is_held() {
        let (mut policy, [keyboard]) = with_grabbed_devices();
        assert!(press(&mut policy, keyboard, &[ESC, RIGHT_CTRL]));
        assert!(!press(&mut policy, keyboard, &[ESC, RIGHT_CTRL, LEFT_CTRL]));
        assert_eq!(actions(&mut policy), [Release(keyboard), SendNeutral(keyboard)]);

        assert!(!press(&mut policy, keyboard, &[ESC, RIGHT_CTRL, LEFT_CTRL, A]));
        assert_eq!(actions(&mut policy), []);

        assert!(!press(&mut policy, keyboard, &[RIGHT_CTRL, LEFT_CTRL, A]));
        assert!(!press(&mut policy, keyboard, &[ESC, RIGHT_CTRL, LEFT_CTRL, A]));
        assert_eq!(actions(&mut policy), [Grab(keyboard)]);
    }

    #[test]
    fn the_mouse_chord_releases_the_keyboard_too_and_stops_its_input_at_once() {
        let (mut policy, [keyboard, mouse]) = with_grabbed_devices();
        assert!(press(&mut policy, keyboard, &MOUSE_CHORD), "on a keyboard these are no chord");
        assert!(!policy.handle_report(mouse, InputKind::Mouse, &holding(&MOUSE_CHORD)));
        assert!(!press(&mut policy, keyboard, &[A]));
        assert!(actions(&mut policy).contains(&Release(keyboard)));
    }

    #[test]
    fn an_escape_outlasts_a_change_of_consumer_and_covers_new_devices() {
        let (mut policy, [keyboard]) = with_grabbed_devices();
        press(&mut policy, keyboard, &KEYBOARD_CHORD);
        actions(&mut policy);
        policy.set_has_consumers(false);
        policy.set_has_consumers(true);
        policy.add_device();
        assert_eq!(actions(&mut policy), []);
    }

    #[test]
    fn two_chords_in_one_batch_still_clear_the_consumer_s_keys() {
        let (mut policy, [keyboard]) = with_grabbed_devices();
        for keys in [&KEYBOARD_CHORD[..], &[], &KEYBOARD_CHORD, &[]] {
            assert!(!press(&mut policy, keyboard, keys));
        }
        let expected = [Release(keyboard), SendNeutral(keyboard), Grab(keyboard)];
        assert_eq!(actions(&mut policy), expected);
    }

    #[test]
    fn a_failed_grab_forwards_nothing_and_is_tried_again_in_the_next_round() {
        let mut policy = GrabPolicy::default();
        let keyboard = policy.add_device();
        policy.set_has_consumers(true);
        assert_eq!(policy.poll_action(|_| false), Some(Grab(keyboard)));
        policy.handle_grab_failed(keyboard);
        assert_eq!(policy.poll_action(|_| false), None);
        assert!(!press(&mut policy, keyboard, &[A]));
        assert_eq!(actions(&mut policy), [Grab(keyboard)]);
    }

    #[test]
    fn a_removed_device_is_never_named_again() {
        let (mut policy, [keyboard]) = with_grabbed_devices();
        policy.set_has_consumers(false);
        policy.remove_device(keyboard);
        assert_eq!(actions(&mut policy), []);
        assert!(!press(&mut policy, keyboard, &[A]));
        assert_ne!(policy.add_device(), keyboard);
    }

    #[test]
    fn a_device_that_no_consumer_uses_stays_local_while_another_is_grabbed() {
        let mut policy = GrabPolicy::default();
        let [keyboard, mouse] = [(); 2].map(|()| policy.add_device());
        policy.set_has_consumers(true);
        policy.set_unused(keyboard, true);
        assert_eq!(actions(&mut policy), [Grab(mouse)]);

        policy.set_unused(keyboard, false);
        policy.set_unused(mouse, true);
        assert_eq!(actions(&mut policy), [Release(mouse), SendNeutral(mouse), Grab(keyboard)]);
    }
}
