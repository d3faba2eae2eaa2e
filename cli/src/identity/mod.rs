//! `padlink identity`, and the ways in which this computer's key is protected.

mod computer;
mod password;
mod protected;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use padlink_link::{BlobError, Identity};
use serde_json::json;

pub(crate) use password::PasswordSource;
pub(crate) use protected::{Protected, Protection, unlock_blob};

use crate::home::Home;
use crate::present::Format;

/// Show this computer's fingerprint, or change how its key is protected
#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(subcommand)]
    change: Option<Change>,
    #[command(flatten)]
    password: PasswordSource,
    #[command(flatten)]
    format: Format,
}

#[derive(clap::Subcommand)]
enum Change {
    /// Protect the key another way, or change its password. The fingerprint stays the same
    Protect {
        protection: Protection,
        /// Take the new password from the first line of this file
        #[arg(long, value_name = "FILE")]
        new_password_file: Option<PathBuf>,
    },
}

pub(crate) fn run(home: &Home, args: &Args) -> anyhow::Result<ExitCode> {
    let mut stored = home.identity_or_new()?;
    if let Some(Change::Protect { protection, new_password_file }) = &args.change {
        let identity = unlock(home, &stored, &args.password, args.format.json)?;
        let changed = match protection {
            Protection::Open => Protected::open(&identity),
            Protection::Computer => Protected::for_this_computer(&identity)?,
            Protection::Password => {
                // The usual source holds the old password, if there is one.
                let usual = (stored.protection() != Protection::Password).then_some(&args.password);
                let password =
                    password::choose_new(new_password_file.as_deref(), usual, args.format.json)?;
                Protected::with_password(&identity, &password)?
            }
        };
        home.reprotect_identity(&stored, &changed)?;
        stored = changed;
    }

    let (fingerprint, protection) = (stored.fingerprint(), stored.protection());
    let words = format!("Fingerprint: {}\nProtection:  {protection}", fingerprint.grouped());
    args.format.show(&json!({"fingerprint": fingerprint, "protection": protection}), &words)?;
    Ok(ExitCode::SUCCESS)
}

/// The identity for a node to run as. It is made if the home has none.
pub(crate) fn load(home: &Home, password: &PasswordSource, json: bool) -> anyhow::Result<Identity> {
    unlock(home, &home.identity_or_new()?, password, json)
}

fn unlock(
    home: &Home,
    stored: &Protected,
    source: &PasswordSource,
    json: bool,
) -> anyhow::Result<Identity> {
    let password = match stored.protection() {
        Protection::Password => source.read("Password for this computer's identity", json)?,
        _ => None,
    };
    stored
        .unlock(password.as_deref().map(String::as_str))
        .map_err(explain)
        .with_context(|| format!("cannot unlock {}", home.identity_path().display()))
}

/// The cause, with what to do about it.
pub(crate) fn explain(error: BlobError) -> anyhow::Error {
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
