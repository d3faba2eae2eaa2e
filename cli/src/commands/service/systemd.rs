//! The service as a systemd user unit.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, io};

use anyhow::{Context, bail, ensure};

use super::manager::{Manager, State, failure_in, write_file};
use super::plan::Launch;
use super::unit;
use crate::home::read_text;

const NAME: &str = "padlink.service";

pub(super) struct Systemd {
    unit: PathBuf,
}

impl Systemd {
    pub(super) fn new(config_directory: &Path) -> Self {
        Self { unit: config_directory.join("systemd/user").join(NAME) }
    }
}

impl Manager for Systemd {
    const MORE_ADVICE: &str =
        "  loginctl enable-linger  starts it at boot, with nobody logged in\n";

    fn define(&self, launch: &Launch) -> anyhow::Result<String> {
        unit::text(&launch.program, &launch.args, &launch.directory)
    }

    fn check_available(&self) -> anyhow::Result<()> {
        systemctl(&["daemon-reload"]).map(drop)
    }

    /// Fails for a unit of the user's own, which is never touched.
    fn is_installed(&self) -> anyhow::Result<bool> {
        let Some(text) = read_text(&self.unit)? else { return Ok(false) };
        ensure!(
            unit::is_ours(&text),
            "{} was not written by this padlink. Move it away first",
            self.unit.display()
        );
        Ok(true)
    }

    fn install(&self, definition: &str) -> anyhow::Result<()> {
        write_file(&self.unit, definition)?;
        systemctl(&["daemon-reload"])?;
        systemctl(&["enable", "--now", NAME]).map(drop)
    }

    fn start(&self) -> anyhow::Result<()> {
        systemctl(&["start", NAME]).map(drop)
    }

    async fn stop(&self) -> anyhow::Result<()> {
        systemctl(&["stop", NAME]).map(drop)
    }

    async fn uninstall(&self) -> anyhow::Result<()> {
        systemctl(&["disable", "--now", NAME])?;
        let path = &self.unit;
        fs::remove_file(path).with_context(|| format!("cannot remove {}", path.display()))?;
        systemctl(&["daemon-reload"]).map(drop)
    }

    fn state(&self) -> anyhow::Result<State> {
        let state = systemctl(&["show", "--property=ActiveState", "--value", NAME])?;
        Ok(match state.trim() {
            "active" | "reloading" => State::Running,
            "inactive" | "deactivating" => State::Stopped,
            _ => State::Failing,
        })
    }

    fn has_failed(&self) -> anyhow::Result<bool> {
        let result = systemctl(&["show", "--property=Result", "--value", NAME])?;
        Ok(!matches!(result.trim(), "" | "success"))
    }

    fn last_failure(&self) -> String {
        let mut journal = Command::new("journalctl");
        journal.args(["--user", "--unit", NAME, "--lines=50", "--output=cat", "--no-pager"]);
        let lines = journal.output().map(|output| output.stdout).unwrap_or_default();
        failure_in(&lines, "see `journalctl --user -u padlink`")
    }
}

/// Returns what it printed.
fn systemctl(args: &[&str]) -> anyhow::Result<String> {
    tracing::debug!(?args, "running systemctl --user");
    let output = match Command::new("systemctl").arg("--user").args(args).output() {
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            bail!(
                "this computer has no systemd. Have its own service manager run `padlink up --service`"
            )
        }
        output => output.context("cannot run systemctl")?,
    };
    ensure!(
        output.status.success(),
        "`systemctl --user {}` failed: {}\nRun this as yourself in a login session, not through su or sudo",
        args.join(" "),
        String::from_utf8_lossy(&output.stderr).trim()
    );
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
