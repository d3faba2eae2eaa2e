//! JSON files that carry a format version, are private to the user, and change atomically.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, ensure};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use zeroize::Zeroizing;

/// Enough for the files of real use, so that secrets are not left behind by a buffer growing.
const USUAL_BYTES: usize = 64 << 10;

#[derive(Serialize)]
struct Versioned<'a, T> {
    version: u32,
    #[serde(flatten)]
    contents: &'a T,
}

#[derive(Deserialize)]
struct Header {
    version: u32,
}

/// The file's contents, or `None` if there is no such file.
pub(super) fn read<T: DeserializeOwned>(path: &Path, version: u32) -> anyhow::Result<Option<T>> {
    let bytes = match fs::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        bytes => Zeroizing::new(bytes.with_context(|| format!("cannot read {}", path.display()))?),
    };
    let text = Zeroizing::new(encoding_rs::UTF_8.decode(&bytes).0.into_owned());
    // Only the position is quoted, since serde's message may hold the secret that it stopped at.
    let damaged = |error: serde_json::Error| {
        anyhow::anyhow!(
            "{} is damaged at line {}, column {}, and has been left as it is. Mend it or restore \
             it from a backup, or move it away to start afresh and pair again",
            path.display(),
            error.line(),
            error.column()
        )
    };
    let found = serde_json::from_str::<Header>(&text).map_err(damaged)?.version;
    ensure!(
        found == version,
        "{} has format version {found}, and this padlink reads version {version}. It has been \
         left as it is. Upgrade padlink",
        path.display()
    );
    serde_json::from_str(&text).map(Some).map_err(damaged)
}

/// Replaces the file. A crash or a full disk at any point leaves the old one or the new one whole.
pub(super) fn write(path: &Path, version: u32, contents: &impl Serialize) -> io::Result<()> {
    let mut bytes = Zeroizing::new(Vec::with_capacity(USUAL_BYTES));
    serde_json::to_writer_pretty(&mut *bytes, &Versioned { version, contents })?;
    bytes.push(b'\n');

    // The home's lock makes one name enough, and a crash leaves no pile of them.
    let draft = path.with_extension("new");
    let replace = || {
        let mut file = create_private(&draft)?;
        file.write_all(&bytes)?;
        file.sync_all()?;
        fs::rename(&draft, path)?;
        sync_directory_of(path)
    };
    replace().map_err(|error| {
        fs::remove_file(&draft).ok();
        io::Error::new(error.kind(), format!("cannot write {}: {error}", path.display()))
    })
}

/// An empty file that only this user can open.
pub(super) fn create_private(path: &Path) -> io::Result<File> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.write(true).create(true).truncate(true).open(path)
}

fn sync_directory_of(path: &Path) -> io::Result<()> {
    match path.parent() {
        Some(directory) if cfg!(unix) => File::open(directory)?.sync_all(),
        _ => Ok(()),
    }
}
