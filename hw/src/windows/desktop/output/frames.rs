//! Merges peers' keyboards and mice into the one of each that Windows has, and queues the result.

use std::collections::{BTreeMap, VecDeque};

use padlink_link::ports::DeviceKey;
use padlink_link::wire::BitSet;
use padlink_link::wire::device_list::device_type;
use padlink_link::wire::input::InputState;

/// Frames wait only while another program's hook holds up `SendInput`.
const MAX_WAITING_FRAMES: usize = 256;

/// What is held on all devices together, and how far a mouse has just gone.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Frame {
    pub(super) keys: BitSet<32>,
    pub(super) buttons: BitSet<32>,
    pub(super) movement: [i32; 2],
    pub(super) wheel: [i32; 2],
}

/// What each device holds. A key is down while any of them holds it.
#[derive(Default)]
pub(super) struct Devices(BTreeMap<DeviceKey, Device>);

struct Device {
    is_mouse: bool,
    held: BitSet<32>,
}

impl Devices {
    pub(super) fn add(&mut self, key: DeviceKey, device_type: u16) {
        let is_mouse = device_type == device_type::MOUSE;
        self.0.insert(key, Device { is_mouse, held: BitSet::default() });
    }

    pub(super) fn update(&mut self, key: DeviceKey, state: &InputState) -> Option<Frame> {
        let device = self.0.get_mut(&key)?;
        device.held = state.buttons;
        let is_mouse = device.is_mouse;
        let mut frame = self.merged();
        if is_mouse {
            frame.movement = state.mouse_raw;
            frame.wheel = state.mouse_wheel;
        }
        Some(frame)
    }

    pub(super) fn remove(&mut self, key: DeviceKey) -> Option<Frame> {
        self.0.remove(&key)?;
        Some(self.merged())
    }

    fn merged(&self) -> Frame {
        let held_on = |is_mouse| {
            let devices = self.0.values().filter(|device| device.is_mouse == is_mouse);
            devices.flat_map(|device| device.held.iter()).collect()
        };
        Frame { keys: held_on(false), buttons: held_on(true), ..Frame::default() }
    }
}

/// Frames in order, so that a short tap is not lost. When it is full, the last takes in any more.
pub(super) struct Queue(VecDeque<Frame>);

impl Default for Queue {
    fn default() -> Self {
        Self(VecDeque::with_capacity(MAX_WAITING_FRAMES))
    }
}

impl Queue {
    pub(super) fn push(&mut self, mut frame: Frame) {
        if self.0.len() == MAX_WAITING_FRAMES
            && let Some(last) = self.0.pop_back()
        {
            for axis in 0..2 {
                frame.movement[axis] = frame.movement[axis].saturating_add(last.movement[axis]);
                frame.wheel[axis] = frame.wheel[axis].saturating_add(last.wheel[axis]);
            }
        }
        self.0.push_back(frame);
    }

    pub(super) fn pop(&mut self) -> Option<Frame> {
        self.0.pop_front()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn holding(buttons: &[usize]) -> InputState {
        let mut state = InputState::default();
        state.buttons = buttons.iter().copied().collect();
        state.mouse_raw = [5, 0];
        state
    }

    #[test]
    fn a_key_stays_down_until_the_last_keyboard_lets_go() {
        let mut devices = Devices::default();
        for key in [DeviceKey(1), DeviceKey(2)] {
            devices.add(key, device_type::KEYBOARD);
            devices.update(key, &holding(&[0x41]));
        }
        assert!(devices.update(DeviceKey(1), &holding(&[])).unwrap().keys.contains(0x41));
        assert_eq!(devices.remove(DeviceKey(2)), Some(Frame::default()));
        assert_eq!(devices.update(DeviceKey(2), &holding(&[0x41])), None);
    }

    #[test]
    fn a_keyboard_cannot_point_and_a_mouse_cannot_type() {
        let mut devices = Devices::default();
        devices.add(DeviceKey(1), device_type::KEYBOARD);
        devices.add(DeviceKey(2), device_type::MOUSE);
        let frame = devices.update(DeviceKey(1), &holding(&[0])).unwrap();
        assert!(frame.buttons.is_empty() && frame.movement == [0, 0]);
        let frame = devices.update(DeviceKey(2), &holding(&[0x41])).unwrap();
        assert!(!frame.keys.contains(0x41) && frame.movement == [5, 0]);
    }

    #[test]
    fn a_full_queue_keeps_the_distance_and_the_last_release() {
        let mut queue = Queue::default();
        let held = Frame { keys: holding(&[0x41]).buttons, movement: [1, 0], ..Frame::default() };
        for _ in 0..1000 {
            queue.push(held);
        }
        queue.push(Frame::default());
        let frames = Vec::from_iter(std::iter::from_fn(|| queue.pop()));
        assert_eq!(frames.len(), MAX_WAITING_FRAMES);
        assert_eq!(frames.iter().map(|frame| frame.movement[0]).sum::<i32>(), 1000);
        assert!(frames.last().unwrap().keys.is_empty());
    }
}
