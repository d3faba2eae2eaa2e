//! `decode code`: an internet code.

use std::time::SystemTime;

use anyhow::Context;
use padlink_link::internet::Code;

use super::explanation::Explanation;
use super::{Args, Frame};
use crate::output::{describe_nat, time_left};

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

    fn explain(&self, explanation: &mut Explanation) {
        explanation.heading(format!("code {self}"));
        explanation.list("public address", self.public_address());
        explanation.list("private address", self.private_address());
        explanation.row("router", describe_nat(self.nat()));
        explanation.row("fingerprint starts", hex::encode(self.fingerprint_prefix()));
        let expiry = SystemTime::UNIX_EPOCH + self.expiry();
        let date = humantime::format_rfc3339_seconds(expiry);
        explanation.row("expiry", format!("{date} (it {})", time_left(self.expiry())));
    }
}
