//! daRPC: its codec, and each end of a session against a peer that sends arbitrary messages.

pub(crate) mod codec;
pub(crate) mod controller;
pub(crate) mod endpoint;
mod peer;

use padlink_drpc::Version;

use crate::golden;

const HEADER_BYTES: usize = 20;
const TYPE_OFFSET: usize = 6;
const VERSIONS: [Version; 4] = [Version::V1_9, Version::V1_8, Version::V1_7, Version::V1_10];
/// The first byte that picks version 1.10.
const NEWEST: u8 = 3;

/// An input's first byte picks the version.
fn split_version(input: &[u8]) -> Option<(Version, &[u8])> {
    let (&choice, rest) = input.split_first()?;
    Some((VERSIONS[usize::from(choice) % VERSIONS.len()], rest))
}

/// The golden frames whose names start with `prefix`.
fn frames_named(prefix: &str) -> Vec<Vec<u8>> {
    let rows = golden::rows("drpc").into_iter();
    let rows = rows.filter(|row| row["name"].as_str().is_some_and(|name| name.starts_with(prefix)));
    rows.map(|row| golden::bytes(&row["hex"])).collect()
}
