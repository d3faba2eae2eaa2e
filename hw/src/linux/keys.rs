//! Linux's codes for the buttons of a keyboard and a mouse.
//!
//! On the wire a key is a Windows virtual-key code. We go by a key's place on a US keyboard at both
//! ends, so the consumer's layout decides what it types.

use evdev::KeyCode as Key;

/// A mouse's buttons, in the order of the wire.
pub(super) const MOUSE_BUTTONS: [Key; 5] =
    [Key::BTN_LEFT, Key::BTN_MIDDLE, Key::BTN_RIGHT, Key::BTN_SIDE, Key::BTN_EXTRA];

/// What the wire and Linux's high-resolution wheels both count for one notch.
pub(super) const WHEEL_NOTCH: i32 = 120;

/// Runs of keys with consecutive virtual-key codes, and the first code of each. Power and sleep
/// keys are left out on purpose.
///
/// A key that has no usable code gets one that Windows leaves unassigned. PadForge never sends
/// those, and a padlink that does not know one ignores it. A code must never change its key.
#[rustfmt::skip]
const RUNS: &[(usize, &[Key])] = &[
    (0x08, &[Key::KEY_BACKSPACE, Key::KEY_TAB]),
    (0x0D, &[Key::KEY_ENTER]),
    (0x13, &[Key::KEY_PAUSE, Key::KEY_CAPSLOCK, Key::KEY_HANGEUL]),
    (0x19, &[Key::KEY_HANJA]),
    (0x1B, &[Key::KEY_ESC, Key::KEY_HENKAN, Key::KEY_MUHENKAN]),
    (0x20, &[Key::KEY_SPACE, Key::KEY_PAGEUP, Key::KEY_PAGEDOWN, Key::KEY_END, Key::KEY_HOME,
             Key::KEY_LEFT, Key::KEY_UP, Key::KEY_RIGHT, Key::KEY_DOWN]),
    (0x2C, &[Key::KEY_SYSRQ, Key::KEY_INSERT, Key::KEY_DELETE, Key::KEY_HELP]),
    (0x30, &[Key::KEY_0, Key::KEY_1, Key::KEY_2, Key::KEY_3, Key::KEY_4, Key::KEY_5, Key::KEY_6,
             Key::KEY_7, Key::KEY_8, Key::KEY_9]),
    // Unassigned. Windows gives Yen the code of backslash. It reports no release for the keys that
    // switch scripts, so with their own codes they would stick when they came from PadForge.
    (0x3A, &[Key::KEY_ZENKAKUHANKAKU, Key::KEY_KATAKANA, Key::KEY_HIRAGANA,
             Key::KEY_KATAKANAHIRAGANA, Key::KEY_KPJPCOMMA, Key::KEY_YEN]),
    (0x41, &[Key::KEY_A, Key::KEY_B, Key::KEY_C, Key::KEY_D, Key::KEY_E, Key::KEY_F, Key::KEY_G,
             Key::KEY_H, Key::KEY_I, Key::KEY_J, Key::KEY_K, Key::KEY_L, Key::KEY_M, Key::KEY_N,
             Key::KEY_O, Key::KEY_P, Key::KEY_Q, Key::KEY_R, Key::KEY_S, Key::KEY_T, Key::KEY_U,
             Key::KEY_V, Key::KEY_W, Key::KEY_X, Key::KEY_Y, Key::KEY_Z,
             Key::KEY_LEFTMETA, Key::KEY_RIGHTMETA, Key::KEY_COMPOSE]),
    (0x60, &[Key::KEY_KP0, Key::KEY_KP1, Key::KEY_KP2, Key::KEY_KP3, Key::KEY_KP4, Key::KEY_KP5,
             Key::KEY_KP6, Key::KEY_KP7, Key::KEY_KP8, Key::KEY_KP9, Key::KEY_KPASTERISK,
             Key::KEY_KPPLUS, Key::KEY_KPCOMMA, Key::KEY_KPMINUS, Key::KEY_KPDOT, Key::KEY_KPSLASH]),
    (0x70, &[Key::KEY_F1, Key::KEY_F2, Key::KEY_F3, Key::KEY_F4, Key::KEY_F5, Key::KEY_F6,
             Key::KEY_F7, Key::KEY_F8, Key::KEY_F9, Key::KEY_F10, Key::KEY_F11, Key::KEY_F12,
             Key::KEY_F13, Key::KEY_F14, Key::KEY_F15, Key::KEY_F16, Key::KEY_F17, Key::KEY_F18,
             Key::KEY_F19, Key::KEY_F20, Key::KEY_F21, Key::KEY_F22, Key::KEY_F23, Key::KEY_F24]),
    // PadForge's own choice. Windows gives both Enter keys one code.
    (0x88, &[Key::KEY_KPENTER]),
    (0x90, &[Key::KEY_NUMLOCK, Key::KEY_SCROLLLOCK, Key::KEY_KPEQUAL]),
    // Unassigned. Windows has no codes for the editing keys of Sun's and programmable keyboards.
    (0x97, &[Key::KEY_AGAIN, Key::KEY_PROPS, Key::KEY_UNDO, Key::KEY_FRONT, Key::KEY_COPY,
             Key::KEY_OPEN, Key::KEY_PASTE, Key::KEY_FIND, Key::KEY_CUT]),
    (0xA0, &[Key::KEY_LEFTSHIFT, Key::KEY_RIGHTSHIFT, Key::KEY_LEFTCTRL, Key::KEY_RIGHTCTRL,
             Key::KEY_LEFTALT, Key::KEY_RIGHTALT, Key::KEY_BACK, Key::KEY_FORWARD, Key::KEY_REFRESH,
             Key::KEY_STOP, Key::KEY_SEARCH, Key::KEY_BOOKMARKS, Key::KEY_HOMEPAGE, Key::KEY_MUTE,
             Key::KEY_VOLUMEDOWN, Key::KEY_VOLUMEUP, Key::KEY_NEXTSONG, Key::KEY_PREVIOUSSONG,
             Key::KEY_STOPCD, Key::KEY_PLAYPAUSE]),
    (0xBA, &[Key::KEY_SEMICOLON, Key::KEY_EQUAL, Key::KEY_COMMA, Key::KEY_MINUS, Key::KEY_DOT,
             Key::KEY_SLASH, Key::KEY_GRAVE, Key::KEY_RO]),
    (0xDB, &[Key::KEY_LEFTBRACE, Key::KEY_BACKSLASH, Key::KEY_RIGHTBRACE, Key::KEY_APOSTROPHE]),
    (0xE2, &[Key::KEY_102ND]),
];

/// Each key that can be shared, and its button on the wire.
pub(crate) fn keyboard() -> impl Iterator<Item = (Key, usize)> {
    RUNS.iter().flat_map(|(first, keys)| keys.iter().copied().zip(*first..))
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    #[test]
    fn the_last_key_of_each_long_run_has_its_code() {
        let codes: BTreeMap<_, _> = keyboard().collect();
        let expected = [
            (Key::KEY_DOWN, 0x28),
            (Key::KEY_HELP, 0x2F),
            (Key::KEY_9, 0x39),
            (Key::KEY_YEN, 0x3F),
            (Key::KEY_Z, 0x5A),
            (Key::KEY_COMPOSE, 0x5D),
            (Key::KEY_KPSLASH, 0x6F),
            (Key::KEY_F24, 0x87),
            (Key::KEY_CUT, 0x9F),
            (Key::KEY_RIGHTALT, 0xA5),
            (Key::KEY_PLAYPAUSE, 0xB3),
            (Key::KEY_GRAVE, 0xC0),
            (Key::KEY_APOSTROPHE, 0xDE),
        ];
        assert_eq!(expected.map(|(key, _)| (key, codes[&key])), expected);
        assert_eq!(codes.len(), keyboard().count(), "a key has two codes");
        assert!(keyboard().map(|(_, code)| code).is_sorted_by(|a, b| a < b));
    }
}
