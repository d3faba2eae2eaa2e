//! A device made from a file that `padlink devices --test --save` writes, without padlink's code.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use evdev::uinput::VirtualDevice;
use evdev::{AbsInfo, AbsoluteAxisCode, AttributeSet, BusType, EventType, InputEvent, InputId};
use evdev::{KeyCode, UinputAbsSetup};
use serde::Deserialize;

use crate::wait;

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
pub struct DeviceFile {
    bus: String,
    vendor: String,
    product: String,
    version: String,
    name: String,
    name_hex: Option<String>,
    pub keys: BTreeSet<u16>,
    pub held: BTreeSet<u16>,
    abs: BTreeMap<u16, Axis>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
struct Axis {
    min: i32,
    max: i32,
    rest: i32,
    flat: i32,
    fuzz: i32,
    resolution: i32,
}

/// Dropping it unplugs the device.
pub struct UinputDevice(VirtualDevice);

impl DeviceFile {
    pub fn fixture() -> Self {
        serde_json::from_str(include_str!("../../fixtures/v1/device.json")).unwrap()
    }

    pub fn usb(name: &str, [vendor, product]: [u16; 2]) -> Self {
        let [bus, vendor, product, version] =
            [3, vendor, product, 0x111].map(|id| format!("{id:04x}"));
        Self { bus, vendor, product, version, name: name.into(), ..Self::default() }
    }

    pub fn keys(mut self, codes: impl IntoIterator<Item = u16>) -> Self {
        self.keys.extend(codes);
        self
    }

    pub fn axes(mut self, codes: &[u16], [min, max, rest]: [i32; 3]) -> Self {
        self.abs
            .extend(codes.iter().map(|&code| (code, Axis { min, max, rest, ..Axis::default() })));
        self
    }

    pub fn plug(&self) -> UinputDevice {
        let [bus, vendor, product, version] =
            [&self.bus, &self.vendor, &self.product, &self.version]
                .map(|id| u16::from_str_radix(id, 16).unwrap());
        let name = self
            .name_hex
            .as_ref()
            .map_or(self.name.clone().into(), |digits| hex::decode(digits).unwrap());
        let id = InputId::new(BusType(bus), vendor, product, version);
        let mut builder = VirtualDevice::builder().unwrap().name(&name).input_id(id);
        if !self.keys.is_empty() {
            let keys: AttributeSet<_> = self.keys.iter().copied().map(KeyCode).collect();
            builder = builder.with_keys(&keys).unwrap();
        }
        for (&code, axis) in &self.abs {
            let range =
                AbsInfo::new(axis.rest, axis.min, axis.max, axis.fuzz, axis.flat, axis.resolution);
            let setup = UinputAbsSetup::new(AbsoluteAxisCode(code), range);
            builder = builder.with_absolute_axis(&setup).unwrap();
        }
        let mut device = UinputDevice(builder.build().unwrap());
        device.keys(&Vec::from_iter(self.held.iter().copied()), true);
        device
    }
}

impl UinputDevice {
    pub fn keys(&mut self, codes: &[u16], down: bool) {
        let event = |&code: &u16| InputEvent::new(EventType::KEY.0, code, down.into());
        self.0.emit(&codes.iter().map(event).collect::<Vec<_>>()).unwrap();
    }

    pub fn axes(&mut self, values: &[(u16, i32)]) {
        let event =
            |&(code, value): &(u16, i32)| InputEvent::new(EventType::ABSOLUTE.0, code, value);
        self.0.emit(&values.iter().map(event).collect::<Vec<_>>()).unwrap();
    }

    pub fn path(&mut self) -> PathBuf {
        let path = self.0.enumerate_dev_nodes_blocking().unwrap().next().unwrap().unwrap();
        wait::until("the device has a node", true, || path.exists());
        path
    }
}
