//! Virtual pads on Windows, through the ViGEmBus driver.
//!
//! All that does not touch the driver is tested on every system.

#[cfg(windows)]
mod ancestry;
mod dualshock;
mod model;
mod slot;
#[cfg(windows)]
mod vigem;
mod xbox;

#[cfg(windows)]
pub use vigem::VirtualDevices;
#[cfg(windows)]
pub(crate) use {ancestry::is_virtual, vigem::connect};

/// A word whose bits, from the lowest, are `held`.
fn bits(held: [bool; 16]) -> u16 {
    held.into_iter().rev().fold(0, |word, held| word << 1 | u16::from(held))
}
