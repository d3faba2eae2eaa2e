//! Which releases of usbip-win2 are safe to use.

use crate::Error;

/// 0.9.7.8 corrupts the kernel's memory, and the releases before it can crash it too.
const LAST_UNSAFE: [u32; 4] = [0, 9, 7, 8];

/// The version in what `usbip.exe --version` printed, if it is a safe one.
pub(super) fn check(printed: &str) -> Result<String, Error> {
    let Some((version, numbers)) = printed.split_whitespace().find_map(parse) else {
        let printed = printed.trim();
        return Err(Error::Usb(format!("`usbip.exe --version` gave no version, but {printed:?}")));
    };
    if numbers[..] <= LAST_UNSAFE[..] {
        return Err(Error::UsbipTooOld { version: version.into() });
    }
    Ok(version.into())
}

fn parse(word: &str) -> Option<(&str, Vec<u32>)> {
    let numbers = word.split('.').map(|number| number.parse().ok()).collect::<Option<Vec<_>>>()?;
    (numbers.len() > 1).then_some((word, numbers))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_releases_after_0_9_7_8_are_used() {
        for safe in ["0.9.7.9", "0.9.8.0", "0.9.8.1", "0.9.10.0", "0.10", "1.0.0.0"] {
            assert_eq!(check(&format!("usbip {safe}\r\n")).unwrap(), safe);
        }
        for old in ["0.9.7.8", "0.9.7.7", "0.9.7", "0.3.6"] {
            let refusal = check(&format!("{old}\r\n")).unwrap_err().to_string();
            assert!(refusal.contains(&format!("usbip-win2 {old} is installed")), "{refusal}");
        }
    }

    #[test]
    fn a_program_that_gives_no_version_is_refused() {
        let refusal = check("error 5\n").unwrap_err().to_string();
        assert!(refusal.ends_with(r#"gave no version, but "error 5""#), "{refusal}");
    }
}
