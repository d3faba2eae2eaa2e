//! The list of our devices that one peer is sent, and the slot that each has on its link.

use std::collections::BTreeMap;

use padlink_core::Instant;

use crate::limits::{
    LIST_REPEAT, LIST_REPEAT_FIRST, MAX_FRAME_BYTES, MAX_SHARED_DEVICES, WITHDRAWAL_COPIES,
};
use crate::pacing::Repeater;
use crate::ports::DeviceKey;
use crate::wire::description::codec;
use crate::wire::device_list::{DeviceInfo, DeviceList, ListBudget};

/// Our devices as one peer knows them, on one link.
///
/// A slot that has been announced for an id stays that id's for the whole link, so that a late
/// frame can never reach the wrong device.
#[derive(Debug)]
pub(crate) struct DeviceOffer {
    machine_name: String,
    /// An old PadForge reads only the records, into a small buffer.
    full_lists: bool,
    /// The peer offered descriptions, so they follow every list.
    described: bool,
    reserved: BTreeMap<String, u8>,
    announced: BTreeMap<DeviceKey, u8>,
    /// The sequence of the last effect taken, by slot and kind.
    last_effects: BTreeMap<(u8, u8), u32>,
    /// Ids taken away on purpose, and how many more lists should say so.
    withdrawn: BTreeMap<String, u8>,
    payload: Vec<u8>,
    too_large: bool,
    repeater: Repeater,
}

/// What came of offering a new set of devices.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Publication {
    /// A device is waiting for a slot, which only a new link can give.
    pub(crate) out_of_slots: bool,
    /// The list has just stopped fitting (`true`), or fits again (`false`).
    pub(crate) too_large: Option<bool>,
}

struct ListTooLarge;

type Devices<'a> = [(DeviceKey, &'a DeviceInfo)];

impl DeviceOffer {
    /// A new offer, and the list that ends its handshake.
    pub(crate) fn open(
        machine_name: &str,
        devices: &Devices<'_>,
        described: bool,
    ) -> (Self, Vec<u8>) {
        let mut offer = Self {
            machine_name: machine_name.to_owned(),
            full_lists: true,
            described,
            reserved: BTreeMap::new(),
            announced: BTreeMap::new(),
            last_effects: BTreeMap::new(),
            withdrawn: BTreeMap::new(),
            payload: Vec::new(),
            too_large: false,
            repeater: Repeater::STOPPED,
        };
        const { assert!(ListBudget::Update.bytes() + 30 <= MAX_FRAME_BYTES) };
        if offer.announce(devices, ListBudget::Handshake).is_err() {
            // An empty list fits, unless even our name is too long. The peer then refuses us.
            offer.announce(&[], ListBudget::Handshake).ok();
        }
        let payload = std::mem::take(&mut offer.payload);
        (offer, payload)
    }

    /// Sets whether the peer reads lists with all their tails. Its own list shows that.
    pub(crate) fn set_full_lists(&mut self, full_lists: bool) {
        self.full_lists = full_lists;
    }

    /// Replaces the list. If the new one is too large, the peer keeps the one it has.
    pub(crate) fn publish(&mut self, devices: &Devices<'_>) -> Publication {
        let too_large = self.announce(devices, ListBudget::Update).is_err();
        if too_large {
            self.announced.retain(|key, _| devices.iter().any(|(offered, _)| offered == key));
        }
        let changed = std::mem::replace(&mut self.too_large, too_large) != too_large;
        Publication {
            out_of_slots: !too_large && self.announced.len() < devices.len(),
            too_large: changed.then_some(too_large),
        }
    }

    /// Notes that a device is about to leave the list on purpose.
    pub(crate) fn withdraw(&mut self, id: &str) {
        if self.withdrawn.len() < MAX_SHARED_DEVICES {
            self.withdrawn.insert(id.to_owned(), WITHDRAWAL_COPIES);
        }
    }

    /// The list, and the ids to mention as withdrawn after it.
    pub(crate) fn next_list(&mut self) -> (&[u8], Vec<String>) {
        let ids = self.withdrawn.keys().cloned().collect();
        self.withdrawn.retain(|_, copies| {
            *copies -= 1;
            *copies > 0
        });
        (&self.payload, ids)
    }

    pub(crate) fn restart_repeats(&mut self, now: Instant) {
        self.repeater = Repeater::start(now, LIST_REPEAT_FIRST);
    }

    pub(crate) fn poll_repeat(&mut self, now: Instant) -> bool {
        self.repeater.fire(now, LIST_REPEAT)
    }

    pub(crate) fn deadline(&self) -> Instant {
        self.repeater.due()
    }

    pub(crate) fn slot_of(&self, device: DeviceKey) -> Option<u8> {
        self.announced.get(&device).copied()
    }

    /// The id and slot of each device that has been announced on this link.
    pub(crate) fn slots(&self) -> impl Iterator<Item = (&str, u8)> {
        self.reserved.iter().map(|(id, &slot)| (id.as_str(), slot))
    }

    pub(crate) fn forget_effect_order(&mut self) {
        self.last_effects.clear();
    }

    pub(crate) fn device_at(&self, slot: u8) -> Option<DeviceKey> {
        self.announced.iter().find(|(_, held)| **held == slot).map(|(key, _)| *key)
    }

    /// Says whether an effect is newer than the last of its kind for that slot, and records it.
    pub(crate) fn accept_effect(&mut self, slot: u8, kind: u8, sequence: u32) -> bool {
        let newer = self.last_effects.get(&(slot, kind)).is_none_or(|&last| sequence > last);
        if newer {
            self.last_effects.insert((slot, kind), sequence);
        }
        newer
    }

    /// Gives slots out and encodes the list. If it does not fit, nothing changes.
    fn announce(&mut self, devices: &Devices<'_>, budget: ListBudget) -> Result<(), ListTooLarge> {
        let mut reserved = self.reserved.clone();
        let mut announced = BTreeMap::new();
        let mut list = DeviceList {
            extended: self.full_lists,
            machine_name: self.machine_name.clone(),
            devices: Vec::new(),
        };
        for &(key, info) in devices {
            let unused = u8::try_from(reserved.len()).ok();
            let Some(slot) = reserved.get(&info.id).copied().or(unused) else { continue };
            reserved.insert(info.id.clone(), slot);
            announced.insert(key, slot);
            list.devices.push(DeviceInfo { slot, online: true, ..info.clone() });
        }
        let mut payload = list.encode(budget);
        if self.described {
            codec::append(&list.devices, &mut payload);
        }
        let room = if self.full_lists { ListBudget::Update } else { ListBudget::Handshake };
        if payload.len() > room.bytes() {
            return Err(ListTooLarge);
        }
        self.withdrawn.retain(|id, _| list.devices.iter().all(|device| device.id != *id));
        self.reserved = reserved;
        self.announced = announced;
        self.payload = payload;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pad(id: impl ToString) -> DeviceInfo {
        DeviceInfo { id: id.to_string(), ..DeviceInfo::default() }
    }

    #[test]
    fn an_id_keeps_its_slot_until_the_slots_run_out() {
        let (mut offer, _) = DeviceOffer::open("den", &[], false);
        for number in 0..256 {
            assert!(!offer.publish(&[(DeviceKey(number), &pad(number))]).out_of_slots);
            assert_eq!(offer.slot_of(DeviceKey(number)).map(u64::from), Some(number));
        }
        let publication =
            offer.publish(&[(DeviceKey(300), &pad(7)), (DeviceKey(301), &pad("new"))]);
        assert!(publication.out_of_slots);
        assert_eq!([300, 301].map(|key| offer.slot_of(DeviceKey(key))), [Some(7), None]);
    }

    #[test]
    fn a_list_too_large_for_an_old_peer_is_reported_once_and_reserves_nothing() {
        let (mut offer, _) = DeviceOffer::open("den", &[], false);
        offer.set_full_lists(false);
        let small = pad("small");
        let large = DeviceInfo { name: "n".repeat(4000), ..pad("large") };
        assert_eq!(offer.publish(&[(DeviceKey(1), &large)]).too_large, Some(true));
        assert_eq!(offer.publish(&[(DeviceKey(1), &large)]).too_large, None);
        assert_eq!(offer.publish(&[(DeviceKey(2), &small)]).too_large, Some(false));
        assert_eq!(offer.slot_of(DeviceKey(2)), Some(0));
        assert!(!DeviceList::decode(offer.next_list().0).unwrap().extended);
    }
}
