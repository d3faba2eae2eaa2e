//! The owner's side: our devices, streamed to each peer, and the effects that come back.

mod access;
mod device;
mod rest;
mod stream;
mod subscriber;

use std::collections::BTreeMap;

use padlink_core::Instant;

use device::LocalDevice;
pub(crate) use device::LocalDeviceSnapshot;

use crate::access::Access;
use crate::actions::SharedActuator;
use crate::capabilities::{Capabilities, Feature};
use crate::devices::DeviceOffer;
use crate::event::OwnedProblem;
use crate::limits::{MAX_ID_BYTES, MAX_SHARED_DEVICES};
use crate::outbox::Outbox;
use crate::pacing::earliest;
use crate::ports::{DeviceKey, PlugError};
use crate::refusal::Refusal;
use crate::request_error::RequestError;
use crate::session::{Extension, MessageKind, Opened};
use crate::trust::{Fingerprint, Sharing};
use crate::wire::device_list::DeviceInfo;
use crate::wire::input::InputState;
use crate::wire::output::{Effect, kind};

pub(crate) struct Owner {
    /// What this computer calls itself in its device lists.
    name: String,
    devices: BTreeMap<DeviceKey, LocalDevice>,
    /// What each linked peer has been offered.
    offers: BTreeMap<Fingerprint, DeviceOffer>,
    last_key: u64,
}

impl Owner {
    pub(crate) fn new(name: String) -> Self {
        Self { name, devices: BTreeMap::new(), offers: BTreeMap::new(), last_key: 0 }
    }

    /// Adds a device. Peers hear of it at the next [`Owner::publish`].
    pub(crate) fn plug(
        &mut self,
        info: DeviceInfo,
        actuator: SharedActuator,
    ) -> Result<DeviceKey, PlugError> {
        if info.id.is_empty() {
            return Err(PlugError::EmptyId);
        }
        if info.id.len() > MAX_ID_BYTES {
            return Err(PlugError::IdTooLong);
        }
        if self.devices.values().any(|device| device.info().id == info.id) {
            return Err(PlugError::DuplicateId);
        }
        if self.devices.len() == MAX_SHARED_DEVICES {
            return Err(PlugError::TooMany);
        }
        self.last_key += 1;
        let key = DeviceKey(self.last_key);
        self.devices.insert(key, LocalDevice::new(key, info, actuator));
        Ok(key)
    }

    /// Removes a device and stops its forces. Peers hear of it at the next [`Owner::publish`].
    pub(crate) fn unplug(&mut self, outbox: &mut Outbox, key: DeviceKey) -> Option<SharedActuator> {
        let mut device = self.devices.remove(&key)?;
        for &peer in self.offers.keys() {
            device.unsubscribe(outbox, peer);
        }
        Some(device.into_actuator())
    }

    /// Sends a changed state to every peer that gets the device. Returns the device's next deadline.
    pub(crate) fn input(
        &mut self,
        outbox: &mut Outbox,
        key: DeviceKey,
        state: &InputState,
    ) -> Instant {
        self.devices.get_mut(&key).map_or(Instant::NEVER, |device| device.input(outbox, state))
    }

    /// The offer for a peer that is about to be linked, and the list that ends its handshake.
    pub(crate) fn open_offer(
        &self,
        sharing: &Sharing,
        theirs: Capabilities,
    ) -> (DeviceOffer, Vec<u8>) {
        let devices = shared_with(&self.devices, sharing, theirs);
        DeviceOffer::open(&self.name, &devices, theirs.supports(Feature::Descriptions))
    }

    /// Takes up the offer made for a new link. Its devices start to stream at the next publish.
    pub(crate) fn attach(&mut self, outbox: &mut Outbox, peer: Fingerprint, offer: DeviceOffer) {
        // Forces that are refreshed carry on over a replaced link, or lapse by themselves.
        if !outbox.supports(peer, Feature::ForceRefresh) {
            for device in self.devices.values_mut() {
                device.stop_forces_of(outbox, peer);
            }
        }
        self.offers.insert(peer, offer);
    }

    /// The id and slot of each device that `peer` has been offered on its link.
    pub(crate) fn slots_for(&self, peer: Fingerprint) -> impl Iterator<Item = (&str, u8)> {
        self.offers.get(&peer).into_iter().flat_map(DeviceOffer::slots)
    }

    /// Takes the peer's next effects whatever their sequence. Those so far came under old keys.
    pub(crate) fn forget_effect_order(&mut self, peer: Fingerprint) {
        if let Some(offer) = self.offers.get_mut(&peer) {
            offer.forget_effect_order();
        }
    }

    pub(crate) fn detach(&mut self, outbox: &mut Outbox, peer: Fingerprint) {
        self.offers.remove(&peer);
        for device in self.devices.values_mut() {
            device.unsubscribe(outbox, peer);
        }
    }

    /// Tells `peer` which devices it gets now, and their states. Returns whether a device is left
    /// out for want of a slot, which only a new link can give.
    pub(crate) fn publish(
        &mut self,
        outbox: &mut Outbox,
        peer: Fingerprint,
        sharing: &Sharing,
    ) -> bool {
        let Some(offer) = self.offers.get_mut(&peer) else { return false };
        for (&key, device) in &self.devices {
            if offer.slot_of(key).is_some() && !sharing.includes(&device.info().id) {
                offer.withdraw(&device.info().id);
            }
        }
        let publication =
            offer.publish(&shared_with(&self.devices, sharing, outbox.capabilities(peer)));
        match publication.too_large {
            Some(true) => outbox.report(OwnedProblem::ListTooLarge { peer }),
            Some(false) => outbox.report(OwnedProblem::ListFits { peer }),
            None => {}
        }
        offer.restart_repeats(outbox.now());
        send_list(outbox, peer, offer);

        for (&key, device) in &mut self.devices {
            match offer.slot_of(key) {
                Some(slot) => device.subscribe(outbox, peer, slot),
                None => device.unsubscribe(outbox, peer),
            }
        }
        publication.out_of_slots
    }

    pub(crate) fn handle_effect(
        &mut self,
        outbox: &mut Outbox,
        peer: Fingerprint,
        frame: &Opened,
    ) -> Result<(), Refusal> {
        let effect = Effect::decode(frame.message.payload)?;
        let device = self.device_for_effect(peer, frame, effect.kind())?;
        device.handle_effect(outbox, peer, effect);
        Ok(())
    }

    pub(crate) fn handle_sony_sum(
        &mut self,
        outbox: &mut Outbox,
        peer: Fingerprint,
        frame: &Opened,
        sum: &[u8],
    ) -> Result<(), Refusal> {
        let device = self.device_for_effect(peer, frame, kind::SONY_EFFECT)?;
        device.handle_sony_sum(outbox, peer, sum);
        Ok(())
    }

    pub(crate) fn handle_audio(
        &mut self,
        outbox: &mut Outbox,
        peer: Fingerprint,
        frame: &Opened,
    ) -> Result<(), Refusal> {
        let (_, device) = self.device_in_slot(peer, frame.message.slot)?;
        device.handle_audio(outbox, peer, frame.message.payload);
        Ok(())
    }

    pub(crate) fn handle_demand(
        &mut self,
        outbox: &mut Outbox,
        peer: Fingerprint,
        frame: &Opened,
    ) -> Result<(), Refusal> {
        let (_, device) = self.device_in_slot(peer, frame.message.slot)?;
        device.handle_demand(outbox, peer, frame.message.payload)
    }

    pub(crate) fn handle_motion_request(
        &mut self,
        outbox: &mut Outbox,
        peer: Fingerprint,
        slot: u8,
        is_wanted: bool,
    ) -> Result<(), Refusal> {
        let (_, device) = self.device_in_slot(peer, slot)?;
        device.set_takes_motion(outbox, peer, is_wanted);
        Ok(())
    }

    pub(crate) fn handle_access(
        &mut self,
        outbox: &mut Outbox,
        peer: Fingerprint,
        frame: &Opened,
        access: Access,
    ) -> Result<(), Refusal> {
        let (_, device) = self.device_in_slot(peer, frame.message.slot)?;
        device.handle_access(outbox, peer, frame.message.timestamp_us, access)
    }

    /// When a person last used one of the devices that are plugged in.
    pub(crate) fn last_played(&self) -> Option<Instant> {
        self.devices.values().filter_map(LocalDevice::last_played).max()
    }

    /// Starts or stops the buzz that identifies one of our devices. `ours` is our own fingerprint.
    pub(crate) fn buzz(
        &mut self,
        outbox: &mut Outbox,
        ours: Fingerprint,
        id: &str,
        on: bool,
    ) -> Result<(), RequestError> {
        let device = self.devices.values_mut().find(|device| device.info().id == id);
        let device = device.ok_or(RequestError::NoSuchDevice)?;
        if on {
            return device.buzz(outbox, ours);
        }
        device.stop_forces_of(outbox, ours);
        Ok(())
    }

    /// Brings each device's resting positions up to date. Returns whether any has changed, and so
    /// must be published.
    pub(crate) fn poll_rests(&mut self, now: Instant) -> bool {
        let mut has_changed = false;
        for device in self.devices.values_mut() {
            has_changed |= device.poll_rest(now);
        }
        has_changed
    }

    pub(crate) fn tick(&mut self, outbox: &mut Outbox) {
        for (&peer, offer) in &mut self.offers {
            if offer.poll_repeat(outbox.now()) {
                send_list(outbox, peer, offer);
            }
        }
        for device in self.devices.values_mut() {
            device.tick(outbox);
        }
    }

    pub(crate) fn deadline(&self) -> Instant {
        let devices = self.devices.values().map(LocalDevice::deadline);
        earliest(devices.chain(self.offers.values().map(DeviceOffer::deadline)))
    }

    pub(crate) fn snapshot(&self) -> Vec<LocalDeviceSnapshot> {
        self.devices.values().map(LocalDevice::snapshot).collect()
    }

    fn device_in_slot(
        &mut self,
        peer: Fingerprint,
        slot: u8,
    ) -> Result<(&mut DeviceOffer, &mut LocalDevice), Refusal> {
        let offer = self.offers.get_mut(&peer).ok_or(Refusal::UnknownSlot(slot))?;
        let device = offer.device_at(slot).and_then(|key| self.devices.get_mut(&key));
        Ok((offer, device.ok_or(Refusal::UnknownSlot(slot))?))
    }

    /// The device that an effect is for, unless a newer effect of that `kind` has come for it.
    fn device_for_effect(
        &mut self,
        peer: Fingerprint,
        frame: &Opened,
        kind: u8,
    ) -> Result<&mut LocalDevice, Refusal> {
        let (offer, device) = self.device_in_slot(peer, frame.message.slot)?;
        if !offer.accept_effect(frame.message.slot, kind, frame.sequence) {
            return Err(Refusal::OutOfOrder);
        }
        Ok(device)
    }
}

fn shared_with<'a>(
    devices: &'a BTreeMap<DeviceKey, LocalDevice>,
    sharing: &Sharing,
    theirs: Capabilities,
) -> Vec<(DeviceKey, &'a DeviceInfo)> {
    if theirs.owner_only {
        return Vec::new();
    }
    let all = devices.iter().map(|(&key, device)| (key, device.info()));
    all.filter(|(_, info)| sharing.includes(&info.id)).collect()
}

fn send_list(outbox: &mut Outbox, peer: Fingerprint, offer: &mut DeviceOffer) {
    let (list, withdrawn) = offer.next_list();
    if !list.is_empty() {
        outbox.send(peer, MessageKind::DEVICE_LIST, 0, list);
    }
    for id in withdrawn {
        outbox.send_extension(peer, 0, Extension::Withdrawn(id.as_bytes()));
    }
}
