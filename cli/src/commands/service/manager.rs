//! What `padlink service` needs from a system, and the parts that the systems share.

use std::fs;
use std::path::Path;

use anyhow::Context;

use super::plan::Launch;
use crate::output::printable;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum State {
    Running,
    Stopped,
    Failing,
}

/// Starts one command at each login, and again a few seconds after it has failed.
pub(super) trait Manager {
    /// Lines that end the message about a new service.
    const MORE_ADVICE: &str = "";

    /// The text of the file that describes the service.
    fn define(&self, launch: &Launch) -> anyhow::Result<String>;

    /// Fails if no service can be installed here. It is called before anything is written.
    fn check_available(&self) -> anyhow::Result<()> {
        Ok(())
    }

    fn is_installed(&self) -> anyhow::Result<bool>;

    /// Saves what [`Manager::define`] gave, and starts the service.
    fn install(&self, definition: &str) -> anyhow::Result<()>;

    /// It does not wait for the node.
    fn start(&self) -> anyhow::Result<()>;

    async fn stop(&self) -> anyhow::Result<()>;

    /// Stops it first.
    async fn uninstall(&self) -> anyhow::Result<()>;

    fn state(&self) -> anyhow::Result<State>;

    /// Whether a service that has just been installed has ended with an error.
    fn has_failed(&self) -> anyhow::Result<bool> {
        Ok(self.state()? == State::Failing)
    }

    /// The error with which the service last ended, as a sentence.
    fn last_failure(&self) -> String;
}

/// Writes a file, and makes its directory if need be.
pub(super) fn write_file(path: &Path, text: &str) -> anyhow::Result<()> {
    let made = path.parent().map_or(Ok(()), fs::create_dir_all);
    let written = made.and_then(|()| fs::write(path, text));
    written.with_context(|| format!("cannot write {}", path.display()))
}

/// The last error in a node's `log` as a sentence, or else the advice to `look` elsewhere.
pub(super) fn failure_in(log: &[u8], look: &str) -> String {
    let log = String::from_utf8_lossy(log);
    match log.lines().rev().find_map(|line| line.strip_prefix("padlink: ")) {
        Some(error) => format!("It said: {}", printable(error)),
        None => format!("For why, {look}, or run the same command in a terminal"),
    }
}
