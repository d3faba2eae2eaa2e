//! The directory that holds a node's identity, pairings and settings.

mod class_rule;
mod files;
pub(crate) mod identity;
mod import;
mod pairings;
mod role;
mod server_address;
mod settings;
pub(crate) mod toml_table;
mod versioned;

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, bail};

pub(crate) use class_rule::ClassRule;
pub(crate) use files::read_text;
pub(crate) use import::ImportOutcome;
pub(crate) use role::Role;
pub(crate) use settings::{SettingValues, Settings};

const LOCK_RETRIES: usize = 50;
const LOCK_RETRY_DELAY: Duration = Duration::from_millis(10);

/// Where everything is kept. It need not exist yet.
#[derive(Clone, Debug)]
pub(crate) struct Home(PathBuf);

/// An exclusive lock on a home, needed to write its pairings. The system releases it when the
/// process ends, even by a crash.
pub(crate) struct Lock {
    home: Home,
    _file: File,
}

impl Home {
    /// `chosen`, or the platform's usual place.
    pub(crate) fn locate(explicit: Option<PathBuf>) -> anyhow::Result<Self> {
        let default = || {
            let directories = directories::ProjectDirs::from("", "", "padlink")?;
            Some(directories.config_local_dir().to_owned())
        };
        let path = explicit.or_else(default);
        path.map(Self).context("this user has no home directory. Choose a place with --home DIR")
    }

    pub(crate) fn path(&self) -> &Path {
        &self.0
    }

    /// Creates the directory if need be, and locks it.
    pub(crate) fn lock(&self) -> anyhow::Result<Lock> {
        let file = self.create_file("lock")?;
        match retry_while_held(|| file.try_lock()) {
            Ok(()) => Ok(Lock { home: self.clone(), _file: file }),
            Err(TryLockError::WouldBlock) => bail!(
                "another padlink is already running from {}. Change it with `padlink set`, connect \
                 it with `padlink pair PEER` or `padlink pair --internet`, or end it with `padlink \
                 stop`. A second one needs its own --home, and has its own pairings",
                self.0.display()
            ),
            Err(TryLockError::Error(error)) => {
                Err(error).with_context(|| self.cannot_use_message())
            }
        }
    }

    /// An empty file in it that only this user can read, in place of any of that name.
    pub(crate) fn create_file(&self, name: &str) -> anyhow::Result<File> {
        let made = files::private_directory().recursive(true).create(&self.0);
        made.and_then(|()| files::create_private(&self.0.join(name)))
            .with_context(|| self.cannot_use_message())
    }

    fn cannot_use_message(&self) -> String {
        format!("cannot use {} to keep pairings (choose another with --home)", self.0.display())
    }
}

/// Retries briefly. If a node is killed between a fork and an exec, the child holds the inherited
/// lock and ports until the exec.
pub(crate) fn retry_while_held(
    mut lock: impl FnMut() -> Result<(), TryLockError>,
) -> Result<(), TryLockError> {
    for _ in 0..LOCK_RETRIES {
        match lock() {
            Err(TryLockError::WouldBlock) => std::thread::sleep(LOCK_RETRY_DELAY),
            result => return result,
        }
    }
    lock()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lock_that_is_about_to_be_freed_is_taken() {
        let mut answers = [Err(TryLockError::WouldBlock), Ok(())].into_iter();
        assert!(retry_while_held(|| answers.next().unwrap()).is_ok());
    }
}
