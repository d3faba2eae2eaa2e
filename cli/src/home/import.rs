//! Takes over an identity and its pairings from elsewhere.

use std::io::ErrorKind;
use std::path::PathBuf;

use anyhow::{Context, ensure};
use padlink_link::{Pairings, Peer};

use super::identity::ProtectedIdentity;
use super::{Lock, files};
use crate::output::printable;

/// What [`Lock::import`] did.
pub(crate) struct ImportOutcome {
    /// The home's identity now. If it had this key already, its protection is as it was.
    pub(crate) identity: ProtectedIdentity,
    pub(crate) identity_changed: bool,
    pub(crate) added: Vec<Peer>,
    /// Peers whose records here were left as they are.
    pub(crate) already_paired: Vec<Peer>,
    /// A home that holds the files that were replaced.
    pub(crate) backup: Option<PathBuf>,
}

impl Lock {
    /// Stores `identity` and adds `peers`. `replace` allows replacing a locked or paired identity.
    ///
    /// The order of the writes makes this crash safe: the home always works, running it again
    /// finishes the import, and one identity never has the other's pairings.
    pub(crate) fn import(
        &self,
        identity: ProtectedIdentity,
        peers: Vec<Peer>,
        replace: bool,
    ) -> anyhow::Result<ImportOutcome> {
        let identity_file = self.home.lock_identity()?;
        let pairings_file = self.pairings_file();
        let old = identity_file.read()?;
        let mut pairings = pairings_file.load()?;
        let same = old.clone().filter(|old| old.public_key() == identity.public_key());

        let mut backup = None;
        if same.is_none() {
            if !replace {
                self.ensure_replaceable(old.as_ref(), &pairings)?;
            }
            if old.is_some() || !pairings.peers.is_empty() {
                backup = Some(self.back_up()?);
                pairings = Pairings::default();
                pairings_file.write(&pairings)?;
            }
            identity_file.write(&identity)?;
        }

        let (already_paired, added): (Vec<_>, Vec<_>) = peers
            .into_iter()
            .partition(|peer| pairings.peers.contains_key(&peer.public_key.fingerprint()));
        if !added.is_empty() {
            added.iter().for_each(|peer| pairings.insert(peer.clone()));
            pairings_file.write(&pairings)?;
        }
        let identity_changed = same.is_none();
        let identity = same.unwrap_or(identity);
        Ok(ImportOutcome { identity, identity_changed, added, already_paired, backup })
    }

    fn ensure_replaceable(
        &self,
        old: Option<&ProtectedIdentity>,
        pairings: &Pairings,
    ) -> anyhow::Result<()> {
        const REMEDY: &str = "Nothing has been changed. Add --replace to import all the same and \
                              keep the present files as a backup, or import into another --home DIR";
        let home = self.home.path().display();
        let paired: Vec<_> = pairings.peers.values().map(Peer::label).collect();
        ensure!(
            paired.is_empty(),
            "{home} has pairings that belong to another identity: {}. {REMEDY}",
            printable(&paired.join(", "))
        );
        ensure!(
            old.is_none_or(|old| old.unlock(None).is_ok()),
            "{home} has another identity, which is locked. {REMEDY}"
        );
        Ok(())
    }

    /// Copies the files into the first `backup-N` that does not exist.
    fn back_up(&self) -> anyhow::Result<PathBuf> {
        let mut number = 1;
        let backup = loop {
            let path = self.home.path().join(format!("backup-{number}"));
            match files::private_directory().create(&path) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => number += 1,
                made => {
                    made.and_then(|()| files::sync_directory_of(&path))
                        .with_context(|| format!("cannot make {}", path.display()))?;
                    break path;
                }
            }
        };
        for name in ["identity.json", "pairings.json"] {
            if let Some(text) = files::read_text(&self.home.path().join(name))? {
                files::replace(&backup.join(name), text.as_bytes())?;
            }
        }
        Ok(backup)
    }
}
