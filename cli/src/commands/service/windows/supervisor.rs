//! Does for the node what systemd does on Linux: keeps its log, and starts it again after a failure.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, ExitStatus, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Context;

use super::super::manager::write_file;
use super::super::plan::Launch;
use crate::home::retry_while_held;

const RESTART_DELAY: Duration = Duration::from_secs(5);
const STOP_POLL: Duration = Duration::from_millis(100);
/// A mistake on the command line is no better the next time.
const MISUSE: i32 = 2;

/// The files through which the supervisor and `padlink service` talk.
pub(super) struct Files {
    /// The [`Launch`], as JSON.
    pub(super) launch: PathBuf,
    /// What the node has said since it last started.
    pub(super) log: PathBuf,
    previous_log: PathBuf,
    /// Locked for as long as the supervisor runs.
    lock: PathBuf,
    /// Exists from a failure until the next try.
    pub(super) failure_mark: PathBuf,
    /// Tells the supervisor not to start the node again.
    pub(super) stop_mark: PathBuf,
}

impl Files {
    pub(super) fn within(directory: &Path) -> Self {
        Self {
            launch: directory.join("command.json"),
            log: directory.join("log.txt"),
            previous_log: directory.join("previous-log.txt"),
            lock: directory.join("lock"),
            failure_mark: directory.join("failed"),
            stop_mark: directory.join("stop"),
        }
    }

    pub(super) fn read_launch(&self) -> anyhow::Result<Launch> {
        let read = || Launch::from_json(&fs::read(&self.launch)?);
        read().with_context(|| {
            format!("cannot read {}. Run `padlink service install` again", self.launch.display())
        })
    }

    pub(super) fn is_supervised(&self) -> anyhow::Result<bool> {
        let context = || format!("cannot read {}", self.lock.display());
        let file = match File::open(&self.lock) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(false),
            file => file.with_context(context)?,
        };
        match file.try_lock_shared() {
            Ok(()) => Ok(false),
            Err(TryLockError::WouldBlock) => Ok(true),
            Err(TryLockError::Error(error)) => Err(error).with_context(context),
        }
    }

    pub(super) fn clear_marks(&self) {
        // Usually there are none.
        fs::remove_file(&self.failure_mark).ok();
        fs::remove_file(&self.stop_mark).ok();
    }
}

/// Returns when the node has ended in good order, or a stop has been asked for.
pub(super) fn run(files: &Files) -> anyhow::Result<ExitCode> {
    let launch = files.read_launch()?;
    let lock = File::options().write(true).create(true).truncate(false).open(&files.lock)?;
    retry_while_held(|| lock.try_lock()).context("the service is running already")?;
    while !files.stop_mark.exists() {
        fs::remove_file(&files.failure_mark).ok();
        let status = run_node(&launch, files).ok();
        if status.is_some_and(|status| status.success()) {
            break;
        }
        write_file(&files.failure_mark, "")?;
        if status.is_some_and(|status| status.code() == Some(MISUSE)) {
            return Ok(ExitCode::FAILURE);
        }
        let restart_at = Instant::now() + RESTART_DELAY;
        while Instant::now() < restart_at && !files.stop_mark.exists() {
            thread::sleep(STOP_POLL);
        }
    }
    Ok(ExitCode::SUCCESS)
}

/// The node shares this process's console, which has no window.
fn run_node(launch: &Launch, files: &Files) -> io::Result<ExitStatus> {
    // The first time, there is no log to keep.
    fs::rename(&files.log, &files.previous_log).ok();
    let mut log = File::create(&files.log)?;
    let mut node = Command::new(&launch.program);
    node.args(&launch.args).stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log.try_clone()?);
    if launch.directory.is_dir() {
        node.current_dir(&launch.directory);
    }
    node.status().inspect_err(|error| {
        writeln!(log, "padlink: cannot run {}: {error}", launch.program.display()).ok();
    })
}
