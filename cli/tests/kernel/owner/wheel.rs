//! A real wheel at one end.

use evdev::{Device, FFCondition, FFEffectData, FFEffectKind, FFEnvelope, FFReplay, FFTrigger};
use serde_json::json;

use crate::consumer::events::nodes;
use crate::consumer::sdl::Game;
use crate::nodes::Nodes;
use crate::uhid::Uhid;
use crate::wait;
use crate::wheel::Wheel;

const FROM_THE_SIDE: u16 = 0x4000;

fn virtual_wheel() -> std::path::PathBuf {
    wait::until("virtual wheels", 1, || nodes("phys", "padlink/player1").len());
    nodes("phys", "padlink/player1").remove(0)
}

fn endless(kind: FFEffectKind) -> FFEffectData {
    let trigger = FFTrigger::default();
    let replay = FFReplay::default();
    FFEffectData { direction: FROM_THE_SIDE, trigger, replay, kind }
}

fn constant(level: i16) -> FFEffectData {
    let envelope = FFEnvelope { attack_length: 0, attack_level: 0, fade_length: 0, fade_level: 0 };
    endless(FFEffectKind::Constant { level, envelope })
}

/// The level and direction of each constant force, in hundredths of full scale.
fn pushes(wheel: &Wheel) -> Vec<(i32, u16)> {
    let push = |effect: FFEffectData| match effect.kind {
        FFEffectKind::Constant { level, .. } if level != 0 => {
            Some((percent(level.into(), 32767), effect.direction))
        }
        _ => None,
    };
    wheel.playing().into_iter().filter_map(push).collect()
}

/// The coefficients, saturations and centre of each spring, in hundredths of full scale.
fn springs(wheel: &Wheel) -> Vec<[i32; 5]> {
    let spring = |effect: FFEffectData| match effect.kind {
        FFEffectKind::Spring { condition: [x, _] } => Some([
            percent(x.right_coefficient.into(), 32767),
            percent(x.left_coefficient.into(), 32767),
            percent(x.right_saturation.into(), 65535),
            percent(x.left_saturation.into(), 65535),
            percent(x.center.into(), 32767),
        ]),
        _ => None,
    };
    wheel.playing().into_iter().filter_map(spring).collect()
}

fn percent(value: i32, full_scale: i32) -> i32 {
    (value * 100 + value.signum() * full_scale / 2) / full_scale
}

#[test]
#[ignore = "needs a guest kernel: run ci/kernel"]
fn its_axes_arrive_at_16_bits_and_a_game_s_forces_come_back() {
    let wheel = Wheel::plug();
    wheel.report([32768, 65535, 65535, 65535], false);
    let mut nodes = Nodes::share_and_use();
    let node = virtual_wheel();
    let game = Game::start_at(&node);
    wait::until("where the pedals rest", vec![0, 32767, 32767, 32767], || game.controls().axes);
    for axes in [[0, 1, 2, 3], [12345, 54321, 32767, 65534], [12346, 54320, 32769, 65535]] {
        wheel.report(axes, true);
        let signed = axes.map(|value: u16| value.wrapping_sub(32768).cast_signed()).to_vec();
        wait::until("axes", signed, || game.controls().axes);
    }
    assert_eq!(game.controls().held, [0]);

    let mut device = Device::open(node).unwrap();
    let mut push = device.upload_ff_effect(constant(-16384)).unwrap();
    push.play(1).unwrap();
    wait::until("pushes", vec![(-50, FROM_THE_SIDE)], || pushes(&wheel));
    push.update(constant(32767)).unwrap();
    wait::until("pushes", vec![(100, FROM_THE_SIDE)], || pushes(&wheel));

    let axis = FFCondition {
        right_saturation: 0xffff,
        left_saturation: 0x8000,
        right_coefficient: 0x2000,
        left_coefficient: 0x6000,
        deadband: 0,
        center: -0x2000,
    };
    let spring = endless(FFEffectKind::Spring { condition: [axis; 2] });
    let mut spring = device.upload_ff_effect(spring).unwrap();
    spring.play(1).unwrap();
    let forces = || (pushes(&wheel), springs(&wheel));
    let spring_played = vec![[25, 75, 100, 50, -25]];
    wait::until("both", (vec![(100, FROM_THE_SIDE)], spring_played.clone()), forces);
    push.stop().unwrap();
    wait::until("the spring alone", (vec![], spring_played), forces);

    device.set_ff_autocenter(0x8000).unwrap();
    wait::until("auto-centring", 50, || percent(wheel.auto_center(), 65535));

    nodes.consumer.kill();
    wait::until("forces once the consumer has gone", (vec![], vec![]), forces);
}

#[test]
#[ignore = "needs a guest kernel: run ci/kernel"]
fn an_unplug_in_mid_force_is_harmless() {
    let mut nodes = Nodes::link(&["share"], &["use", "--print"]);
    let mut ids = Vec::new();
    for _ in 0..2 {
        let wheel = Wheel::plug();
        let id = nodes.consumer.next("device_added")["device"]["id"].take();
        // This wheel has no waves, so the owner keeps writing samples of one.
        let wave = json!({"kind": "wheel", "directional": true, "effect_type": 4, "peak": 30000, "period_ms": 700});
        nodes.consumer.write_line(json!({"id": id, "effect": wave}));
        for side in [1, -1] {
            wait::until("it is pushed to each side", true, || {
                pushes(&wheel).iter().any(|push| push.0.signum() == side)
            });
        }
        drop(wheel);
        nodes.consumer.next("device_removed");
        ids.push(id);
    }
    assert_eq!(ids[0], ids[1]);
    nodes.owner.terminate();
}

#[test]
#[ignore = "needs a guest kernel: run ci/kernel"]
fn range_and_rev_lights_are_written_through_hidapi_where_no_driver_offers_them() {
    #[rustfmt::skip]
    const DESCRIPTOR: &[u8] = &[
        0x05, 0x01, 0x09, 0x04, 0xa1, 0x01,                         // a joystick
        0x09, 0x30, 0x09, 0x31, 0x15, 0x00, 0x26, 0xff, 0x00,       // with X and Y,
        0x75, 0x08, 0x95, 0x02, 0x81, 0x02,
        0x06, 0x00, 0xff, 0x09, 0x02, 0x95, 0x07, 0x91, 0x02,       // seven bytes of output
        0x05, 0x09, 0x19, 0x01, 0x29, 0x08, 0x25, 0x01,             // and eight buttons
        0x75, 0x01, 0x95, 0x08, 0x81, 0x02,
        0xc0,
    ];
    let mut nodes = Nodes::link(&["share"], &["use", "--print"]);
    let wheel = Uhid::plug("Logitech G923", [0x046d, 0xc266], DESCRIPTOR, |id| vec![id]);
    let id = nodes.consumer.next("device_added")["device"]["id"].take();

    let effect = json!({"kind": "wheel", "range_degrees": 540, "leds_valid": true, "led_mask": 7});
    nodes.consumer.write_line(json!({"id": id, "effect": effect}));
    let report = |command, low, high| vec![0, 0xf8, command, low, high, 0, 0, 0];
    let mut expected = vec![report(0x81, 0x1c, 0x02), report(0x12, 7, 0)];
    wait::until("reports", expected.clone(), || wheel.outputs());

    nodes.owner.terminate();
    expected.push(report(0x12, 0, 0));
    wait::until("reports once sharing has ended", expected, || wheel.outputs());
}
