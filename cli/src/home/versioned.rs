//! JSON files that carry a format version.

use std::io;
use std::path::Path;

use anyhow::ensure;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use zeroize::Zeroizing;

use super::files;

/// The write buffer's capacity. It fits any realistic file, because a buffer that grew would leave
/// copies of secrets in freed memory.
const BUFFER_BYTES: usize = 64 << 10;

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
    let Some(text) = files::read_text(path)? else { return Ok(None) };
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

/// Replaces the file, wholly or not at all.
pub(super) fn write(path: &Path, version: u32, contents: &impl Serialize) -> io::Result<()> {
    let mut bytes = Zeroizing::new(Vec::with_capacity(BUFFER_BYTES));
    serde_json::to_writer_pretty(&mut *bytes, &Versioned { version, contents })?;
    bytes.push(b'\n');
    files::replace(path, &bytes)
}
