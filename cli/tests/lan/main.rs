//! Real binaries on LANs made of network namespaces, which have no route out. `ci/namespaces`
//! runs these.

#![cfg(target_os = "linux")]
#![allow(clippy::unwrap_used, reason = "a failure here should fail the test")]

mod computer;
mod discovery;
mod mesh;
mod namespace;
mod play;
mod recovery;
#[path = "../support/mod.rs"]
mod support;
