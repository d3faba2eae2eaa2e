use padlink_link::ports::{Actuator, PlugError};
use parking_lot::Mutex;

use super::Fate::{Hide, Pass};
use super::*;

const A: usize = 0x41;
const CHORD: [usize; 3] = [0xA2, 0xA3, 0x1B];
const NOTHING: [Vec<usize>; 0] = [];

#[derive(Default)]
struct Hub {
    plugged: Mutex<Vec<DeviceInfo>>,
    states: Mutex<Vec<InputState>>,
}

impl DeviceHub for Hub {
    fn plug(&self, info: DeviceInfo, _: Box<dyn Actuator>) -> Result<DeviceKey, PlugError> {
        let key = DeviceKey(info.device_type.into());
        self.plugged.lock().push(info);
        Ok(key)
    }

    fn input(&self, _: DeviceKey, state: &InputState) {
        self.states.lock().push(state.clone());
    }

    fn unplug(&self, key: DeviceKey) {
        self.plugged.lock().retain(|info| u64::from(info.device_type) != key.0);
    }
}

impl Hub {
    /// The buttons of each state that has been sent since the last call.
    fn sent(&self) -> Vec<Vec<usize>> {
        self.states.lock().drain(..).map(|state| state.buttons.iter().collect()).collect()
    }
}

fn sharing(name: &'static str) -> (Capture, Arc<Hub>) {
    let hub = Arc::new(Hub::default());
    let wanted: DeviceFilter = Arc::new(move |info| info.name.contains(name));
    (Capture::new(hub.clone(), &wanted), hub)
}

fn in_use() -> (Capture, Arc<Hub>) {
    let (mut capture, hub) = sharing("Every");
    capture.set_in_use(&InUse::All);
    (capture, hub)
}

fn stroke(button: usize, is_down: bool) -> Stroke {
    Stroke { code: button, button: Some(button), is_down, ..Stroke::default() }
}

fn key(capture: &mut Capture, button: usize, is_down: bool) -> Fate {
    capture.handle_stroke(InputKind::Keyboard, stroke(button, is_down))
}

#[test]
fn only_what_is_named_is_plugged_and_it_is_watched_only_while_in_use() {
    let (mut capture, hub) = sharing("mouse");
    assert_eq!(hub.plugged.lock().len(), 1);
    assert!(!capture.watches(InputKind::Mouse));

    capture.set_in_use(&InUse::All);
    assert!(capture.watches(InputKind::Mouse) && !capture.watches(InputKind::Keyboard));
    assert_eq!(key(&mut capture, A, true), Pass);
    assert_eq!(hub.sent(), NOTHING);

    drop(capture);
    assert!(hub.plugged.lock().is_empty());
}

#[test]
fn a_device_that_the_consumer_does_not_use_stays_here() {
    let (mut capture, hub) = sharing("Every");
    capture.set_in_use(&InUse::Only([describe(InputKind::Mouse).id].into()));
    assert_eq!((key(&mut capture, A, true), capture.fate_of_travel()), (Pass, Hide));
    assert_eq!(hub.sent(), NOTHING);
}

#[test]
fn a_key_is_sent_once_however_long_it_repeats() {
    let (mut capture, hub) = in_use();
    assert_eq!([true, true, false].map(|is_down| key(&mut capture, A, is_down)), [Hide; 3]);
    assert_eq!(hub.sent(), [vec![A], vec![]]);
}

#[test]
fn a_key_that_was_down_before_the_hook_comes_up_here() {
    let (mut capture, hub) = in_use();
    for is_down in [true, false] {
        let held = Stroke { is_down_here: true, ..stroke(A, is_down) };
        assert_eq!(capture.handle_stroke(InputKind::Keyboard, held), Pass);
    }
    assert_eq!(hub.sent(), NOTHING);
}

#[test]
fn the_chord_brings_both_back_and_sends_them_away_with_no_key_left_down_at_either_end() {
    let (mut capture, hub) = in_use();
    assert_eq!(CHORD.map(|button| key(&mut capture, button, true)), [Hide; 3]);
    assert_eq!(hub.sent(), [vec![0xA2], vec![0xA2, 0xA3], vec![], vec![]]);
    assert_eq!(key(&mut capture, 0x1B, true), Hide, "a repeat");
    assert_eq!(CHORD.map(|button| key(&mut capture, button, false)), [Hide; 3]);
    assert_eq!([true, false].map(|is_down| key(&mut capture, A, is_down)), [Pass; 2]);
    assert_eq!(capture.fate_of_travel(), Pass);

    for is_down in [true, false] {
        assert_eq!(CHORD.map(|button| key(&mut capture, button, is_down)), [Pass, Pass, Hide]);
    }
    assert_eq!(hub.sent(), NOTHING);
    assert_eq!((key(&mut capture, A, true), capture.fate_of_travel()), (Hide, Hide));
}

#[test]
fn the_mouse_chord_brings_the_keyboard_back() {
    let (mut capture, _) = in_use();
    for button in 0..3 {
        capture.handle_stroke(InputKind::Mouse, stroke(button, true));
    }
    assert_eq!(key(&mut capture, A, true), Pass);
}

#[test]
fn a_distance_is_in_one_report_only() {
    let (mut capture, hub) = in_use();
    capture.handle_travel([3, -4], [120, 0]);
    capture.handle_stroke(InputKind::Mouse, stroke(0, true));
    let states = hub.states.lock();
    let travel = Vec::from_iter(states.iter().map(|state| (state.mouse_raw, state.mouse_wheel)));
    assert_eq!(travel, [([3, -4], [120, 0]), ([0, 0], [0, 0])]);
}

#[test]
fn keys_whose_release_never_comes_do_not_stick() {
    let (mut capture, hub) = in_use();
    capture.handle_stroke(InputKind::Keyboard, Stroke { is_tap: true, ..stroke(0x15, true) });
    key(&mut capture, A, true);
    capture.forget_held();
    assert_eq!(hub.sent(), [vec![0x15], vec![], vec![A], vec![]]);
}

#[test]
fn nothing_of_a_kind_is_shared_while_one_of_ours_is_among_them() {
    let (mut capture, hub) = in_use();
    capture.set_includes_ours(InputKind::Keyboard, true);
    hub.sent();
    for is_down in [true, false] {
        assert_eq!(CHORD.map(|button| key(&mut capture, button, is_down)), [Pass; 3]);
    }
    assert_eq!(hub.sent(), NOTHING);
    assert_eq!(capture.fate_of_travel(), Pass, "no chord could bring the mouse back");

    capture.set_includes_ours(InputKind::Keyboard, false);
    assert_eq!(key(&mut capture, A, true), Hide);
}
