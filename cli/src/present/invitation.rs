//! This computer's code, as it is passed on to the other.

use std::time::{Duration, SystemTime};

use padlink_link::internet::Code;
use qrcode::QrCode;
use qrcode::render::unicode::Dense1x2;
use serde::{Deserialize, Serialize};

/// Colours that no theme redefines. Many scanners refuse a light code on a dark ground.
const BLACK_ON_WHITE: &str = "\x1b[38;5;16;48;5;231m";
const PLAIN: &str = "\x1b[0m";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Invitation {
    code: String,
    expiry_unix: u64,
    command: String,
    /// It replaces one that was shown before.
    renewed: bool,
}

impl Invitation {
    /// `verb` is the command that suits the other computer.
    pub(crate) fn new(code: &Code, verb: &str, renewed: bool) -> Self {
        let (expiry_unix, command) = (code.expiry().as_secs(), format!("padlink {verb} {code}"));
        Self { code: code.to_string(), expiry_unix, command, renewed }
    }

    pub(crate) fn words(&self, on_terminal: bool) -> String {
        let opening = match self.renewed {
            true => "The last code ran out or this computer has moved. The new code",
            false => "This computer's code",
        };
        let left = time_left(Duration::from_secs(self.expiry_unix));
        let picture = on_terminal.then(|| picture(&self.code, super::may_colour()));
        let picture = picture.flatten().unwrap_or_default();
        format!(
            "{picture}{opening} {left}. On the other computer, anywhere, run:\n\n  {}\n",
            self.command
        )
    }
}

/// Such as "expires in 59 minutes", for a time since 1970.
pub(crate) fn time_left(expiry: Duration) -> String {
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
    match expiry.checked_sub(now).map(|left| left.as_secs().div_ceil(60)) {
        None => "has expired".into(),
        Some(0 | 1) => "expires within a minute".into(),
        Some(minutes) => format!("expires in {minutes} minutes"),
    }
}

fn picture(code: &str, coloured: bool) -> Option<String> {
    let code = QrCode::new(code).ok()?;
    let mut picture = code.render::<Dense1x2>();
    if !coloured {
        // Most terminals are dark, so the ink has to be the light part.
        return Some(
            picture.dark_color(Dense1x2::Light).light_color(Dense1x2::Dark).build() + "\n",
        );
    }
    Some(picture.build().lines().map(|row| format!("{BLACK_ON_WHITE}{row}{PLAIN}\n")).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_terminal_gets_the_picture_and_a_renewal_says_so() {
        let code = format!("04{}", "0".repeat(43)).parse().unwrap();
        let words =
            |renewed, on_terminal| Invitation::new(&code, "use", renewed).words(on_terminal);
        assert!(words(false, false).starts_with("This computer's code"));
        assert!(words(false, false).contains("  padlink use 04000-00000-"));
        assert!(words(true, false).contains("The new code"));
        assert!(words(false, true).contains('█'));
    }

    #[test]
    fn the_picture_s_border_is_light_with_or_without_colours() {
        let [coloured, plain] = [true, false].map(|it| picture("04000", it).unwrap());
        assert!(coloured.starts_with(&format!("{BLACK_ON_WHITE}    ")));
        assert!(plain.starts_with("████") && !plain.contains('\x1b'));
    }
}
