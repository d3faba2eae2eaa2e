//! Raw reports, for what SDL cannot send.

use std::ffi::CString;

use hidapi::{HidApi, HidDevice};
use padlink_link::wire::device_list::DeviceInfo;

use crate::identity::bare_serial;

pub(super) const NINTENDO: u16 = 0x057e;

/// The product that SDL makes up for two Joy-Cons that it has joined.
pub(super) const JOY_CON_PAIR: u16 = 0x2008;

/// Writes to every part of one device. A write can block.
pub(super) struct Writer(Vec<HidDevice>);

impl Writer {
    /// Gives `None` unless there are paths, and all of them open.
    pub(super) fn open(paths: &[String]) -> Option<Self> {
        let api = (!paths.is_empty()).then(api)??;
        let open = |path: &String| {
            let opened = api.open_path(&CString::new(path.as_str()).ok()?);
            opened.inspect_err(|error| tracing::debug!("cannot open {path}: {error}")).ok()
        };
        paths.iter().map(open).collect::<Option<_>>().map(Self)
    }

    /// A failure means that the device has gone, which the reader finds out for itself.
    pub(super) fn write(&self, report: &[u8]) {
        for error in self.0.iter().filter_map(|device| device.write(report).err()) {
            tracing::debug!("cannot write a report: {error}");
        }
    }
}

/// The paths of the two halves, if `info` is a pair of Joy-Cons. SDL's path for it leads nowhere,
/// but its serial holds both addresses.
pub(super) fn joy_con_halves(info: &DeviceInfo) -> Vec<String> {
    let is_pair = (info.vendor_id, info.product_id) == (NINTENDO, JOY_CON_PAIR);
    let Some(api) = is_pair.then(api).flatten() else { return Vec::new() };
    let addresses: Vec<_> = info.serial.split(',').map(bare_serial).collect();
    let halves = api.device_list().filter(|device| {
        let address = device.serial_number().filter(|serial| !serial.is_empty()).map(bare_serial);
        device.vendor_id() == NINTENDO && address.is_some_and(|it| addresses.contains(&it))
    });
    let mut paths: Vec<_> = halves.map(|it| it.path().to_string_lossy().into_owned()).collect();
    // A device is listed once for each of its usages.
    paths.dedup();
    paths
}

fn api() -> Option<HidApi> {
    HidApi::new().inspect_err(|error| tracing::debug!("cannot list HID devices: {error}")).ok()
}
