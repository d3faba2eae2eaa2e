//! Device ids. A consumer keys player slots and saved mappings by them, so they must be stable.

use std::collections::BTreeMap;

use padlink_link::wire::device_list::DeviceInfo;
use sha2::{Digest, Sha256};

/// Gives out ids. Pads that cannot be told apart are numbered, and each port remembers its number.
///
/// The port is not part of the id, so a lone pad keeps its id when it moves to another one.
#[derive(Default)]
pub(crate) struct Identities {
    last_port: BTreeMap<String, String>,
}

impl Identities {
    pub(crate) fn assign(
        &mut self,
        model: &DeviceInfo,
        port: &str,
        in_use: impl Fn(&str) -> bool,
    ) -> String {
        let ids = || (0..).map(|number| id_of(model, number));
        let known = ids().take_while(|id| self.last_port.contains_key(id));
        let returning = known.filter(|id| self.last_port[id] == port);
        let id = returning.chain(ids()).find(|id| !in_use(id)).expect("the ids do not run out");
        self.last_port.insert(id.clone(), port.to_owned());
        id
    }
}

/// The serial is empty for many wired pads, and the same for every unit of some clones.
fn id_of(model: &DeviceInfo, number: u32) -> String {
    let serial = bare_serial(&model.serial);
    let text = format!("{:04x}:{:04x}:{number}:{serial}", model.vendor_id, model.product_id);
    hex::encode(&Sha256::digest(text)[..16])
}

/// Drivers punctuate one Bluetooth address in different ways.
pub(crate) fn bare_serial(serial: &str) -> String {
    serial.replace([':', '-'], "").to_lowercase()
}

/// Whether `serial` is the locally administered address of a DualSense that a padlink made.
pub(crate) fn is_padlink_address(serial: &str) -> bool {
    let serial = bare_serial(serial);
    serial.len() == 12 && serial.starts_with("72706c")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn model(serial: &str) -> DeviceInfo {
        let mut info = DeviceInfo::default();
        info.vendor_id = 0x045e;
        info.product_id = 0x028e;
        info.serial = serial.into();
        info
    }

    fn first_id(serial: &str, port: &str) -> String {
        Identities::default().assign(&model(serial), port, |_| false)
    }

    #[test]
    fn ids_are_the_same_in_every_release() {
        assert_eq!(first_id("", "usb-1"), "6b0f8639d11b671cfa17c310e820fc9f");
    }

    #[test]
    fn a_serial_names_the_pad_whatever_the_port_or_driver() {
        assert_eq!(first_id("A0:B1:C2", "usb-1"), first_id("a0-b1-c2", "bluetooth"));
        assert_ne!(first_id("A0:B1:C2", "usb-1"), first_id("A0:B1:C3", "usb-1"));
    }

    #[test]
    fn our_own_addresses_are_known_however_they_are_written() {
        let serials = ["72:70:6C:01:02:03", "72-70-6c-01-02-03", "12:72:70:6c:02:03", "72706c"];
        assert_eq!(serials.map(is_padlink_address), [true, true, false, false]);
    }

    #[test]
    fn a_lone_pad_keeps_its_id_in_another_port() {
        let mut identities = Identities::default();
        let before = identities.assign(&model(""), "usb-1", |_| false);
        assert_eq!(identities.assign(&model(""), "usb-2", |_| false), before);
    }

    #[test]
    fn twins_differ_and_keep_their_ids_when_replugged_in_any_order() {
        let mut identities = Identities::default();
        let first = identities.assign(&model(""), "usb-1", |_| false);
        let second = identities.assign(&model(""), "usb-2", |id| id == first);
        assert_ne!(first, second);
        assert_eq!(identities.assign(&model(""), "usb-2", |_| false), second);
        assert_eq!(identities.assign(&model(""), "usb-1", |id| id == second), first);
    }
}
