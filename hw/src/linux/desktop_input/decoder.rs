//! How the events of one function of a device become states.

use evdev::{
    Device, EventSummary, InputEvent, KeyCode, RelativeAxisCode as Rel, SynchronizationCode,
};
use padlink_link::grab::InputKind;
use padlink_link::wire::input::InputState;

use super::pen::PenDecoder;
use super::probe::Kind;
use super::touchpad::TouchpadDecoder;
use crate::linux::keys::{self, MOUSE_BUTTONS, WHEEL_NOTCH};
use crate::linux::named_inputs::MEDIA_KEYS;

pub(super) struct Decoder {
    controls: Controls,
    state: InputState,
    /// The report that is being read has changed a key, or has movement.
    changed: bool,
}

enum Controls {
    Keyboard,
    MediaKeys,
    Mouse {
        /// It reports parts of a notch, and then repeats them in whole notches.
        fine_wheel: bool,
    },
    Touchpad(TouchpadDecoder),
    Pen(PenDecoder),
}

impl Decoder {
    pub(super) fn new(kind: Kind, device: &Device) -> Self {
        let mut state = InputState::default();
        let controls = match kind {
            Kind::Keyboard => Controls::Keyboard,
            Kind::MediaKeys => Controls::MediaKeys,
            Kind::Mouse => {
                let axes = device.supported_relative_axes();
                Controls::Mouse {
                    fine_wheel: axes.is_some_and(|axes| axes.contains(Rel::REL_WHEEL_HI_RES)),
                }
            }
            Kind::Touchpad => Controls::Touchpad(TouchpadDecoder::new(device, &mut state)),
            Kind::Pen => Controls::Pen(PenDecoder::new(device, &mut state)),
        };
        Self { controls, state, changed: false }
    }

    pub(super) fn input_kind(&self) -> InputKind {
        match self.controls {
            Controls::Keyboard => InputKind::Keyboard,
            Controls::Mouse { .. } => InputKind::Mouse,
            Controls::MediaKeys | Controls::Touchpad(_) | Controls::Pen(_) => InputKind::Other,
        }
    }

    /// Returns the state if `event` completes a report with something new in it.
    pub(super) fn handle_event(&mut self, event: InputEvent) -> Option<&InputState> {
        if !self.changed {
            self.state.mouse_raw = [0; 2];
            self.state.mouse_wheel = [0; 2];
        }
        self.changed |= match event.destructure() {
            // 2 is the kernel's own key repeat.
            EventSummary::Key(_, key, value @ (0 | 1)) => self.press(key, value == 1),
            EventSummary::RelativeAxis(_, axis, distance) => self.travel(axis, distance),
            EventSummary::AbsoluteAxis(_, axis, value) => match &mut self.controls {
                Controls::Touchpad(touchpad) => touchpad.slide(axis, value, &mut self.state),
                Controls::Pen(pen) => pen.slide(axis, value, &mut self.state),
                _ => false,
            },
            EventSummary::Synchronization(_, SynchronizationCode::SYN_REPORT, _) => {
                return std::mem::take(&mut self.changed).then_some(&self.state);
            }
            _ => false,
        };
        None
    }

    /// Returns whether it is a key that is shared.
    fn press(&mut self, key: KeyCode, down: bool) -> bool {
        let button = match &mut self.controls {
            Controls::Keyboard => keys::keyboard().find(|it| it.0 == key).map(|it| it.1),
            Controls::MediaKeys => MEDIA_KEYS.button_of(key),
            Controls::Mouse { .. } => MOUSE_BUTTONS.iter().position(|it| *it == key),
            Controls::Touchpad(touchpad) => return touchpad.press(key, down, &mut self.state),
            Controls::Pen(pen) => return pen.press(key, down, &mut self.state),
        };
        let Some(button) = button else { return false };
        self.state.buttons.set(button, down);
        true
    }

    /// Returns whether it is an axis that is shared.
    fn travel(&mut self, axis: Rel, distance: i32) -> bool {
        let Controls::Mouse { fine_wheel } = self.controls else { return false };
        let state = &mut self.state;
        let notches = distance.saturating_mul(WHEEL_NOTCH);
        let (total, distance) = match axis {
            Rel::REL_X => (&mut state.mouse_raw[0], distance),
            Rel::REL_Y => (&mut state.mouse_raw[1], distance),
            Rel::REL_WHEEL_HI_RES => (&mut state.mouse_wheel[0], distance),
            Rel::REL_HWHEEL_HI_RES => (&mut state.mouse_wheel[1], distance),
            Rel::REL_WHEEL if !fine_wheel => (&mut state.mouse_wheel[0], notches),
            Rel::REL_HWHEEL if !fine_wheel => (&mut state.mouse_wheel[1], notches),
            _ => return false,
        };
        *total = total.saturating_add(distance);
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SYN: (u16, u16, i32) = (0, 0, 0);

    fn decoder_of(controls: Controls) -> Decoder {
        Decoder { controls, state: InputState::default(), changed: false }
    }

    /// The state that the last of these events completes.
    fn decode(decoder: &mut Decoder, events: &[(u16, u16, i32)]) -> Option<InputState> {
        let events = events.iter().map(|&(kind, code, value)| InputEvent::new(kind, code, value));
        events.fold(None, |_, event| decoder.handle_event(event).cloned())
    }

    #[test]
    fn a_key_is_reported_once_however_long_it_repeats() {
        let mut keyboard = decoder_of(Controls::Keyboard);
        let state = decode(&mut keyboard, &[(1, 30, 1), SYN]).unwrap();
        assert_eq!(state.buttons.iter().collect::<Vec<_>>(), [0x41]);
        assert_eq!(decode(&mut keyboard, &[(1, 30, 2), SYN]), None);
        assert_eq!(keyboard.state.buttons, state.buttons);
    }

    #[test]
    fn a_notch_counts_once_on_either_kind_of_wheel_and_in_one_report_only() {
        for (fine_wheel, events) in [(false, &[(2, 8, 1)][..]), (true, &[(2, 8, 1), (2, 11, 120)])]
        {
            let mut mouse = decoder_of(Controls::Mouse { fine_wheel });
            let state = decode(&mut mouse, &[events, &[SYN]].concat()).unwrap();
            assert_eq!(state.mouse_wheel, [120, 0]);
            let state = decode(&mut mouse, &[(2, 1, -4), SYN]).unwrap();
            assert_eq!((state.mouse_wheel, state.mouse_raw), ([0, 0], [0, -4]));
        }
    }

    #[test]
    fn both_ctrl_keys_and_esc_have_the_codes_of_the_escape_chord() {
        let events = [(1, 1, 1), (1, 97, 1), (1, 29, 1), SYN];
        let state = decode(&mut decoder_of(Controls::Keyboard), &events).unwrap();
        assert_eq!(state.buttons.iter().collect::<Vec<_>>(), [0x1B, 0xA2, 0xA3]);
    }
}
