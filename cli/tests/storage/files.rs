//! The home's permissions, and files that cannot be read.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::{Sandbox, assert_refused, fixture, fixture_path};

#[test]
fn the_home_is_private() {
    let sandbox = Sandbox::new();
    sandbox.node();
    sandbox.json(&["import", &fixture_path("PadForge.xml")]);
    let mode = |name| fs::metadata(sandbox.home.join(name)).unwrap().permissions().mode() & 0o777;
    assert_eq!(["", "backup-1"].map(mode), [0o700; 2]);
    assert_eq!(["identity.json", "pairings.json", "backup-1/identity.json"].map(mode), [0o600; 3]);
}

#[test]
fn a_file_that_cannot_be_read_is_reported_and_left_alone() {
    let cases =
        [("", "damaged"), ("{\"version\": 1", "damaged"), ("{\"version\": 9}", "version 9")];
    for name in ["identity.json", "pairings.json"] {
        for (text, cause) in cases {
            let sandbox = Sandbox::new();
            sandbox.write(name, text);
            assert_refused(&mut sandbox.node_command(), &[name, cause]);
            let import = ["import", "--replace", &fixture_path("PadForge.xml")];
            assert_refused(&mut sandbox.command(&import), &[name, cause]);
            assert_eq!(sandbox.text(name), text);
        }
    }
}

#[test]
fn pairings_without_their_identity_do_not_get_a_new_one() {
    let sandbox = Sandbox::new();
    sandbox.write("pairings.json", fixture("v1/pairings.json"));
    for mut command in [sandbox.node_command(), sandbox.command(&["identity"])] {
        assert_refused(&mut command, &["identity.json is missing", "move pairings.json away"]);
    }
    assert!(!sandbox.home.join("identity.json").exists());
}

#[test]
fn stored_maps_are_read_whole_and_written_back_the_same() {
    let sandbox = Sandbox::with_identity("open");
    let stored = fixture("v1/pairings-with-maps.json");
    sandbox.write("pairings.json", &stored);
    sandbox.json(&["peers", "rename", "den", "lounge"]);
    let peer =
        |text: &str| serde_json::from_str::<serde_json::Value>(text).unwrap()["peers"][0].take();
    let rewritten = peer(&sandbox.text("pairings.json"));
    assert_eq!(
        (&rewritten["name"], &rewritten["maps"]),
        (&"lounge".into(), &peer(&stored)["maps"])
    );
}
