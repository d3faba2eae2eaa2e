//! A Steam Deck's own controls, as SDL reads them through hidraw.

use std::sync::atomic::{AtomicBool, AtomicU8, Ordering};
use std::thread;
use std::time::Duration;

use serde_json::json;

use crate::nodes::Nodes;
use crate::uhid::Uhid;

/// 64 bytes of input and of features, on a vendor's page.
const DESCRIPTOR: &str = "06ffff0901a101 150026ff00 750895400901 8102 0901b102 c0";

/// Ends the stream of reports, even if the test fails.
struct Unplug<'a>(&'a AtomicBool);

impl Drop for Unplug<'_> {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

#[test]
#[ignore = "needs a guest kernel: run ci/kernel"]
fn a_thumb_on_a_stick_is_shared() {
    let descriptor = hex::decode(DESCRIPTOR.replace(' ', "")).unwrap();
    let deck = Uhid::plug("Steam Deck", [0x28de, 0x1205], &descriptor, |_| vec![0; 65]);
    let touch_bits = AtomicU8::new(0);
    let is_unplugged = AtomicBool::new(false);
    thread::scope(|scope| {
        let _unplug = Unplug(&is_unplugged);
        // A Deck reports all the time, and SDL takes one that does not for another interface.
        scope.spawn(|| {
            for number in (1_u32..).take_while(|_| !is_unplugged.load(Ordering::Relaxed)) {
                let mut report = [0; 64];
                report[..4].copy_from_slice(&[1, 0, 9, 64]);
                report[4..8].copy_from_slice(&number.to_le_bytes());
                report[13] = touch_bits.load(Ordering::Relaxed);
                deck.input(&report);
                thread::sleep(Duration::from_millis(8));
            }
        });
        let nodes = Nodes::link(&["share"], &["use", "--print"]);
        let added = std::iter::repeat_with(|| nodes.consumer.next("device_added")["device"].take());
        let mut with_touch = added.filter(|device| device["cap_sense_mask"] == 3);
        assert_eq!(with_touch.next().unwrap()["link_type"], "wired");
        for (bits, channels) in [(0x40, json!([0])), (0xc0, json!([0, 1])), (0, json!(null))] {
            touch_bits.store(bits, Ordering::Relaxed);
            while nodes.consumer.next("input")["input"]["cap_sense"] != channels {}
        }
    });
}
