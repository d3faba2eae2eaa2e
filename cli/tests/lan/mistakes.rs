//! What a new user is likely to get wrong. Each must end in a message that says what to do.

use crate::computer::{Computer, Switch};
use crate::play::press;

fn two_computers() -> (Computer, Computer, Switch) {
    let lan = Switch::new("lan");
    (lan.computer("den", "10.0.0.1/24"), lan.computer("office", "10.0.0.2/24"), lan)
}

#[test]
#[ignore = "needs root for network namespaces: run ci/namespaces"]
fn use_before_share_says_to_start_it_and_links_once_it_runs() {
    let (den, office, _lan) = two_computers();
    // As on a terminal, it then never gives up.
    let mut consumer = office.start(&["use", "den", "--service"]);
    assert!(consumer.message("padlink is running there").ends_with("Still trying."));
    den.start(&["share"]).pair_with(&mut consumer);
}

#[test]
#[ignore = "needs root for network namespaces: run ci/namespaces"]
fn a_misspelt_name_is_answered_with_the_names_nearby() {
    let (den, office, _lan) = two_computers();
    let _owner = den.start(&["share"]);
    let message = office.start(&["use", "dne"]).message("Check the spelling");
    assert!(message.contains("Nearby: den."), "{message}");
}

#[test]
#[ignore = "needs root for network namespaces: run ci/namespaces"]
fn a_firewall_that_drops_udp_is_named_and_play_starts_once_it_opens() {
    let (den, office, _lan) = two_computers();
    den.run("nft add table inet wall");
    den.run("nft add chain inet wall input { type filter hook input priority 0 ; }");
    den.run("nft add rule inet wall input meta l4proto udp drop");

    let mut owner = den.start(&["share"]);
    let mut consumer = office.start(&["use", "den"]);
    for node in [&mut owner, &mut consumer] {
        node.next("confirm");
        node.write_line("y");
    }
    owner.message("office answered over TCP, but nothing arrives over UDP");
    consumer.message("den answered over TCP, but nothing arrives over UDP");
    assert!(office.json(&["status"])["notice"].as_str().unwrap().contains("(27500 here)"));

    den.run("nft delete table inet wall");
    press(&mut den.fifo.plug("pad"), 0, &owner, &consumer);
    assert!(office.json(&["status"])["notice"].is_null());
}
