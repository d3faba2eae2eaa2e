//! `padlink devices`: lists the running node's devices, or tests this computer's own.

#[cfg(target_os = "linux")]
mod device_file;
mod effects;
mod hardware_test;
mod report;
mod test_hub;

use std::process::ExitCode;

use serde_json::json;

use super::status::device_table;
use crate::control::Client;
use crate::home::Home;
use crate::output::Format;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    hardware_test: hardware_test::Args,
}

pub(super) async fn run(home: &Home, args: &Args) -> anyhow::Result<ExitCode> {
    if args.hardware_test.test {
        return hardware_test::run(home, &args.hardware_test, args.format).await;
    }
    let report = Client::connect(home).await?.status().await?;
    let mut listing = json!({"devices": report.devices});
    if !report.local.is_empty() {
        listing["local"] = json!(report.local);
    }
    args.format.show(&listing, &device_table(&report))?;
    Ok(ExitCode::SUCCESS)
}
