//! This computer's key: how it is stored, protected and unlocked.

mod file;
mod machine_binding;
mod password;
mod protected;

use anyhow::Context;
use padlink_link::{BlobError, Identity};

pub(crate) use password::{PasswordSource, choose_new_password};
pub(crate) use protected::{ProtectedIdentity, Protection, unlock_blob};

use super::Home;

impl Home {
    /// Unlocks `stored`, which is this home's identity. Reads a password only if one is needed.
    pub(crate) fn unlock_identity(
        &self,
        stored: &ProtectedIdentity,
        source: &PasswordSource,
        json: bool,
    ) -> anyhow::Result<Identity> {
        let password = match stored.protection() {
            Protection::Password => source.read("Password for this computer's identity", json)?,
            _ => None,
        };
        stored
            .unlock(password.as_deref().map(String::as_str))
            .map_err(explain_blob_error)
            .with_context(|| format!("cannot unlock {}", self.identity_path().display()))
    }
}

/// Adds what the user can do about `error`.
pub(crate) fn explain_blob_error(error: BlobError) -> anyhow::Error {
    let remedy = match error {
        BlobError::NeedsPassword => {
            "Give it with --password-file FILE or PADLINK_PASSWORD, or type it on a terminal, \
             without --json"
        }
        BlobError::WrongPassword => "Nothing has been changed. Try again",
        BlobError::WrongMachine => {
            "On that computer, run `padlink identity protect password`, and copy the file again. \
             If that computer is gone or was reinstalled, move identity.json and pairings.json \
             away to start afresh and pair again"
        }
        _ => "It has been left as it is. Restore it from a backup",
    };
    anyhow::anyhow!("{error}. {remedy}")
}
