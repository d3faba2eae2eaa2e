//! This computer's internet code, with the command and QR code that pass it to another computer.

use std::time::Duration;

use padlink_link::internet::Code;
use serde::{Deserialize, Serialize};

use super::{colour_allowed, qr, time_left};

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
        let expiry_unix = code.expiry().as_secs();
        let command = format!("padlink {verb} {code}");
        Self { code: code.to_string(), expiry_unix, command, renewed }
    }

    pub(crate) fn to_text(&self, on_terminal: bool) -> String {
        let opening = if self.renewed {
            "The last code ran out or this computer has moved. The new code"
        } else {
            "This computer's code"
        };
        let left = time_left(Duration::from_secs(self.expiry_unix));
        let qr = if on_terminal { qr::for_terminal(&self.code, colour_allowed()) } else { None };
        let qr = qr.unwrap_or_default();
        format!(
            "{qr}{opening} {left}. On the other computer, anywhere, run:\n\n  {}\n",
            self.command
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_terminal_gets_the_qr_code_and_a_renewal_says_so() {
        let code = format!("04{}", "0".repeat(43)).parse().unwrap();
        let text =
            |renewed, on_terminal| Invitation::new(&code, "use", renewed).to_text(on_terminal);
        assert!(text(false, false).starts_with("This computer's code"));
        assert!(text(false, false).contains("  padlink use 04000-00000-"));
        assert!(text(true, false).contains("The new code"));
        assert!(text(false, true).contains('█'));
    }
}
