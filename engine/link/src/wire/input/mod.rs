//! The input frame: the whole state of one device, from owner to consumer.

pub mod axis;
mod block;
pub mod button;
mod decode;
mod encode;
pub mod hat;

use std::ops::RangeInclusive;

use smallvec::SmallVec;

use super::BitSet;

/// How many axes a frame holds: its 24 axes, and then its 8 sliders.
pub const MAX_AXES: usize = 32;

/// The most analog keys that one frame can hold.
pub const MAX_ANALOG_KEYS: usize = 64;

/// The codes that an [`AnalogKey`] can have.
pub const ANALOG_KEY_CODES: RangeInclusive<u16> = 1..=0x6FF;

const FORMAT_VERSION: u8 = 1;
const EXTENSION_MARKER: u8 = 0xE6;
const CAP_SENSE_CHANNELS: u8 = 0b1111;

/// Everything that a device reports at one instant. The default is neutral.
///
/// It owns no heap memory for any device with up to two touchpads of five fingers each.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct InputState {
    /// Axes, where 0 is left or up. [`axis`] names a gamepad's.
    pub axes: [u16; 24],
    /// Sliders, which rest at 0.
    pub sliders: [u16; 8],
    /// Hats, in hundredths of a degree clockwise from up. `None` is centred. See [`hat`].
    pub povs: [Option<u16>; 4],
    /// The buttons that are down. [`button`] names a gamepad's.
    pub buttons: BitSet<32>,
    /// Pitch, yaw and roll in rad/s, if the device has the sensor.
    pub gyro: Option<[f32; 3]>,
    /// Acceleration in m/s² with gravity: X right, Y up, Z toward the player.
    pub accel: Option<[f32; 3]>,
    /// The battery.
    pub battery: Battery,
    /// Every touchpad, touched or not.
    pub touchpads: SmallVec<[Touchpad; 2]>,
    /// Present if the device is a MIDI input.
    pub midi: Option<Midi>,
    /// Where an infrared pointer aims, if anywhere.
    pub ir: Option<IrPointer>,
    /// The brightness that a Joy-Con's camera sees, 0 to 1.
    pub joycon_ir: f32,
    /// A Joy-Con 2's optical sensor, in counts per millisecond, right and down.
    pub joycon2_mouse: [f32; 2],
    /// The second accelerometer: a pair's left Joy-Con, or a Nunchuk.
    pub accel_aux: Option<[f32; 3]>,
    /// Mouse motion, right and down. At a node's ports it is the distance since the last state. In
    /// PadForge's frames it is counts per millisecond.
    pub mouse_raw: [i32; 2],
    /// What is touched: 0 left stick, 1 right stick, 2 left grip, 3 right grip.
    pub cap_sense: BitSet<1>,
    /// The tags on an NFC reader.
    pub nfc: Nfc,
    /// The second gyro: a pair's left Joy-Con.
    pub gyro_aux: Option<[f32; 3]>,
    /// A Ring-Con, from -1 pulled to 1 squeezed.
    pub ring_con: f32,
    /// The keys that are down on an analog keyboard.
    pub analog_keys: SmallVec<[AnalogKey; MAX_ANALOG_KEYS]>,
    /// The vertical and horizontal wheels, 120 to a notch.
    pub mouse_wheel: [i32; 2],
    /// Button 16 is a button of its own, and not the first touchpad's click.
    pub own_button_16: bool,
    /// When the motion sensors were sampled, on the device's own clock. It is not in the frame or
    /// its JSON. Between padlinks it travels in the frame's trailer.
    pub sensor_us: Option<u64>,
}

impl InputState {
    /// A joystick's axes by their own numbers: the sliders follow on from the axes.
    pub fn all_axes(&self) -> [u16; MAX_AXES] {
        let mut all = [0; MAX_AXES];
        let (axes, sliders) = all.split_at_mut(self.axes.len());
        axes.copy_from_slice(&self.axes);
        sliders.copy_from_slice(&self.sliders);
        all
    }

    /// Sets one of [`InputState::all_axes`]. An index out of range is ignored.
    pub fn set_axis(&mut self, index: usize, value: u16) {
        if let Some(axis) = self.axes.iter_mut().chain(&mut self.sliders).nth(index) {
            *axis = value;
        }
    }

    pub(crate) fn moves_mouse(&self) -> bool {
        self.mouse_travel() != [0; 4]
    }

    /// The mouse's movement: right, down, and the vertical and horizontal wheels.
    pub(crate) fn mouse_travel(&self) -> [i32; 4] {
        let [x, y] = self.mouse_raw;
        let [vertical, horizontal] = self.mouse_wheel;
        [x, y, vertical, horizontal]
    }

    /// Whether it has a reading from any gyro or accelerometer.
    pub(crate) fn has_motion(&self) -> bool {
        [self.gyro, self.accel, self.gyro_aux, self.accel_aux].iter().any(Option::is_some)
    }

    /// A copy without the gyros, the accelerometers and their time.
    #[must_use]
    pub fn without_motion(&self) -> Self {
        Self {
            gyro: None,
            accel: None,
            gyro_aux: None,
            accel_aux: None,
            sensor_us: None,
            ..self.clone()
        }
    }

    /// Sets the four values of [`InputState::mouse_travel`].
    pub(crate) fn set_mouse_travel(&mut self, [x, y, vertical, horizontal]: [i32; 4]) {
        self.mouse_raw = [x, y];
        self.mouse_wheel = [vertical, horizontal];
    }
}

impl Default for InputState {
    #[inline]
    fn default() -> Self {
        Self {
            axes: axis::NEUTRAL,
            sliders: [0; 8],
            povs: [None; 4],
            buttons: BitSet::default(),
            gyro: None,
            accel: None,
            battery: Battery::default(),
            touchpads: SmallVec::new(),
            midi: None,
            ir: None,
            joycon_ir: 0.0,
            joycon2_mouse: [0.0; 2],
            accel_aux: None,
            mouse_raw: [0; 2],
            cap_sense: BitSet::default(),
            nfc: Nfc::default(),
            gyro_aux: None,
            ring_con: 0.0,
            analog_keys: SmallVec::new(),
            mouse_wheel: [0; 2],
            own_button_16: false,
            sensor_us: None,
        }
    }
}

/// A device's battery.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Battery {
    /// The charge, 0 to 100, if known.
    pub percent: Option<u8>,
    /// It is charging, or full and on power.
    pub charging: bool,
}

/// One touchpad.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Touchpad {
    /// It is pressed in. An owner also holds button 16 plus the pad's index.
    pub clicked: bool,
    /// One entry for each finger that the touchpad can track, touching or not.
    pub fingers: SmallVec<[Finger; 5]>,
}

/// One of the fingers that a [`Touchpad`] can track.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Finger {
    /// It is touching. A lifted finger may keep its last position.
    pub down: bool,
    /// Counts the pad's touches, so it tells one contact from the next.
    pub id: Option<i16>,
    /// From 0 at the left to 65535 at the right.
    pub x: u16,
    /// From 0 at the top to 65535 at the bottom.
    pub y: u16,
    /// From 0 to 65535.
    pub pressure: u16,
}

/// A MIDI input, with all its channels merged.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Midi {
    /// The notes that are held.
    pub notes: BitSet<16>,
    /// The encoders that have just turned up a detent, by controller.
    pub cc_up: BitSet<16>,
    /// The encoders that have just turned down a detent, by controller.
    pub cc_down: BitSet<16>,
    /// Each controller's value.
    pub cc: [u8; 128],
    /// The pitch wheel, centred on 32768.
    pub pitch_bend: u16,
}

impl Default for Midi {
    fn default() -> Self {
        let none = BitSet::default();
        Self { notes: none, cc_up: none, cc_down: none, cc: [0; 128], pitch_bend: axis::CENTER }
    }
}

/// The aim of a Wii Remote or a light gun.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct IrPointer {
    /// From -1 at the left to 1 at the right.
    pub x: f32,
    /// From -1 at the top to 1 at the bottom.
    pub y: f32,
    /// The aim is already calibrated to the screen.
    pub calibrated: bool,
}

/// The tags on an NFC reader, as buttons.
#[derive(Clone, Copy, Debug, Default, Eq)]
#[non_exhaustive]
pub struct Nfc {
    /// How many tag buttons there are, up to 256. It travels only while one is down.
    pub span: u16,
    /// The tag buttons that are down, all below `span`. Button 0 is any tag.
    pub buttons: BitSet<32>,
}

impl PartialEq for Nfc {
    /// An idle reader sends nothing, so all idle readers are equal, whatever their span.
    fn eq(&self, other: &Self) -> bool {
        self.buttons == other.buttons && (self.span == other.span || self.buttons.is_empty())
    }
}

/// A key that is partly or fully down.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct AnalogKey {
    /// The HID keyboard usage, or 0x3xx for consumer keys and 0x4xx for vendor keys.
    pub code: u16,
    /// 65535 is fully down.
    pub depth: u16,
}
