//! Real binaries on LANs made of network namespaces, which have no route out. `ci/namespaces`
//! runs these.

#![cfg(target_os = "linux")]
#![cfg_attr(not(feature = "internet"), allow(dead_code, reason = "some helpers serve only that"))]
#![allow(clippy::unwrap_used, reason = "a failure here should fail the test")]

mod absent_peers;
mod cloned_home;
mod computer;
mod dead_connection;
mod discovery;
mod dualsenses;
#[cfg(feature = "internet")]
mod internet;
mod mesh;
mod mistakes;
mod namespace;
mod play;
mod recovery;
mod small_packets;
#[path = "../support/mod.rs"]
mod support;
mod two_addresses;
