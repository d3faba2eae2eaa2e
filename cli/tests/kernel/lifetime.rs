//! When the game's pad comes and goes.

use evdev::KeyCode;

use crate::game::{Game, virtual_pads};
use crate::nodes::Nodes;
use crate::wait;
use crate::xbox::Xbox;

#[test]
#[ignore = "needs a guest kernel: run ci/kernel"]
fn twins_are_hot_plugged_and_a_replug_returns_to_its_player() {
    let nodes = Nodes::share_and_use();
    let added_id = || nodes.consumer.next("device_added")["device"]["id"].take();
    let _first = Xbox::plug();
    let first_id = added_id();
    let second = Xbox::plug();
    let second_id = added_id();
    assert_ne!(first_id, second_id);

    let game = Game::start(2);
    second.press(KeyCode::BTN_EAST, true);
    game.expect(&[("b", 1)]);
    drop(second);
    game.expect(&[]);

    let second = Xbox::plug();
    second.press(KeyCode::BTN_START, true);
    game.expect(&[("start", 1)]);
    assert_eq!(virtual_pads().len(), 2);
}

#[test]
#[ignore = "needs a guest kernel: run ci/kernel"]
fn killing_the_owner_releases_a_held_button_and_keeps_the_pad() {
    let pad = Xbox::plug();
    let mut nodes = Nodes::share_and_use();
    let game = Game::start(1);
    pad.press(KeyCode::BTN_SOUTH, true);
    game.expect(&[("a", 1)]);

    nodes.owner.kill();
    game.expect(&[]);
    nodes.consumer.next("device_removed");
    assert!(game.sees_an_xbox_360_pad());
}

#[test]
#[ignore = "needs a guest kernel: run ci/kernel"]
fn stopping_the_owner_removes_the_pad() {
    let _pad = Xbox::plug();
    let mut nodes = Nodes::share_and_use();
    let game = Game::start(1);

    nodes.owner.terminate();
    wait::until("the game has its pad", false, || game.sees_an_xbox_360_pad());
    wait::until("padlink's pads", vec![], virtual_pads);
}

#[test]
#[ignore = "needs a guest kernel: run ci/kernel"]
fn no_node_shares_a_pad_that_padlink_made() {
    const MARKER: u16 = 0x02d1;

    // The nodes are on one kernel, so each sees the real pad and the pads of both.
    let _pad = Xbox::plug();
    let nodes = Nodes::link(&["up"], &["up"]);
    wait::until("pads made by padlink", 2, || virtual_pads().len());

    // A node looks at devices in order, so it has judged those pads once it shares a later one.
    let _marker = Xbox::plug_product(MARKER);
    for node in [&nodes.owner, &nodes.consumer] {
        let added = || node.next("device_added")["device"]["product_id"].take();
        assert_eq!([added(), added()], [0x028e, MARKER]);
    }
}
