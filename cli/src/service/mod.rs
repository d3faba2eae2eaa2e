//! `padlink service`: the node as a systemd user unit.

mod unit;

use std::path::{self, Path};
use std::process::{Command, ExitCode};
use std::time::Duration;
use std::{env, fs, io};

use anyhow::{Context, bail, ensure};
use clap::Parser;

use crate::control::Client;
use crate::home::{Home, read_text};
use crate::present::{print, while_waiting};
use crate::{Cli, Command as Padlink};

const NAME: &str = "padlink.service";
const START_PATIENCE: Duration = Duration::from_secs(15);
const START_POLL: Duration = Duration::from_millis(50);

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
    let words = match &args.action {
        Action::Install { dry_run: true, command } => plan(home, command)?.1,
        Action::Install { command, .. } => {
            let (home, text) = plan(home, command)?;
            install(&home, &path, &text).await?
        }
        Action::Uninstall => uninstall(&path)?,
    };
    print(words.as_bytes()).map(|()| ExitCode::SUCCESS)
}

/// The home that the service will have, and its unit.
fn plan(home: &Home, command: &[String]) -> anyhow::Result<(Home, String)> {
    let cli = Cli::parse_from(["padlink"].into_iter().chain(command.iter().map(String::as_str)));
    let (Padlink::Share(flags) | Padlink::Use(flags) | Padlink::Up(flags)) = &cli.command else {
        bail!("a service runs `share`, `use` or `up`, as in `padlink service install share`");
    };
    flags.check_for_service()?;

    let given = |flag: &str| command.iter().any(|word| word.split('=').next() == Some(flag));
    let (mut args, mut home) = (command.to_vec(), home.clone());
    if given("--home") {
        home = Home::locate(cli.home)?;
    } else {
        // The service will not have this shell's environment.
        args.extend(["--home".into(), unit::as_text(&path::absolute(home.path())?)?.into()]);
    }
    args.extend((!given("--service")).then(|| "--service".into()));
    Ok((home, unit::text(&env::current_exe()?, &args, &env::current_dir()?)?))
}

async fn install(home: &Home, path: &Path, text: &str) -> anyhow::Result<String> {
    // This also finds out whether systemd is there, before anything is written.
    systemctl(&["daemon-reload"])?;
    if is_installed(path)? {
        systemctl(&["stop", NAME])?;
    }
    ensure!(
        Client::find(home).await?.is_none(),
        "padlink is already running from {}. Stop it, and try again",
        home.path().display()
    );
    let written =
        path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(path, text));
    written.with_context(|| format!("cannot write {}", path.display()))?;
    systemctl(&["daemon-reload"])?;
    systemctl(&["enable", "--now", NAME])?;

    let started = tokio::time::timeout(START_PATIENCE, async {
        while Client::find(home).await?.is_none() {
            tokio::time::sleep(START_POLL).await;
        }
        anyhow::Ok(())
    });
    while_waiting("Waiting for the service to start", started).await.ok().context(
        "the service is installed, but has not started. For why, run `journalctl --user -u padlink`",
    )??;
    Ok("padlink is running, and will start whenever you log in.\n  \
        padlink pair            lets a new computer pair\n  \
        padlink watch           shows what it is doing\n  \
        loginctl enable-linger  starts it at boot, with nobody logged in\n"
        .into())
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

fn systemctl(args: &[&str]) -> anyhow::Result<()> {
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
    Ok(())
}
