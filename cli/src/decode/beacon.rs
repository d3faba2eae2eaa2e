use padlink_link::wire::beacon::Beacon;

use super::report::Report;
use super::{Args, Frame, pasted_hex};

impl Frame for Beacon {
    fn from_line(line: &str, _: &Args) -> anyhow::Result<Self> {
        Ok(Self::decode(&pasted_hex::bytes(line)?)?)
    }

    fn to_line(&self) -> String {
        hex::encode(self.encode())
    }

    fn explain(&self, report: &mut Report) {
        let name = if self.name.is_empty() { "a computer with no name" } else { &self.name };
        report.heading(format!("beacon from {name}"));
        report.row("link port", self.link_port);
        report.row("fingerprint", &self.fingerprint);
    }
}
