//! The directory that holds a node's identity, pairings and settings.

mod files;
mod identity;
mod pairings;
mod settings;
mod versioned;

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};

/// Where everything is kept. It need not exist yet.
#[derive(Clone, Debug)]
pub(crate) struct Home(PathBuf);

/// The sole right to write to a home. The system takes it back however the process ends.
pub(crate) struct Lock {
    home: Home,
    _file: File,
}

impl Home {
    /// `chosen`, or the platform's usual place.
    pub(crate) fn locate(chosen: Option<PathBuf>) -> anyhow::Result<Self> {
        let usual = || {
            let directories = directories::ProjectDirs::from("", "", "padlink")?;
            Some(directories.config_local_dir().to_owned())
        };
        let path = chosen.or_else(usual);
        path.map(Self).context("this user has no home directory. Choose a place with --home DIR")
    }

    pub(crate) fn path(&self) -> &Path {
        &self.0
    }

    /// Creates the directory if need be, and locks it.
    pub(crate) fn lock(&self) -> anyhow::Result<Lock> {
        let unusable = || {
            format!("cannot use {} to keep pairings (choose another with --home)", self.0.display())
        };
        let mut directory = fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut directory, 0o700);
        directory.recursive(true).create(&self.0).with_context(unusable)?;

        let file = files::create_private(&self.0.join("lock")).with_context(unusable)?;
        match file.try_lock() {
            Ok(()) => Ok(Lock { home: self.clone(), _file: file }),
            Err(TryLockError::WouldBlock) => bail!(
                "another padlink is already running from {}. Stop that one first (`padlink up` \
                 both shares and uses), or give this one its own --home DIR",
                self.0.display()
            ),
            Err(TryLockError::Error(error)) => Err(error).with_context(unusable),
        }
    }
}
