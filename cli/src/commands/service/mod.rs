//! `padlink service`: the node as a systemd user unit.

mod plan;
mod unit;

use std::path::Path;
use std::process::{Command, ExitCode};
use std::time::{Duration, Instant};
use std::{fs, io};

use anyhow::{Context, bail, ensure};

use plan::Plan;

use crate::control::Client;
use crate::home::{Home, read_text};
use crate::output::{print, printable, with_progress};

const NAME: &str = "padlink.service";
const START_TIMEOUT: Duration = Duration::from_secs(15);
const START_POLL: Duration = Duration::from_millis(100);

/// Run padlink in the background whenever you are logged in, as a systemd user unit
#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(Debug, clap::Subcommand)]
enum Action {
    /// Write the unit, enable it and start it
    Install {
        /// Only print the unit
        #[arg(long)]
        dry_run: bool,
        /// What to run: share, use or up, with its PEER and flags
        #[arg(required = true, trailing_var_arg = true, allow_hyphen_values = true)]
        command: Vec<String>,
    },
    /// Say whether the service is installed and running. Exits with 1 unless it is running
    Status,
    /// Stop the service and remove its unit. The identity and pairings stay
    Uninstall,
}

pub(crate) async fn run(home: &Home, args: &Args) -> anyhow::Result<ExitCode> {
    ensure!(
        cfg!(target_os = "linux"),
        "services need Linux with systemd. Here, start padlink at login instead"
    );
    let directories = directories::BaseDirs::new().context("this user has no home directory")?;
    let path = directories.config_dir().join("systemd/user").join(NAME);
    let output = match &args.action {
        Action::Install { dry_run, command } => {
            // It may also come after the command, among the words that are passed on.
            let (flags, command): (Vec<_>, Vec<_>) =
                command.iter().cloned().partition(|word| word == "--dry-run");
            let plan = Plan::new(home, &command)?;
            if *dry_run || !flags.is_empty() { plan.unit } else { install(&plan, &path).await? }
        }
        Action::Status => return status(&path),
        Action::Uninstall => uninstall(&path)?,
    };
    print(output.as_bytes()).map(|()| ExitCode::SUCCESS)
}

async fn install(plan @ Plan { home, unit, .. }: &Plan, path: &Path) -> anyhow::Result<String> {
    plan.check_password()?;
    // This also finds out whether systemd is there, before anything is written.
    systemctl(&["daemon-reload"])?;
    if is_installed(path)? {
        systemctl(&["stop", NAME])?;
    }
    ensure!(
        Client::find(home).await?.is_none(),
        "padlink is already running from {}. Run `padlink stop`, and try again",
        home.path().display()
    );
    let written =
        path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(path, unit));
    written.with_context(|| format!("cannot write {}", path.display()))?;
    systemctl(&["daemon-reload"])?;
    systemctl(&["enable", "--now", NAME])?;

    let started = with_progress("Waiting for the service to start", has_started(home)).await?;
    if !started {
        let cause = last_failure();
        uninstall(path)?;
        bail!("the service did not start, so it has been removed again. {cause}");
    }
    Ok("padlink is running, and will start whenever you log in.\n  \
        padlink pair [PEER]     pairs a new computer\n  \
        padlink watch           shows what it is doing\n  \
        loginctl enable-linger  starts it at boot, with nobody logged in\n"
        .into())
}

/// Waits until the service's node answers, or the service has failed.
async fn has_started(home: &Home) -> anyhow::Result<bool> {
    let deadline = Instant::now() + START_TIMEOUT;
    while Client::find(home).await?.is_none() {
        let result = systemctl(&["show", "--property=Result", "--value", NAME])?;
        if !matches!(result.trim(), "" | "success") || Instant::now() >= deadline {
            return Ok(false);
        }
        tokio::time::sleep(START_POLL).await;
    }
    Ok(true)
}

/// The error with which the service last ended, as a sentence.
fn last_failure() -> String {
    let mut journal = Command::new("journalctl");
    journal.args(["--user", "--unit", NAME, "--lines=50", "--output=cat", "--no-pager"]);
    let lines = journal.output().map(|output| output.stdout).unwrap_or_default();
    let lines = String::from_utf8_lossy(&lines);
    match lines.lines().rev().find_map(|line| line.strip_prefix("padlink: ")) {
        Some(error) => format!("It said: {}", printable(error)),
        None => {
            "For why, run `journalctl --user -u padlink`, or the same command in a terminal".into()
        }
    }
}

fn status(path: &Path) -> anyhow::Result<ExitCode> {
    if !is_installed(path)? {
        print(b"No service is installed. `padlink service install share` installs one.\n")?;
        return Ok(ExitCode::FAILURE);
    }
    let state = systemctl(&["show", "--property=ActiveState", "--value", NAME])?;
    let (text, status) = match state.trim() {
        "active" | "reloading" => ("The service is running.\n", ExitCode::SUCCESS),
        "inactive" | "deactivating" => (
            "The service is stopped. `systemctl --user start padlink` starts it.\n",
            ExitCode::FAILURE,
        ),
        _ => {
            (&*format!("The service is failing to start. {}\n", last_failure()), ExitCode::FAILURE)
        }
    };
    print(text.as_bytes()).map(|()| status)
}

fn uninstall(path: &Path) -> anyhow::Result<String> {
    if !is_installed(path)? {
        return Ok("No service is installed.\n".into());
    }
    systemctl(&["disable", "--now", NAME])?;
    fs::remove_file(path).with_context(|| format!("cannot remove {}", path.display()))?;
    systemctl(&["daemon-reload"])?;
    Ok("The service is stopped and removed. The identity and pairings are kept.\n".into())
}

/// Fails for a unit of the user's own, which is never touched.
fn is_installed(path: &Path) -> anyhow::Result<bool> {
    let Some(text) = read_text(path)? else { return Ok(false) };
    ensure!(
        unit::is_ours(&text),
        "{} was not written by this padlink. Move it away first",
        path.display()
    );
    Ok(true)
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
