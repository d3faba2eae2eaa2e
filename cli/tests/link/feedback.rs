//! Effects, sound and demand that a script sends to a remote device.

use serde_json::json;

use crate::TestDir;

#[test]
fn a_script_sends_every_kind_of_effect_and_its_forces_end_when_it_dies() {
    let dir = TestDir::new();
    let (owner, mut consumer, _pad) = dir.linked_pair();
    let effects = [
        json!({"kind": "vibration", "left": 9, "gain": 255}),
        json!({"kind": "wheel", "force": -5, "range_degrees": 900}),
        json!({"kind": "sony_effect", "body": "0004"}),
        json!({"kind": "haptic_tone", "frequency_hz": 160.0, "amplitude": 0.0}),
        json!({"kind": "player_index", "player": 4}),
        json!({"kind": "guide_led", "percent": 50}),
    ];
    for effect in effects {
        consumer.write_line(json!({"id": "pad", "effect": effect}));
        let expected =
            json!({"event": "effect", "peer": consumer.fingerprint, "id": "pad", "effect": effect});
        assert_eq!(owner.next("effect"), expected);
    }
    consumer.kill();
    assert_eq!(owner.next("effect")["effect"], json!({"kind": "vibration", "gain": 255}));
    assert_eq!(
        owner.next("effect")["effect"],
        json!({"kind": "wheel", "keep_range": true, "range_degrees": 900})
    );
}

#[test]
fn sound_and_demand_reach_a_fed_device() {
    let dir = TestDir::new();
    let (owner, mut consumer, _pad) = dir.linked_pair();
    let pcm = hex::encode((0..=255).cycle().take(2052).collect::<Vec<u8>>());
    consumer.write_line(json!({"id": "pad", "peer": owner.fingerprint, "pcm": pcm}));
    let blocks = [(); 3].map(|()| owner.next("audio")["pcm"].as_str().unwrap().to_owned());
    assert_eq!((blocks[0].len(), blocks.concat()), (2048, pcm));

    for demand in ["nfc", "ring_con", "ir_camera"] {
        consumer.write_line(json!({"id": "pad", "demand": demand}));
        let event = owner.next("demand");
        assert_eq!((&event["demand"], &event["on"]), (&json!(demand), &json!(true)));
    }
}

#[test]
fn a_bad_command_is_named_and_skipped() {
    let dir = TestDir::new();
    let (_owner, mut consumer, _pad) = dir.linked_pair();
    let commands = [
        (json!({"id": "other", "demand": "nfc"}), "no peer has a device with the id `other`"),
        (json!({"id": "pad"}), "exactly one of"),
        (json!({"id": "pad", "pcm": "00"}), "whole stereo frames"),
        (json!({"id": "pad", "effect": {"kind": "smell"}}), "smell"),
    ];
    for (command, cause) in commands {
        consumer.write_line(command);
        let message = consumer.message("A command was skipped");
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn a_printed_nfc_reader_is_asked_for_its_tags() {
    let dir = TestDir::new();
    let mut owner = dir.owner();
    let mut consumer = dir.consumer(&owner);
    owner.pair_with(&mut consumer);
    let _reader =
        dir.fifo.plug_device(json!({"id": "reader", "name": "Reader", "nfc_reader": true}));
    let event = owner.next("demand");
    assert_eq!((&event["id"], &event["demand"]), (&json!("reader"), &json!("nfc")));
}
