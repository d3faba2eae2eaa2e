//! Tells a pad that is being played from one that lies untouched.

use crate::limits::{STICK_DRIFT, STICK_FLICKER};
use crate::wire::input::{InputState, axis};

/// Whether nothing is held or deflected, so that a game would not notice the state going neutral.
pub(crate) fn is_at_rest(state: &InputState) -> bool {
    let near_rest = |(&value, rest): (&u16, u16)| match rest {
        axis::CENTER => value.abs_diff(rest) <= STICK_DRIFT,
        _ => value == rest,
    };
    let untouched = state
        .touchpads
        .iter()
        .all(|pad| !pad.clicked && pad.fingers.iter().all(|finger| !finger.down));
    if !untouched || !state.axes.iter().zip(axis::NEUTRAL).all(near_rest) {
        return false;
    }
    let idle = InputState {
        axes: state.axes,
        battery: state.battery,
        touchpads: state.touchpads.clone(),
        sensor_us: state.sensor_us,
        own_button_16: state.own_button_16,
        ..InputState::default()
    };
    *state == idle
}

/// Whether the only change is that of an untouched stick between two neighbouring values.
pub(crate) fn is_flicker(old: &InputState, new: &InputState) -> bool {
    let is_near = |(old, new): (&u16, &u16)| old.abs_diff(*new) <= STICK_FLICKER;
    old.axes.iter().zip(&new.axes).all(is_near)
        && old.battery == new.battery
        && is_at_rest(old)
        && is_at_rest(new)
}

/// Whether something other than a button or a hat has gone down or up: a finger, a note or a tag.
pub(crate) fn has_other_edge(old: &InputState, new: &InputState) -> bool {
    fn fingers(state: &InputState) -> impl Iterator<Item = bool> {
        state.touchpads.iter().flat_map(|pad| &pad.fingers).map(|finger| finger.down)
    }
    let notes = |state: &InputState| state.midi.as_ref().map(|midi| midi.notes);
    !fingers(old).eq(fingers(new))
        || notes(old) != notes(new)
        || old.nfc != new.nfc
        || old.analog_keys.len() != new.analog_keys.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rests(change: impl FnOnce(&mut InputState)) -> bool {
        let mut state = InputState::default();
        change(&mut state);
        is_at_rest(&state)
    }

    #[test]
    fn drift_and_battery_are_rest() {
        assert!(rests(|state| state.axes[axis::LEFT_X] += STICK_DRIFT));
        assert!(rests(|state| state.battery.percent = Some(80)));
    }

    #[test]
    fn anything_held_is_not() {
        assert!(!rests(|state| state.axes[axis::LEFT_X] += STICK_DRIFT + 1));
        assert!(!rests(|state| state.axes[axis::LEFT_TRIGGER] = 1));
        assert!(!rests(|state| state.buttons.set(200, true)));
        assert!(!rests(|state| state.povs[0] = Some(0)));
        assert!(!rests(|state| state.gyro = Some([0.0, 1.0, 0.0])));
    }
}
