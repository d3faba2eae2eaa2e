//! Raw reports, for what SDL cannot read or send, or would send at the cost of input.

use std::ffi::CString;

use hidapi::{BusType, HidApi, HidDevice};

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

    /// Gives `None` if the system does not say.
    pub(super) fn is_bluetooth(&self) -> Option<bool> {
        match self.0.first()?.get_device_info().ok()?.bus_type() {
            BusType::Bluetooth => Some(true),
            BusType::Usb => Some(false),
            _ => None,
        }
    }

    /// A failure is only logged. If the device has gone, the reader finds that out for itself.
    pub(super) fn write(&self, report: &[u8]) {
        for error in self.0.iter().filter_map(|device| device.write(report).err()) {
            tracing::debug!("cannot write a report: {error}");
        }
    }

    /// As [`Writer::write`], for a feature report.
    pub(super) fn send_feature(&self, report: &[u8]) {
        for error in self.0.iter().filter_map(|device| device.send_feature_report(report).err()) {
            tracing::debug!("cannot send a feature report: {error}");
        }
    }
}

/// Gets a copy of each of a device's input reports.
pub(super) struct Reader(HidDevice);

impl Reader {
    pub(super) fn open(path: &str) -> Option<Self> {
        Writer::open(&[path.to_owned()])?.0.pop().map(Self)
    }

    /// The length of the next report, if one is waiting.
    pub(super) fn read(&self, report: &mut [u8]) -> Option<usize> {
        self.0.read_timeout(report, 0).ok().filter(|&length| length > 0)
    }
}

fn api() -> Option<HidApi> {
    HidApi::new().inspect_err(|error| tracing::debug!("cannot list HID devices: {error}")).ok()
}
