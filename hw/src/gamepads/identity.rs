//! Device ids. A consumer hangs player slots and saved mappings on them, so they must last.

use std::collections::BTreeMap;

use sha2::{Digest, Sha256};

/// What a pad says about itself, wherever it is plugged in.
pub(super) struct Model {
    pub(super) vendor_id: u16,
    pub(super) product_id: u16,
    /// Empty for many wired pads, and the same for every unit of some clones.
    pub(super) serial: String,
}

/// Gives out ids. Pads that cannot be told apart are numbered, and each port remembers its number.
///
/// The port is not part of the id, so a lone pad keeps its id when it moves to another one.
#[derive(Default)]
pub(super) struct Identities {
    last_port: BTreeMap<String, String>,
}

impl Identities {
    pub(super) fn assign(
        &mut self,
        model: &Model,
        port: &str,
        in_use: impl Fn(&str) -> bool,
    ) -> String {
        let ids = || (0..).map(|number| model.id(number));
        let known = ids().take_while(|id| self.last_port.contains_key(id));
        let returning = known.filter(|id| self.last_port[id] == port);
        let id = returning.chain(ids()).find(|id| !in_use(id)).expect("the ids do not run out");
        self.last_port.insert(id.clone(), port.to_owned());
        id
    }
}

impl Model {
    fn id(&self, number: u32) -> String {
        // Drivers punctuate one Bluetooth address in different ways.
        let serial = self.serial.replace([':', '-'], "").to_lowercase();
        let text = format!("{:04x}:{:04x}:{number}:{serial}", self.vendor_id, self.product_id);
        hex::encode(&Sha256::digest(text)[..16])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn model(serial: &str) -> Model {
        Model { vendor_id: 0x045e, product_id: 0x028e, serial: serial.into() }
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
