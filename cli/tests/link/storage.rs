use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::Desk;
use crate::support::{failure, node_command};

#[test]
fn the_home_is_private() {
    let desk = Desk::new();
    let _playing = desk.playing();
    let mode = |name| fs::metadata(desk.path(name)).unwrap().permissions().mode() & 0o777;
    assert_eq!(["den", "den/identity.json", "den/pairings.json"].map(mode), [0o700, 0o600, 0o600]);
}

#[test]
fn a_file_that_cannot_be_read_is_reported_and_left_alone() {
    let cases =
        [("", "damaged"), ("{\"version\": 1", "damaged"), ("{\"version\": 9}", "version 9")];
    for name in ["identity.json", "pairings.json"] {
        for (text, cause) in cases {
            let desk = Desk::new();
            let path = desk.path(name);
            fs::write(&path, text).unwrap();
            let message = failure(&mut node_command(&desk.path(""), &["use", "--print"]));
            assert!(message.contains(name) && message.contains(cause), "{message}");
            assert_eq!(fs::read_to_string(path).unwrap(), text);
        }
    }
}
