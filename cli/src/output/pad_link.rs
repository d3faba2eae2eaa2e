//! The link to the pad page, with the QR code that takes it to a phone.

use super::{colour_allowed, printable, qr};

pub(crate) struct PadLink {
    pub(crate) url: String,
    /// The same page at this computer's other addresses.
    pub(crate) other_urls: Vec<String>,
    /// Only this computer can open it.
    pub(crate) is_loopback: bool,
}

impl PadLink {
    pub(crate) fn qr_rows(&self) -> Vec<String> {
        qr::rows(&self.url).unwrap_or_default()
    }

    pub(crate) fn to_text(&self, on_terminal: bool) -> String {
        let qr = on_terminal.then(|| qr::for_terminal(&self.url, colour_allowed())).flatten();
        let who = if self.is_loopback {
            "The pad page is on loopback, so only a browser on this computer can open it"
        } else {
            "To play from a phone or another browser on this network, open"
        };
        let mut text = format!("{}{who}:\n\n  {}\n", qr.unwrap_or_default(), printable(&self.url));
        if !self.other_urls.is_empty() {
            text += "\nFrom this computer's other networks:\n";
            text.extend(self.other_urls.iter().map(|url| format!("  {}\n", printable(url))));
        }
        text
    }
}
