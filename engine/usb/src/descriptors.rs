//! How a device describes itself to the host.

use std::fmt;

use padlink_core::Writer;
use padlink_link::models::UsbId;

// The types of descriptor.
const DEVICE: u8 = 1;
const CONFIGURATION: u8 = 2;
const STRING: u8 = 3;
const INTERFACE: u8 = 4;
const ENDPOINT: u8 = 5;
const QUALIFIER: u8 = 6;

const USB_2_0: u16 = 0x0200;
const US_ENGLISH: u16 = 0x0409;
/// As many as fit in a descriptor.
const MAX_STRING_UNITS: usize = 126;
/// 500 mA, in units of 2.
const MAX_POWER: u8 = 250;

/// The bit of an endpoint's address that is set if data flows to the host.
pub(crate) const IN: u8 = 0x80;
/// The number of a device's only configuration.
pub(crate) const CONFIGURATION_VALUE: u8 = 1;

/// How fast a device's bus is. The values are USB/IP's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Speed {
    /// 12 Mbit/s.
    Full = 2,
    /// 480 Mbit/s.
    High = 3,
}

/// A USB serial number that marks a device as one that a padlink made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Serial(pub u16);

impl Serial {
    /// Begins the text of each. A DualSense has none, and this is its configuration's name instead.
    pub const PREFIX: &str = "PADLINK";
}

impl fmt::Display for Serial {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}{:02}", Self::PREFIX, self.0)
    }
}

/// What a device is, and what it is made of.
pub(crate) struct Descriptors {
    pub(crate) speed: Speed,
    /// The class, subclass and protocol. Zeros leave them to each interface.
    pub(crate) class: [u8; 3],
    pub(crate) control_packet_bytes: u8,
    pub(crate) id: UsbId,
    pub(crate) release: u16,
    pub(crate) manufacturer: &'static str,
    pub(crate) product: String,
    pub(crate) serial: Option<Serial>,
    /// Whether its configuration is named [`Serial::PREFIX`]. That marks one that has no serial number.
    pub(crate) has_marked_configuration: bool,
    /// `bmAttributes`: how it is powered, and whether it can wake the host.
    pub(crate) attributes: u8,
    pub(crate) interfaces: Interfaces,
}

/// The descriptors that follow a configuration's, in order.
#[derive(Default)]
pub(crate) struct Interfaces {
    bytes: Vec<u8>,
    /// For each interface, how many settings it has.
    settings: Vec<u8>,
    /// Each endpoint's address.
    endpoints: Vec<(u8, EndpointType)>,
}

/// How an endpoint's transfers are timed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum EndpointType {
    Control,
    Interrupt,
    Isochronous,
}

impl Interfaces {
    /// Begins the next interface, with its class, subclass and protocol.
    pub(crate) fn interface(&mut self, class: [u8; 3], endpoints: u8, string: u8) -> &mut Self {
        self.settings.push(0);
        self.setting(class, endpoints, string)
    }

    /// Begins another setting of the latest interface.
    pub(crate) fn setting(&mut self, class: [u8; 3], endpoints: u8, string: u8) -> &mut Self {
        let number = self.count() - 1;
        let setting = self.settings[usize::from(number)];
        self.settings[usize::from(number)] += 1;
        let [class, subclass, protocol] = class;
        self.descriptor(INTERFACE, &[number, setting, endpoints, class, subclass, protocol, string])
    }

    /// `interval` is in milliseconds at full speed. At high speed, 4 is 1 ms and each step doubles it.
    pub(crate) fn interrupt(&mut self, address: u8, packet_bytes: u8, interval: u8) -> &mut Self {
        self.endpoints.push((address, EndpointType::Interrupt));
        self.descriptor(ENDPOINT, &[address, 0x03, packet_bytes, 0, interval])
    }

    /// A high-speed audio endpoint with a packet every millisecond. `attributes` say whose clock it follows.
    pub(crate) fn isochronous(&mut self, address: u8, attributes: u8, bytes: u16) -> &mut Self {
        self.endpoints.push((address, EndpointType::Isochronous));
        let [low, high] = bytes.to_le_bytes();
        self.descriptor(ENDPOINT, &[address, attributes, low, high, 4, 0, 0])
    }

    /// Adds a descriptor of any type.
    pub(crate) fn descriptor(&mut self, descriptor_type: u8, body: &[u8]) -> &mut Self {
        self.bytes.extend(descriptor(descriptor_type, body));
        self
    }

    pub(crate) fn count(&self) -> u8 {
        self.settings.len().try_into().expect("a device has a few interfaces")
    }

    pub(crate) fn has_setting(&self, interface: u8, setting: u8) -> bool {
        self.settings.get(usize::from(interface)).is_some_and(|&count| setting < count)
    }

    pub(crate) fn endpoint_type(&self, address: u8) -> Option<EndpointType> {
        if address & !IN == 0 {
            return Some(EndpointType::Control);
        }
        self.endpoints.iter().find(|endpoint| endpoint.0 == address).map(|endpoint| endpoint.1)
    }
}

impl Descriptors {
    /// The descriptor of this type and index, if there is one.
    pub(crate) fn get(&self, descriptor_type: u8, index: u8) -> Option<Vec<u8>> {
        match (descriptor_type, index) {
            (DEVICE, _) => Some(self.device()),
            (CONFIGURATION, 0) => Some(self.configuration()),
            (STRING, 0) => Some(descriptor(STRING, &US_ENGLISH.to_le_bytes())),
            (STRING, 1) => Some(string(self.manufacturer)),
            (STRING, 2) => Some(string(&self.product)),
            (STRING, 3) => self.serial.map(|serial| string(&serial.to_string())),
            (STRING, 4) if self.has_marked_configuration => Some(string(Serial::PREFIX)),
            (QUALIFIER, _) if self.speed == Speed::High => Some(self.qualifier()),
            _ => None,
        }
    }

    fn device(&self) -> Vec<u8> {
        let strings = [1, 2, if self.serial.is_some() { 3 } else { 0 }];
        let mut body = Vec::new();
        let mut writer = Writer::new(&mut body);
        writer.u16(USB_2_0).bytes(&self.class).u8(self.control_packet_bytes);
        writer.u16(self.id.vendor).u16(self.id.product).u16(self.release);
        writer.bytes(&strings).u8(1);
        descriptor(DEVICE, &body)
    }

    fn qualifier(&self) -> Vec<u8> {
        let mut body = Vec::new();
        Writer::new(&mut body).u16(USB_2_0).bytes(&self.class).bytes(&[64, 1, 0]);
        descriptor(QUALIFIER, &body)
    }

    fn configuration(&self) -> Vec<u8> {
        let Interfaces { bytes, .. } = &self.interfaces;
        let total = u16::try_from(9 + bytes.len()).expect("a configuration is a few hundred bytes");
        let mut body = Vec::new();
        let mut writer = Writer::new(&mut body);
        writer.u16(total).u8(self.interfaces.count()).u8(CONFIGURATION_VALUE);
        let name = if self.has_marked_configuration { 4 } else { 0 };
        writer.u8(name).u8(self.attributes).u8(MAX_POWER);
        [&descriptor(CONFIGURATION, &body), &bytes[..]].concat()
    }
}

pub(crate) fn descriptor(descriptor_type: u8, body: &[u8]) -> Vec<u8> {
    let length = u8::try_from(2 + body.len()).expect("a descriptor is under 256 bytes");
    [&[length, descriptor_type], body].concat()
}

fn string(text: &str) -> Vec<u8> {
    let units = text.encode_utf16().take(MAX_STRING_UNITS);
    descriptor(STRING, &Vec::from_iter(units.flat_map(u16::to_le_bytes)))
}
