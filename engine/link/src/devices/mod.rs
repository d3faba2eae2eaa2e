//! Devices on both sides of a link: what an owner offers, and what a consumer makes of it.

mod activity;
mod desktop;
mod merge;
mod mouse;
mod offer;
mod players;
mod remote;
mod resting;
mod role;
mod seating;
mod stream;

use std::collections::BTreeSet;

use padlink_core::{DecodeError, Reader};

use activity::is_at_rest;
pub(crate) use desktop::Desktop;
pub(crate) use merge::merge_into;
pub(crate) use offer::Offer;
pub(crate) use players::{FeedbackFactory, Players};
pub use remote::Placement;
pub(crate) use remote::{Bookmark, Remote, Silence};
pub(crate) use resting::RestAnnouncer;
pub(crate) use role::Role;
pub(crate) use seating::Seating;
pub(crate) use stream::Stream;

use crate::controller::codec;
use crate::wire::device_list::DeviceList;

/// Decodes a peer's list, and holds it to the rules that the codec leaves to the link.
///
/// It `is_described` if the peer offered descriptions.
pub(crate) fn decode_list(payload: &[u8], is_described: bool) -> Result<DeviceList, DecodeError> {
    let (records, entries) = if is_described { codec::split(payload)? } else { (payload, &[][..]) };
    let mut list = DeviceList::decode(records)?;
    codec::apply(entries, &mut list.devices);
    let (mut slots, mut ids) = (BTreeSet::new(), BTreeSet::new());
    let distinct = list.devices.iter().all(|device| {
        !device.id.is_empty() && slots.insert(device.slot) && ids.insert(device.id.as_str())
    });
    if distinct {
        return Ok(list);
    }
    Err(Reader::new("device list", payload).invalid("an id is empty, or a slot or id repeats"))
}
