//! `padlink stop`: ends the running node, as Ctrl-C does.

use std::process::ExitCode;

use serde_json::json;

use crate::control::Client;
use crate::home::Home;
use crate::output::Format;

pub(super) async fn run(home: &Home, format: Format) -> anyhow::Result<ExitCode> {
    let client = Client::find(home).await?;
    let was_running = client.is_some();
    if let Some(client) = client {
        client.stop().await?;
    }
    let text = if was_running { "padlink has stopped." } else { "padlink was not running." };
    format.show(&json!({"was_running": was_running}), text)?;
    Ok(ExitCode::SUCCESS)
}
