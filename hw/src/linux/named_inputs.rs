//! The buttons of media keys and of a pen. On the wire these have no fixed numbers, but names.
//!
//! A peer's name can only pick a row of these tables. Power and sleep keys are left out on purpose.

use evdev::KeyCode as Key;
use padlink_link::wire::device_list::{DeviceInfo, DeviceObject};

/// Each key, and its name. A row's place is its button between padlinks, so it must never change.
pub(super) struct NamedButtons(&'static [(Key, &'static str)]);

/// The names are those of HID's consumer usages, or close to them.
pub(super) const MEDIA_KEYS: NamedButtons = NamedButtons(&[
    (Key::KEY_PLAYPAUSE, "Play/Pause"),
    (Key::KEY_STOPCD, "Stop"),
    (Key::KEY_NEXTSONG, "Next Track"),
    (Key::KEY_PREVIOUSSONG, "Previous Track"),
    (Key::KEY_MUTE, "Mute"),
    (Key::KEY_VOLUMEUP, "Volume Up"),
    (Key::KEY_VOLUMEDOWN, "Volume Down"),
    (Key::KEY_PLAY, "Play"),
    (Key::KEY_PAUSE, "Pause"),
    (Key::KEY_RECORD, "Record"),
    (Key::KEY_FASTFORWARD, "Fast Forward"),
    (Key::KEY_REWIND, "Rewind"),
    (Key::KEY_EJECTCD, "Eject"),
    (Key::KEY_CHANNELUP, "Channel Up"),
    (Key::KEY_CHANNELDOWN, "Channel Down"),
    (Key::KEY_BRIGHTNESSUP, "Brightness Up"),
    (Key::KEY_BRIGHTNESSDOWN, "Brightness Down"),
    (Key::KEY_MENU, "Menu"),
    (Key::KEY_SELECT, "OK"),
    (Key::KEY_UP, "Menu Up"),
    (Key::KEY_DOWN, "Menu Down"),
    (Key::KEY_LEFT, "Menu Left"),
    (Key::KEY_RIGHT, "Menu Right"),
    (Key::KEY_CONFIG, "Media Player"),
    (Key::KEY_MAIL, "Email"),
    (Key::KEY_CALC, "Calculator"),
    (Key::KEY_FILE, "File Browser"),
    (Key::KEY_SEARCH, "Browser Search"),
    (Key::KEY_HOMEPAGE, "Browser Home"),
    (Key::KEY_BACK, "Browser Back"),
    (Key::KEY_FORWARD, "Browser Forward"),
    (Key::KEY_STOP, "Browser Stop"),
    (Key::KEY_REFRESH, "Browser Refresh"),
    (Key::KEY_BOOKMARKS, "Browser Bookmarks"),
    (Key::KEY_VOICECOMMAND, "Voice Command"),
    (Key::KEY_MICMUTE, "Microphone Mute"),
]);

/// The pen's position, pressure and touch are the first finger of the first touchpad. It is in
/// range whichever end is down, and inverted if that is the eraser.
pub(super) const PEN_BUTTONS: NamedButtons = NamedButtons(&[
    (Key::BTN_STYLUS, "Pen Barrel"),
    (Key::BTN_STYLUS2, "Pen Secondary Barrel"),
    (Key::BTN_TOOL_RUBBER, "Pen Inverted"),
    (Key::BTN_TOOL_PEN, "Pen In Range"),
]);

/// The names of a pen's axes 0 and 1. The centre is upright, and the ends are flat.
pub(super) const PEN_TILT: [&str; 2] = ["Pen Tilt X", "Pen Tilt Y"];
pub(super) const TILT_COUNTS_PER_DEGREE: i32 = 364;

/// How many fingers a shared touchpad tracks.
pub(super) const TOUCHPAD_FINGERS: u8 = 5;

// DirectInput's kinds of object, and the first byte of the GUID of each.
const ABSOLUTE_AXIS: u32 = 2;
const PUSH_BUTTON: u32 = 4;
const X_AXIS_GUID: u8 = 0xe0;
const BUTTON_GUID: u8 = 0xf0;
const GUID_TAIL: [u8; 15] = *b"\x02\x6d\xa3\xf3\xc9\xcf\x11\xbf\xc7DEST\0\0";

impl NamedButtons {
    pub(super) fn keys(&self) -> impl Iterator<Item = Key> {
        self.0.iter().map(|&(key, _)| key)
    }

    pub(super) fn button_of(&self, key: Key) -> Option<usize> {
        self.keys().position(|known| known == key)
    }

    /// Gives one of our devices these buttons, and names those that it has.
    pub(super) fn describe(&self, device: &mut DeviceInfo, has_key: impl Fn(Key) -> bool) {
        device.buttons = self.0.len().try_into().unwrap_or(u8::MAX);
        let present = || (0..).zip(self.0).filter(|(_, (key, _))| has_key(*key));
        device.supported_buttons = Some(present().map(|(index, _)| index).collect());
        for (index, (_, name)) in present() {
            add_object(device, name, index, PUSH_BUTTON, BUTTON_GUID);
        }
    }

    /// The button of a peer's `device` that is `key`, if it has one.
    ///
    /// A long list has no room for every name. So if those that came are where this table has
    /// them, the rest are taken to be as well. With no name at all, nothing is known.
    pub(super) fn find(&self, device: &DeviceInfo, key: Key) -> Option<usize> {
        let mut buttons =
            device.objects.iter().filter(|object| object.type_flags & ABSOLUTE_AXIS == 0);
        let is_in_place = |object: &DeviceObject| {
            self.0.get(usize::from(object.index)).is_some_and(|(_, name)| *name == object.name)
        };
        let place = self.button_of(key)?;
        if buttons.clone().next().is_some() && buttons.clone().all(is_in_place) {
            return Some(place);
        }
        let (_, name) = self.0[place];
        buttons
            .find(|object| object.name.eq_ignore_ascii_case(name))
            .map(|object| object.index.into())
    }
}

/// Gives one of our pens its two axes.
pub(super) fn describe_tilt(device: &mut DeviceInfo) {
    device.axes = 2;
    for (axis, name) in (0..).zip(PEN_TILT) {
        add_object(device, name, axis.into(), ABSOLUTE_AXIS, X_AXIS_GUID + axis);
    }
}

/// Whether axes 0 and 1 of a peer's pen are its tilt.
pub(super) fn has_tilt(device: &DeviceInfo) -> bool {
    device.objects.iter().any(|object| object.index == 0 && object.name == PEN_TILT[0])
}

fn add_object(device: &mut DeviceInfo, name: &str, index: u16, type_flags: u32, guid_start: u8) {
    let mut object = DeviceObject::default();
    object.name = name.to_owned();
    object.index = index;
    object.offset = (4 * device.objects.len()).try_into().unwrap_or(u16::MAX);
    object.type_flags = type_flags;
    object.guid[0] = guid_start;
    object.guid[1..].copy_from_slice(&GUID_TAIL);
    device.objects.push(object);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_padlink_s_keys_keep_their_places_even_if_their_names_were_cut() {
        let mut device = DeviceInfo::default();
        MEDIA_KEYS.describe(&mut device, |_| true);
        assert_eq!(hex::encode(device.objects[0].guid), "f0026da3f3c9cf11bfc7444553540000");
        device.objects.truncate(2);
        assert_eq!(MEDIA_KEYS.find(&device, Key::KEY_VOLUMEUP), Some(5));
        device.objects.clear();
        assert_eq!(MEDIA_KEYS.find(&device, Key::KEY_VOLUMEUP), None);
    }

    #[test]
    fn another_owner_s_keys_are_found_by_name_and_a_power_key_is_not() {
        let mut device = DeviceInfo::default();
        for (index, name) in [(0, "Power"), (17, "volume up")] {
            add_object(&mut device, name, index, PUSH_BUTTON, BUTTON_GUID);
        }
        let found = [Key::KEY_VOLUMEUP, Key::KEY_PLAYPAUSE, Key::KEY_POWER];
        assert_eq!(found.map(|key| MEDIA_KEYS.find(&device, key)), [Some(17), None, None]);
    }
}
