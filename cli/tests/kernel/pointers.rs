//! A pen tablet, a touchpad and media keys, from the kernel's HID drivers to what a desktop reads.

use std::path::Path;
use std::process::Command;

use evdev::{AbsoluteAxisCode as Abs, KeyCode as Key};

use crate::consumer::events::{self, Reader};
use crate::dualsense::DualSense;
use crate::nodes::Nodes;
use crate::uhid::Uhid;
use crate::wait;

/// Tip, barrel, eraser, invert and in range; X to 20000, Y to 10000 and pressure to 1023; tilt.
const PEN: &str = "050d0902a1010920a100 094209440945093c0932 150025017501950581029503 8103 \
                   05010930 26204e751095018102 0931 2610278102 050d0930 26ff038102 \
                   093d093e 15c4253c750895028102 c0c0";

/// A Windows precision touchpad's contact: confidence, tip and id; X to 1000 and Y to 500.
const FINGER: &str = "050d0922a102 15002501 09470942 950275018102 0951 2503950175068102 \
                      0501 7510 0930 26e8038102 0931 26f4018102 c0";

/// One usage of the consumer page.
const REMOTE: &str = "050c0901a101 150026ff02 19002aff02 751095018100 c0";

fn plug(name: &str, product: u32, descriptor: &str) -> Uhid {
    let descriptor = hex::decode(descriptor.replace(' ', "")).unwrap();
    // The touchpad's only feature report says that it tracks two fingers.
    Uhid::plug(name, [0x1209, product], &descriptor, |id| vec![id, 2])
}

/// Shares the devices with "shared" in their names, and waits for the copy with this name.
fn share(copy: &str) -> (Nodes, Reader) {
    let nodes = Nodes::link(&["share", "--device", "shared"], &["use"]);
    nodes.consumer.message("can type or point");
    assert_eq!(events::nodes("name", copy).len(), 0);
    nodes.allow_keyboard();
    (nodes, Reader::named(copy))
}

/// Checks what libinput makes of a device, where there is a udev for it to ask.
#[track_caller]
fn assert_libinput_takes(name: &str, capabilities: &str) {
    if !Path::new("/run/udev/control").exists() {
        return;
    }
    wait::until("its capabilities", Some(capabilities.to_owned()), || {
        let output = Command::new("libinput").arg("list-devices").output().unwrap();
        let listed = String::from_utf8_lossy(&output.stdout).into_owned();
        let entry = listed.split("\n\n").find(|entry| entry.contains(name))?;
        Some(entry.lines().find_map(|line| line.strip_prefix("Capabilities:"))?.trim().to_owned())
    });
}

#[test]
#[ignore = "needs a guest kernel: run ci/kernel"]
fn a_pen_hovers_draws_tilts_and_erases() {
    let pen = plug("Shared tablet", 1, PEN);
    let (_nodes, copy) = share("padlink pen");
    assert_libinput_takes("padlink pen", "tablet");
    let report = |bits: u8, [x, y, pressure]: [u16; 3], tilt: i8| {
        let measures = [x, y, pressure].map(u16::to_le_bytes);
        pen.input(&[&[bits], measures.as_flattened(), &[tilt.cast_unsigned(), 0]].concat());
    };
    let seen = || {
        let axes = [Abs::ABS_X, Abs::ABS_Y, Abs::ABS_PRESSURE, Abs::ABS_TILT_X];
        (copy.held(), axes.map(|axis| copy.axis(axis)))
    };

    report(0x10, [20_000, 5000, 0], 0);
    wait::until("hovering", (vec![Key::BTN_TOOL_PEN], [65_535, 32_768, 0, 0]), seen);
    report(0x13, [0, 10_000, 1023], -30);
    let drawing = vec![Key::BTN_TOOL_PEN, Key::BTN_TOUCH, Key::BTN_STYLUS];
    wait::until("drawing", (drawing, [0, 65_535, 65_535, -30]), seen);
    report(0, [0, 10_000, 0], 0);
    wait::until("away", (vec![], [0, 65_535, 0, 0]), seen);
    report(0x1c, [0, 10_000, 1023], 0);
    wait::until(
        "erasing",
        (vec![Key::BTN_TOOL_RUBBER, Key::BTN_TOUCH], [0, 65_535, 65_535, 0]),
        seen,
    );
}

#[test]
#[ignore = "needs a guest kernel: run ci/kernel"]
fn a_touchpad_keeps_its_fingers_apart_and_clicks() {
    assert!(Command::new("/usr/sbin/modprobe").arg("hid-multitouch").status().unwrap().success());
    let descriptor = format!(
        "050d0905a1018501 {FINGER} {FINGER} 050d0954 2502750895018102 \
         05090901 250175018102 95078103 050d8502 0955 250275089501b102 c0"
    );
    let touchpad = plug("Shared touchpad", 2, &descriptor);
    let (_nodes, mut copy) = share("padlink touchpad");
    assert_libinput_takes("padlink touchpad", "pointer gesture");
    let report = |fingers: [Option<[u16; 2]>; 2], is_clicked: bool| {
        let mut bytes = vec![1];
        for (id, finger) in (0..).zip(fingers) {
            bytes.push(1 | u8::from(finger.is_some()) << 1 | id << 2);
            bytes.extend(finger.unwrap_or_default().map(u16::to_le_bytes).as_flattened());
        }
        bytes.extend([2, is_clicked.into()]);
        touchpad.input(&bytes);
    };

    report([Some([1000, 0]), Some([200, 500])], false);
    wait::until("keys", vec![Key::BTN_TOUCH, Key::BTN_TOOL_DOUBLETAP], || copy.held());
    let mut positions = copy.drain();
    positions.retain(|&(kind, code, _)| kind == 3 && (0x2f..=0x36).contains(&code));
    let first = [(3, 0x2f, 0), (3, 0x35, 65_535)];
    let second = [(3, 0x2f, 1), (3, 0x35, 13_107), (3, 0x36, 65_535)];
    assert_eq!(positions, [&first[..], &second].concat());

    report([None, Some([200, 500])], true);
    wait::until("keys", vec![Key::BTN_LEFT, Key::BTN_TOOL_FINGER, Key::BTN_TOUCH], || copy.held());
    assert_eq!(copy.axis(Abs::ABS_X), 13_107);
    report([None, None], false);
    wait::until("keys", vec![], || copy.held());
}

#[test]
#[ignore = "needs a guest kernel: run ci/kernel"]
fn media_keys_arrive_as_themselves_and_the_power_key_does_not() {
    let remote = plug("Shared remote", 3, REMOTE);
    let (_nodes, mut copy) = share("padlink media keys");
    let power = 0x30_u16;
    remote.input(&power.to_le_bytes());
    for (usage, key) in
        [(0xe9_u16, Key::KEY_VOLUMEUP), (0xcd, Key::KEY_PLAYPAUSE), (0x192, Key::KEY_CALC)]
    {
        remote.input(&usage.to_le_bytes());
        wait::until("held keys", vec![key], || copy.held());
    }
    assert!(copy.drain().iter().all(|&(_, code, _)| code != Key::KEY_POWER.0));
}

#[test]
#[ignore = "needs a guest kernel: run ci/kernel"]
fn a_pad_s_own_touchpad_is_not_shared_a_second_time() {
    let _pad = DualSense::plug();
    Reader::named("Touchpad");
    let nodes = Nodes::link(&["share", "--device", "054c:0ce6"], &["use", "--print"]);
    let device = nodes.consumer.next("device_added")["device"].take();
    assert_eq!(device["link_type"], "wired");
    assert_eq!(nodes.owner_devices().len(), 1);
}
