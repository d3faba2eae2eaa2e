//! `padlink doctor`: what is wrong with this computer's set-up, and how to mend it.

#[cfg(target_os = "linux")]
mod install;
#[cfg(windows)]
mod repair;

use std::net::IpAddr;
use std::process::ExitCode;

use crate::control::checkup::{self, Finding, Findings};
use crate::home::Home;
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
    let check = async || checkup::run(home, args.bind, args.port).await;
    if args.fix {
        cfg_select! {
            target_os = "linux" => install::run()?,
            windows => repair::offer_all(check).await?,
            _ => tracing::warn!("--fix has nothing to install on this system"),
        }
    }
    let findings = Findings::from(check().await?);
    args.format.show(&findings, &to_text(&findings))?;
    Ok(if findings.ok { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn to_text(findings: &Findings) -> String {
    let mut lines = Vec::new();
    for Finding { name, status, detail, fix, .. } in &findings.checks {
        lines.push(format!("{status:<8} {name:<12} {}.", printable(detail)));
        lines.extend(fix.iter().map(|step| format!("{:24}{}", "", printable(step))));
    }
    lines.join("\n")
}
