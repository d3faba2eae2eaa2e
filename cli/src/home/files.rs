//! Files that are private to the user and change atomically.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, ensure};
use zeroize::Zeroizing;

/// The file as text, however an editor saved it, or `None` if there is no such file.
pub(crate) fn read_text(path: &Path) -> anyhow::Result<Option<Zeroizing<String>>> {
    let bytes = match fs::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        bytes => Zeroizing::new(bytes.with_context(|| format!("cannot read {}", path.display()))?),
    };
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    let text = Zeroizing::new(text.into_owned());
    ensure!(!malformed, "{} is damaged or in an old encoding. Save it as UTF-8", path.display());
    Ok(Some(text))
}

/// Replaces the file. A crash or a full disk at any point leaves the old one or the new one whole.
pub(super) fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // Every writer holds a lock, so one temporary name is enough, and crashes leave at most one
    // file.
    let temporary = path.with_extension("new");
    let steps = || {
        let mut file = create_private(&temporary)?;
        file.write_all(bytes)?;
        file.sync_all()?;
        fs::rename(&temporary, path)?;
        sync_directory_of(path)
    };
    steps().map_err(|error| {
        fs::remove_file(&temporary).ok();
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

/// Makes directories that only this user can enter.
pub(super) fn private_directory() -> fs::DirBuilder {
    #[cfg_attr(not(unix), expect(unused_mut, reason = "only Unix has modes"))]
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder
}

pub(super) fn sync_directory_of(path: &Path) -> io::Result<()> {
    match path.parent() {
        Some(directory) if cfg!(unix) => File::open(directory)?.sync_all(),
        _ => Ok(()),
    }
}
