//! Scan codes, which name a key by its place whatever the layout, and their buttons on the wire.
//!
//! A button is the virtual-key code that the key has on a US keyboard. Windows' own virtual-key codes
//! follow the layout in force, so they are not used.

/// A key's code in scan code set 1, as Windows' keyboard messages give it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct ScanCode(pub(super) u16);

/// Set in the code of a key that a keyboard sends after the prefix 0xE0.
const EXTENDED: u16 = 0x100;

const PAUSE: usize = 0x13;
const HANGUL: usize = 0x15;
const HANJA: usize = 0x19;
const PRINT_SCREEN: usize = 0x2C;
const NUM_LOCK: usize = 0x90;
const RIGHT_SHIFT: usize = 0xA1;

/// Runs of keys with consecutive buttons, and the first button of each. Power and sleep keys are
/// left out on purpose. Zenkaku/Hankaku, Again, Props, Front, Open and Find have no code of their own.
#[rustfmt::skip]
const RUNS: &[(usize, &[u16])] = &[
    // Backspace, Tab; Enter; Pause, Caps Lock, Hangul; Hanja; Esc, Henkan, Muhenkan.
    (0x08, &[0x0E, 0x0F]),
    (0x0D, &[0x1C]),
    (0x13, &[0x45, 0x3A, 0xF2]),
    (0x19, &[0xF1]),
    (0x1B, &[0x01, 0x79, 0x7B]),
    // Space, Page Up, Page Down, End, Home and the arrows; Print Screen, Insert, Delete, Help.
    (0x20, &[0x39, 0x149, 0x151, 0x14F, 0x147, 0x14B, 0x148, 0x14D, 0x150]),
    (0x2C, &[0x137, 0x152, 0x153, 0x13B]),
    // 0 to 9.
    (0x30, &[0x0B, 0x02, 0x03, 0x04, 0x05, 0x06, 0x07, 0x08, 0x09, 0x0A]),
    // Katakana, Hiragana, Katakana/Hiragana, the keypad's Japanese comma, Yen.
    (0x3B, &[0x78, 0x77, 0x70, 0x5C, 0x7D]),
    // A to Z, the Windows keys and Menu.
    (0x41, &[0x1E, 0x30, 0x2E, 0x20, 0x12, 0x21, 0x22, 0x23, 0x17, 0x24, 0x25, 0x26, 0x32,
             0x31, 0x18, 0x19, 0x10, 0x13, 0x1F, 0x14, 0x16, 0x2F, 0x11, 0x2D, 0x15, 0x2C,
             0x15B, 0x15C, 0x15D]),
    // The keypad's 0 to 9, and its * + , - . /
    (0x60, &[0x52, 0x4F, 0x50, 0x51, 0x4B, 0x4C, 0x4D, 0x47, 0x48, 0x49,
             0x37, 0x4E, 0x7E, 0x4A, 0x53, 0x135]),
    // F1 to F24, and the keypad's Enter.
    (0x70, &[0x3B, 0x3C, 0x3D, 0x3E, 0x3F, 0x40, 0x41, 0x42, 0x43, 0x44, 0x57, 0x58,
             0x64, 0x65, 0x66, 0x67, 0x68, 0x69, 0x6A, 0x6B, 0x6C, 0x6D, 0x6E, 0x76, 0x11C]),
    // Num Lock, Scroll Lock, the keypad's =; Undo; Copy; Paste; Cut.
    (0x90, &[0x145, 0x46, 0x59]),
    (0x99, &[0x108]),
    (0x9B, &[0x118]),
    (0x9D, &[0x10A]),
    (0x9F, &[0x117]),
    // Left and right Shift, Ctrl and Alt, seven browser keys, three for volume, four for playback.
    (0xA0, &[0x2A, 0x36, 0x1D, 0x11D, 0x38, 0x138,
             0x16A, 0x169, 0x167, 0x168, 0x165, 0x166, 0x132,
             0x120, 0x12E, 0x130, 0x119, 0x110, 0x124, 0x122]),
    // ; = , - . / ` and Ro; [ \ ] and '; the key beside a short left Shift.
    (0xBA, &[0x27, 0x0D, 0x33, 0x0C, 0x34, 0x35, 0x29, 0x73]),
    (0xDB, &[0x1A, 0x2B, 0x1B, 0x28]),
    (0xE2, &[0x56]),
];

/// Other codes under which Windows reports a key: Pause with Ctrl, Print Screen with Alt, and two
/// that come with the prefix or without.
const OTHER_CODES: [(u16, usize); 5] =
    [(0x146, PAUSE), (0x54, PRINT_SCREEN), (0x136, RIGHT_SHIFT), (0x1F2, HANGUL), (0x1F1, HANJA)];

impl ScanCode {
    pub(super) fn new(byte: u8, is_extended: bool) -> Self {
        Self(u16::from(byte) | if is_extended { EXTENDED } else { 0 })
    }

    pub(super) fn of_button(button: usize) -> Option<Self> {
        all().find(|&(_, other)| other == button).map(|(code, _)| Self(code))
    }

    pub(super) fn button(self) -> Option<usize> {
        all().chain(OTHER_CODES).find(|&(code, _)| code == self.0).map(|(_, button)| button)
    }

    pub(super) fn byte(self) -> u8 {
        self.0.to_le_bytes()[0]
    }

    pub(super) fn is_extended(self) -> bool {
        self.0 & EXTENDED != 0
    }
}

fn all() -> impl Iterator<Item = (u16, usize)> {
    RUNS.iter().flat_map(|(first, codes)| codes.iter().copied().zip(*first..))
}

/// Shift, Ctrl, Alt or a Windows key.
pub(super) fn is_modifier(button: usize) -> bool {
    matches!(button, 0x5B | 0x5C | 0xA0..=0xA5)
}

/// Whether the key types again while it is held. Caps Lock and Scroll Lock are among those that do not.
pub(super) fn repeats(button: usize) -> bool {
    !(is_modifier(button) || is_pressed_by_name(button) || matches!(button, 0x14 | 0x91))
}

/// Whether a keyboard sends the key in a way that `SendInput` cannot, so that it has to be given as
/// a virtual key.
pub(super) fn is_pressed_by_name(button: usize) -> bool {
    matches!(button, PAUSE | NUM_LOCK | HANGUL | HANJA)
}

/// Whether Windows reports no release for this key. Those that switch scripts on Korean and Japanese
/// keyboards have none.
pub(super) fn has_no_release(code: ScanCode, virtual_key: u32) -> bool {
    matches!(code.button(), Some(HANGUL | HANJA)) || matches!(virtual_key, 0xF0..=0xF6)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_key_has_one_code_and_each_code_one_key() {
        for (code, button) in all() {
            assert_eq!(ScanCode(code).button(), Some(button), "{code:#x}");
            assert_eq!(ScanCode::of_button(button), Some(ScanCode(code)), "{button:#x}");
        }
    }

    /// Up to F12, Linux numbers keys by their scan codes.
    #[cfg(target_os = "linux")]
    #[test]
    fn a_key_has_the_button_that_it_has_on_linux() {
        let on_linux: Vec<_> = crate::linux::keys::keyboard().collect();
        let plain = on_linux.iter().filter(|(key, _)| matches!(key.0, 1..=68 | 70..=83 | 86..=88));
        assert_eq!(plain.clone().count(), 85);
        for &(key, button) in plain {
            assert_eq!(ScanCode(key.0).button(), Some(button), "{key:?}");
        }
        let buttons = on_linux.iter().map(|&(_, button)| button);
        let lacking = buttons.filter(|&button| ScanCode::of_button(button).is_none());
        assert_eq!(Vec::from_iter(lacking), [0x3A, 0x97, 0x98, 0x9A, 0x9C, 0x9E]);
    }

    #[test]
    fn the_prefix_tells_keys_with_one_byte_apart() {
        let buttons = |byte| [false, true].map(|prefix| ScanCode::new(byte, prefix).button());
        assert_eq!(buttons(0x1D), [Some(0xA2), Some(0xA3)], "the Ctrl keys");
        assert_eq!(buttons(0x48), [Some(0x68), Some(0x26)], "the keypad's 8, and Up");
        assert_eq!(buttons(0x45), [Some(PAUSE), Some(NUM_LOCK)]);
        assert_eq!(buttons(0x36), [Some(RIGHT_SHIFT); 2]);
        assert_eq!(buttons(0x5E), [None; 2], "Power");
    }
}
