//! Joysticks and wheels, under hid-generic and hid-pidff.

use std::fs;

use evdev::{FFCondition, FFEffect, FFEffectData, FFEffectKind, FFEnvelope, FFWaveform};
use serde_json::{Map, Value, json};

use super::{UsbDrivers, attached, bound_drivers};
use crate::consumer::events::{Reader, nodes};
use crate::consumer::feed_link::FeedLink;
use crate::consumer::wheel::endless;
use crate::controllers::evdev_node::EvdevNode;
use crate::user::has_udev;
use crate::wait;

/// The codes of the axes that Linux has room for.
const AXES: [u16; 12] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 0x28];
const HAT_X: u16 = 0x10;
const HAT_Y: u16 = 0x11;
const FLAT: FFEnvelope =
    FFEnvelope { attack_length: 0, attack_level: 0, fade_length: 0, fade_level: 0 };

fn open(name: &str) -> EvdevNode {
    Reader::named(name);
    EvdevNode::open(nodes("name", name).remove(0))
}

fn button_code(index: u16) -> u16 {
    if index < 16 { 0x120 + index } else { 0x2c0 + index - 16 }
}

#[test]
#[ignore = "needs a guest kernel: run ci/kernel"]
fn every_axis_button_and_hat_arrives_exactly() {
    let _drivers = UsbDrivers::load();
    let stick = json!({"id": "stick", "name": "Flight\n\"stick\"", "device_type": 23,
                       "axes": 12, "buttons": 67, "hats": 4});
    let mut link = FeedLink::start(stick, &["--usb"]);
    let node = open("padlink Flight stick");
    assert_eq!(bound_drivers(), ["usbhid"]);
    assert!(node.device.supported_ff().is_none());
    node.expect(&[], &[(0, 32768), (1, 32768), (HAT_X, 0)]);

    // Each round moves the axes by one, which a filter would drop. It holds the buttons that have
    // one bit in their numbers, so that no two are pressed in the same rounds.
    for round in 0..7 {
        let value = |index: u16| index * 5000 + 1000 + round;
        let axes = Map::from_iter((0..12).map(|index| (index.to_string(), value(index).into())));
        let held = Vec::from_iter((0..67).filter(|index| (index + 1) >> round & 1 == 1));
        link.pad.input(&json!({"axes": axes, "buttons": held}));
        let axes = Vec::from_iter(AXES.into_iter().zip((0..).map(|index| value(index).into())));
        node.expect(&Vec::from_iter(held.into_iter().map(button_code)), &axes);
    }

    // The first hat is one to Linux too. The others are four buttons each, clockwise from up.
    link.pad.input(&json!({"povs": {"0": 31500, "1": 4500, "2": 18000, "3": 27000}}));
    node.expect(&[67, 68, 73, 78].map(button_code), &[(HAT_X, -1), (HAT_Y, -1)]);
    link.pad.input(&json!({"povs": {"0": 13500}}));
    node.expect(&[], &[(HAT_X, 1), (HAT_Y, 1)]);
}

#[test]
#[ignore = "needs a guest kernel: run ci/kernel"]
fn the_largest_claim_is_only_a_joystick_and_what_linux_hides_is_named() {
    let _drivers = UsbDrivers::load();
    let panel = json!({"id": "panel", "name": "Keyboard Mouse", "device_type": 23, "haptic": true,
                       "vendor_id": 0x046d, "product_id": 0xc24f,
                       "axes": 255, "buttons": 255, "hats": 4});
    let mut link = FeedLink::start(panel, &["--usb"]);
    link.consumer.message("without: axes 13 to 255; buttons 80 to 255; hats 2 to 4.");
    let node = open("padlink Keyboard Mouse");
    assert_eq!(fs::read_to_string(attached()[0].join("idVendor")).unwrap(), "16c0\n");
    assert_eq!(nodes("uniq", "PADLINK01"), std::slice::from_ref(&node.path));
    assert_eq!(node.keys(), (0..80).map(button_code).collect());
    assert!(node.device.supported_relative_axes().is_none());

    // Its report is longer than a packet, and the axes are at the end.
    link.pad.input(&json!({"axes": {"11": 12345}, "buttons": [78, 79, 80, 254]}));
    node.expect(&[78, 79].map(button_code), &[(AXES[11], 12345)]);
    if has_udev() {
        assert_eq!(node.udev_classes(), ["JOYSTICK"]);
        assert!(!node.is_taken_by_libinput());
    }
}

/// A wheel, and a game that plays forces on it.
struct Race {
    wheel: evdev::raw_stream::RawDevice,
    link: FeedLink,
}

impl Race {
    fn play(&mut self, effect: FFEffectData) -> FFEffect {
        let mut effect = self.wheel.upload_ff_effect(effect).unwrap();
        effect.play(1).unwrap();
        effect
    }

    /// The next effect that the real wheel gets, other than one that leaves it free.
    fn next_felt(&self) -> Value {
        self.link.effect(|effect| !is_free(effect))
    }
}

fn is_free(effect: &Value) -> bool {
    let is_unset = |field| effect[field].as_i64().unwrap_or(0) == 0;
    ["force", "peak", "auto_center"].into_iter().all(is_unset) && effect["condition"] != true
}

#[test]
#[ignore = "needs a guest kernel: run ci/kernel"]
fn hid_pidff_s_forces_reach_the_wheel_and_stop() {
    let _drivers = UsbDrivers::load();
    let g29 = json!({"id": "g29", "name": "G29", "device_type": 22, "vendor_id": 0x046d,
                     "product_id": 0xc24f, "axes": 4, "buttons": 25, "hats": 1, "haptic": true});
    let mut link = FeedLink::start(g29, &["--usb"]);
    // The node appears before hid-pidff has started. That ends by offering 15 codes: eleven kinds
    // of force, waves in general, gain, auto-centring and rumble.
    let offered = || open("padlink G29").device.supported_ff().map_or(0, |it| it.iter().count());
    wait::until("force-feedback codes", 15, offered);
    let node = open("padlink G29");
    link.pad.input(&json!({"buttons": [0]}));
    node.expect(&[button_code(0)], &[]);
    let mut race = Race { wheel: node.device, link };

    // The kernel scales a negative level by 32767/32768.
    let constant = |level| endless(FFEffectKind::Constant { level, envelope: FLAT });
    let from_the_left = FFEffectData { direction: 0xc000, ..constant(20000) };
    for (effect, force) in
        [(constant(32767), 32767), (constant(-20000), -19999), (from_the_left, -20000)]
    {
        let mut push = race.play(effect);
        let felt = race.next_felt();
        assert_eq!(felt["force"], force);
        assert_eq!(
            felt["auto_center"].as_i64().unwrap_or(0),
            0,
            "no game asked for the driver's spring"
        );
        push.stop().unwrap();
        race.link.effect(is_free);
    }

    let axis = FFCondition {
        right_saturation: 0xffff,
        left_saturation: 0x8000,
        right_coefficient: 0x2000,
        left_coefficient: 0x4000,
        deadband: 0x1000,
        center: -0x4000,
    };
    let spring = race.play(endless(FFEffectKind::Spring { condition: [axis; 2] }));
    let felt = race.next_felt();
    let expected = json!({"effect_type": 8, "dead_band": 625, "offset": -5000,
        "positive_saturation": 10000, "negative_saturation": 5000,
        "positive_coefficient": 2500, "negative_coefficient": 5000});
    expected
        .as_object()
        .unwrap()
        .iter()
        .for_each(|(name, value)| assert_eq!(felt[name], *value, "{name}"));
    drop(spring);
    race.link.effect(is_free);

    // The kernel makes a wave of rumble, which must not have the wheel's whole strength.
    let full = FFEffectKind::Rumble { strong_magnitude: 0xffff, weak_magnitude: 0xffff };
    let rumble = race.play(endless(full));
    let felt = race.next_felt();
    assert!(felt["force"].as_i64().is_some_and(|force| force.abs() <= 8192), "{felt}");
    drop(rumble);
    // A swing passes through zero, so only a different effect shows that it has ended.
    let marker = race.play(constant(30000));
    race.link.effect(|effect| effect["force"] == 30000);
    drop(marker);
    race.link.effect(is_free);

    // The driver resets the device between this gain and the next effect.
    race.wheel.set_ff_gain(0x8000).unwrap();
    let waveform = FFWaveform::Sine;
    let wave = FFEffectKind::Periodic {
        waveform,
        period: 80,
        magnitude: 10000,
        offset: 0,
        phase: 0,
        envelope: FLAT,
    };
    let wave = race.play(endless(wave));
    let felt = race.next_felt();
    assert_eq!([&felt["peak"], &felt["period_ms"]], [5000, 80]);
    drop(wave);
    race.link.effect(is_free);

    race.wheel.set_ff_autocenter(40000).unwrap();
    assert_eq!(race.next_felt()["auto_center"], 39998);
    race.wheel.set_ff_autocenter(0).unwrap();
    race.link.effect(is_free);
}
