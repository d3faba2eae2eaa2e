//! A slot stays with its device id for a whole link.

use std::collections::{BTreeMap, BTreeSet};

use proptest::collection::{btree_set, vec};
use proptest::prelude::*;

use crate::devices::{DeviceOffer, decode_list};
use crate::ports::DeviceKey;
use crate::wire::device_list::DeviceInfo;

/// The last of them has a name that is too long for an old peer's list.
const IDS: u16 = 320;

fn device(id: u16) -> DeviceInfo {
    let name = if id == IDS { "n".repeat(4000) } else { String::new() };
    DeviceInfo { id: id.to_string(), name, ..DeviceInfo::default() }
}

proptest! {
    #![proptest_config(super::seeded(24))]

    #[test]
    fn a_slot_is_one_ids_for_the_whole_link(
        full_lists: bool,
        rounds in vec(btree_set(1..=IDS, 0..80), 1..30),
    ) {
        let (mut offer, _) = DeviceOffer::open("den", &[], false);
        offer.set_full_lists(full_lists);
        offer.publish(&[]);
        let mut slots = BTreeMap::new();
        let mut keys = (0..).map(DeviceKey);
        for ids in rounds {
            // Each round replugs everything, so that only the id can say which device is which.
            let infos: Vec<_> = ids.iter().copied().map(device).collect();
            let devices: Vec<_> = keys.by_ref().zip(&infos).collect();
            let publication = offer.publish(&devices);
            let listed = decode_list(offer.next_list().0, false).unwrap().devices;
            for DeviceInfo { id, slot, .. } in &listed {
                prop_assert_eq!(*slots.entry(id.clone()).or_insert(*slot), *slot);
            }
            prop_assert_eq!(slots.values().collect::<BTreeSet<_>>().len(), slots.len());

            for &(key, info) in &devices {
                let Some(slot) = offer.slot_of(key) else {
                    let too_large = !full_lists && ids.contains(&IDS);
                    let spent = slots.len() == 256 && !slots.contains_key(&info.id);
                    prop_assert!(too_large || (spent && publication.out_of_slots));
                    continue;
                };
                prop_assert_eq!(offer.device_at(slot), Some(key));
                prop_assert!(listed.iter().any(|it| (it.slot, &it.id) == (slot, &info.id)));
            }
        }
    }
}
