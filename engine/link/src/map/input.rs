//! Applies a map to a controller's state. This is on the input path, and allocates nothing.

use super::control::Part;
use super::{Control, PadMap, Percent};
use crate::controller::{AxisRest, Rest};
use crate::wire::input::{InputState, axis, button, hat};

/// A trigger that is swapped with a button presses it from a quarter of its travel.
const PRESSED_FROM: u16 = u16::MAX / 4;
/// An axis that rests here is a stick or a wheel. Any other is a trigger or a pedal.
const NEAR_CENTRE: std::ops::Range<u16> = 0x4000..0xc000;
const STICKS: [[usize; 2]; 2] = [[axis::LEFT_X, axis::LEFT_Y], [axis::RIGHT_X, axis::RIGHT_Y]];

impl PadMap {
    /// What a game sees of a controller that is in `state`, and whose controls rest at `rest`.
    pub fn apply(&self, is_gamepad: bool, rest: &Rest, state: &InputState) -> InputState {
        let mut levels = Levels::of(state);
        for control in self.blocked.iter().filter(|control| control.is_found_on(is_gamepad)) {
            levels.release(*control, rest);
        }
        self.apply_dead_zones(is_gamepad, rest, &mut levels.state);
        for axis in self.inverted_on(is_gamepad) {
            levels.set(axis, mirror(levels.get(axis)));
        }
        for [one, other] in self.swapped_on(is_gamepad) {
            let level = levels.get(one);
            levels.set(one, levels.get(other));
            levels.set(other, level);
        }
        levels.into_state()
    }

    /// Where the controls rest that the game sees.
    pub(crate) fn apply_to_rest(&self, is_gamepad: bool, rest: &Rest) -> Rest {
        let mut mapped = rest.clone();
        for Control(part) in self.inverted_on(is_gamepad) {
            if let Part::Axis(index) = part {
                let (AxisRest::Returns(value) | AxisRest::Stays(value)) = &mut mapped.axes[index];
                *value = mirror(*value);
            }
        }
        for controls in self.swapped_on(is_gamepad) {
            match controls.map(|control| control.0) {
                [Part::Axis(one), Part::Axis(other)] => mapped.axes.swap(one, other),
                [Part::Button(one), Part::Button(other)] => {
                    mapped.latched.set(one, rest.latched.contains(other));
                    mapped.latched.set(other, rest.latched.contains(one));
                }
                _ => {}
            }
        }
        mapped
    }

    fn inverted_on(&self, is_gamepad: bool) -> impl Iterator<Item = Control> {
        let axes = self.inverted.iter().map(|axis| axis.control());
        axes.filter(move |axis| axis.is_found_on(is_gamepad))
    }

    fn swapped_on(&self, is_gamepad: bool) -> impl Iterator<Item = [Control; 2]> {
        let pairs = self.swapped.iter().map(|swap| swap.controls());
        pairs.filter(move |pair| pair.iter().all(|control| control.is_found_on(is_gamepad)))
    }

    fn apply_dead_zones(&self, is_gamepad: bool, rest: &Rest, state: &mut InputState) {
        if is_gamepad {
            for [x, y] in STICKS {
                [state.axes[x], state.axes[y]] =
                    stick_beyond(self.dead_zone, [state.axes[x], state.axes[y]]);
            }
            for trigger in [axis::LEFT_TRIGGER, axis::RIGHT_TRIGGER] {
                state.axes[trigger] = axis_beyond(self.trigger_dead_zone, 0, state.axes[trigger]);
            }
            return;
        }
        for (index, (value, rest)) in state.all_axes().into_iter().zip(rest.axes).enumerate() {
            // A lever has no rest to drift from.
            let AxisRest::Returns(rest) = rest else { continue };
            let zone =
                if NEAR_CENTRE.contains(&rest) { self.dead_zone } else { self.trigger_dead_zone };
            state.set_axis(index, axis_beyond(zone, rest, value));
        }
    }
}

/// A state in which every control is read and set as a level from 0 to 65535.
struct Levels {
    state: InputState,
    /// Kept apart until the end, since a hat cannot hold opposite directions in mid-swap.
    dpad: [bool; 4],
}

impl Levels {
    fn of(state: &InputState) -> Self {
        Self { state: state.clone(), dpad: hat::to_dpad(state.povs[0]) }
    }

    fn into_state(mut self) -> InputState {
        if self.dpad != hat::to_dpad(self.state.povs[0]) {
            self.state.povs[0] = hat::from_dpad(self.dpad);
        }
        self.state
    }

    fn get(&self, Control(part): Control) -> u16 {
        let state = &self.state;
        let is_pressed = match part {
            Part::Stick(index) | Part::Trigger(index) | Part::Axis(index) => {
                return state.all_axes()[index];
            }
            Part::GamepadButton(button::TOUCHPAD) if self.is_touchpad_click(part) => {
                state.buttons.contains(button::TOUCHPAD)
                    || state.touchpads.first().is_some_and(|touchpad| touchpad.clicked)
            }
            Part::GamepadButton(index) | Part::Button(index) => state.buttons.contains(index),
            Part::Dpad(way) => self.dpad[way],
            Part::Motion => false,
        };
        if is_pressed { u16::MAX } else { 0 }
    }

    fn set(&mut self, Control(part): Control, level: u16) {
        let is_pressed = level >= PRESSED_FROM;
        match part {
            Part::Stick(index) | Part::Trigger(index) | Part::Axis(index) => {
                self.state.set_axis(index, level);
            }
            Part::GamepadButton(index) | Part::Button(index) => {
                self.state.buttons.set(index, is_pressed);
            }
            Part::Dpad(way) => self.dpad[way] = is_pressed,
            Part::Motion => {}
        }
        if self.is_touchpad_click(part)
            && let Some(touchpad) = self.state.touchpads.first_mut()
        {
            touchpad.clicked = is_pressed;
        }
    }

    fn release(&mut self, control: Control, rest: &Rest) {
        match control.0 {
            Part::Stick(index) | Part::Trigger(index) | Part::Axis(index) => {
                self.set(control, rest.axes[index].untouched());
            }
            Part::Motion => self.state = self.state.without_motion(),
            _ => self.set(control, 0),
        }
        if self.is_touchpad_click(control.0) {
            let fingers = self.state.touchpads.iter_mut().flat_map(|pad| &mut pad.fingers);
            fingers.for_each(|finger| *finger = Default::default());
        }
    }

    /// A state has that click twice: as a button, and in the touchpad.
    fn is_touchpad_click(&self, part: Part) -> bool {
        part == Part::GamepadButton(button::TOUCHPAD) && !self.state.own_button_16
    }
}

/// The same deflection the other way. The centre and both ends are exact.
fn mirror(value: u16) -> u16 {
    match value {
        0 => u16::MAX,
        u16::MAX => 0,
        _ => value.wrapping_neg(),
    }
}

/// A stick's position with a round dead zone, which keeps its direction.
fn stick_beyond(zone: Percent, position: [u16; 2]) -> [u16; 2] {
    if zone == Percent::NONE {
        return position;
    }
    let centre = f32::from(axis::CENTER);
    let [x, y] = position.map(|value| (f32::from(value) - centre) / centre);
    let scale = scale_beyond(zone, (x * x + y * y).sqrt());
    [x, y].map(|deflection| to_level(centre + deflection * scale * centre))
}

/// One axis's position with a dead zone around `rest`.
fn axis_beyond(zone: Percent, rest: u16, position: u16) -> u16 {
    if zone == Percent::NONE || position == rest {
        return position;
    }
    let travel = f32::from(if position > rest { u16::MAX - rest } else { rest });
    let offset = f32::from(position) - f32::from(rest);
    to_level(f32::from(rest) + offset * scale_beyond(zone, offset.abs() / travel))
}

/// What to multiply a deflection by, so that the edge of the zone is 0 and full deflection stays 1.
fn scale_beyond(zone: Percent, deflection: f32) -> f32 {
    let edge = zone.fraction();
    if deflection <= edge || zone == Percent::ALL {
        return 0.0;
    }
    // A stick with a square gate reaches beyond 1 in its corners, and is left alone there.
    ((deflection - edge) / (1.0 - edge) / deflection).min(1.0)
}

#[expect(clippy::cast_possible_truncation, reason = "it saturates, as an axis does at its end")]
fn to_level(position: f32) -> u16 {
    position.round() as u16
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::wire::input::Touchpad;

    fn mapped(map: &PadMap, is_gamepad: bool, set: impl FnOnce(&mut InputState)) -> InputState {
        let mut state = InputState::default();
        set(&mut state);
        map.apply(is_gamepad, &Rest::default(), &state)
    }

    fn blocking(controls: &[&str]) -> PadMap {
        let blocked = controls.iter().map(|control| control.parse().unwrap()).collect();
        PadMap { blocked, ..PadMap::default() }
    }

    #[test]
    fn a_dead_zone_hides_drift_and_keeps_direction_and_full_deflection() {
        let beyond = |position| stick_beyond(Percent(20), position);
        assert_eq!(beyond([38_000, 32_768]), [32_768; 2]);
        assert_eq!(beyond([52_429, 32_768]), [49_152, 32_768]);
        for end in [[65_535, 32_768], [32_768, 0], [0, 0], [65_535, 65_535]] {
            assert_eq!(beyond(end), end);
        }
        assert_eq!(stick_beyond(Percent::ALL, [0, 0]), [32_768; 2]);
    }

    #[test]
    fn a_pedal_s_dead_zone_is_at_the_end_where_it_rests() {
        let beyond = |position| axis_beyond(Percent(10), u16::MAX, position);
        assert_eq!([60_000, 0].map(beyond), [u16::MAX, 0]);
    }

    #[test]
    fn an_inverted_stick_still_rests_at_the_centre_and_reaches_both_ends() {
        assert_eq!([0, 1, 32_768, 40_000, 65_535].map(mirror), [65_535, 65_535, 32_768, 25_536, 0]);
    }

    #[test]
    fn a_trigger_a_button_and_the_dpad_can_stand_in_for_each_other() {
        let swaps = ["left_trigger=left_shoulder", "dpad_up=dpad_down"];
        let swapped = swaps.iter().map(|swap| swap.parse().unwrap()).collect();
        let state = mapped(&PadMap { swapped, ..PadMap::default() }, true, |state| {
            state.axes[axis::LEFT_TRIGGER] = 20_000;
            state.povs[0] = Some(hat::UP_LEFT);
        });
        assert_eq!(Vec::from_iter(state.buttons.iter()), [button::LEFT_SHOULDER]);
        assert_eq!((state.axes[axis::LEFT_TRIGGER], state.povs[0]), (0, Some(hat::DOWN_LEFT)));
    }

    #[test]
    fn a_blocked_touchpad_is_not_clicked_by_either_route() {
        let state = mapped(&blocking(&["touchpad"]), true, |state| {
            state.buttons.set(button::TOUCHPAD, true);
            state.touchpads.push(Touchpad { clicked: true, ..Touchpad::default() });
        });
        assert!(state.buttons.is_empty() && !state.touchpads[0].clicked);
    }

    #[test]
    fn a_gamepad_s_names_leave_a_wheel_s_buttons_alone() {
        let held = |is_gamepad| {
            let press = |state: &mut InputState| state.buttons = [3, 10].into_iter().collect();
            let state = mapped(&blocking(&["guide", "button_3"]), is_gamepad, press);
            Vec::from_iter(state.buttons.iter())
        };
        assert_eq!([held(true), held(false)], [[3], [10]]);
    }
}
