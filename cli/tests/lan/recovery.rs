//! A link survives a restart and a change of address.

use crate::play::{LinkedPair, assert_none_of, press, rumble};

#[test]
#[ignore = "needs root for network namespaces: run ci/namespaces"]
fn a_killed_owner_that_returns_on_a_new_port_is_found_by_its_beacon() {
    let LinkedPair { owner, consumer, den, office, .. } = &mut LinkedPair::start();
    owner.kill();
    assert_eq!(consumer.next("unlinked")["reason"], "closed");

    // Otherwise `den` would dial the address that it remembers.
    den.json(&["peers", "deny", "office", "reconnect"]);
    let owner = den.start(&["share", "--port", "27600"]);
    for node in [&owner, consumer] {
        assert_none_of(&node.until("linked"), &["confirm", "paired"]);
    }
    press(&mut den.fifo.plug("pad"), 1, &owner, consumer);
    let status = office.json(&["status"]);
    assert_eq!(status["peers"][0]["address"], "10.0.0.1:27600");
    assert_eq!(status["devices"][0]["player"], 1);
}

#[test]
#[ignore = "needs root for network namespaces: run ci/namespaces"]
fn either_side_can_change_its_address_in_mid_play() {
    let LinkedPair { owner, consumer, pad, den, office, .. } = &mut LinkedPair::start();
    for (computer, host) in [(den, 101), (office, 102)] {
        computer.run("ip -4 address flush dev lan");
        computer.run(&format!("ip address add 10.0.0.{host}/24 dev lan"));
        let events = press(pad, host, owner, consumer);
        assert_none_of(&events, &["unlinked", "device_removed", "device_added"]);
        rumble(consumer, host.into(), owner);
    }
}

/// A link that had to time out first would show as `unlinked` with that reason.
#[test]
#[ignore = "needs root for network namespaces: run ci/namespaces"]
fn both_sides_can_change_their_addresses_at_once() {
    let LinkedPair { owner, consumer, pad, den, office, .. } = &mut LinkedPair::start();
    den.run("ip -4 address flush dev lan");
    office.run("ip -4 address flush dev lan");
    den.add_address("lan", "10.0.1.1/24");
    office.add_address("lan", "10.0.1.2/24");

    let events = press(pad, 1, owner, consumer);
    assert!(events.iter().all(|event| event["reason"] != "timeout"), "{events:?}");
    rumble(consumer, 100, owner);
}
