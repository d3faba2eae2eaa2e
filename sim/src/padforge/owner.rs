//! The model as an owner: its devices, and what one link has been told of them.

use std::collections::BTreeMap;

use padlink_link::ports::{Actuator, DeviceKey, PlugError};
use padlink_link::testing::{Kind, Opened};
use padlink_link::wire::device_list::{DeviceInfo, DeviceList};
use padlink_link::wire::input::InputState;
use padlink_link::wire::output::Effect;

use super::Generation;
use super::codec::{read_effect, write_input};
use super::game::is_native_wheel;
use super::link::{Link, Wire, is_newer};
use crate::trace::Happening;

const MAX_DEVICES: usize = 250;
const AUDIO_FRAME_BYTES: usize = 4;

/// The devices that are plugged in.
#[derive(Default)]
pub(super) struct Desk {
    devices: BTreeMap<DeviceKey, Device>,
    keys_issued: u64,
}

struct Device {
    info: DeviceInfo,
    state: InputState,
    actuator: Box<dyn Actuator>,
}

impl Desk {
    pub(super) fn plug(
        &mut self,
        info: DeviceInfo,
        actuator: Box<dyn Actuator>,
    ) -> Result<DeviceKey, PlugError> {
        if self.devices.len() == MAX_DEVICES {
            return Err(PlugError::TooMany);
        }
        self.keys_issued += 1;
        let key = DeviceKey(self.keys_issued);
        self.devices.insert(key, Device { info, state: InputState::default(), actuator });
        Ok(key)
    }

    /// Nothing is sent until the next tick, which sees only the latest state.
    pub(super) fn input(&mut self, key: DeviceKey, state: &InputState) {
        self.devices.entry(key).and_modify(|device| device.state.clone_from(state));
    }

    pub(super) fn unplug(&mut self, key: DeviceKey) {
        self.devices.remove(&key);
    }

    pub(super) fn is_empty(&self) -> bool {
        self.devices.is_empty()
    }
}

/// Our devices as one link knows them.
#[derive(Default)]
pub(super) struct Offer {
    /// By device id.
    slots: BTreeMap<String, u8>,
    /// The sequence of the last effect, by slot and kind.
    last_effects: BTreeMap<(u8, u8), u32>,
}

impl Offer {
    /// The devices with their slots. `None` if the link has run out of those.
    pub(super) fn list(&mut self, generation: Generation, desk: &Desk) -> Option<DeviceList> {
        if !generation.has_strict_links() {
            self.slots.retain(|id, _| desk.devices.values().any(|device| device.info.id == *id));
        }
        let mut list = DeviceList::default();
        for mut info in desk.devices.values().map(|device| device.info.clone()) {
            let unused = || (0..=u8::MAX).find(|slot| !self.slots.values().any(|it| it == slot));
            (info.slot, info.online) = (self.slots.get(&info.id).copied().or_else(unused)?, true);
            self.slots.insert(info.id.clone(), info.slot);
            list.devices.push(info);
        }
        Some(list)
    }

    /// Sends every device that has a slot, changed or not.
    pub(super) fn stream(&self, wire: &Wire, link: &mut Link, desk: &Desk) {
        for device in desk.devices.values() {
            if let Some(&slot) = self.slots.get(&device.info.id) {
                link.send(wire, Kind::INPUT, slot, &write_input(wire.generation, &device.state));
            }
        }
    }

    pub(super) fn play(&mut self, wire: &Wire, desk: &mut Desk, opened: Opened<'_>) -> Option<()> {
        let Opened { sequence, message } = opened;
        let effect = wire.read(Kind::OUTPUT, read_effect, message.payload)?;
        let (device, stream) = (self.device(desk, message.slot)?, (message.slot, effect.kind()));
        is_newer(sequence, self.last_effects.get(&stream).copied()).then_some(())?;
        self.last_effects.insert(stream, sequence);
        let playable = !matches!(effect, Effect::Wheel(_)) || is_native_wheel(&device.info);
        playable.then(|| device.actuator.apply(&effect))
    }

    pub(super) fn sound(&self, wire: &Wire, desk: &mut Desk, opened: Opened<'_>) -> Option<()> {
        let id = self.device(desk, opened.message.slot)?.info.id.clone();
        let (frames, _partial) = opened.message.payload.as_chunks::<AUDIO_FRAME_BYTES>();
        wire.recorder.record(Happening::Audio { id, pcm: frames.as_flattened().into() });
        Some(())
    }

    fn device<'a>(&self, desk: &'a mut Desk, slot: u8) -> Option<&'a mut Device> {
        desk.devices.values_mut().find(|device| self.slots.get(&device.info.id) == Some(&slot))
    }
}
