//! The rules for grabbing keyboards and mice, against a model of the devices and their two readers.

use std::collections::{BTreeMap, BTreeSet};

use proptest::collection::vec;
use proptest::prelude::*;

use crate::grab::{GrabAction, GrabId, GrabPolicy, InputKind};
use crate::wire::input::InputState;

/// The first three of each are its escape chord.
const KEYS: [usize; 4] = [0xA2, 0xA3, 0x1B, 0x41];
const MOUSE_BUTTONS: [usize; 4] = [0, 1, 2, 3];
const KINDS: [InputKind; 3] = [InputKind::Keyboard, InputKind::Mouse, InputKind::Keyboard];

#[derive(Clone, Debug)]
enum Step {
    SetConsumers(bool),
    Toggle {
        device: usize,
        key: usize,
    },
    ReleaseKeys {
        device: usize,
    },
    /// Another program grabs the device, or lets go of it.
    SetContested {
        device: usize,
        is_contested: bool,
    },
    Replug {
        device: usize,
    },
    Poll,
}

fn step() -> impl Strategy<Value = Step> {
    let device = || 0..KINDS.len();
    prop_oneof![
        2 => prop::bool::weighted(0.7).prop_map(Step::SetConsumers),
        12 => (device(), 0..KEYS.len()).prop_map(|(device, key)| Step::Toggle { device, key }),
        4 => device().prop_map(|device| Step::ReleaseKeys { device }),
        1 => (device(), any::<bool>())
            .prop_map(|(device, is_contested)| Step::SetContested { device, is_contested }),
        1 => device().prop_map(|device| Step::Replug { device }),
        8 => Just(Step::Poll),
    ]
}

#[derive(Default)]
struct Device {
    is_grabbed: bool,
    is_contested: bool,
    /// The keys that are really down.
    down: BTreeSet<usize>,
    /// The keys that this computer's programs believe to be down.
    down_locally: BTreeSet<usize>,
    /// The keys that the consumer believes to be down.
    down_remotely: BTreeSet<usize>,
}

#[derive(Default)]
struct Computer {
    policy: GrabPolicy,
    ids: Vec<GrabId>,
    devices: BTreeMap<GrabId, Device>,
    has_consumers: bool,
    chords: usize,
}

impl Computer {
    fn new() -> Self {
        let mut computer = Self::default();
        computer.ids = KINDS.iter().map(|_| computer.plug()).collect();
        computer
    }

    fn plug(&mut self) -> GrabId {
        let id = self.policy.add_device();
        self.devices.insert(id, Device::default());
        id
    }

    fn device(&mut self, index: usize) -> &mut Device {
        self.devices.get_mut(&self.ids[index]).unwrap()
    }

    fn should_grab(&self) -> bool {
        self.has_consumers && self.chords.is_multiple_of(2)
    }

    fn run(&mut self, step: Step) {
        match step {
            Step::SetConsumers(has_consumers) => {
                self.has_consumers = has_consumers;
                self.policy.set_has_consumers(has_consumers);
            }
            Step::Toggle { device, key } => {
                let down = &self.device(device).down ^ &BTreeSet::from([key]);
                self.report(device, down);
            }
            Step::ReleaseKeys { device } => self.report(device, BTreeSet::new()),
            Step::SetContested { device, is_contested } => {
                self.device(device).is_contested = is_contested;
            }
            Step::Replug { device } => {
                self.policy.remove_device(self.ids[device]);
                self.devices.remove(&self.ids[device]);
                self.ids[device] = self.plug();
            }
            Step::Poll => self.poll(),
        }
    }

    fn report(&mut self, index: usize, down: BTreeSet<usize>) {
        let has_chord = |keys: &BTreeSet<usize>| (0..3).all(|key| keys.contains(&key));
        let completes_chord = has_chord(&down) && !has_chord(&self.device(index).down);
        self.chords += usize::from(completes_chord);

        let codes = if KINDS[index] == InputKind::Keyboard { KEYS } else { MOUSE_BUTTONS };
        let buttons = down.iter().map(|&key| codes[key]).collect();
        let state = InputState { buttons, ..InputState::default() };
        let is_forwarded = self.policy.handle_report(self.ids[index], KINDS[index], &state);

        let should_grab = self.should_grab();
        let device = self.device(index);
        if is_forwarded {
            assert!(device.is_grabbed, "both computers got a report");
            assert!(should_grab, "a report was forwarded after an escape, or to nobody");
            assert!(!completes_chord, "the chord reached the consumer");
            device.down_remotely.clone_from(&down);
        }
        if !device.is_grabbed {
            device.down_locally.clone_from(&down);
        }
        device.down = down;
    }

    fn poll(&mut self) {
        let should_grab = self.should_grab();
        let devices = &mut self.devices;
        while let Some(action) = self.policy.poll_action(|id| !devices[&id].down.is_empty()) {
            match action {
                GrabAction::Grab(id) => {
                    let device = devices.get_mut(&id).unwrap();
                    assert!(should_grab, "a grab came with no consumer, or after an escape");
                    assert!(!device.is_grabbed, "a device was grabbed twice");
                    assert!(device.down.is_empty(), "a grab came while a key was down");
                    device.is_grabbed = !device.is_contested;
                    if device.is_contested {
                        self.policy.handle_grab_failed(id);
                    }
                }
                GrabAction::Release(id) => {
                    let device = devices.get_mut(&id).unwrap();
                    assert!(device.is_grabbed, "a local device was released");
                    device.is_grabbed = false;
                }
                GrabAction::SendNeutral(id) => devices.get_mut(&id).unwrap().down_remotely.clear(),
            }
        }

        for device in devices.values() {
            if device.is_grabbed {
                assert!(should_grab, "a device stayed grabbed");
                assert!(device.down_locally.is_empty(), "a key is stuck on this computer");
                assert_eq!(device.down_remotely, device.down, "the consumer is out of step");
            } else {
                assert!(device.down_remotely.is_empty(), "a key is stuck on the consumer");
                let must_wait = !device.down.is_empty() || device.is_contested;
                assert!(!should_grab || must_wait, "an idle device was not grabbed");
            }
        }
    }
}

proptest! {
    #![proptest_config(super::seeded(256))]

    #[test]
    fn input_goes_to_one_computer_at_a_time_and_no_key_sticks(steps in vec(step(), 0..300)) {
        let mut computer = Computer::new();
        for step in steps {
            computer.run(step);
        }
        computer.run(Step::SetConsumers(false));
        computer.run(Step::Poll);
    }
}
