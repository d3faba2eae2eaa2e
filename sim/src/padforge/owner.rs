//! The model as an owner: its devices, and what one link has been told of them.

use std::collections::BTreeMap;

use padlink_link::ports::{Actuator, DeviceKey, PlugError};
use padlink_link::testing::{MessageKind, Opened};
use padlink_link::wire::device_list::{DeviceInfo, DeviceList};
use padlink_link::wire::input::InputState;

use super::Generation;
use super::codec::{read_effect, write_input};
use super::effects::as_played;
use super::link::{Link, ModelIo, is_newer};
use super::sensors::{ArmedSensors, on_demand};
use crate::trace::TraceEvent;

const MAX_DEVICES: usize = 250;
const AUDIO_FRAME_BYTES: usize = 4;

/// The devices that are plugged in.
#[derive(Default)]
pub(super) struct LocalDevices {
    devices: BTreeMap<DeviceKey, Device>,
    keys_issued: u64,
}

struct Device {
    info: DeviceInfo,
    state: InputState,
    armed: ArmedSensors,
    actuator: Box<dyn Actuator>,
}

impl LocalDevices {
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
        let armed = ArmedSensors::default();
        self.devices.insert(key, Device { info, state: InputState::default(), armed, actuator });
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
pub(super) struct SharedDevices {
    /// By device id.
    slots: BTreeMap<String, u8>,
    /// The sequence of the last effect, by slot and kind.
    last_effects: BTreeMap<(u8, u8), u32>,
}

impl SharedDevices {
    /// The devices with their slots. `None` if the link has run out of slots.
    pub(super) fn list(
        &mut self,
        generation: Generation,
        local: &LocalDevices,
    ) -> Option<DeviceList> {
        if !generation.has_strict_links() {
            self.slots.retain(|id, _| local.devices.values().any(|device| device.info.id == *id));
        }
        let mut list = DeviceList::default();
        for mut info in local.devices.values().map(|device| device.info.clone()) {
            let unused = || (0..=u8::MAX).find(|slot| !self.slots.values().any(|it| it == slot));
            info.slot = self.slots.get(&info.id).copied().or_else(unused)?;
            info.online = true;
            self.slots.insert(info.id.clone(), info.slot);
            list.devices.push(info);
        }
        Some(list)
    }

    /// Sends every device that has a slot, changed or not.
    pub(super) fn stream(&self, io: &ModelIo, link: &mut Link, local: &LocalDevices) {
        for device in local.devices.values() {
            if let Some(&slot) = self.slots.get(&device.info.id) {
                let sensors = on_demand(io.generation, &device.info);
                let state = device.armed.read(io.now, &sensors, &device.state);
                link.send(io, MessageKind::INPUT, slot, &write_input(io.generation, &state));
            }
        }
    }

    /// Plays an effect, unless a newer one of its kind has overtaken it.
    pub(super) fn play(&mut self, io: &ModelIo, local: &mut LocalDevices, opened: Opened<'_>) {
        let Opened { sequence, message } = opened;
        let Some(effect) = io.read(MessageKind::OUTPUT, read_effect, message.payload) else {
            return;
        };
        let Some(device) = self.device(local, message.slot) else { return };
        let stream = (message.slot, effect.kind());
        if !is_newer(sequence, self.last_effects.get(&stream).copied()) {
            return;
        }
        self.last_effects.insert(stream, sequence);
        if let Some(effect) = as_played(&device.info, effect) {
            device.actuator.apply(&effect);
        }
    }

    /// Keeps a sensor on. A kind that the device or this generation lacks is ignored.
    pub(super) fn arm(&self, io: &ModelIo, local: &mut LocalDevices, opened: Opened<'_>) {
        let Some(device) = self.device(local, opened.message.slot) else { return };
        for demand in on_demand(io.generation, &device.info) {
            if opened.message.payload.starts_with(&[demand as u8])
                && device.armed.arm(io.now, demand)
            {
                let id = device.info.id.clone();
                io.recorder.record(TraceEvent::Demand { id, demand, on: true });
            }
        }
    }

    pub(super) fn play_audio(&self, io: &ModelIo, local: &mut LocalDevices, opened: Opened<'_>) {
        let Some(device) = self.device(local, opened.message.slot) else { return };
        let id = device.info.id.clone();
        let (frames, _partial) = opened.message.payload.as_chunks::<AUDIO_FRAME_BYTES>();
        io.recorder.record(TraceEvent::Audio { id, pcm: frames.as_flattened().into() });
    }

    fn device<'a>(&self, local: &'a mut LocalDevices, slot: u8) -> Option<&'a mut Device> {
        local.devices.values_mut().find(|device| self.slots.get(&device.info.id) == Some(&slot))
    }
}
