//! A wheel, stick, set of pedals or any other controller that is not a standard gamepad.
//!
//! With a [`Description`] it is a true copy. Without one, as from PadForge or Windows, only the
//! counts of its controls are known, and it gets a plain joystick's codes. Either way the codes
//! come from the engine's lists, which hold none of a keyboard or pointer. SDL numbers controls in
//! the order of their codes, so a game sees each one at the index that the owner has.

use std::ops::{Range, RangeInclusive};

use evdev::{AbsoluteAxisCode as Abs, BusType, EventType, KeyCode};
use padlink_link::controller::{Description, copy_button_codes};
use padlink_link::wire::device_list::DeviceInfo;
use padlink_link::wire::input::InputState;
use padlink_usb::plain_name;

use super::force_feedback::Motors;
use super::layout::{Layout, Source};

/// The 32 axes that a frame can hold, on either side of the hats and below multi-touch.
const AXES: [Range<u16>; 2] = [0..Abs::ABS_HAT0X.0, Abs::ABS_HAT3Y.0 + 1..Abs::ABS_MISC.0];

/// The kernel gives a joystick's buttons the first of these codes, and then counts on from the
/// second.
const BUTTONS: [Range<u16>; 2] =
    [KeyCode::BTN_TRIGGER.0..KeyCode::BTN_SOUTH.0, KeyCode::BTN_TRIGGER_HAPPY1.0..u16::MAX];

const MAX_HATS: u8 = 4;

/// udev calls a device a joystick, and so lets the user's games open it, if it has two of these.
const UDEV_JOYSTICK_BUTTONS: [RangeInclusive<u16>; 3] =
    [0x120..=0x13f, 0x220..=0x223, 0x2c0..=0x2e7];
const UDEV_JOYSTICK_AXES: RangeInclusive<u16> = Abs::ABS_RX.0..=Abs::ABS_HAT3Y.0;

impl Layout {
    pub(in crate::linux) fn joystick(source: &DeviceInfo) -> Self {
        let mut layout = match &source.description {
            Some(description) => Self::copy(source, description),
            None => Self::plain_joystick(source),
        };
        layout.add_filler_buttons();
        layout
    }

    fn copy(source: &DeviceInfo, description: &Description) -> Self {
        let axes = description.axes().iter().enumerate();
        let axes = axes.map(|(index, &axis)| (axis.code, Source::Scaled(index, axis)));
        let hats = description.hats().iter().map(|&code| {
            let half = if code % 2 == 0 { Source::HatX } else { Source::HatY };
            (code, half(description.hat_index(code)))
        });
        let buttons = description.buttons().iter().copied().zip((0..).map(Source::Button));
        Self {
            name: description.name().into(),
            id: id(source, description.bus(), description.version()),
            controls: axes.chain(hats).chain(buttons).collect(),
            motors: match source {
                DeviceInfo { haptic: true, .. } => Motors::Forces,
                DeviceInfo { rumble: true, .. } => Motors::Rumble,
                _ => Motors::None,
            },
            properties: Vec::new(),
            untouched: untouched(source),
        }
    }

    fn plain_joystick(source: &DeviceInfo) -> Self {
        // Where there is no udev, SDL knows a joystick by X and Y. So a button box gets them too.
        let real_axes = (0..source.axis_count().into()).map(Source::Axis);
        let filler_axes = (source.axis_count()..2).map(|_| Source::IdleAxis);
        let axes = AXES.into_iter().flatten().zip(real_axes.chain(filler_axes));
        let hats = (0..source.hats.min(MAX_HATS).into())
            .flat_map(|index| [Source::HatX(index), Source::HatY(index)]);
        let codes = BUTTONS.into_iter().flatten().take(source.button_count().into());
        let codes = copy_button_codes(&Vec::from_iter(codes));
        let buttons = codes.into_iter().zip((0..).map(Source::Button));
        Self {
            name: plain_name(&source.name).into(),
            id: id(source, BusType::BUS_USB.0, 0x0111),
            controls: axes.chain((Abs::ABS_HAT0X.0..).zip(hats)).chain(buttons).collect(),
            motors: if source.haptic || source.rumble { Motors::Forces } else { Motors::None },
            properties: Vec::new(),
            untouched: untouched(source),
        }
    }

    /// Gives pedals and handbrakes buttons that are never pressed, numbered after any of their own.
    fn add_filler_buttons(&mut self) {
        let udev_counts = |key: &u16| UDEV_JOYSTICK_BUTTONS.iter().any(|range| range.contains(key));
        let keys = self.codes(EventType::KEY);
        let axes = self.codes(EventType::ABSOLUTE);
        let counted_keys: Vec<_> = keys.into_iter().filter(udev_counts).collect();
        let counted_axes = axes.iter().filter(|axis| UDEV_JOYSTICK_AXES.contains(axis)).count();
        let lacking = 2_usize.saturating_sub(counted_keys.len() + counted_axes);

        let (later, earlier): (Vec<_>, Vec<_>) = (BUTTONS.into_iter().flatten())
            .take_while(udev_counts)
            .filter(|code| !counted_keys.contains(code))
            .partition(|code| counted_keys.iter().all(|own| own < code));
        let fillers = later.into_iter().chain(earlier).take(lacking);
        self.controls.extend(fillers.map(|code| (code, Source::IdleButton)));
    }
}

fn id(source: &DeviceInfo, bustype: u16, version: u16) -> libc::input_id {
    libc::input_id { bustype, vendor: source.vendor_id, product: source.product_id, version }
}

pub(super) fn untouched(source: &DeviceInfo) -> InputState {
    source.rest.clone().unwrap_or_default().untouched()
}

#[cfg(test)]
mod tests {
    use padlink_link::controller::{Axis, AxisRest, Rest};
    use padlink_link::wire::input::hat;

    use super::super::layout::Reporter;
    use super::*;

    fn counted(axes: u8, buttons: u8, hats: u8) -> Layout {
        let mut source = DeviceInfo::default();
        source.axes = axes;
        source.buttons = buttons;
        source.hats = hats;
        Layout::joystick(&source)
    }

    fn described(buttons: &[u16], axes: &[Axis], hats: &[u16]) -> DeviceInfo {
        let name = b"Maker  Pedals\xae".into();
        let mut source = DeviceInfo::default();
        let description =
            Description::new((5, 0x8111), name, buttons.into(), axes.into(), hats.into());
        source.description = Some(description.unwrap());
        source
    }

    #[test]
    fn the_largest_claim_gets_only_a_joysticks_codes() {
        let layout = counted(255, 255, 255);
        let buttons = [0x120..0x130, 0x131..0x140, 0x150..0x160, 0x220..0x230, 0x2c0..0x2ff];
        let buttons: Vec<_> = buttons.into_iter().flatten().chain(0x100..0x110).collect();
        let axes: Vec<_> = (0..0x10).chain(0x18..0x28).chain(0x10..0x18).collect();
        assert_eq!(layout.controls.len(), buttons.len() + axes.len());
        assert_eq!(layout.codes(EventType::KEY), buttons);
        assert_eq!(layout.codes(EventType::ABSOLUTE), axes);
    }

    #[test]
    fn counts_are_real_unless_that_would_hide_the_device() {
        let counts = |axes, buttons| {
            let layout = counted(axes, buttons, 0);
            [EventType::ABSOLUTE, EventType::KEY].map(|kind| layout.codes(kind).len())
        };
        assert_eq!([counts(4, 25), counts(5, 0), counts(8, 128)], [[4, 25], [5, 0], [8, 128]]);
        assert_eq!([counts(3, 0), counts(0, 32)], [[3, 2], [2, 32]]);
    }

    #[test]
    fn filler_axes_are_centred_and_never_move() {
        let layout = counted(0, 4, 0);
        assert_eq!(layout.controls[1].1.absinfo(&layout.untouched).unwrap().value, 32768);
        assert_eq!(Reporter::new(layout).written(|state| state.axes[..2].fill(0)), []);
    }

    #[test]
    fn axes_sliders_hats_and_buttons_keep_their_values() {
        let events = Reporter::new(counted(32, 79, 2)).written(|state| {
            state.axes[0] = 32769;
            state.axes[16] = 65535;
            state.sliders[7] = 1;
            state.povs[1] = Some(hat::UP_RIGHT);
            state.buttons = [0, 16, 78, 79].into_iter().collect();
        });
        let axes = [(3, 0, 32769), (3, 0x18, 65535), (3, 0x27, 1), (3, 0x12, 1), (3, 0x13, -1)];
        assert_eq!(events, [&axes[..], &[(1, 0x120, 1), (1, 0x2c0, 1), (1, 0x2fe, 1)]].concat());
    }

    #[test]
    fn a_copy_has_the_original_s_identity_codes_and_units_and_starts_at_rest() {
        let mut source = described(&[0x12c, 0x2c5], &[Axis::new(5, -500, 500)], &[0x13]);
        source.rest.insert(Rest::default()).axes[0] = AxisRest::Returns(65535);
        let layout = Layout::joystick(&source);
        assert_eq!((layout.id.bustype, layout.id.version), (5, 0x8111));
        assert_eq!(layout.name, b"Maker  Pedals\xae");
        let pedal = layout.controls[0].1.absinfo(&layout.untouched).unwrap();
        assert_eq!((pedal.minimum, pedal.maximum, pedal.value), (-500, 500, 500));

        let events = Reporter::new(layout).written(|state| {
            state.axes[0] = 0;
            state.povs[0] = Some(hat::DOWN);
            state.buttons.set(1, true);
        });
        assert_eq!(events, [(3, 5, -500), (3, 0x13, 1), (1, 0x2c5, 1)]);
    }

    #[test]
    fn filler_buttons_leave_a_device_s_own_their_numbers() {
        let keys = |own: &[u16]| {
            Layout::joystick(&described(own, &[Axis::new(0, 0, 255)], &[])).codes(EventType::KEY)
        };
        assert_eq!(keys(&[]), [0x120, 0x121]);
        assert_eq!(keys(&[0x12f]), [0x12f, 0x2c0]);
        assert_eq!(keys(&[0x2e7]), [0x2e7, 0x120]);
    }
}
