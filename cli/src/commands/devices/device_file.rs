//! `--save`: a device's description as a file, from which it can be rebuilt without the hardware.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use padlink_hw::{AxisSnapshot, InputNode, Snapshot};
use padlink_link::wire::device_list::DeviceInfo;
use serde::Serialize;

use crate::commands::record::create_new_file;
use crate::control::selector;
use crate::output::{Console, printable};

const FORMAT_VERSION: u32 = 1;

#[derive(Serialize)]
struct DeviceFile<'a> {
    format_version: u32,
    source: String,
    bus: String,
    vendor: String,
    product: String,
    version: String,
    name: String,
    /// The name's own bytes, if they are not UTF-8.
    #[serde(skip_serializing_if = "Option::is_none")]
    name_hex: Option<String>,
    keys: &'a BTreeSet<u16>,
    held: &'a BTreeSet<u16>,
    abs: BTreeMap<u16, Axis>,
    rel: &'a BTreeSet<u16>,
    ff: &'a BTreeSet<u16>,
    props: &'a BTreeSet<u16>,
    #[serde(skip_serializing_if = "Option::is_none")]
    kernel_driver: Option<&'a str>,
    #[serde(skip_serializing_if = "String::is_empty")]
    hid_descriptor: String,
}

#[derive(Serialize)]
struct Axis {
    min: i32,
    max: i32,
    rest: i32,
    flat: i32,
    fuzz: i32,
    resolution: i32,
}

/// Saves the evdev nodes of the `tested` devices, and of any that `selectors` match. That includes
/// devices that padlink fails to detect, which a bug report needs most.
pub(super) fn save(
    path: &Path,
    tested: &[DeviceInfo],
    selectors: &[String],
    console: &Console,
) -> anyhow::Result<()> {
    let usb_ids = |device: &DeviceInfo| (device.vendor_id, device.product_id);
    let mut nodes = InputNode::all();
    nodes.retain(|node| {
        let outline = node.outline();
        tested.iter().any(|device| usb_ids(device) == usb_ids(&outline))
            || selector::matches_any(&outline, selectors)
    });
    // A controller's other nodes are its sensors, its touchpad and the like.
    let controllers = nodes.iter().filter(|node| node.is_controller());
    let controllers: Vec<_> = controllers.map(|node| usb_ids(&node.outline())).collect();
    nodes.retain(|node| node.is_controller() || !controllers.contains(&usb_ids(&node.outline())));
    ensure!(
        !nodes.is_empty(),
        "there is no device to save. If padlink does not take yours for a controller, name it with \
         --device"
    );
    for (node, number) in nodes.iter().zip(1..) {
        let name = printable(&node.outline().name);
        let path = numbered(path, number);
        let snapshot = node.snapshot().with_context(|| format!("cannot read {name}"))?;
        let text = serde_json::to_string_pretty(&DeviceFile::of(&snapshot))?;
        writeln!(create_new_file(&path)?, "{text}")
            .with_context(|| format!("cannot write {}", path.display()))?;
        console.say(&format!("Saved the description of {name} in {}.", path.display()));
    }
    Ok(())
}

/// `pad.json`, then `pad-2.json` and so on.
fn numbered(path: &Path, number: u32) -> PathBuf {
    if number == 1 {
        return path.into();
    }
    let mut name = path.file_stem().unwrap_or_default().to_owned();
    name.push(format!("-{number}"));
    path.with_file_name(name).with_added_extension(path.extension().unwrap_or_default())
}

impl<'a> DeviceFile<'a> {
    fn of(device: &'a Snapshot) -> Self {
        let [bus, vendor, product, version] = device.ids.map(|id| format!("{id:04x}"));
        Self {
            format_version: FORMAT_VERSION,
            source: format!("padlink {}", env!("CARGO_PKG_VERSION")),
            bus,
            vendor,
            product,
            version,
            name: String::from_utf8_lossy(&device.name).into(),
            name_hex: str::from_utf8(&device.name).is_err().then(|| hex::encode(&device.name)),
            keys: &device.keys,
            held: &device.held,
            abs: device.axes.iter().map(|(&code, axis)| (code, Axis::of(axis))).collect(),
            rel: &device.relative_axes,
            ff: &device.forces,
            props: &device.properties,
            kernel_driver: device.driver.as_deref(),
            hid_descriptor: hex::encode(&device.hid_descriptor),
        }
    }
}

impl Axis {
    fn of(axis: &AxisSnapshot) -> Self {
        let AxisSnapshot { value, minimum, maximum, fuzz, flat, resolution, .. } = *axis;
        Self { min: minimum, max: maximum, rest: value, flat, fuzz, resolution }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn later_files_are_numbered_before_the_extension() {
        let name = |path, number| numbered(Path::new(path), number).display().to_string();
        assert_eq!(
            [name("a/pad.json", 1), name("a/pad.v1.json", 2)],
            ["a/pad.json", "a/pad.v1-2.json"]
        );
        assert_eq!(name("pad", 3), "pad-3");
    }
}
