//! `identity.json`: this computer's key.
//!
//! A running node only reads it, so it has a brief lock of its own and can change meanwhile.

use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use padlink_link::PublicKey;
use serde::{Deserialize, Serialize};
use zeroize::Zeroizing;

use super::{Home, versioned};
use crate::identity::{Protected, Protection, explain};

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Stored {
    protection: Protection,
    public_key: PublicKey,
    blob: Zeroizing<String>,
}

/// The sole right to write the file.
pub(super) struct IdentityLock {
    path: PathBuf,
    _file: File,
}

impl Home {
    pub(crate) fn identity_path(&self) -> PathBuf {
        self.path().join("identity.json")
    }

    /// The stored identity, or a new one if the home has neither an identity nor pairings.
    pub(crate) fn identity_or_new(&self) -> anyhow::Result<Protected> {
        let path = self.identity_path();
        if let Some(stored) = read(&path)? {
            return Ok(stored);
        }
        let lock = self.lock_identity()?;
        if let Some(made_meanwhile) = lock.read()? {
            return Ok(made_meanwhile);
        }
        ensure!(
            self.pairings()?.peers.is_empty(),
            "{} is missing, and the computers in pairings.json would not know a new one. Restore \
             it from a backup, or move pairings.json away to start afresh and pair again",
            path.display()
        );
        let new = Protected::generate()?;
        lock.write(&new)?;
        Ok(new)
    }

    /// Stores `new`, provided that the file still holds `old`.
    pub(crate) fn reprotect_identity(
        &self,
        old: &Protected,
        new: &Protected,
    ) -> anyhow::Result<()> {
        let lock = self.lock_identity()?;
        ensure!(
            lock.read()?.as_ref() == Some(old),
            "something else changed {} meanwhile. Try again",
            lock.path.display()
        );
        lock.write(new)
    }

    /// Waits for the lock, which nobody holds across a prompt.
    pub(super) fn lock_identity(&self) -> anyhow::Result<IdentityLock> {
        let file = self.lock_file("identity.lock")?;
        file.lock().with_context(|| self.unusable())?;
        Ok(IdentityLock { path: self.identity_path(), _file: file })
    }
}

impl IdentityLock {
    pub(super) fn read(&self) -> anyhow::Result<Option<Protected>> {
        read(&self.path)
    }

    pub(super) fn write(&self, identity: &Protected) -> anyhow::Result<()> {
        let stored = Stored {
            protection: identity.protection(),
            public_key: identity.public_key(),
            blob: identity.blob().to_base64(),
        };
        Ok(versioned::write(&self.path, VERSION, &stored)?)
    }
}

fn read(path: &Path) -> anyhow::Result<Option<Protected>> {
    let Some(stored) = versioned::read::<Stored>(path, VERSION)? else { return Ok(None) };
    let blob = stored.blob.parse();
    blob.and_then(|blob| Protected::from_parts(stored.protection, stored.public_key, blob))
        .map(Some)
        .map_err(explain)
        .with_context(|| format!("cannot use {}", path.display()))
}
