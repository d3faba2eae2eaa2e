//! Each linked peer's device list, and the devices that we have taken from it.

use std::collections::BTreeMap;
use std::sync::Arc;

use padlink_core::Instant;

use super::bookmarks::{Bookmark, Bookmarks};
use super::device::PeerDevice;
use super::notices::AccessNotices;
use super::players::Players;
use crate::access::Access;
use crate::assignments::ReplyCache;
use crate::event::{OwnedEvent, OwnedProblem};
use crate::limits::MAX_ID_BYTES;
use crate::map::PeerMaps;
use crate::outbox::Outbox;
use crate::pacing::earliest;
use crate::player::Player;
use crate::refusal::Refusal;
use crate::trust::Fingerprint;
use crate::wire::device_list::DeviceInfo;

#[derive(Default)]
pub(super) struct Inventories {
    linked: BTreeMap<Fingerprint, Inventory>,
    /// Of each peer that is linked or may return.
    bookmarks: BTreeMap<Fingerprint, Bookmarks>,
}

/// One linked peer's devices.
#[derive(Default)]
pub(super) struct Inventory {
    /// Its latest list, with whatever was kept out.
    listed: Vec<Arc<DeviceInfo>>,
    /// That list's sequence, unless it was the handshake's.
    sequence: Option<u32>,
    devices: Vec<PeerDevice>,
    /// The ids of the listed devices that the peer is not allowed, and why.
    kept_out: BTreeMap<String, Access>,
    notices: AccessNotices,
    /// The user has been told that a device is ignored for the length of its id.
    long_id_reported: bool,
    replies: ReplyCache,
}

impl Inventory {
    /// Takes a list that is newer than the last. Returns whether it is different.
    pub(super) fn replace_list(
        &mut self,
        sequence: u32,
        listed: Vec<DeviceInfo>,
    ) -> Result<bool, Refusal> {
        if Some(sequence) <= self.sequence {
            return Err(Refusal::OutOfOrder);
        }
        self.sequence = Some(sequence);
        let is_different = !self.listed.iter().map(|info| &**info).eq(&listed);
        if is_different {
            self.listed = listed.into_iter().map(Arc::new).collect();
        }
        Ok(is_different)
    }

    pub(super) fn is_kept_out(&self, id: &str) -> bool {
        self.kept_out.contains_key(id)
    }

    /// Our replies to the peer's latest assignment requests.
    pub(super) fn replies(&mut self) -> &mut ReplyCache {
        &mut self.replies
    }
}

impl Inventories {
    pub(super) fn get_mut(&mut self, peer: Fingerprint) -> Option<&mut Inventory> {
        self.linked.get_mut(&peer)
    }

    pub(super) fn peers(&self) -> Vec<Fingerprint> {
        self.linked.keys().copied().collect()
    }

    pub(super) fn devices(&self) -> impl Iterator<Item = &PeerDevice> {
        self.linked.values().flat_map(|inventory| &inventory.devices)
    }

    pub(super) fn devices_mut(&mut self) -> impl Iterator<Item = &mut PeerDevice> {
        self.linked.values_mut().flat_map(|inventory| &mut inventory.devices)
    }

    /// The devices that feed `player`.
    pub(super) fn sources_of(&self, player: Player) -> impl Iterator<Item = &PeerDevice> {
        self.devices().filter(move |device| device.players().contains(player))
    }

    pub(super) fn sources_of_mut(
        &mut self,
        player: Player,
    ) -> impl Iterator<Item = &mut PeerDevice> {
        self.devices_mut().filter(move |device| device.players().contains(player))
    }

    pub(super) fn find(&self, peer: Fingerprint, id: &str) -> Option<&PeerDevice> {
        self.linked.get(&peer)?.devices.iter().find(|device| device.info().id == id)
    }

    pub(super) fn find_mut(&mut self, peer: Fingerprint, id: &str) -> Option<&mut PeerDevice> {
        self.get_mut(peer)?.devices.iter_mut().find(|device| device.info().id == id)
    }

    pub(super) fn device_in_slot(
        &mut self,
        peer: Fingerprint,
        slot: u8,
    ) -> Result<&mut PeerDevice, Refusal> {
        let inventory = self.get_mut(peer).ok_or(Refusal::NotConsuming)?;
        let device = inventory.devices.iter_mut().find(|device| device.info().slot == slot);
        device.ok_or(Refusal::UnknownSlot(slot))
    }

    /// Takes the list that ended a handshake.
    pub(super) fn attach(&mut self, now: Instant, peer: Fingerprint, listed: Vec<DeviceInfo>) {
        let inventory = self.linked.entry(peer).or_default();
        inventory.listed = listed.into_iter().map(Arc::new).collect();
        inventory.sequence = None;
        for device in &mut inventory.devices {
            device.handle_new_link(now);
        }
        self.bookmarks.entry(peer).or_default().handle_new_link();
    }

    /// Removes a peer's devices, and keeps a bookmark of each. Returns whether it was attached.
    pub(super) fn detach(
        &mut self,
        outbox: &mut Outbox,
        players: &mut Players,
        peer: Fingerprint,
    ) -> bool {
        let Some(inventory) = self.linked.remove(&peer) else { return false };
        let bookmarks = self.bookmarks.entry(peer).or_default();
        for device in inventory.devices {
            bookmarks.insert(device.remove(outbox, players));
        }
        true
    }

    /// Drops the bookmarks of a peer that will not return.
    pub(super) fn forget(&mut self, peer: Fingerprint) {
        self.bookmarks.remove(&peer);
    }

    /// Adds, updates and removes a peer's devices until they match its list.
    ///
    /// This is where devices are muted and kept out. One that is kept out does not exist for the
    /// players, the desktop, the observer or assignments.
    pub(super) fn reconcile(
        &mut self,
        outbox: &mut Outbox,
        players: &mut Players,
        peer: Fingerprint,
        access_of: impl Fn(&DeviceInfo) -> Access,
        maps: &PeerMaps,
    ) {
        let Some(inventory) = self.linked.get_mut(&peer) else { return };
        let is_allowed = |info: &&Arc<DeviceInfo>| !access_of(info).is_kept_out();
        let (usable, long_ids): (Vec<_>, Vec<_>) =
            inventory.listed.iter().partition(|info| info.id.len() <= MAX_ID_BYTES);
        let (allowed, kept_out): (Vec<_>, Vec<_>) = usable.into_iter().partition(is_allowed);
        if !long_ids.is_empty() && !inventory.long_id_reported {
            inventory.long_id_reported = true;
            outbox.report(OwnedProblem::IdTooLong { peer });
        }

        let was_kept_out = std::mem::take(&mut inventory.kept_out);
        for info in kept_out {
            let access = access_of(info);
            inventory.kept_out.insert(info.id.clone(), access);
            if access == Access::NeedsPermission && was_kept_out.get(&info.id) != Some(&access) {
                outbox.emit(OwnedEvent::KeptOut { peer, device: info.clone() });
            }
        }

        let bookmarks = self.bookmarks.entry(peer).or_default();
        let is_gone =
            |device: &mut PeerDevice| allowed.iter().all(|info| info.id != device.info().id);
        for device in inventory.devices.extract_if(.., is_gone) {
            // A device that is replugged has its rest estimated afresh.
            bookmarks.insert(Bookmark { rest_tracker: None, ..device.remove(outbox, players) });
        }

        for info in allowed {
            let known = inventory.devices.iter_mut().find(|device| device.info().id == info.id);
            if let Some(error) = &info.refusal
                && known.as_ref().is_none_or(|known| known.info().refusal != info.refusal)
            {
                outbox.report(OwnedProblem::DescriptionRefused {
                    peer,
                    device: info.clone(),
                    error: error.clone(),
                });
            }
            let is_muted = access_of(info) == Access::Muted;
            if let Some(device) = known {
                device.set_muted(outbox, players, is_muted);
                device.update_listing(outbox, players, info.clone(), inventory.sequence);
                device.set_map(outbox, players, maps.get(Some(&info.id)));
                continue;
            }

            let mut device =
                PeerDevice::new(peer, info.clone(), inventory.sequence, outbox.capabilities(peer));
            device.set_muted(outbox, players, is_muted);
            if was_kept_out.contains_key(&info.id) {
                device.ignore_input_before(outbox.now());
            } else if let Some(bookmark) = bookmarks.take(&info.id) {
                device.resume(bookmark);
            }
            device.set_map(outbox, players, maps.get(Some(&info.id)));
            inventory.devices.push(device);
            outbox.emit(OwnedEvent::DeviceAdded { peer, device: info.clone() });
        }
    }

    /// Tells a peer the access of each of its listed devices for which `notice_of` gives one.
    pub(super) fn notify(
        &mut self,
        outbox: &mut Outbox,
        peer: Fingerprint,
        notice_of: impl Fn(&DeviceInfo) -> Option<Access>,
    ) {
        let Some(inventory) = self.linked.get_mut(&peer) else { return };
        let listed = inventory.listed.iter();
        let notices = listed.filter_map(|info| Some((info.slot, notice_of(info)?))).collect();
        inventory.notices.replace(outbox, peer, notices);
    }

    pub(super) fn repeat_notices(&mut self, outbox: &mut Outbox) {
        for (&peer, inventory) in &mut self.linked {
            inventory.notices.send_if_due(outbox, peer);
        }
    }

    pub(super) fn deadline(&self) -> Instant {
        let notices = self.linked.values().map(|inventory| inventory.notices.deadline());
        earliest(self.devices().map(PeerDevice::deadline).chain(notices))
    }
}
