//! One identity on two computers, as after cloning an SD card.

use std::time::Duration;

use serde_json::json;

use crate::computer::Switch;
use crate::play::{LinkedPair, assert_none_of, wait_for_press};

/// Several rounds of redialling, in each of which a link could be replaced.
const WATCHED_FOR: Duration = Duration::from_secs(6);

#[test]
#[ignore = "needs root for network namespaces: run ci/namespaces"]
fn a_clone_of_the_owner_is_named_and_one_link_keeps_its_button_held() {
    let LinkedPair { owner, consumer, pad, den, lan, .. } = &mut LinkedPair::start();
    let attic = lan.computer("attic", "10.0.0.3/24");
    attic.copy_home_from(den);
    let clone = attic.start(&["share"]);
    assert_eq!(clone.fingerprint, owner.fingerprint);
    let mut pads = [pad, &mut attic.fifo.plug("pad")];

    let warning = consumer.message("same identity");
    assert!(warning.contains("remove identity.json"), "it gives no remedy: {warning}");

    // Either of the two may be the one that stays.
    let mut hold = |button: u8| {
        pads.iter_mut().for_each(|pad| pad.input(&json!({"buttons": [button]})));
        wait_for_press(consumer, button, owner)
    };
    hold(1);
    std::thread::sleep(WATCHED_FOR);
    let mut events = hold(2);
    events.pop();
    assert_none_of(&events, &["unlinked", "linked", "device_removed", "input"]);
}

#[test]
#[ignore = "needs root for network namespaces: run ci/namespaces"]
fn asking_for_a_clone_of_this_computer_says_that_it_is_one() {
    let lan = Switch::new("lan");
    let den = lan.computer("den", "10.0.0.1/24");
    let attic = lan.computer("attic", "10.0.0.2/24");
    let _owner = den.start(&["share"]);
    attic.copy_home_from(&den);

    let messages = attic.start(&["use", "den"]).messages_until("same identity");
    assert!(!messages.concat().contains("Check the spelling"), "{messages:?}");
}
