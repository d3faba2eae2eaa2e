//! padlink's own effects, and rumble, on a wheel that could hurt a hand.

use evdev::{FFEffectData, FFEffectKind, FFReplay, FFTrigger};

use super::evdev_node::EvdevNode;
use crate::nodes::Nodes;
use crate::wait;
use crate::wheel::Wheel;

const A_QUARTER: u32 = 32768 / 4;

#[test]
#[ignore = "needs a guest kernel: run ci/kernel"]
fn identify_and_full_rumble_use_at_most_a_quarter_of_a_wheel_s_torque() {
    let wheel = Wheel::plug_direct_drive();
    let nodes = Nodes::share_and_use();
    let mut copy = EvdevNode::of_player(1);
    assert!(nodes.consumer_command().arg("identify").output().unwrap().status.success());
    wait::until("identify is felt", true, || wheel.peak_torque() > 0);
    assert!(wheel.peak_torque() <= A_QUARTER, "identify gave {}", wheel.peak_torque());

    let kind = FFEffectKind::Rumble { strong_magnitude: u16::MAX, weak_magnitude: u16::MAX };
    let trigger = FFTrigger::default();
    let replay = FFReplay::default();
    let mut rumble =
        copy.device.upload_ff_effect(FFEffectData { direction: 0, trigger, replay, kind }).unwrap();
    rumble.play(1).unwrap();
    wait::until("the rumble is felt", true, || wheel.torque() > A_QUARTER * 9 / 10);
    assert!(wheel.peak_torque() <= A_QUARTER, "rumble gave {}", wheel.peak_torque());
}
