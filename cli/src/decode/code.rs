use std::time::SystemTime;

use anyhow::Context;
use padlink_link::internet::Code;

use super::report::Report;
use super::{Args, Frame};
use crate::present::{describe_nat, time_left};

impl Frame for Code {
    fn from_line(line: &str, args: &Args) -> anyhow::Result<Self> {
        if !args.json {
            return Ok(Self::find(line).unwrap_or_else(|| line.trim_matches('"').parse())?);
        }
        let text: String = serde_json::from_str(line).context("the line is not a JSON string")?;
        Ok(text.parse()?)
    }

    fn to_line(&self) -> String {
        self.canonical().to_string()
    }

    fn explain(&self, report: &mut Report) {
        report.heading(format!("code {self}"));
        report.list("public address", self.public_address());
        report.list("private address", self.private_address());
        report.row("router", describe_nat(self.nat()));
        report.row("fingerprint starts", hex::encode(self.fingerprint_prefix()));
        let expiry = SystemTime::UNIX_EPOCH + self.expiry();
        let date = humantime::format_rfc3339_seconds(expiry);
        report.row("expiry", format!("{date} (it {})", time_left(self.expiry())));
    }
}
