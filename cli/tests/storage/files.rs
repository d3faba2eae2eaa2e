use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::{Scratch, assert_refused, fixture, fixture_path};

#[test]
fn the_home_is_private() {
    let scratch = Scratch::new();
    scratch.node();
    scratch.json(&["import", &fixture_path("PadForge.xml")]);
    let mode = |name| fs::metadata(scratch.home.join(name)).unwrap().permissions().mode() & 0o777;
    assert_eq!(["", "backup-1"].map(mode), [0o700; 2]);
    assert_eq!(["identity.json", "pairings.json", "backup-1/identity.json"].map(mode), [0o600; 3]);
}

#[test]
fn a_file_that_cannot_be_read_is_reported_and_left_alone() {
    let cases =
        [("", "damaged"), ("{\"version\": 1", "damaged"), ("{\"version\": 9}", "version 9")];
    for name in ["identity.json", "pairings.json"] {
        for (text, cause) in cases {
            let scratch = Scratch::new();
            scratch.put(name, text);
            assert_refused(&mut scratch.node_command(), &[name, cause]);
            let import = ["import", "--replace", &fixture_path("PadForge.xml")];
            assert_refused(&mut scratch.command(&import), &[name, cause]);
            assert_eq!(scratch.text(name), text);
        }
    }
}

#[test]
fn pairings_without_their_identity_do_not_get_a_new_one() {
    let scratch = Scratch::new();
    scratch.put("pairings.json", fixture("v1/pairings.json"));
    for mut command in [scratch.node_command(), scratch.command(&["identity"])] {
        assert_refused(&mut command, &["identity.json is missing", "move pairings.json away"]);
    }
    assert!(!scratch.home.join("identity.json").exists());
}
