//! From the game to the real pad.

use evdev::{Device, FFEffectData, FFEffectKind, FFReplay, FFTrigger, KeyCode};

use crate::dualsense::DualSense;
use crate::game::Game;
use crate::nodes::Nodes;
use crate::wait;
use crate::xbox::Xbox;

const STILL: [u16; 2] = [0, 0];
const HEAVY: [u16; 2] = [0xc000, 0x1000];
const LIGHT: [u16; 2] = [0x0800, 0x9000];

#[test]
#[ignore = "needs a guest kernel: run ci/kernel"]
fn rumble_starts_changes_and_stops() {
    let pad = Xbox::plug();
    let mut nodes = Nodes::share_and_use();
    let game = Game::start(1);
    for levels in [HEAVY, LIGHT, STILL, HEAVY] {
        game.rumble(levels);
        pad.expect_rumble(&[levels]);
    }

    nodes.owner.terminate();
    pad.expect_rumble(&[HEAVY, STILL]);
}

#[test]
#[ignore = "needs a guest kernel: run ci/kernel"]
fn a_timed_rumble_ends_by_itself() {
    let pad = Xbox::plug();
    let _nodes = Nodes::share_and_use();
    let game = Game::start(1);

    // SDL would send the stop itself, so this goes to the device as other games do.
    let timed = FFEffectData {
        direction: 0,
        trigger: FFTrigger::default(),
        replay: FFReplay { length: 1000, delay: 0 },
        kind: FFEffectKind::Rumble { strong_magnitude: LIGHT[0], weak_magnitude: LIGHT[1] },
    };
    let mut effect = Device::open(&game.node).unwrap().upload_ff_effect(timed).unwrap();
    effect.play(1).unwrap();
    pad.expect_rumble(&[STILL, LIGHT, STILL]);
}

#[test]
#[ignore = "needs a guest kernel: run ci/kernel"]
fn input_flows_while_a_write_to_the_pad_blocks() {
    let pad = Xbox::plug();
    let _nodes = Nodes::share_and_use();
    let game = Game::start(1);

    pad.stall(true);
    game.rumble(HEAVY);
    wait::until("padlink is blocked in a write", true, || pad.is_blocking_a_writer());
    game.rumble(LIGHT);
    pad.press(KeyCode::BTN_SOUTH, true);
    game.expect(&[("a", 1)]);
    pad.press(KeyCode::BTN_SOUTH, false);
    game.expect(&[]);

    pad.stall(false);
    pad.expect_rumble(&[LIGHT]);
}

#[test]
#[ignore = "needs a guest kernel: run ci/kernel"]
fn a_dualsense_rumbles_and_is_still_once_sharing_ends() {
    let pad = DualSense::plug();
    let mut nodes = Nodes::link(&["share"], &["use", "--as", "xbox"]);
    let game = Game::start(1);
    pad.report(true, false);
    wait::until("cross is read", true, || game.holds("a"));

    // How much SDL scales the levels depends on the pad's firmware.
    let running = || pad.motors().map(|level| level > 0);
    for (levels, expected) in
        [([0xffff, 0], [true, false]), (STILL, [false; 2]), (LIGHT, [true; 2])]
    {
        game.rumble(levels);
        wait::until("the motors that run", expected, running);
    }
    nodes.owner.terminate();
    wait::until("the motors that run after the end", [false; 2], running);
}
