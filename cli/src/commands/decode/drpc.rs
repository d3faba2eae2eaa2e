//! `decode drpc`: a daRPC frame.

use padlink_drpc::Version;
use serde::Serialize;

use super::explanation::Explanation;
use super::{Args, Frame, pasted_hex};
use crate::output::outline;

/// A frame, with the version that lays it out.
#[derive(Serialize)]
pub(super) struct Versioned {
    #[serde(flatten)]
    frame: padlink_drpc::Frame,
    #[serde(skip)]
    version: Version,
}

/// Reads `--protocol`.
pub(crate) fn spoken_version(text: &str) -> Result<Version, &'static str> {
    let version = text.parse().ok().filter(|version| Version::SUPPORTED.contains(version));
    version.ok_or("give 1.7, 1.8, 1.9 or 1.10")
}

impl Frame for Versioned {
    fn from_line(line: &str, args: &Args) -> anyhow::Result<Self> {
        let frame = padlink_drpc::Frame::decode(&pasted_hex::bytes(line)?, args.protocol)?;
        Ok(Self { frame, version: args.protocol })
    }

    fn to_line(&self) -> String {
        hex::encode(self.frame.encode(self.version).expect("whatever is decoded can be encoded"))
    }

    fn explain(&self, explanation: &mut Explanation) {
        let padlink_drpc::Frame { sequence, tick_ms, message } = &self.frame;
        explanation.heading(format!("daRPC {} frame {sequence}, at {tick_ms} ms", self.version));
        outline::lines(message).iter().for_each(|line| explanation.heading(format!("  {line}")));
    }
}
