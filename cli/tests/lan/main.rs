//! Real binaries on LANs made of network namespaces, which have no route out. `ci/namespaces`
//! runs these.

#![cfg(target_os = "linux")]
#![cfg_attr(not(feature = "internet"), allow(dead_code))]
#![allow(clippy::unwrap_used, reason = "a failure here should fail the test")]

mod computer;
mod discovery;
#[cfg(feature = "internet")]
mod internet;
mod mesh;
mod mistakes;
mod namespace;
mod play;
mod recovery;
#[path = "../support/mod.rs"]
mod support;
