//! The service on Windows: an entry among this user's startup apps, which needs no administrator.
//!
//! The entry runs `padlink service start`. That starts a [supervisor](supervisor) with no window,
//! and ends at once. The supervisor runs the node.

mod supervisor;

use std::os::windows::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs, io, thread};

use anyhow::{Context, ensure};
use windows_registry::CURRENT_USER;

use super::login_command::login_command;
use super::manager::{Manager, State, failure_in, write_file};
use super::plan::Launch;
use crate::control::Client;
use crate::home::Home;
use supervisor::Files;

const NAME: &str = "padlink";
const RUN_KEY: &str = r"Software\Microsoft\Windows\CurrentVersion\Run";
/// Where Windows notes that the user has turned a startup app off.
const APPROVAL_KEY: &str =
    r"Software\Microsoft\Windows\CurrentVersion\Explorer\StartupApproved\Run";
const CREATE_NO_WINDOW: u32 = 0x0800_0000;
const TIMEOUT: Duration = Duration::from_secs(15);
const POLL: Duration = Duration::from_millis(50);

pub(super) struct LoginEntry {
    directory: PathBuf,
    files: Files,
}

impl LoginEntry {
    pub(super) fn new(local_app_data: &Path) -> Self {
        let directory = local_app_data.join(r"padlink\service");
        Self { files: Files::within(&directory), directory }
    }

    pub(super) fn supervise(&self) -> anyhow::Result<ExitCode> {
        supervisor::run(&self.files)
    }

    /// Asks the supervisor's node to end, as `padlink stop` does.
    async fn stop_node(&self) -> anyhow::Result<()> {
        let home = Home::locate(Some(self.files.read_launch()?.home))?;
        match Client::find(&home).await? {
            Some(client) => client.stop().await,
            None => Ok(()),
        }
    }
}

impl Manager for LoginEntry {
    fn define(&self, launch: &Launch) -> anyhow::Result<String> {
        login_command(&launch.program)?;
        Ok(launch.to_json()?)
    }

    fn is_installed(&self) -> anyhow::Result<bool> {
        let has_entry = CURRENT_USER.open(RUN_KEY).and_then(|key| key.get_type(NAME)).is_ok();
        Ok(has_entry || self.files.launch.exists())
    }

    fn install(&self, definition: &str) -> anyhow::Result<()> {
        write_file(&self.files.launch, definition)?;
        let command = login_command(&self.files.read_launch()?.program)?;
        let added = CURRENT_USER.create(RUN_KEY).and_then(|key| key.set_string(NAME, command));
        added.map_err(io::Error::from).context("cannot add padlink to the startup apps")?;
        remove_entry(APPROVAL_KEY)?;
        self.start()
    }

    fn start(&self) -> anyhow::Result<()> {
        if self.files.is_supervised()? {
            return Ok(());
        }
        let program = self.files.read_launch()?.program;
        self.files.clear_marks();
        // Whoever reads our output would otherwise wait for the service to end.
        padlink_hw::system::keep_standard_streams_from_children();
        let mut command = Command::new(&program);
        command.args(["service", "supervise"]).creation_flags(CREATE_NO_WINDOW);
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        // A directory cannot be removed while it is some program's current one.
        command.current_dir(env::temp_dir());
        let mut supervisor =
            command.spawn().with_context(|| format!("cannot run {}", program.display()))?;

        let deadline = Instant::now() + TIMEOUT;
        while !self.files.is_supervised()? && supervisor.try_wait()?.is_none() {
            ensure!(Instant::now() < deadline, "the service has not started in time");
            thread::sleep(POLL);
        }
        Ok(())
    }

    async fn stop(&self) -> anyhow::Result<()> {
        let deadline = Instant::now() + TIMEOUT;
        while self.files.is_supervised()? {
            ensure!(
                Instant::now() < deadline,
                "the service has not stopped. End padlink.exe in Task Manager"
            );
            write_file(&self.files.stop_mark, "")?;
            // While the service is failing, a node that answers from its home is somebody else's.
            if self.state()? == State::Running
                && let Err(error) = self.stop_node().await
            {
                tracing::debug!("the service's node did not take the stop: {error:#}");
            }
            tokio::time::sleep(POLL).await;
        }
        self.files.clear_marks();
        Ok(())
    }

    async fn uninstall(&self) -> anyhow::Result<()> {
        remove_entry(RUN_KEY)?;
        remove_entry(APPROVAL_KEY)?;
        self.stop().await?;
        let removed = unless_missing(fs::remove_dir_all(&self.directory));
        removed.with_context(|| format!("cannot remove {}", self.directory.display()))
    }

    fn state(&self) -> anyhow::Result<State> {
        Ok(if self.files.failure_mark.exists() {
            State::Failing
        } else if self.files.is_supervised()? {
            State::Running
        } else {
            State::Stopped
        })
    }

    fn last_failure(&self) -> String {
        let log = fs::read(&self.files.log).unwrap_or_default();
        failure_in(&log, &format!("see {}", self.files.log.display()))
    }
}

fn remove_entry(key: &str) -> anyhow::Result<()> {
    let removed = CURRENT_USER.options().write().open(key).and_then(|key| key.remove_value(NAME));
    unless_missing(removed.map_err(io::Error::from)).context("cannot change the startup apps")
}

fn unless_missing(removal: io::Result<()>) -> io::Result<()> {
    match removal {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        removal => removal,
    }
}
