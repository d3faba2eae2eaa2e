//! Raw reports, for what SDL cannot send.

use std::ffi::CString;

use hidapi::{HidApi, HidDevice};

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

    /// As [`Writer::write`], for a feature report.
    pub(super) fn send_feature(&self, report: &[u8]) {
        for error in self.0.iter().filter_map(|device| device.send_feature_report(report).err()) {
            tracing::debug!("cannot send a feature report: {error}");
        }
    }
}

fn api() -> Option<HidApi> {
    HidApi::new().inspect_err(|error| tracing::debug!("cannot list HID devices: {error}")).ok()
}
