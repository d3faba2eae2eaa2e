//! `padlink import`: this computer takes PadForge's place among its peers.

mod padforge;
mod report;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, anyhow};
use padlink_link::{BlobError, IdentityBlob};

use padforge::AppSettings;
use report::Report;

use crate::home::identity::{self, PasswordSource, ProtectedIdentity};
use crate::home::{Home, read_text};
use crate::output::Format;

/// Take over PadForge's identity and pairings, so that nobody has to pair again
#[derive(clap::Args)]
pub(crate) struct Args {
    /// PadForge's settings file, PadForge.xml
    file: PathBuf,
    /// Replace an identity that is locked or has pairings. Its files are kept as a backup
    #[arg(long)]
    replace: bool,
    #[command(flatten)]
    password: PasswordSource,
    #[command(flatten)]
    format: Format,
}

pub(crate) fn run(home: &Home, args: &Args) -> anyhow::Result<ExitCode> {
    let shown = args.file.display();
    let text = read_text(&args.file)?.with_context(|| format!("there is no file {shown}"))?;
    let refusal = || format!("cannot import {shown}");
    let theirs = AppSettings::parse(&text).with_context(refusal)?;
    let lock = home.lock().with_context(refusal)?;
    let ours = home.settings()?;

    let identity = unlock(&theirs, args).with_context(refusal)?;
    let (peers, skipped) = theirs.peers(identity.public_key());
    let outcome = lock.import(identity, peers, args.replace)?;

    let report = Report { outcome, skipped, settings: theirs.differences_from(&ours) };
    args.format.show(&report.to_json(), &report.to_text())?;
    Ok(ExitCode::SUCCESS)
}

/// Unlocks the identity once, which proves that it can be used here and gives its public key.
fn unlock(theirs: &AppSettings, args: &Args) -> anyhow::Result<ProtectedIdentity> {
    let blob: IdentityBlob = theirs.identity().parse().map_err(explain)?;
    let password = if blob.has_password() {
        args.password.read("Password for PadForge's identity", args.format.json)?
    } else {
        None
    };
    let unlocked = identity::unlock_blob(&blob, password.as_deref().map(String::as_str));
    Ok(ProtectedIdentity::from_padforge(&unlocked.map_err(explain)?, blob))
}

fn explain(error: BlobError) -> anyhow::Error {
    match error {
        BlobError::Empty => {
            anyhow!("it has no Remote Link identity, so there is nothing to take over. Pair afresh")
        }
        BlobError::WrongMachine => anyhow!(
            "its identity is Secure, so only the Windows computer that made it can open it. In \
             PadForge on that computer, change Remote Link's identity protection to one of the two \
             Portable modes, which keeps the pairings. Then close PadForge and copy the file again"
        ),
        _ => identity::explain_blob_error(error),
    }
}
