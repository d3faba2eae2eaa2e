//! Virtual USB devices on Windows, through usbip-win2. Its driver dials a listener of ours on
//! loopback, when `usbip.exe` tells it to.

#[cfg(windows)]
mod caller;
#[cfg(windows)]
mod device;
mod export;
#[cfg(windows)]
mod listener;
#[cfg(windows)]
mod program;
mod version;

#[cfg(windows)]
pub(super) use device::{UsbDevice, has_xinput_index};
#[cfg(windows)]
pub(crate) use program::Usbip;
