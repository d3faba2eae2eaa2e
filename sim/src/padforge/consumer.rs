//! The model as a consumer: one peer's devices.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use padlink_core::Instant;
use padlink_link::Fingerprint;
use padlink_link::testing::{MessageKind, Opened};
use padlink_link::wire::device_list::{DeviceInfo, DeviceList};
use padlink_link::wire::input::InputState;

use super::codec::{read_input, read_list};
use super::controllers::Controllers;
use super::link::{ModelIo, is_newer};
use crate::time::seconds;
use crate::trace::{Anomaly, TraceEvent};

const STALE_AFTER: Duration = seconds(3);

/// The devices that one link offers us.
pub(super) struct RemoteDevices {
    peer: Fingerprint,
    /// By slot.
    devices: BTreeMap<u8, Remote>,
    /// The id that each slot has ever had.
    reserved: BTreeMap<u8, String>,
    last_list: Option<u32>,
}

struct Remote {
    info: DeviceInfo,
    state: InputState,
    /// The sequence of the list that brought it, unless that was the handshake's.
    introduced: Option<u32>,
    last_timestamp_us: u64,
    stale_at: Instant,
}

/// A list gave a used slot to another device, which calls for a new link.
pub(super) struct SlotConflict;

/// A list, unless it is unreadable, repeats a slot or an id, or has an empty id.
pub(super) fn valid_list(io: &ModelIo, payload: &[u8]) -> Option<DeviceList> {
    let list = io.read(MessageKind::DEVICE_LIST, read_list, payload)?;
    let mut slots = BTreeSet::new();
    let mut ids = BTreeSet::from([""]);
    if !list.devices.iter().all(|device| slots.insert(device.slot) && ids.insert(&device.id)) {
        io.record_anomaly(Anomaly::Malformed(MessageKind::DEVICE_LIST));
        return None;
    }
    Some(list)
}

impl RemoteDevices {
    pub(super) fn new(peer: Fingerprint) -> Self {
        Self { peer, devices: BTreeMap::new(), reserved: BTreeMap::new(), last_list: None }
    }

    pub(super) fn devices(&self) -> impl Iterator<Item = &DeviceInfo> {
        self.devices.values().map(|remote| &remote.info)
    }

    pub(super) fn handle_list(
        &mut self,
        io: &ModelIo,
        controllers: &mut Controllers,
        Opened { sequence, message }: Opened<'_>,
    ) -> Result<(), SlotConflict> {
        let list = valid_list(io, message.payload);
        let Some(list) = list.filter(|_| is_newer(sequence, self.last_list)) else { return Ok(()) };
        let reuses = |device: &&DeviceInfo| {
            self.reserved.get(&device.slot).is_some_and(|id| *id != device.id)
        };
        if let Some(device) = list.devices.iter().find(reuses) {
            io.record_anomaly(Anomaly::SlotReused(device.slot));
            if io.generation.has_strict_links() {
                return Err(SlotConflict);
            }
        }
        self.last_list = Some(sequence);
        self.replace(io, controllers, list.devices);
        Ok(())
    }

    /// Makes `listed` the whole set.
    pub(super) fn replace(
        &mut self,
        io: &ModelIo,
        controllers: &mut Controllers,
        listed: Vec<DeviceInfo>,
    ) {
        let peer = self.peer;
        let gone = |slot: &u8, remote: &mut Remote| {
            !listed.iter().any(|device| device.slot == *slot && device.id == remote.info.id)
        };
        for (_, mut remote) in self.devices.extract_if(.., gone) {
            remote.show(io, controllers, peer, InputState::default());
            io.recorder.record(TraceEvent::DeviceRemoved { peer, id: remote.info.id });
        }
        for info in listed {
            self.reserved.insert(info.slot, info.id.clone());
            let remote = self.devices.entry(info.slot).or_insert_with(|| {
                io.recorder.record(TraceEvent::DeviceAdded { peer, id: info.id.clone() });
                controllers.map_new_device(peer, &info);
                Remote {
                    info: info.clone(),
                    state: InputState::default(),
                    introduced: self.last_list,
                    last_timestamp_us: 0,
                    stale_at: Instant::NEVER,
                }
            });
            remote.info = info;
        }
    }

    pub(super) fn handle_input(
        &mut self,
        io: &ModelIo,
        controllers: &mut Controllers,
        Opened { sequence, message }: Opened<'_>,
    ) {
        let Some(state) = io.read(MessageKind::INPUT, read_input, message.payload) else { return };
        let Some(remote) = self.devices.get_mut(&message.slot) else { return };
        let in_order = message.timestamp_us == 0 || message.timestamp_us > remote.last_timestamp_us;
        if in_order && is_newer(sequence, remote.introduced) {
            remote.last_timestamp_us = remote.last_timestamp_us.max(message.timestamp_us);
            remote.stale_at = io.now + STALE_AFTER;
            remote.show(io, controllers, self.peer, state);
        }
    }

    pub(super) fn release_stale(&mut self, io: &ModelIo, controllers: &mut Controllers) {
        for remote in self.devices.values_mut().filter(|remote| remote.stale_at <= io.now) {
            remote.stale_at = Instant::NEVER;
            remote.show(io, controllers, self.peer, InputState::default());
        }
    }

    pub(super) fn deadline(&self) -> Option<Instant> {
        self.devices.values().map(|remote| remote.stale_at).min()
    }
}

impl Remote {
    fn show(&mut self, io: &ModelIo, to: &mut Controllers, peer: Fingerprint, state: InputState) {
        if self.state == state {
            return;
        }
        self.state = state.clone();
        io.recorder.record(TraceEvent::Input {
            peer,
            id: self.info.id.clone(),
            state: io.recorder.share(&state),
        });
        to.show(peer, &self.info.id, &self.state);
    }
}
