//! `decode device-list`: the devices that a computer shares.

use padlink_link::wire::device_list::{DeviceInfo, DeviceList, LinkType, ListBudget, device_type};

use super::explanation::Explanation;
use super::{Args, Frame, pasted_hex};

impl Frame for DeviceList {
    fn from_line(line: &str, _: &Args) -> anyhow::Result<Self> {
        Ok(Self::decode(&pasted_hex::bytes(line)?)?)
    }

    fn to_line(&self) -> String {
        hex::encode(self.encode(ListBudget::Handshake))
    }

    fn explain(&self, explanation: &mut Explanation) {
        let owner = if self.machine_name.is_empty() { "a computer" } else { &self.machine_name };
        let form = if self.extended { "" } else { ", in the oldest form of list" };
        explanation.heading(format!("{owner} shares {} device(s){form}", self.devices.len()));
        self.devices.iter().for_each(|device| explain_device(device, explanation));
    }
}

fn explain_device(device: &DeviceInfo, explanation: &mut Explanation) {
    let offline = if device.online { "" } else { " (offline)" };
    explanation.heading(format!("Slot {}: {}{offline}", device.slot, device.name));
    match device_type::name(device.device_type) {
        Some(name) => explanation.row("type", name),
        None => explanation.row("type", device.device_type),
    }
    explanation.row("id", &device.id);
    explanation.row("USB id", format!("{:04x}:{:04x}", device.vendor_id, device.product_id));
    explanation.row_if(!device.serial.is_empty(), "serial", &device.serial);
    explanation.row_if(device.link_type == LinkType::Wired, "connected", "by cable");
    explanation.row_if(device.link_type == LinkType::Bluetooth, "connected", "by Bluetooth");
    explanation.row_if(!device.firmware.is_empty(), "firmware", &device.firmware);
    explanation.row_if(!device.revision.is_empty(), "revision", &device.revision);

    let axes = device.axis_count();
    let buttons = device.button_count();
    let hats = device.hats;
    explanation.row("inputs", format!("{axes} axes, {buttons} buttons, {hats} hat(s)"));
    for (label, set) in
        [("axes present", &device.supported_axes), ("buttons present", &device.supported_buttons)]
    {
        let Some(set) = set else { continue };
        explanation.row_if(set.is_empty(), label, "none");
        explanation.list(label, set);
    }
    let features = [
        (device.rumble, "rumble"),
        (device.trigger_rumble, "trigger rumble"),
        (device.haptic, "force feedback"),
        (device.gyro, "gyro"),
        (device.gyro_aux, "second gyro"),
        (device.accel, "accelerometer"),
        (device.accel_aux, "second accelerometer"),
        (device.touchpad, "touchpad"),
        (device.cap_sense_mask != 0, "capacitive sensors"),
        (device.nfc_reader, "NFC reader"),
        (device.analog_key_order.is_some(), "analog keys"),
        (device.voice_phrases, "voice phrases"),
    ];
    explanation.list("has", features.into_iter().filter_map(|(has, name)| has.then_some(name)));
    explanation.list("named inputs", device.objects.iter().map(|object| &object.name));
}
