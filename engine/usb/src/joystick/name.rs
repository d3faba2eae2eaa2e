//! Makes a peer's name for a controller safe to give to the system.

/// As much as Linux keeps of a uinput device's name.
const MAX_NAME_BYTES: usize = 79;

/// `name` with only letters, digits, single spaces and a few harmless signs, cut to 79 bytes.
///
/// A device's name ends up in the kernel's log, in udev's rules and in games' mapping files.
pub fn plain_name(name: &str) -> String {
    let is_plain = |letter: char| letter.is_alphanumeric() || "-_.+()".contains(letter);
    let words = name.split(|letter| !is_plain(letter)).filter(|word| !word.is_empty());
    let name = words.collect::<Vec<_>>().join(" ");
    match name[..name.floor_char_boundary(MAX_NAME_BYTES)].trim_end() {
        "" => "Joystick".into(),
        name => name.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_plain_text_that_fits() {
        assert_eq!(plain_name("G29 Driving Force (PS4)"), "G29 Driving Force (PS4)");
        assert_eq!(plain_name("a\"\nID_INPUT_KEY=1\0\x1b[2J,$x/"), "a ID_INPUT_KEY 1 2J x");
        assert_eq!(plain_name(&"é".repeat(200)), "é".repeat(39));
        assert_eq!(plain_name("\u{202e}\t"), "Joystick");
    }
}
