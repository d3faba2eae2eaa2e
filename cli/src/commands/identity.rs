//! `padlink identity`: shows this computer's fingerprint, or changes how its key is protected.

use std::path::PathBuf;
use std::process::ExitCode;

use serde_json::json;

use crate::home::Home;
use crate::home::identity::{PasswordSource, ProtectedIdentity, Protection, choose_new_password};
use crate::output::Format;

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
        let identity = home.unlock_identity(&stored, &args.password, args.format.json)?;
        let changed = match protection {
            Protection::Open => ProtectedIdentity::open(&identity),
            Protection::Computer => ProtectedIdentity::for_this_computer(&identity)?,
            Protection::Password => {
                // The usual source holds the old password, if there is one.
                let usual = (stored.protection() != Protection::Password).then_some(&args.password);
                let password =
                    choose_new_password(new_password_file.as_deref(), usual, args.format.json)?;
                ProtectedIdentity::with_password(&identity, &password)?
            }
        };
        home.reprotect_identity(&stored, &changed)?;
        stored = changed;
    }

    let fingerprint = stored.fingerprint();
    let protection = stored.protection();
    let text = format!("Fingerprint: {}\nProtection:  {protection}", fingerprint.grouped());
    args.format.show(&json!({"fingerprint": fingerprint, "protection": protection}), &text)?;
    Ok(ExitCode::SUCCESS)
}
