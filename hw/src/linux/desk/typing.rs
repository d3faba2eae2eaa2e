//! How a keyboard's or mouse's events become states.

use evdev::{EventSummary, InputEvent, KeyCode, RelativeAxisCode as Rel, SynchronizationCode};
use padlink_link::wire::input::InputState;

use crate::linux::keys::{self, MOUSE_BUTTONS, WHEEL_NOTCH};

/// The chords that give shared keyboards and mice back, and send them away again.
pub const ESCAPE_CHORDS: &str =
    "both Ctrl keys and Esc, or the left, middle and right mouse buttons";

const KEYBOARD_CHORD: [usize; 3] = [0xA2, 0xA3, 0x1B];
const MOUSE_CHORD: [usize; 3] = [0, 1, 2];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Keyboard,
    Mouse {
        /// It reports parts of a notch, and then repeats them in whole notches.
        fine_wheel: bool,
    },
}

/// What one event has completed.
#[derive(Debug, PartialEq)]
pub(super) enum Step {
    Nothing,
    /// A report that differs from the last one, or moves.
    Report,
    /// A report that completes the chord.
    Escape,
}

pub(super) struct Typing {
    kind: Kind,
    state: InputState,
    changed: bool,
    /// The last report had the whole chord down.
    chord_held: bool,
}

impl Typing {
    pub(super) fn new(kind: Kind) -> Self {
        Self { kind, state: InputState::default(), changed: false, chord_held: false }
    }

    pub(super) fn state(&self) -> &InputState {
        &self.state
    }

    pub(super) fn follow(&mut self, event: InputEvent) -> Step {
        if !self.changed {
            (self.state.mouse_raw, self.state.mouse_wheel) = ([0; 2], [0; 2]);
        }
        match event.destructure() {
            // 2 is the kernel's own key repeat.
            EventSummary::Key(_, key, value @ (0 | 1)) => self.press(key, value == 1),
            EventSummary::RelativeAxis(_, axis, distance) => self.travel(axis, distance),
            EventSummary::Synchronization(_, SynchronizationCode::SYN_REPORT, _)
                if self.changed =>
            {
                return self.end_report();
            }
            _ => {}
        }
        Step::Nothing
    }

    /// The events of one report happen at once, so the chord is judged only when all have come.
    fn end_report(&mut self) -> Step {
        let chord = if self.kind == Kind::Keyboard { KEYBOARD_CHORD } else { MOUSE_CHORD };
        let was_held = self.chord_held;
        self.chord_held = chord.iter().all(|button| self.state.buttons.contains(*button));
        self.changed = false;
        if self.chord_held && !was_held { Step::Escape } else { Step::Report }
    }

    fn press(&mut self, key: KeyCode, down: bool) {
        let button = match self.kind {
            Kind::Keyboard => keys::keyboard().find(|it| it.0 == key).map(|it| it.1),
            Kind::Mouse { .. } => MOUSE_BUTTONS.iter().position(|it| *it == key),
        };
        let Some(button) = button else { return };
        self.state.buttons.set(button, down);
        self.changed = true;
    }

    fn travel(&mut self, axis: Rel, distance: i32) {
        let Kind::Mouse { fine_wheel } = self.kind else { return };
        let (state, notches) = (&mut self.state, distance.saturating_mul(WHEEL_NOTCH));
        let (total, distance) = match axis {
            Rel::REL_X => (&mut state.mouse_raw[0], distance),
            Rel::REL_Y => (&mut state.mouse_raw[1], distance),
            Rel::REL_WHEEL_HI_RES => (&mut state.mouse_wheel[0], distance),
            Rel::REL_HWHEEL_HI_RES => (&mut state.mouse_wheel[1], distance),
            Rel::REL_WHEEL if !fine_wheel => (&mut state.mouse_wheel[0], notches),
            Rel::REL_HWHEEL if !fine_wheel => (&mut state.mouse_wheel[1], notches),
            _ => return,
        };
        *total = total.saturating_add(distance);
        self.changed = true;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SYN: (u16, u16, i32) = (0, 0, 0);

    fn last_step(typing: &mut Typing, events: &[(u16, u16, i32)]) -> Step {
        let events = events.iter().map(|&(kind, code, value)| InputEvent::new(kind, code, value));
        events.fold(Step::Nothing, |_, event| typing.follow(event))
    }

    #[test]
    fn a_key_is_reported_once_however_long_it_repeats() {
        let mut keyboard = Typing::new(Kind::Keyboard);
        assert_eq!(last_step(&mut keyboard, &[(1, 30, 1), SYN]), Step::Report);
        assert_eq!(last_step(&mut keyboard, &[(1, 30, 2), SYN]), Step::Nothing);
        assert_eq!(keyboard.state().buttons.iter().collect::<Vec<_>>(), [0x41]);
    }

    #[test]
    fn a_notch_counts_once_on_either_kind_of_wheel_and_in_one_report_only() {
        for (fine_wheel, events) in [(false, &[(2, 8, 1)][..]), (true, &[(2, 8, 1), (2, 11, 120)])]
        {
            let mut mouse = Typing::new(Kind::Mouse { fine_wheel });
            last_step(&mut mouse, &[events, &[SYN]].concat());
            assert_eq!(mouse.state().mouse_wheel, [120, 0]);
            last_step(&mut mouse, &[(2, 1, -4), SYN]);
            assert_eq!((mouse.state().mouse_wheel, mouse.state().mouse_raw), ([0, 0], [0, -4]));
        }
    }

    #[test]
    fn the_chord_works_in_any_order_and_only_once_while_it_is_held() {
        let mut keyboard = Typing::new(Kind::Keyboard);
        assert_eq!(last_step(&mut keyboard, &[(1, 1, 1), (1, 97, 1), SYN]), Step::Report);
        assert_eq!(last_step(&mut keyboard, &[(1, 29, 1), SYN]), Step::Escape);
        assert_eq!(last_step(&mut keyboard, &[(1, 30, 1), SYN]), Step::Report);
        assert_eq!(last_step(&mut keyboard, &[(1, 1, 0), SYN, (1, 1, 1), SYN]), Step::Escape);
    }
}
