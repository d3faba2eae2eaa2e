//! `padlink service`: the node in the background, from each login on.
//!
//! The steps are the same everywhere. A [`Manager`] carries them out with what the system has.

#[cfg(any(target_os = "macos", all(test, unix)))]
mod launchd;
#[cfg(any(windows, test))]
mod login_command;
mod manager;
mod plan;
#[cfg(not(any(windows, target_os = "macos")))]
mod systemd;
#[cfg(not(any(windows, target_os = "macos")))]
mod unit;
#[cfg(windows)]
mod windows;

use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::{Context, bail, ensure};

use manager::{Manager, State};
use plan::Plan;

use crate::control::Client;
use crate::home::Home;
use crate::output::{print, with_progress};

const START_TIMEOUT: Duration = Duration::from_secs(15);
const START_POLL: Duration = Duration::from_millis(100);
const NONE_INSTALLED: &str =
    "No service is installed. `padlink service install share` installs one.\n";

/// Run padlink in the background whenever you are logged in
#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(Debug, clap::Subcommand)]
enum Action {
    /// Start the service, now and at each login
    Install {
        /// Only print what would be installed
        #[arg(long)]
        dry_run: bool,
        /// What to run: share, use or up, with its PEER and flags
        #[arg(required = true, trailing_var_arg = true, allow_hyphen_values = true)]
        command: Vec<String>,
    },
    /// Say whether the service is installed and running. Exits with 1 unless it is running
    Status,
    /// Start the installed service
    Start,
    /// Stop the service until the next login
    Stop,
    /// Stop the service and remove it. The identity and pairings stay
    Uninstall,
    /// Run the installed command, and again whenever it fails
    #[cfg(windows)]
    #[command(hide = true)]
    Supervise,
}

pub(crate) async fn run(home: &Home, args: &Args) -> anyhow::Result<ExitCode> {
    let directories = directories::BaseDirs::new().context("this user has no home directory")?;
    let manager = cfg_select! {
        windows => windows::LoginEntry::new(directories.data_local_dir()),
        target_os = "macos" => launchd::Launchd::new(directories.home_dir()),
        _ => systemd::Systemd::new(directories.config_dir()),
    };
    let output = match &args.action {
        Action::Install { dry_run, command } => {
            // It may also come after the command, among the words that are passed on.
            let (flags, command): (Vec<_>, Vec<_>) =
                command.iter().cloned().partition(|word| word == "--dry-run");
            let plan = Plan::new(home, &command)?;
            let definition = manager.define(&plan.launch)?;
            if *dry_run || !flags.is_empty() {
                definition
            } else {
                install(&manager, &plan, &definition).await?
            }
        }
        Action::Status => return status(&manager),
        Action::Start if !manager.is_installed()? => {
            return print(NONE_INSTALLED.as_bytes()).map(|()| ExitCode::FAILURE);
        }
        Action::Start => {
            manager.start()?;
            "The service has been started.\n".into()
        }
        Action::Stop | Action::Uninstall if !manager.is_installed()? => {
            "No service is installed.\n".into()
        }
        Action::Stop => {
            manager.stop().await?;
            "The service is stopped until you next log in.\n".into()
        }
        Action::Uninstall => {
            manager.uninstall().await?;
            "The service is stopped and removed. The identity and pairings are kept.\n".into()
        }
        #[cfg(windows)]
        Action::Supervise => return manager.supervise(),
    };
    print(output.as_bytes()).map(|()| ExitCode::SUCCESS)
}

async fn install<M: Manager>(manager: &M, plan: &Plan, definition: &str) -> anyhow::Result<String> {
    plan.check_password()?;
    manager.check_available()?;
    if manager.is_installed()? {
        manager.stop().await?;
    }
    ensure!(
        Client::find(&plan.home).await?.is_none(),
        "padlink is already running from {}. Run `padlink stop`, and try again",
        plan.home.path().display()
    );
    manager.install(definition)?;

    let started = has_started(manager, &plan.home);
    if !with_progress("Waiting for the service to start", started).await? {
        let cause = manager.last_failure();
        manager.uninstall().await?;
        bail!("the service did not start, so it has been removed again. {cause}");
    }
    Ok(format!(
        "padlink is running, and will start whenever you log in.\n  \
        padlink pair [PEER]     pairs a new computer\n  \
        padlink watch           shows what it is doing\n{}",
        M::MORE_ADVICE
    ))
}

/// Waits until the service's node answers, or the service has failed.
async fn has_started(manager: &impl Manager, home: &Home) -> anyhow::Result<bool> {
    let deadline = Instant::now() + START_TIMEOUT;
    while Client::find(home).await?.is_none() {
        if manager.has_failed()? || Instant::now() >= deadline {
            return Ok(false);
        }
        tokio::time::sleep(START_POLL).await;
    }
    Ok(true)
}

fn status(manager: &impl Manager) -> anyhow::Result<ExitCode> {
    if !manager.is_installed()? {
        return print(NONE_INSTALLED.as_bytes()).map(|()| ExitCode::FAILURE);
    }
    let state = manager.state()?;
    let text = match state {
        State::Running => "The service is running.\n".into(),
        State::Stopped => "The service is stopped. `padlink service start` starts it.\n".into(),
        State::Failing => format!("The service is failing to start. {}\n", manager.last_failure()),
    };
    print(text.as_bytes())?;
    Ok(if state == State::Running { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
