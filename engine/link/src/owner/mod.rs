//! The owner's side: our devices, streamed to each peer, and the effects that come back.

mod access;
mod device;
mod haptics;
mod rest;
mod stream;
mod subscriber;
mod switching;

use std::collections::{BTreeMap, BTreeSet};

use padlink_core::Instant;

use device::LocalDevice;
pub(crate) use device::LocalDeviceSnapshot;
use switching::{Recipients, next_recipient};

use crate::access::Access;
use crate::actions::SharedActuator;
use crate::capabilities::{Capabilities, Feature};
use crate::devices::DeviceOffer;
use crate::event::OwnedProblem;
use crate::haptics::HapticsBlock;
use crate::limits::{MAX_ID_BYTES, MAX_SHARED_DEVICES};
use crate::outbox::Outbox;
use crate::pacing::earliest;
use crate::peers::PeerStore;
use crate::ports::{DeviceKey, PlugError};
use crate::recipient::Recipient;
use crate::refusal::Refusal;
use crate::request_error::RequestError;
use crate::session::{Extension, MessageKind, Opened};
use crate::trust::{Fingerprint, Sharing};
use crate::wire::device_list::DeviceInfo;
use crate::wire::input::InputState;
use crate::wire::output::{Effect, kind};

pub(crate) struct OwnerSettings {
    /// What this computer calls itself in its device lists.
    pub(crate) name: String,
    pub(crate) is_sharing: bool,
    pub(crate) has_switch_chord: bool,
}

pub(crate) struct Owner {
    /// In whose name our own user buzzes a device.
    ours: Fingerprint,
    settings: OwnerSettings,
    recipients: Recipients,
    devices: BTreeMap<DeviceKey, LocalDevice>,
    /// What each linked peer has been offered.
    offers: BTreeMap<Fingerprint, DeviceOffer>,
    last_key: u64,
}

impl Owner {
    pub(crate) fn new(ours: Fingerprint, settings: OwnerSettings) -> Self {
        Self {
            ours,
            settings,
            recipients: Recipients::default(),
            devices: BTreeMap::new(),
            offers: BTreeMap::new(),
            last_key: 0,
        }
    }

    /// Peers hear of it at the next [`Owner::publish`], and of a new name on their next link.
    pub(crate) fn configure(&mut self, settings: OwnerSettings) {
        self.settings = settings;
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
        let Some(device) = self.devices.get_mut(&key) else { return Instant::NEVER };
        let deadline = device.input(outbox, state);
        let is_switching = self.settings.has_switch_chord && device.watch_for_chord(state);
        if is_switching { outbox.now() } else { deadline }
    }

    /// Notes that a device which has been unplugged will not be back, so that no consumer keeps its
    /// pad waiting. Peers hear of it at the next [`Owner::publish`].
    pub(crate) fn withdraw(&mut self, id: &str) {
        self.offers.values_mut().for_each(|offer| offer.withdraw(id));
    }

    /// Gives one device, or with no `id` all, to a recipient, or with no `to` to the next consumer.
    /// Peers hear of it at the next [`Owner::publish`].
    pub(crate) fn switch(
        &mut self,
        outbox: &mut Outbox,
        peers: &PeerStore,
        id: Option<&str>,
        to: Option<Recipient>,
    ) -> Result<Recipient, RequestError> {
        let is_meant = |device: &LocalDevice| id.is_none_or(|id| device.info().id == id);
        let first = self.devices.values().find(|device| is_meant(device));
        let from = self.recipients.of(first.map(|device| device.info().id.as_str()));
        let consumers = self.consumers_for(outbox, peers, id);
        let to = match (to, next_recipient(from, &consumers)) {
            _ if id.is_some() && first.is_none() => return Err(RequestError::NoSuchDevice),
            (Some(Recipient::Peer(peer)), _) if !peers.is_paired(peer) => {
                return Err(RequestError::NotPaired);
            }
            (Some(Recipient::Peer(peer)), _) if peers.is_browser(peer) => {
                return Err(RequestError::IsBrowser);
            }
            (Some(to), _) => to,
            (None, Recipient::Nobody) => {
                Recipient::Peer(*consumers.first().ok_or(RequestError::NobodyToSwitchTo)?)
            }
            (None, next) => next,
        };
        self.recipients.set(id, to);
        for device in self.devices.values_mut().filter(|device| is_meant(device)) {
            device.announce(outbox, to, &consumers);
        }
        Ok(to)
    }

    /// Takes back the devices that were switched to a peer that is being unpaired.
    pub(crate) fn take_back_from(&mut self, outbox: &mut Outbox, peer: Fingerprint) {
        for device in self.devices.values_mut() {
            if self.recipients.of(Some(&device.info().id)) == Recipient::Peer(peer) {
                device.announce(outbox, Recipient::Nobody, &[]);
            }
        }
        self.recipients.forget(peer);
    }

    /// Moves on each gamepad whose chord is complete. Returns whether there was one, and so whether
    /// to publish.
    pub(crate) fn follow_chords(&mut self, outbox: &mut Outbox, peers: &PeerStore) -> bool {
        let id_if_played =
            |device: &mut LocalDevice| device.take_chord().then(|| device.info().id.clone());
        let ids: Vec<_> = self.devices.values_mut().filter_map(id_if_played).collect();
        for id in &ids {
            let consumers = self.consumers_for(outbox, peers, Some(id));
            // With no computer to choose, the pad must not be left out of a game that starts later.
            let to = match next_recipient(self.recipients.of(Some(id)), &consumers) {
                _ if consumers.is_empty() => Recipient::Everyone,
                next => next,
            };
            // It cannot fail: the device is here, and any peer is linked.
            self.switch(outbox, peers, Some(id), Some(to)).ok();
        }
        !ids.is_empty()
    }

    /// The offer for a peer that is about to be linked, and the list that ends its handshake.
    pub(crate) fn open_offer(
        &self,
        peer: Fingerprint,
        sharing: &Sharing,
        theirs: Capabilities,
    ) -> (DeviceOffer, Vec<u8>) {
        let keys = self.keys_for(peer, sharing, theirs);
        let devices = listing(&self.devices, &keys);
        DeviceOffer::open(&self.settings.name, &devices, theirs.supports(Feature::Descriptions))
    }

    /// Takes up the offer made for a new link. Its devices start to stream at the next publish.
    pub(crate) fn attach(&mut self, outbox: &mut Outbox, peer: Fingerprint, offer: DeviceOffer) {
        // Forces that are refreshed carry on over a replaced link, or lapse by themselves.
        if !outbox.supports(peer, Feature::ForceRefresh) {
            for device in self.devices.values_mut() {
                device.stop_forces_of(outbox, peer);
            }
        }
        // The peer may have restarted, with another clock.
        self.devices.values_mut().for_each(|device| device.forget_haptics_of(peer));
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
        let keys = self.keys_for(peer, sharing, outbox.capabilities(peer));
        let Some(offer) = self.offers.get_mut(&peer) else { return false };
        for (key, device) in &self.devices {
            if offer.slot_of(*key).is_some() && !keys.contains(key) {
                offer.withdraw(&device.info().id);
            }
        }
        let publication = offer.publish(&listing(&self.devices, &keys));
        match publication.too_large {
            Some(true) => outbox.report(OwnedProblem::ListTooLarge { peer }),
            Some(false) => outbox.report(OwnedProblem::ListFits { peer }),
            None => {}
        }
        offer.restart_repeats(outbox.now());
        send_list(outbox, peer, offer, &self.devices);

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

    /// Plays a block of a game's haptics. Returns the device's next deadline.
    pub(crate) fn handle_haptics(
        &mut self,
        outbox: &mut Outbox,
        peer: Fingerprint,
        frame: &Opened,
        block: &HapticsBlock<'_>,
    ) -> Result<Instant, Refusal> {
        let slot = frame.message.slot;
        let (_, device) = self.device_in_slot(peer, slot)?;
        if !device.plays_haptics() {
            // Each block gets this answer, so a lost one is made up for.
            outbox.send_extension(peer, slot, Extension::PlaysHaptics(false));
            return Err(Refusal::NoHaptics);
        }
        device.handle_haptics(outbox, peer, frame.message.timestamp_us, block)?;
        Ok(device.deadline())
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

    /// Starts or stops the buzz that identifies one of our devices.
    pub(crate) fn buzz(
        &mut self,
        outbox: &mut Outbox,
        id: &str,
        on: bool,
    ) -> Result<(), RequestError> {
        let device = self.devices.values_mut().find(|device| device.info().id == id);
        let device = device.ok_or(RequestError::NoSuchDevice)?;
        if on {
            return device.buzz(outbox, self.ours);
        }
        device.stop_forces_of(outbox, self.ours);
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
                send_list(outbox, peer, offer, &self.devices);
            }
        }
        for device in self.devices.values_mut() {
            device.tick(outbox, self.ours);
        }
    }

    pub(crate) fn deadline(&self) -> Instant {
        let devices = self.devices.values().map(LocalDevice::deadline);
        earliest(devices.chain(self.offers.values().map(DeviceOffer::deadline)))
    }

    pub(crate) fn snapshot(&self) -> Vec<LocalDeviceSnapshot> {
        self.devices.keys().filter_map(|&key| self.snapshot_of(key)).collect()
    }

    pub(crate) fn snapshot_of(&self, key: DeviceKey) -> Option<LocalDeviceSnapshot> {
        let device = self.devices.get(&key)?;
        Some(device.snapshot(self.recipients.of(Some(&device.info().id))))
    }

    /// The devices that `peer` gets now.
    fn keys_for(
        &self,
        peer: Fingerprint,
        sharing: &Sharing,
        theirs: Capabilities,
    ) -> BTreeSet<DeviceKey> {
        if theirs.owner_only || !self.settings.is_sharing {
            return BTreeSet::new();
        }
        let gets = |id: &str| sharing.includes(id) && self.recipients.of(Some(id)).includes(peer);
        let shared = self.devices.iter().filter(|(_, device)| gets(&device.info().id));
        shared.map(|(&key, _)| key).collect()
    }

    /// The linked consumers that may have a device, or with no `id` any, in the order of pairing.
    fn consumers_for(
        &self,
        outbox: &Outbox,
        peers: &PeerStore,
        id: Option<&str>,
    ) -> Vec<Fingerprint> {
        let may_have = |&peer: &Fingerprint| {
            let sharing = peers.sharing(peer);
            let gets_any = *sharing != Sharing::Only(BTreeSet::new());
            !outbox.capabilities(peer).owner_only && id.map_or(gets_any, |id| sharing.includes(id))
        };
        let mut consumers: Vec<_> = self.offers.keys().copied().filter(may_have).collect();
        consumers.sort_by_key(|&peer| peers.get(peer).map(|record| record.paired_unix_s));
        consumers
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

fn listing<'a>(
    devices: &'a BTreeMap<DeviceKey, LocalDevice>,
    keys: &BTreeSet<DeviceKey>,
) -> Vec<(DeviceKey, &'a DeviceInfo)> {
    keys.iter().map(|key| (*key, devices[key].info())).collect()
}

/// Sends the list, and the notices that are repeated with it.
fn send_list(
    outbox: &mut Outbox,
    peer: Fingerprint,
    offer: &mut DeviceOffer,
    devices: &BTreeMap<DeviceKey, LocalDevice>,
) {
    let (list, withdrawn) = offer.next_list();
    if !list.is_empty() {
        outbox.send(peer, MessageKind::DEVICE_LIST, 0, list);
    }
    for id in withdrawn {
        outbox.send_extension(peer, 0, Extension::Withdrawn(id.as_bytes()));
    }
    let with_haptics = devices.iter().filter(|(_, device)| device.plays_haptics());
    for slot in with_haptics.filter_map(|(&key, _)| offer.slot_of(key)) {
        outbox.send_extension(peer, slot, Extension::PlaysHaptics(true));
    }
}
