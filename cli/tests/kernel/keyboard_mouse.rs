//! A real keyboard and mouse at one end, and virtual ones at the other.

use evdev::uinput::VirtualDevice;
use evdev::{AttributeSet, InputEvent, KeyCode as Key, RelativeAxisCode as Rel};
use tempfile::TempDir;

use crate::consumer::events::{Reader, nodes};
use crate::consumer::feed_link::set_keyboard;
use crate::support::Node;
use crate::wait;

const KEY: u16 = 1;
const REL: u16 = 2;
const CHORD: [Key; 3] = [Key::KEY_LEFTCTRL, Key::KEY_RIGHTCTRL, Key::KEY_ESC];
const MOUSE_CHORD: [Key; 3] = [Key::BTN_LEFT, Key::BTN_RIGHT, Key::BTN_MIDDLE];

struct LocalDevice {
    device: VirtualDevice,
    /// What this computer's own desktop would get.
    local: Reader,
}

impl LocalDevice {
    fn keyboard(name: &str) -> Self {
        let keys: AttributeSet<_> = (1..=138).map(Key).collect();
        let device = VirtualDevice::builder().unwrap().name(name).with_keys(&keys).unwrap();
        Self { device: device.build().unwrap(), local: Reader::named(name) }
    }

    fn mouse(name: &str) -> Self {
        let keys: AttributeSet<_> = MOUSE_CHORD.into_iter().collect();
        let axes: AttributeSet<_> = [Rel::REL_X, Rel::REL_Y, Rel::REL_WHEEL].into_iter().collect();
        let device = VirtualDevice::builder().unwrap().name(name).with_keys(&keys).unwrap();
        let device = device.with_relative_axes(&axes).unwrap().build().unwrap();
        Self { device, local: Reader::named(name) }
    }

    /// Each event is a report of its own.
    fn emit(&mut self, events: &[(u16, u16, i32)]) {
        events.iter().for_each(|event| self.emit_together(&[*event]));
    }

    fn emit_together(&mut self, events: &[(u16, u16, i32)]) {
        let events = events.iter().map(|&(kind, code, value)| InputEvent::new(kind, code, value));
        self.device.emit(&events.collect::<Vec<_>>()).unwrap();
    }

    fn chord(&mut self) {
        self.emit(&[1, 0].map(|value| CHORD.map(|key| (KEY, key.0, value))).concat());
    }

    /// Detects a grab by pressing a key that padlink does not forward. Trying to grab the device
    /// here would disturb padlink's own grab.
    fn wait_until_grabbed(&mut self, grabbed: bool) {
        wait::until("the keyboard is grabbed", grabbed, || {
            self.local.drain();
            self.emit(&[(KEY, Key::KEY_MACRO.0, 1), (KEY, Key::KEY_MACRO.0, 0)]);
            self.local.drain().is_empty()
        });
    }
}

#[track_caller]
fn expect(reader: &mut Reader, expected: &[(u16, u16, i32)]) {
    let mut seen = Vec::new();
    wait::until("events", expected.to_vec(), || {
        seen.extend(reader.drain());
        seen.clone()
    });
}

/// Links two nodes, and shares `keyboard` and every other device with "shared" in its name.
fn share_keyboard(keyboard: &mut LocalDevice) -> ([Node; 2], [TempDir; 2]) {
    let homes = [TempDir::new().unwrap(), TempDir::new().unwrap()];
    let mut owner = Node::start(homes[0].path(), &["share", "--device", "shared"]);
    let mut consumer = Node::start(homes[1].path(), &["use", &owner.address()]);
    owner.pair_with(&mut consumer);
    set_keyboard(&homes[1], "allow", &owner);
    keyboard.wait_until_grabbed(true);
    ([owner, consumer], homes)
}

#[test]
#[ignore = "needs a guest kernel"]
fn japanese_and_editing_keys_arrive_as_themselves() {
    let mut keyboard = LocalDevice::keyboard("Shared keys");
    let _link = share_keyboard(&mut keyboard);
    let mut keys = Reader::named("padlink keyboard");
    for code in [85, 89, 90, 91, 92, 93, 94, 95, 124].into_iter().chain(129..=138) {
        let stroke = [(KEY, code, 1), (KEY, code, 0)];
        keyboard.emit(&stroke);
        expect(&mut keys, &stroke);
    }
}

#[test]
#[ignore = "needs a guest kernel"]
fn mouse_buttons_are_a_chord_only_if_one_report_has_all_three_down() {
    let mut keyboard = LocalDevice::keyboard("Shared keys");
    let mut mouse = LocalDevice::mouse("Shared pointer");
    let _link = share_keyboard(&mut keyboard);
    let mut pointer = Reader::named("padlink mouse");
    let [left, right, middle] = MOUSE_CHORD.map(|button| button.0);
    mouse.emit(&[(KEY, middle, 1)]);
    expect(&mut pointer, &[(KEY, middle, 1)]);

    // The kernel gives a HID mouse's buttons in this order.
    mouse.emit_together(&[(KEY, left, 1), (KEY, right, 1), (KEY, middle, 0)]);
    wait::until("held buttons", vec![Key::BTN_LEFT, Key::BTN_RIGHT], || pointer.held());
    keyboard.wait_until_grabbed(true);

    mouse.emit(&[(KEY, middle, 1)]);
    keyboard.wait_until_grabbed(false);
    wait::until("held buttons", vec![], || pointer.held());
}

#[test]
#[ignore = "needs a guest kernel"]
fn a_named_keyboard_and_mouse_are_refused_then_exact_and_come_back_on_the_chord() {
    let mut keyboard = LocalDevice::keyboard("Shared keys");
    let mut private = LocalDevice::keyboard("Own keys");
    let homes = [TempDir::new().unwrap(), TempDir::new().unwrap()];
    let mut owner = Node::start(homes[0].path(), &["share", "--device", "shared"]);
    owner.message("both Ctrl keys and Esc");
    let mut mouse = LocalDevice::mouse("Shared pointer");
    owner.message("Sharing Shared pointer");
    keyboard.wait_until_grabbed(false);

    let mut consumer = Node::start(homes[1].path(), &["use", &owner.address()]);
    owner.pair_with(&mut consumer);
    consumer.message("peers allow");
    assert_eq!(owner.next("access")["access"], "needs_permission");
    keyboard.wait_until_grabbed(false);
    assert_eq!(nodes("phys", "padlink/desk"), [] as [std::path::PathBuf; 0]);

    set_keyboard(&homes[1], "allow", &owner);
    keyboard.wait_until_grabbed(true);
    let mut keys = Reader::named("padlink keyboard");
    let mut pointer = Reader::named("padlink mouse");
    private.emit(&[(KEY, Key::KEY_P.0, 1), (KEY, Key::KEY_P.0, 0)]);
    expect(&mut private.local, &[(KEY, Key::KEY_P.0, 1), (KEY, Key::KEY_P.0, 0)]);
    let shift = Key::KEY_RIGHTSHIFT.0;
    let h = Key::KEY_H.0;
    let enter = Key::KEY_KPENTER.0;
    let typed = [(shift, 1), (h, 1), (h, 0), (shift, 0), (enter, 1), (enter, 0)];
    let typed = typed.map(|(code, value)| (KEY, code, value));
    keyboard.emit(&typed);
    expect(&mut keys, &typed);

    let right = Key::BTN_RIGHT.0;
    let moved = [(REL, 0, 7), (REL, 0, 7), (KEY, right, 1), (REL, 1, -900), (KEY, right, 0)];
    mouse.emit(&moved);
    mouse.emit(&[(REL, Rel::REL_WHEEL.0, -1)]);
    let notch = [(REL, Rel::REL_WHEEL_HI_RES.0, -120), (REL, Rel::REL_WHEEL.0, -1)];
    expect(&mut pointer, &[&moved[..], &notch].concat());
    assert_eq!((keyboard.local.drain(), mouse.local.drain()), (vec![], vec![]));

    keyboard.chord();
    keyboard.wait_until_grabbed(false);
    let [left, right, _] = CHORD.map(|key| key.0);
    expect(&mut keys, &[(KEY, left, 1), (KEY, right, 1), (KEY, right, 0), (KEY, left, 0)]);
    mouse.emit(&moved);
    expect(&mut mouse.local, &moved);
    keyboard.chord();
    keyboard.wait_until_grabbed(true);
    assert_eq!((keys.drain(), pointer.drain()), (vec![], vec![]));

    set_keyboard(&homes[1], "deny", &owner);
    wait::until("virtual keyboards and mice", 0, || nodes("phys", "padlink/desk").len());
    consumer.terminate();
    keyboard.wait_until_grabbed(false);
}
