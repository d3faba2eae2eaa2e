//! Virtual wheels and joysticks.

use evdev::{FFCondition, FFEffectCode, FFEffectData, FFEffectKind, FFEnvelope};
use evdev::{FFReplay, FFTrigger};
use sdl3_sys::everything::{SDL_HAT_CENTERED, SDL_HAT_LEFTUP};
use serde_json::json;

use super::events::Reader;
use super::feed_link::FeedLink;
use super::sdl::{Controls, Game};
use crate::wait;

pub fn endless(kind: FFEffectKind) -> FFEffectData {
    let trigger = FFTrigger::default();
    let replay = FFReplay::default();
    FFEffectData { direction: 0x4000, trigger, replay, kind }
}

#[test]
#[ignore = "needs a guest kernel: run ci/kernel"]
fn sdl_reads_every_control_at_its_own_index_and_all_16_bits() {
    let panel = json!({"id": "panel", "name": "Big\n\"panel\"", "device_type": 23, "vendor_id": 0x1209,
                       "product_id": 1, "axes": 200, "buttons": 200, "hats": 2});
    let mut link = FeedLink::start(panel, &[]);
    let value = |index: u16| index * 2111 + 1;
    let values = |first, count| {
        (0..count)
            .map(|index: u16| (index.to_string(), value(first + index).into()))
            .collect::<serde_json::Map<_, _>>()
    };
    link.pad.input(&json!({"axes": values(0, 24), "sliders": values(24, 8), "povs": {"1": 31500},
                          "buttons": [0, 15, 16, 78, 79]}));
    let node = Reader::named("Big panel");
    assert!(node.0.supported_ff().is_none() && node.0.supported_relative_axes().is_none());

    let game = Game::start();
    let axes = (0..32).map(|index| value(index).wrapping_sub(32768).cast_signed()).collect();
    let hats = vec![SDL_HAT_CENTERED, SDL_HAT_LEFTUP];
    let controls = Controls { axes, hats, button_count: 142, held: vec![0, 15, 16, 78, 79] };
    wait::until("controls", controls, || game.controls());
}

#[test]
#[ignore = "needs a guest kernel: run ci/kernel"]
fn pedals_without_buttons_are_a_joystick() {
    let pedals = json!({"id": "pedals", "name": "Pedals", "device_type": 20, "axes": 3});
    let _rig = FeedLink::start(pedals, &[]);
    Reader::named("Pedals");
    assert_eq!(Game::start().controls().axes.len(), 3);
}

#[test]
#[ignore = "needs a guest kernel: run ci/kernel"]
fn a_games_forces_reach_the_wheel() {
    let g29 = json!({"id": "g29", "name": "G29", "device_type": 22, "vendor_id": 0x046d,
                     "product_id": 0xc24f, "axes": 4, "buttons": 25, "hats": 1, "haptic": true});
    let mut link = FeedLink::start(g29, &[]);
    let node = Reader::named("G29");
    // uinput shows the node a moment before it takes uploads. A press proves that it is ready.
    link.pad.input(&json!({"buttons": [0]}));
    wait::until("buttons held", 1, || node.held().len());
    let mut wheel = node.0;

    let envelope = FFEnvelope { attack_length: 0, attack_level: 0, fade_length: 0, fade_level: 0 };
    let push = endless(FFEffectKind::Constant { level: -32767, envelope });
    let mut push = wheel.upload_ff_effect(push).unwrap();
    push.play(1).unwrap();
    assert_eq!(link.effect(|effect| effect["force"].is_number())["force"], -32767);
    drop(push);

    let axis = FFCondition {
        right_saturation: 0xffff,
        left_saturation: 0x8000,
        right_coefficient: 0x2000,
        left_coefficient: 0x4000,
        deadband: 0,
        center: 0,
    };
    let spring = endless(FFEffectKind::Spring { condition: [axis; 2] });
    let mut spring = wheel.upload_ff_effect(spring).unwrap();
    spring.play(1).unwrap();
    let played = link.effect(|effect| effect["condition"] == true);
    let fields =
        ["effect_type", "positive_coefficient", "negative_coefficient", "negative_saturation"];
    assert_eq!(fields.map(|field| played[field].as_i64()), [8, 2500, 5000, 5000].map(Some));

    assert!(wheel.supported_ff().unwrap().contains(FFEffectCode::FF_AUTOCENTER));
    wheel.set_ff_autocenter(40000).unwrap();
    link.effect(|effect| effect["auto_center"] == 40000);
}
