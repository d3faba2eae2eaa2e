//! One pad and two games: the warning, `padlink switch` and the chord.

use serde_json::json;

use crate::TestDir;
use crate::support::Node;

#[test]
fn a_pad_that_drives_two_games_is_warned_of_and_can_be_given_to_one() {
    let dir = TestDir::new();
    let (mut owner, office, mut pad) = dir.linked_pair();
    let mut attic =
        Node::start(&dir.path("attic"), &["use", &owner.address(), "--name", "attic", "--print"]);
    owner.pair_with(&mut attic);
    attic.next("device_added");
    owner.message("padlink switch");
    assert!(dir.stdout("den", &["status"]).contains("padlink switch"));

    assert_eq!(dir.json("den", &["switch", "attic"])["peer"], attic.fingerprint);
    office.next("device_removed");
    assert_eq!(owner.next("switched")["peer"], attic.fingerprint);
    assert!(!dir.stdout("den", &["status"]).contains("two games"));

    for (leaves, arrives) in [(Some(&attic), None), (None, Some(&office))] {
        pad.input(&json!({"buttons": [3, 4, 5, 6]}));
        pad.input(&json!({}));
        owner.next("switched");
        leaves.map(|node| node.next("device_removed"));
        arrives.map(|node| node.next("device_added"));
    }
    dir.stdout("den", &["switch", "--all"]);
    attic.next("device_added");
}
