//! Virtual pads on Windows, through the ViGEmBus driver.
//!
//! All that does not touch the driver is tested on every system.

#[cfg(windows)]
mod ancestry;
mod feedback;
mod model;
mod pad_thread;
#[cfg(windows)]
mod vigem;

#[cfg(windows)]
pub use vigem::VirtualDevices;
#[cfg(windows)]
pub(crate) use {ancestry::is_virtual, vigem::connect, vigem::is_our_xinput_pad};
