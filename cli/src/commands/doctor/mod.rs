//! `padlink doctor`: what is wrong with this computer's set-up, and how to mend it.

#[cfg(target_os = "linux")]
mod install;
mod ports;
#[cfg(windows)]
mod repair;

use std::net::IpAddr;
use std::process::ExitCode;

use padlink_hw::checks::{self, Check, Verdict};
use serde_json::{Value, json};

use crate::home::{Home, Settings};
use crate::output::error_chain;
use crate::output::{Format, printable};

/// Check drivers, permissions, priority, ports and Wi-Fi, and say how to fix what is wrong
#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// First install the udev rules and load the kernel modules, through sudo. On Windows, offer to
    /// install a driver and open the firewall
    #[arg(long)]
    fix: bool,
    /// Check the port on this address [default: all addresses]
    #[arg(long, value_name = "ADDR")]
    bind: Option<IpAddr>,
    /// The TCP and UDP port to check [default: 27500]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    #[command(flatten)]
    format: Format,
}

pub(crate) async fn run(home: &Home, args: &Args) -> anyhow::Result<ExitCode> {
    if args.fix {
        cfg_select! {
            target_os = "linux" => install::run()?,
            windows => repair::offer_all(async || check(home, args).await).await?,
            _ => tracing::warn!("--fix has nothing to install on this system"),
        }
    }
    let checks = check(home, args).await;
    let ok = checks.iter().all(|check| check.verdict != Verdict::Failed);
    args.format.show(&to_json(&checks, ok), &to_text(&checks))?;
    Ok(if ok { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

async fn check(home: &Home, args: &Args) -> Vec<Check> {
    let mut checks = checks::run();
    let settings = home.settings().unwrap_or_else(|error| {
        checks.push(Check::failed("settings", "unreadable", error_chain(&error)));
        Settings::default()
    });
    checks.push(if settings.real_time {
        checks::priority()
    } else {
        Check::ok("priority", "Input gets ordinary priority, as `real_time` is off in the settings")
    });
    checks.extend(ports::check(home, args.bind.or(settings.bind), args.port, settings.port).await);
    checks
}

fn to_json(checks: &[Check], ok: bool) -> Value {
    let entry = |Check { name, verdict, cause, detail, fix, .. }: &Check| {
        let status = status_name(*verdict);
        json!({"name": name, "status": status, "cause": cause, "detail": detail, "fix": fix})
    };
    json!({"ok": ok, "checks": Vec::from_iter(checks.iter().map(entry))})
}

fn to_text(checks: &[Check]) -> String {
    let mut lines = Vec::new();
    for Check { name, verdict, detail, fix, .. } in checks {
        lines.push(format!("{:<8} {name:<12} {}.", status_name(*verdict), printable(detail)));
        lines.extend(fix.iter().map(|step| format!("{:24}{}", "", printable(step))));
    }
    lines.join("\n")
}

fn status_name(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Ok => "ok",
        Verdict::Warning => "warning",
        _ => "failed",
    }
}
