//! Three computers that share with each other.

use serde_json::json;

use crate::computer::Switch;
use crate::play::{LinkedPair, assert_none_of, press, rumble, wait_for_press};

/// `den` feeds two consumers, `office` has two owners, and `den` and `attic` feed each other. Both
/// pads have the same id, so only the owner tells them apart.
#[test]
#[ignore = "needs root for network namespaces: run ci/namespaces"]
fn three_computers_share_pads_in_every_direction_and_feedback_finds_its_owner() {
    let lan = Switch::new("lan");
    let den_pc = lan.computer("den", "10.0.0.1/24");
    let office_pc = lan.computer("office", "10.0.0.2/24");
    let attic_pc = lan.computer("attic", "10.0.0.3/24");
    let mut den = den_pc.start(&["up"]);
    let mut office = office_pc.start(&["use", "den"]);
    den.pair_with(&mut office);
    den_pc.json(&["pair"]);
    let mut attic = attic_pc.start(&["up", "den"]);
    den.pair_with(&mut attic);
    attic_pc.json(&["pair"]);
    office_pc.json(&["pair", "attic"]);
    office.pair_with(&mut attic);

    let mut den_pad = den_pc.fifo.plug("pad");
    let mut attic_pad = attic_pc.fifo.plug("pad");
    press(&mut den_pad, 1, &den, &office);
    wait_for_press(&attic, 1, &den);
    press(&mut attic_pad, 2, &attic, &office);
    wait_for_press(&den, 2, &attic);

    // A rumble that reached the wrong owner would be the next one that it plays.
    rumble(&mut office, 1000, &den);
    rumble(&mut office, 2000, &attic);
    rumble(&mut office, 3000, &den);

    // Once `office` has gone, its lease on the motors has ended too.
    office.terminate();
    for node in [&den, &attic] {
        assert_eq!(node.next("unlinked")["peer"], office.fingerprint);
    }
    rumble(&mut attic, 4000, &den);
    rumble(&mut den, 5000, &attic);
}

#[test]
#[ignore = "needs root for network namespaces: run ci/namespaces"]
fn revoking_cuts_the_link_and_keeps_the_peer_out() {
    let LinkedPair { owner, consumer, pad, den, office, lan } = &mut LinkedPair::start();
    let attic = lan.computer("attic", "10.0.0.3/24");
    let mut friend = attic.start(&["use", "den"]);
    owner.pair_with(&mut friend);

    den.json(&["peers", "revoke", "office"]);
    assert_eq!(owner.next("unlinked")["reason"], "revoked");
    assert_eq!(consumer.next("input")["input"], json!({}));
    assert_eq!(consumer.next("unlinked")["reason"], "unpaired");
    press(pad, 1, owner, &friend);

    // With a paired peer left, `den` starts again with pairing closed.
    consumer.terminate();
    owner.terminate();
    let owner = den.start(&["share"]);
    assert_eq!(owner.next("linked")["peer"], friend.fingerprint);
    let mut returned = office.start(&["use", "den"]);
    owner.message("asked to pair, but pairing is closed");
    returned.message("it did not accept this computer");
    returned.terminate();

    // The only way back in is as a stranger.
    den.json(&["pair"]);
    let _asking = office.start(&["use", "den"]);
    assert_none_of(&owner.until("confirm"), &["linked"]);
}
