//! Virtual devices as USB devices, through the system's USB/IP driver.

#[cfg(any(target_os = "linux", windows))]
mod model;
#[cfg(any(target_os = "linux", windows))]
mod server;

#[cfg(any(target_os = "linux", windows))]
pub(crate) use {model::UsbModel, server::Server};

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use crate::Error;
#[cfg(target_os = "linux")]
use crate::linux::usb::Driver;
#[cfg(windows)]
use crate::windows::usbip::Usbip as Driver;
#[cfg(not(any(target_os = "linux", windows)))]
type Driver = std::convert::Infallible;

/// Set once any virtual DualSense of this process may have a sound device.
static MAKES_SOUND_DEVICES: AtomicBool = AtomicBool::new(false);

pub(crate) fn makes_sound_devices() -> bool {
    MAKES_SOUND_DEVICES.load(Ordering::Relaxed)
}

/// Which virtual devices must be USB devices. On Windows, so is whatever ViGEmBus cannot show.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct UsbOptions {
    /// Every gamepad, joystick, keyboard and mouse.
    pub everything: bool,
    /// Every wired DualSense, which then has the sound device that games send its haptics to.
    pub haptics: bool,
}

impl UsbOptions {
    /// Whether the user has asked for any.
    pub(crate) fn is_wanted(self) -> bool {
        self.everything || self.haptics
    }
}

/// The way to the system's USB/IP driver. Clones share it.
#[derive(Clone, Default)]
pub struct Usb {
    pub(crate) options: UsbOptions,
    driver: Arc<OnceLock<Driver>>,
}

impl Usb {
    /// Does nothing yet. Call [`Usb::connect`] before any device is made.
    pub fn new(options: UsbOptions) -> Self {
        Self { options, driver: Arc::default() }
    }

    /// Gets ready to attach devices, unless it is ready. It fails only if the options ask for any.
    ///
    /// On Linux that takes root, so it runs this program again through `sudo` or `pkexec`: see
    /// [`Usb::run_attacher_if_asked`]. With `may_ask`, those may ask for a password.
    pub fn connect(&self, may_ask: bool) -> Result<(), Error> {
        let is_of_use = self.options.is_wanted() || cfg!(windows);
        if !is_of_use || self.driver().is_some() {
            return Ok(());
        }
        MAKES_SOUND_DEVICES.fetch_or(self.options.haptics, Ordering::Relaxed);
        match connect(may_ask) {
            Ok(driver) => _ = self.driver.set(driver),
            Err(error) if self.options.is_wanted() => return Err(error),
            Err(Error::UsbipMissing) => {}
            Err(error) => tracing::warn!("{error}"),
        }
        Ok(())
    }

    /// Call this first in `main`, before any thread is started. It returns at once, unless
    /// [`Usb::connect`] started this process, and then it never does.
    pub fn run_attacher_if_asked() {
        #[cfg(target_os = "linux")]
        crate::linux::usb::run_attacher_if_asked();
    }

    pub(crate) fn driver(&self) -> Option<&Driver> {
        self.driver.get()
    }
}

#[cfg_attr(not(target_os = "linux"), expect(unused_variables, reason = "only Linux needs root"))]
fn connect(may_ask: bool) -> Result<Driver, Error> {
    cfg_select! {
        target_os = "linux" => Driver::start(may_ask),
        windows => Driver::find().inspect(Driver::end_leftover_retries),
        _ => Err(Error::Unsupported),
    }
}
