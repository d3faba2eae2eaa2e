//! The `drpc` subcommands that send one query and print the answer.

use std::time::{Duration, Instant};

use anyhow::bail;
use padlink_drpc::model::{Diagnostics, DiagnosticsMode, DiagnosticsOperation, SnapshotResult};
use padlink_drpc::{Client, SessionError};
use serde_json::json;

use super::GameArgs;
use crate::output::{Format, outline, printable, table};

/// Between the two readings that give a rate of ticks.
const TICK_SAMPLE: Duration = Duration::from_millis(250);

#[derive(Debug, clap::Subcommand)]
pub(super) enum Query {
    /// Show how the game introduces itself, and the version that is agreed
    Hello,
    /// Time a round trip
    Ping,
    /// Have up to 4,096 bytes of text sent back
    Echo {
        #[arg(required = true)]
        text: Vec<String>,
    },
    /// Show whether the game's main loop is hooked, and how fast it runs
    Health,
    /// Show how long the hooks in the game take
    Diagnostics {
        /// What to do first
        action: Option<Timing>,
    },
    /// Show all of the game's state
    Snapshot,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub(super) enum Timing {
    /// Start timing the hooks
    Enable,
    /// Stop timing them
    Disable,
    /// Zero the figures
    Reset,
}

pub(super) async fn run(query: &Query, game_args: &GameArgs, format: Format) -> anyhow::Result<()> {
    let game = game_args.find()?;
    let answered = answer(query, game.connect().await?, format).await;
    answered.map_err(|error| error.downcast_ref().map(|cause| game.explain(cause)).unwrap_or(error))
}

async fn answer(query: &Query, mut client: Client, format: Format) -> anyhow::Result<()> {
    match query {
        Query::Hello => {
            let version = client.version();
            let hello = client.hello();
            let text = format!("Speaking daRPC {version}.\n{}", outline::lines(hello).join("\n"));
            format.show(&json!({"version": version, "hello": hello}), &text)
        }
        Query::Ping => {
            let sent = Instant::now();
            client.ping().await?;
            let round_trip_ms = sent.elapsed().as_micros() as f64 / 1e3;
            format.show(
                &json!({"round_trip_ms": round_trip_ms}),
                &format!("Pong in {round_trip_ms} ms."),
            )
        }
        Query::Echo { text } => {
            let text = client.echo(&text.join(" ")).await?;
            format.show(&json!({"text": text}), &printable(&text))
        }
        Query::Health => {
            let health = health(client).await?;
            format.show(&health, &outline::lines(&health).join("\n"))
        }
        Query::Diagnostics { action } => {
            let operation = match action {
                None => DiagnosticsOperation::Query,
                Some(Timing::Enable) => DiagnosticsOperation::EnableHookTiming,
                Some(Timing::Disable) => DiagnosticsOperation::Disable,
                Some(Timing::Reset) => DiagnosticsOperation::Reset,
            };
            let diagnostics = client.diagnostics(operation).await?;
            format.show(&diagnostics, &timings(&diagnostics))
        }
        Query::Snapshot => match client.snapshot().await? {
            SnapshotResult::Ready { snapshot } => {
                format.show(&snapshot, &outline::lines(&snapshot).join("\n"))
            }
            other => {
                bail!("the game has no snapshot to give ({}). Try again", outline::line(&other))
            }
        },
    }
}

async fn health(mut client: Client) -> Result<serde_json::Value, SessionError> {
    let before = client.tick_health().await?;
    let then = Instant::now();
    tokio::time::sleep(TICK_SAMPLE).await;
    let after = client.tick_health().await?;
    let ticks = f64::from(after.tick_count.wrapping_sub(before.tick_count));
    let mut health = json!(after);
    health["ticks_per_second"] = json!((ticks / then.elapsed().as_secs_f64()).round());
    Ok(health)
}

fn timings(diagnostics: &Diagnostics) -> String {
    let rows = diagnostics.hook_timings.iter().map(|hook| {
        let mean_us = hook.total_duration_us.checked_div(hook.call_count).unwrap_or(0);
        let spans = [mean_us, hook.maximum_duration_us.into(), hook.budget_us.into()];
        let mut row = vec![outline::line(&hook.stage), hook.call_count.to_string()];
        row.extend(spans.map(|span| format!("{span} µs")));
        row.push(hook.over_budget_count.to_string());
        row
    });
    let mode = match diagnostics.mode {
        DiagnosticsMode::Disabled => {
            "Timing is off. To start it, run `padlink drpc diagnostics enable`."
        }
        _ => "Timing is on.",
    };
    format!(
        "{mode}\n\n{}",
        table(&["HOOK", "CALLS", "MEAN", "LONGEST", "BUDGET", "OVER"], rows, "")
    )
}
