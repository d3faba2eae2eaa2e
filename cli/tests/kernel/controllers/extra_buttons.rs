//! A gamepad's paddles and Share button.

use serde_json::json;

use super::device_file::DeviceFile;
use super::evdev_node::EvdevNode;
use crate::game::Game;
use crate::nodes::Nodes;
use crate::python::Program;
use crate::user::has_udev;
use crate::xbox;

/// xpad's codes, with the names that SDL gives them.
const EXTRA_BUTTONS: [(u16, &str); 5] = [
    (0x2c4, "paddle1"),
    (0x2c6, "paddle2"),
    (0x2c5, "paddle3"),
    (0x2c7, "paddle4"),
    (167, "misc1"),
];

pub fn pad_with_extra_buttons() -> DeviceFile {
    let pad = DeviceFile::usb("Microsoft X-Box One Elite pad", [0x045e, 0x02e3]);
    let pad =
        pad.keys(xbox::BUTTONS.map(|(key, _)| key.0)).keys(EXTRA_BUTTONS.map(|(code, _)| code));
    pad.axes(&[0, 1, 3, 4], [-32768, 32767, 0])
        .axes(&[2, 5], [0, 1023, 0])
        .axes(&[16, 17], [-1, 1, 0])
}

#[test]
#[ignore = "needs a guest kernel: run ci/kernel"]
fn sdl_knows_each_extra_button_by_name_and_the_desktop_gets_none() {
    let mut pad = pad_with_extra_buttons().plug();
    let _nodes = Nodes::share_and_use();
    let game = Game::start(1);
    for (code, name) in EXTRA_BUTTONS {
        pad.keys(&[code], true);
        game.expect(&[(name, 1)]);
        pad.keys(&[code], false);
    }
    assert!(!(has_udev() && EvdevNode::of_player(1).is_taken_by_libinput()));

    // Debian's SDL2 is too old to name paddles, but maps the rest and numbers those after them.
    pad.keys(&[0x130, 0x2c5], true);
    let mut old_game = Program::sdl2_game(&[&game.node]);
    old_game.expect("buttons", [1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0]);
    old_game.expect("controls", json!({"a": 1}));
}

#[test]
#[ignore = "needs a guest kernel: run ci/kernel"]
fn a_deck_s_trackpads_are_axes_after_the_usual_ones() {
    let keys = [289, 290, 294, 304, 305, 307, 308].into_iter().chain(310..319);
    let deck =
        DeviceFile::usb("Steam Deck", [0x28de, 0x1205]).keys(keys.chain(544..548).chain(704..708));
    let deck = deck.axes(&[0, 1, 3, 4, 16, 17, 18, 19], [-32767, 32767, 0]);
    let mut deck = deck.axes(&[20, 21], [0, 32767, 0]).plug();
    let _nodes = Nodes::share_and_use();
    let copy = EvdevNode::of_player(1);
    deck.axes(&[(16, -32767), (19, 32767)]);
    copy.expect(&[], &[(0x28, 0), (0x29, 32768), (0x2a, 32768), (0x2b, 65535)]);
}

#[test]
#[ignore = "needs a guest kernel: run ci/kernel"]
fn as_xbox_gives_the_plain_pad_and_names_what_it_lacks() {
    let _pad = pad_with_extra_buttons().plug();
    let nodes = Nodes::link(&["share"], &["use", "--as", "xbox"]);
    let notice = nodes.consumer.message("as an Xbox 360 pad, without");
    assert!(notice.contains("4 paddles; the Share"), "{notice}");
    assert_eq!(EvdevNode::of_player(1).keys(), xbox::BUTTONS.map(|(key, _)| key.0).into());
}
