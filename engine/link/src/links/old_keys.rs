//! The link that a rekey has replaced, which stays in use until the new keys are heard.
//!
//! The last message of a handshake can be lost, so one end can have new keys while the other has
//! not. Each end therefore plays on under the old keys too, until a datagram shows that the peer has
//! the new ones. Slots are given out afresh on each link, so they are translated here, and the owner
//! and the consumer know only the new ones.

use std::collections::BTreeMap;

use padlink_core::Instant;

use super::link::Link;
use super::transports::Transports;
use crate::limits::MAX_PAYLOAD_BYTES;
use crate::refusal::Refusal;
use crate::route::Arrived;
use crate::session::{Extension, GoodbyeReason, Message, MessageKind, Opened};

/// Each device's slot on the old link, and on the new.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct SlotChanges(Vec<(u8, u8)>);

/// The changes of slot for the devices of both ends.
#[derive(Clone, Debug, Default)]
pub(crate) struct Renumbering {
    pub(crate) ours: SlotChanges,
    pub(crate) theirs: SlotChanges,
}

pub(super) struct OldKeys {
    pub(super) link: Link,
    slots: Renumbering,
}

/// Whose device the slot of a message names.
enum SlotOf {
    Sender,
    Receiver,
    Nobody,
}

impl SlotChanges {
    /// From the id and slot of each device on the two links.
    pub(crate) fn between<'a>(
        old: impl IntoIterator<Item = (&'a str, u8)>,
        new: impl IntoIterator<Item = (&'a str, u8)>,
    ) -> Self {
        let new = BTreeMap::from_iter(new);
        Self(old.into_iter().filter_map(|(id, slot)| Some((slot, *new.get(id)?))).collect())
    }

    fn to_new(&self, slot: u8) -> Option<u8> {
        self.0.iter().find(|&&(old, _)| old == slot).map(|&(_, new)| new)
    }

    fn to_old(&self, slot: u8) -> Option<u8> {
        self.0.iter().find(|&&(_, new)| new == slot).map(|&(old, _)| old)
    }

    fn followed_by(&self, later: &Self) -> Self {
        Self(self.0.iter().filter_map(|&(old, new)| Some((old, later.to_new(new)?))).collect())
    }
}

impl OldKeys {
    pub(super) fn new(link: Link, slots: Renumbering) -> Self {
        Self { link, slots }
    }

    /// Notes that the new link has been replaced in its turn, without having been heard.
    pub(super) fn renumber_again(&mut self, later: &Renumbering) {
        self.slots.ours = self.slots.ours.followed_by(&later.ours);
        self.slots.theirs = self.slots.theirs.followed_by(&later.theirs);
    }

    /// Sends a copy of a message that has gone out under the new keys.
    pub(super) fn send_copy(&mut self, message: &Message<'_>, transports: &mut Transports) {
        // Sound is the one thing that would be played twice if both copies arrived.
        if is_sound(message) || message.payload.len() > MAX_PAYLOAD_BYTES {
            return;
        }
        let slot = match slot_of(message) {
            Some(SlotOf::Sender) => self.slots.ours.to_old(message.slot),
            Some(SlotOf::Receiver) => self.slots.theirs.to_old(message.slot),
            Some(SlotOf::Nobody) => Some(0),
            None => None,
        };
        if let Some(slot) = slot {
            let routes = self.link.paths_mut().for_sending();
            self.link.transmit(routes, &Message { slot, ..*message }, transports);
        }
    }

    /// Opens a datagram, and gives its message the slot that it would have on the new link.
    pub(super) fn open<'a>(
        &mut self,
        now: Instant,
        arrived: Arrived,
        sealed: &[u8],
        plaintext: &'a mut Vec<u8>,
    ) -> Result<Opened<'a>, Refusal> {
        let mut opened = self.link.open_datagram(now, arrived, sealed, plaintext)?;
        // The owner and the consumer have forgotten the old link's order, so it is kept here.
        if self.link.highest_received() != Some(opened.sequence) {
            return Err(Refusal::OutOfOrder);
        }
        if opened.message.kind == MessageKind::EXTENSION
            && Extension::decode(opened.message.payload) == Ok(Extension::DialMe)
        {
            // The rekey that it asks for has happened.
            return Err(Refusal::OldKeys);
        }
        let old_slot = opened.message.slot;
        let new_slot = match slot_of(&opened.message).ok_or(Refusal::OldKeys)? {
            SlotOf::Sender => self.slots.theirs.to_new(old_slot),
            SlotOf::Receiver => self.slots.ours.to_new(old_slot),
            SlotOf::Nobody => Some(0),
        };
        opened.message.slot = new_slot.ok_or(Refusal::UnknownSlot(old_slot))?;
        Ok(opened)
    }
}

fn is_sound(message: &Message<'_>) -> bool {
    match message.kind {
        MessageKind::EXTENSION => {
            matches!(Extension::decode(message.payload), Ok(Extension::Haptics(_)))
        }
        kind => kind == MessageKind::AUDIO,
    }
}

/// `None` for a message that belongs to one link alone, as a device list or a ping does.
fn slot_of(message: &Message<'_>) -> Option<SlotOf> {
    match message.kind {
        MessageKind::INPUT => Some(SlotOf::Sender),
        MessageKind::OUTPUT | MessageKind::AUDIO | MessageKind::SOURCE_DEMAND => {
            Some(SlotOf::Receiver)
        }
        MessageKind::KEEPALIVE => Some(SlotOf::Nobody),
        MessageKind::EXTENSION => match Extension::decode(message.payload).ok()? {
            Extension::SonySum(_) | Extension::Haptics(_) => Some(SlotOf::Receiver),
            Extension::Goodbye(GoodbyeReason::Rekeying) => None,
            Extension::Goodbye(_) | Extension::Withdrawn(_) | Extension::DialMe => {
                Some(SlotOf::Nobody)
            }
            _ => None,
        },
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_device_is_followed_by_its_id_through_several_links() {
        let first = SlotChanges::between([("pad", 7), ("gone", 0)], [("new", 1), ("pad", 0)]);
        let second = SlotChanges::between([("new", 1), ("pad", 0)], [("new", 0), ("pad", 1)]);

        assert_eq!([7, 0].map(|slot| first.to_new(slot)), [Some(0), None]);
        assert_eq!([0, 1].map(|slot| first.to_old(slot)), [Some(7), None]);
        assert_eq!(first.followed_by(&second), SlotChanges(vec![(7, 1)]));
    }
}
