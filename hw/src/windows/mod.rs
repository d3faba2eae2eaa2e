//! Virtual pads on Windows, through the ViGEmBus and usbip-win2 drivers.
//!
//! All that does not touch a driver is tested on Linux too.

#[cfg(windows)]
mod ancestry;
#[cfg_attr(not(windows), allow(dead_code, reason = "only its logic is tested here"))]
mod desktop;
mod feedback;
mod model;
mod pad_thread;
mod route;
pub(crate) mod usbip;
#[cfg(windows)]
mod vigem;
#[cfg(windows)]
mod virtual_devices;

#[cfg(windows)]
pub use desktop::{KeyboardsAndMice, VirtualKeyboardsAndMice};
#[cfg(windows)]
pub use virtual_devices::VirtualDevices;
#[cfg(windows)]
pub(crate) use {ancestry::is_our_xinput_pad, ancestry::is_virtual, vigem::connect};
