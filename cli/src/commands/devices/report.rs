//! The report that `devices --test` ends with.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use padlink_link::wire::device_list::{DeviceInfo, device_type};
use padlink_link::wire::input::InputState;
use serde::Serialize;

use crate::output::{class_name, describe_device};

#[derive(Serialize)]
pub(super) struct Report {
    version: &'static str,
    system: String,
    devices: Vec<DeviceResults>,
}

/// What one device was seen to do.
#[derive(Clone, Default, Serialize)]
pub(super) struct DeviceResults {
    pub(super) device: DeviceInfo,
    class: &'static str,
    reports: u64,
    buttons: BTreeSet<usize>,
    /// The least and greatest value of each axis. Sliders count on from 24.
    axes: BTreeMap<usize, (u16, u16)>,
    hats: BTreeSet<u16>,
    /// Which of the other kinds of input gave a reading.
    sensors: BTreeSet<&'static str>,
    pub(super) effects: Vec<(&'static str, Outcome)>,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Outcome {
    Noticed,
    NotNoticed,
    /// Nobody was there to ask.
    Sent,
    Unplugged,
}

impl Report {
    pub(super) fn of(mut devices: Vec<DeviceResults>) -> Self {
        // The report is for sending to strangers, and these name one physical device.
        for results in &mut devices {
            results.device.id.clear();
            results.device.serial.clear();
        }
        let system = format!("{} {}", std::env::consts::OS, std::env::consts::ARCH);
        Self { version: env!("CARGO_PKG_VERSION"), system, devices }
    }
}

impl DeviceResults {
    pub(super) fn new(device: DeviceInfo) -> Self {
        Self { class: class_name(&device), device, ..Self::default() }
    }

    pub(super) fn observe(&mut self, state: &InputState) {
        self.reports += 1;
        self.buttons.extend(state.buttons.iter());
        self.hats.extend(state.povs.iter().flatten().map(|hundredths| hundredths / 100));
        let axes = state.axes.iter().chain(&state.sliders).take(self.device.axis_count().into());
        for (index, &value) in axes.enumerate() {
            let (least, greatest) = self.axes.entry(index).or_insert((value, value));
            *least = value.min(*least);
            *greatest = value.max(*greatest);
        }
        let reads = |sample: Option<[f32; 3]>| sample.is_some_and(|sample| sample != [0.0; 3]);
        let mut fingers = state.touchpads.iter().flat_map(|pad| &pad.fingers);
        let sensors = [
            ("gyro", reads(state.gyro)),
            ("accelerometer", reads(state.accel)),
            ("second gyro", reads(state.gyro_aux)),
            ("second accelerometer", reads(state.accel_aux)),
            ("touchpad", fingers.any(|finger| finger.down)),
            ("battery", state.battery.percent.is_some()),
        ];
        self.sensors.extend(sensors.into_iter().filter_map(|(name, seen)| seen.then_some(name)));
    }
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "\nTo tell us how it went, send everything below this line.")?;
        write!(out, "padlink {} on {}", self.version, self.system)?;
        self.devices.iter().try_for_each(|results| write!(out, "\n\n{results}"))
    }
}

impl fmt::Display for DeviceResults {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let device = &self.device;
        let kind = device_type::name(device.device_type).unwrap_or("device");
        writeln!(out, "{}", describe_device(device))?;
        let vendor = device.vendor_id;
        let product = device.product_id;
        writeln!(out, "  {kind} {vendor:04x}:{product:04x}, SDL GUID {}", device.sdl_guid)?;
        writeln!(out, "  class: {}", self.class)?;
        write!(out, "  reports: {}", self.reports)?;
        let moved = self.axes.iter().filter(|(_, (least, greatest))| least != greatest);
        row(out, "axes moved", moved.map(|(axis, (from, to))| format!("{axis} ({from} to {to})")))?;
        row(out, "buttons pressed", self.buttons.iter())?;
        row(out, "hat directions", self.hats.iter())?;
        row(out, "readings from", self.sensors.iter())?;
        self.effects.iter().try_for_each(|(name, outcome)| {
            let outcome = match outcome {
                Outcome::Noticed => "noticed",
                Outcome::NotNoticed => "NOT noticed",
                Outcome::Sent => "sent, unconfirmed",
                Outcome::Unplugged => "unplugged",
            };
            write!(out, "\n  {name}: {outcome}")
        })
    }
}

fn row(
    out: &mut fmt::Formatter<'_>,
    label: &str,
    items: impl Iterator<Item: ToString>,
) -> fmt::Result {
    let items = items.map(|item| item.to_string()).collect::<Vec<_>>().join(", ");
    write!(out, "\n  {label}: {}", if items.is_empty() { "none" } else { &items })
}
