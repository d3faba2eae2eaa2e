//! `decode beacon`: a LAN announcement.

use padlink_link::wire::beacon::Beacon;

use super::explanation::Explanation;
use super::{Args, Frame, pasted_hex};

impl Frame for Beacon {
    fn from_line(line: &str, _: &Args) -> anyhow::Result<Self> {
        Ok(Self::decode(&pasted_hex::bytes(line)?)?)
    }

    fn to_line(&self) -> String {
        hex::encode(self.encode())
    }

    fn explain(&self, explanation: &mut Explanation) {
        let name = if self.name.is_empty() { "a computer with no name" } else { &self.name };
        explanation.heading(format!("beacon from {name}"));
        explanation.row("link port", self.link_port);
        explanation.row("fingerprint", &self.fingerprint);
    }
}
