//! `identity.json`: this computer's key.
//!
//! A running node reads it only at the start. So it has its own lock, held briefly, and can be
//! changed while a node runs.

use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use padlink_link::PublicKey;
use serde::{Deserialize, Serialize};
use zeroize::Zeroizing;

use super::{ProtectedIdentity, Protection, explain_blob_error};
use crate::home::{Home, versioned};

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Stored {
    protection: Protection,
    public_key: PublicKey,
    blob: Zeroizing<String>,
}

/// An exclusive lock on the file, needed to write it.
pub(in crate::home) struct IdentityLock {
    path: PathBuf,
    _file: File,
}

impl Home {
    pub(crate) fn identity_path(&self) -> PathBuf {
        self.path().join("identity.json")
    }

    /// The stored identity, or a new one if the home has neither an identity nor pairings.
    pub(crate) fn identity_or_new(&self) -> anyhow::Result<ProtectedIdentity> {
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
        let new = ProtectedIdentity::generate()?;
        lock.write(&new)?;
        Ok(new)
    }

    /// Stores `new`, provided that the file still holds `old`.
    pub(crate) fn reprotect_identity(
        &self,
        old: &ProtectedIdentity,
        new: &ProtectedIdentity,
    ) -> anyhow::Result<()> {
        let lock = self.lock_identity()?;
        ensure!(
            lock.read()?.as_ref() == Some(old),
            "something else changed {} meanwhile. Try again",
            lock.path.display()
        );
        lock.write(new)
    }

    /// Waits for the lock. It is never held across a password prompt, so the wait is short.
    pub(in crate::home) fn lock_identity(&self) -> anyhow::Result<IdentityLock> {
        let file = self.create_file("identity.lock")?;
        file.lock().with_context(|| self.cannot_use_message())?;
        Ok(IdentityLock { path: self.identity_path(), _file: file })
    }
}

impl IdentityLock {
    pub(in crate::home) fn read(&self) -> anyhow::Result<Option<ProtectedIdentity>> {
        read(&self.path)
    }

    pub(in crate::home) fn write(&self, identity: &ProtectedIdentity) -> anyhow::Result<()> {
        let stored = Stored {
            protection: identity.protection(),
            public_key: identity.public_key(),
            blob: identity.blob().to_base64(),
        };
        Ok(versioned::write(&self.path, VERSION, &stored)?)
    }
}

fn read(path: &Path) -> anyhow::Result<Option<ProtectedIdentity>> {
    let Some(stored) = versioned::read::<Stored>(path, VERSION)? else { return Ok(None) };
    let blob = stored.blob.parse();
    blob.and_then(|blob| ProtectedIdentity::from_parts(stored.protection, stored.public_key, blob))
        .map(Some)
        .map_err(explain_blob_error)
        .with_context(|| format!("cannot use {}", path.display()))
}
