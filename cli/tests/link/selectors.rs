//! The text by which a person picks a peer or a device, as people really type it and peers really
//! choose it.

use crate::TestDir;
use crate::support::{Node, failure, padlink};

/// Starts a node that calls itself `name`, and pairs it with `den`.
fn paired_guest(dir: &TestDir, den: &mut Node, home: &str, name: &str) -> Node {
    let mut guest =
        Node::start(&dir.path(home), &["use", &den.address(), "--print", "--name", name]);
    den.pair_with(&mut guest);
    guest
}

#[test]
fn a_peer_that_names_itself_after_another_s_fingerprint_does_not_get_its_permission() {
    let dir = TestDir::new();
    let mut den = dir.owner();
    let office = paired_guest(&dir, &mut den, "office", "office");
    let office_short = &office.fingerprint[..8];
    let _guest = paired_guest(&dir, &mut den, "guest", office_short);

    dir.stdout("den", &["peers", "revoke", office_short]);

    assert_eq!(den.next("unlinked")["peer"], office.fingerprint);
}

#[test]
fn four_digits_that_are_also_a_peer_s_name_are_refused_with_both_candidates() {
    let dir = TestDir::new();
    let mut den = dir.owner();
    let office = paired_guest(&dir, &mut den, "office", "office");
    let digits = &office.fingerprint[..4];
    let guest = paired_guest(&dir, &mut den, "guest", digits);

    let message = failure(padlink(&dir.path("den")).args(["peers", "allow", digits, "keyboard"]));

    assert!(message.contains(&format!("{}  (office)", &office.fingerprint[..16])), "{message}");
    assert!(message.contains(&format!("{}  ({digits})", &guest.fingerprint[..16])), "{message}");
}

#[test]
fn a_peer_is_found_by_its_printed_fingerprint_and_by_a_name_with_a_separate_accent() {
    let dir = TestDir::new();
    let mut den = dir.owner();
    let zoe = paired_guest(&dir, &mut den, "zoe", "Zo\u{eb}");
    let identity = dir.stdout("zoe", &["identity"]);
    let printed = identity.lines().next().unwrap().strip_prefix("Fingerprint: ").unwrap();

    dir.stdout("den", &["peers", "allow", printed, "keyboard"]);
    dir.stdout("den", &["peers", "revoke", "zoe\u{308}"]);

    assert_eq!(den.next("unlinked")["peer"], zoe.fingerprint);
}

#[test]
fn an_address_with_a_leading_zero_is_refused_and_not_read_as_octal() {
    let dir = TestDir::new();
    let output = padlink(&dir.path("den"))
        .args(["use", "127.0.0.010", "--bind", "127.0.0.1", "--port", "0", "--print"])
        .output()
        .unwrap();

    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stderr).contains("010 could mean 10 or 8"));
}
