//! `doctor`'s checks, which the command makes for itself and the node makes for the control page.

use std::net::IpAddr;

use padlink_hw::checks::{self, Check, Verdict};
use serde::{Deserialize, Serialize};

use super::port_check;
use crate::home::{Home, Settings};
use crate::output::error_chain;

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Findings {
    pub(crate) checks: Vec<Finding>,
    /// No check has failed.
    pub(crate) ok: bool,
}

/// A [`Check`], as JSON has it.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Finding {
    pub(crate) cause: Option<String>,
    pub(crate) detail: String,
    pub(crate) fix: Vec<String>,
    pub(crate) name: String,
    /// `ok`, `warning` or `failed`.
    pub(crate) status: String,
}

/// `bind` and `port` overrule the settings.
pub(crate) async fn run(
    home: &Home,
    bind: Option<IpAddr>,
    port: Option<u16>,
) -> anyhow::Result<Vec<Check>> {
    let (settings, unreadable) = match home.settings() {
        Ok(settings) => (settings, None),
        Err(error) => (
            Settings::default(),
            Some(Check::failed("settings", "unreadable", error_chain(&error))),
        ),
    };
    let real_time = settings.real_time;
    // These can take seconds, and a node's main thread carries input.
    let mut checks = tokio::task::spawn_blocking(move || {
        let mut checks = checks::run();
        checks.extend(unreadable);
        checks.push(check_priority(real_time));
        checks
    })
    .await?;
    checks.extend(port_check::check(home, bind.or(settings.bind), port, settings.port).await);
    Ok(checks)
}

fn check_priority(real_time: bool) -> Check {
    if real_time {
        return checks::priority();
    }
    Check::ok("priority", "Input gets ordinary priority, as `real_time` is off in the settings")
}

impl From<Vec<Check>> for Findings {
    fn from(checks: Vec<Check>) -> Self {
        let ok = checks.iter().all(|check| check.verdict != Verdict::Failed);
        Self { ok, checks: checks.into_iter().map(Finding::from).collect() }
    }
}

impl From<Check> for Finding {
    fn from(Check { name, verdict, cause, detail, fix, .. }: Check) -> Self {
        let status = match verdict {
            Verdict::Ok => "ok",
            Verdict::Warning => "warning",
            _ => "failed",
        };
        Self { name: name.into(), status: status.into(), cause: cause.map(Into::into), detail, fix }
    }
}
