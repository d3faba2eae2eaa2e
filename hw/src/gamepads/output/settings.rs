//! Writes what SDL cannot set: a wheel's range and rev lights, and the lights of a pad that is read
//! through evdev. Each goes to the driver's files in sysfs, or else to the device as a HID report.

use std::mem::discriminant;

use padlink_link::render::Setting;
use padlink_link::wire::device_list::DeviceInfo;

use crate::gamepads::SysfsControls;
use crate::gamepads::hid::Writer;
use crate::gamepads::writer_thread::WriterThread;

/// Writes each setting when it changes, from a thread of its own.
pub(super) struct SettingsWriter {
    /// The latest setting of each kind.
    wanted: Vec<Setting>,
    worker: WriterThread<Vec<Setting>>,
}

impl SettingsWriter {
    /// Gives `None` for a device with nothing to set.
    pub(super) fn open(
        info: &DeviceInfo,
        controls: Option<SysfsControls>,
        hid_paths: &[String],
    ) -> Option<Self> {
        let writer = if Setting::has_hid_reports(info) { Writer::open(hid_paths) } else { None };
        if controls.is_none() && writer.is_none() {
            return None;
        }
        let info = info.clone();
        let mut written = Vec::new();
        let worker = WriterThread::start("lights and range", move |wanted: &Vec<Setting>| {
            for &setting in wanted.iter().filter(|setting| !written.contains(*setting)) {
                let is_set = controls.as_ref().is_some_and(|controls| controls.set(setting));
                if !is_set
                    && let Some(writer) = &writer
                    && let Some(report) = setting.hid_report(&info)
                {
                    writer.write(&report);
                }
            }
            written.clone_from(wanted);
            None
        })?;
        Some(Self { wanted: Vec::new(), worker })
    }

    pub(super) fn set(&mut self, setting: Setting) {
        if !self.wanted.contains(&setting) {
            self.wanted.retain(|older| discriminant(older) != discriminant(&setting));
            self.wanted.push(setting);
            self.worker.order(self.wanted.clone());
        }
    }
}
