//! A device list fits the size that its reader allows.

use proptest::collection::vec;
use proptest::prelude::*;

use crate::wire::device_list::{DeviceInfo, DeviceList, DeviceObject, ListBudget};
use crate::wire::input::ANALOG_KEY_CODES;

/// A device as the lengths of its name, of its objects' names, and of its key order.
type Sizes = (usize, Vec<usize>, Option<usize>);

fn list(sizes: &[Sizes]) -> DeviceList {
    let object = |&length: &usize| DeviceObject { name: "o".repeat(length), ..Default::default() };
    let device = |(name, objects, keys): &Sizes| DeviceInfo {
        name: "n".repeat(*name),
        objects: objects.iter().map(object).collect(),
        analog_key_order: keys.map(|count| ANALOG_KEY_CODES.take(count).collect()),
        rest_mask: Some(1),
        ..DeviceInfo::default()
    };
    let devices = sizes.iter().map(device).collect();
    DeviceList { extended: true, devices, ..DeviceList::default() }
}

/// Either around the handshake's budget, or with enough keyboards to be around an update's.
fn sizes() -> impl Strategy<Value = Vec<Sizes>> {
    let pad = (0..600_usize, vec(0..80_usize, 0..50), prop::option::of(0..400_usize));
    let keyboard = (0..20_usize, vec(0..80_usize, 0..4), (1550..1791_usize).prop_map(Some));
    prop_oneof![5 => vec(pad, 0..14), 1 => vec(keyboard, 18..20)]
}

fn essentials(device: &DeviceInfo) -> DeviceInfo {
    DeviceInfo { objects: Vec::new(), analog_key_order: None, rest_mask: None, ..device.clone() }
}

proptest! {
    #![proptest_config(super::seeded(48))]

    #[test]
    fn only_optional_parts_are_left_out_and_they_never_break_a_budget(sizes in sizes()) {
        let list = list(&sizes);
        let devices = list.devices.iter().map(essentials).collect();
        let bare = DeviceList { devices, ..list.clone() };
        let mut names = Vec::new();
        for budget in [ListBudget::Handshake, ListBudget::Update] {
            let payload = list.encode(budget);
            let allowed = budget.bytes().max(bare.encode(budget).len());
            prop_assert!(payload.len() <= allowed, "{} bytes in {budget:?}", payload.len());

            let sent = DeviceList::decode(&payload).unwrap().devices;
            prop_assert!(sent.iter().map(essentials).eq(bare.devices.iter().cloned()));
            for (sent, whole) in sent.iter().zip(&list.devices) {
                prop_assert!(whole.objects.starts_with(&sent.objects));
                prop_assert!([&None, &whole.analog_key_order].contains(&&sent.analog_key_order));
            }
            names.push(sent.into_iter().map(|device| device.objects).collect::<Vec<_>>());
        }
        prop_assert!(names[0] == names[1], "an update renames inputs");
    }
}
