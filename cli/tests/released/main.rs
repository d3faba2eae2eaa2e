//! The binary of this tree against a released one, which `ci/released` builds from git history.
//!
//! `rows.txt` gives each test its row in docs/compatibility.md.

#![cfg(unix)]
#![allow(clippy::unwrap_used, reason = "a failure here should fail the test")]

mod computer;
mod link;
mod long_names;
mod proxy;
#[path = "../support/mod.rs"]
mod support;
mod upgrade;

use std::collections::BTreeSet;
use std::env;
use std::process::Command;

#[test]
fn the_compatibility_page_has_a_row_for_each_test_and_no_other() {
    let mut list = Command::new(env::current_exe().unwrap());
    let listing = list.args(["--list", "--ignored", "--format=terse"]).output().unwrap();
    let listing = String::from_utf8(listing.stdout).unwrap();
    let tests: BTreeSet<_> =
        listing.lines().filter_map(|line| line.strip_suffix(": test")).collect();

    let rows: BTreeSet<_> = include_str!("rows.txt")
        .lines()
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
        .map(|line| line.split_once(" | ").unwrap().0)
        .collect();
    assert_eq!(rows, tests, "rows.txt (left) must name exactly the tests (right)");
}
