//! Virtual game controllers as USB devices, and a USB/IP server for them.
//!
//! The *host* is the operating system's USB/IP driver, which sends *transfers* over one stream for
//! each device. Make a [`Device`], and give it to an [`Attachment`]. That takes the host's bytes and
//! a controller's states, and gives bytes for the host and [`Feedback`] for the controller. A host
//! that dials by TCP first asks for the device: see [`import`].
//!
//! Nothing here reads a clock or touches a socket.

mod attachment;
mod descriptors;
mod device;
mod dualsense;
mod feedback;
mod function;
mod hid;
pub mod import;
mod joystick;
mod keyboard;
mod limits;
mod mouse;
mod pacer;
mod reads;
mod report_descriptor;
mod setup;
mod sound;
#[cfg(any(test, feature = "testing"))]
pub mod testing;
#[cfg(test)]
mod tests;
mod violation;
mod wire;
mod xbox360;

pub use attachment::Attachment;
pub use descriptors::{Serial, Speed};
pub use device::Device;
pub use feedback::Feedback;
pub use joystick::{JoystickInterface, plain_name};
pub use violation::Violation;
