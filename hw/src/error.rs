//! This crate's error, whose messages tell the user what to do.

use std::io;

/// Why devices cannot be read or made. Each message is complete: it gives the cause and any fix.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// SDL did not start.
    #[error("cannot read gamepads: {0}")]
    Sdl(String),
    /// The system refused a thread or a descriptor.
    #[error("cannot watch for gamepads: {0}")]
    Watch(io::Error),
    /// The kernel's uinput driver is not loaded.
    #[error(
        "cannot make virtual gamepads: /dev/uinput is missing, because the kernel's uinput module \
         is not loaded. Run `padlink doctor --fix`, or load it by hand with:\n  \
         sudo modprobe uinput\n  \
         echo uinput | sudo tee /etc/modules-load.d/padlink.conf\n\
         A container also needs --device /dev/uinput. {WITHOUT_PADS}"
    )]
    UinputMissing,
    /// This user may not open `/dev/uinput`.
    #[cfg(target_os = "linux")]
    #[error(
        "cannot make virtual gamepads: this user has no permission to open /dev/uinput. {}\n\
         {WITHOUT_PADS}",
        crate::permissions::how_to_install(crate::permissions::UINPUT_RULE)
    )]
    UinputDenied,
    /// `/dev/uinput` failed in some other way.
    #[error("cannot make virtual gamepads: /dev/uinput: {0}. {WITHOUT_PADS}")]
    Uinput(io::Error),
    /// Windows has no ViGEmBus driver.
    #[error(
        "cannot make virtual gamepads: neither usbip-win2 nor the ViGEmBus driver is installed. Run \
         `padlink doctor --fix`, or install the second with:\n  \
         {INSTALL_VIGEM}\n\
         Emulators need no driver: add --dsu. {WITHOUT_PADS}"
    )]
    VigemMissing,
    /// ViGEmBus failed in some other way.
    #[error("cannot make virtual gamepads: ViGEmBus: {0}")]
    Vigem(String),
    /// The kernel's uhid driver is not loaded.
    #[error(
        "cannot make a virtual DualSense: /dev/uhid is missing, because the kernel's uhid module \
         is not loaded. Run `padlink doctor --fix`. A container also needs --device /dev/uhid."
    )]
    UhidMissing,
    /// This user may not open `/dev/uhid`.
    #[error(
        "cannot make a virtual DualSense: this user has no permission to open /dev/uhid. Run \
         `padlink doctor --fix`."
    )]
    UhidDenied,
    /// `/dev/uhid` failed in some other way.
    #[error("cannot make a virtual DualSense: {0}. To do without one, add --as xbox.")]
    Uhid(io::Error),
    /// Windows has no usbip-win2.
    #[error(
        "cannot make virtual USB devices: usbip-win2 is not installed. `padlink doctor --fix` \
         installs it."
    )]
    UsbipMissing,
    /// The installed usbip-win2 is one that can crash Windows.
    #[error(
        "cannot make virtual USB devices: usbip-win2 {version} is installed, and 0.9.7.8 and older \
         can crash Windows. `padlink doctor --fix` installs a newer one."
    )]
    UsbipTooOld {
        /// Such as `0.9.7.8`.
        version: String,
    },
    /// USB/IP cannot be used, for some other reason.
    #[error("cannot make virtual USB devices: {0}")]
    Usb(String),
    /// One virtual USB device has gone.
    #[error("its virtual USB device was unplugged: {0}")]
    UsbUnplugged(String),
    /// The system refused to wait for a virtual device.
    #[error("cannot wait for a virtual device: {0}")]
    Wait(io::Error),
    /// This operating system has no virtual pads.
    #[error(
        "cannot make virtual gamepads: they are supported only on Linux and Windows. To play in an \
         emulator, add --dsu. {WITHOUT_PADS}"
    )]
    Unsupported,
    /// The kernel's ALSA sequencer is not loaded.
    #[error(
        "/dev/snd/seq is missing, because the kernel's MIDI sequencer is not loaded. Run `sudo \
         modprobe snd-seq`. A container also needs --device /dev/snd/seq."
    )]
    SequencerMissing,
    /// This user may not open `/dev/snd/seq`.
    #[error(
        "this user has no permission to open /dev/snd/seq, which MIDI needs. Run `sudo usermod -aG \
         audio $USER` and log in again."
    )]
    SequencerDenied,
    /// `/dev/snd/seq` failed in some other way.
    #[error("cannot use MIDI: /dev/snd/seq: {0}")]
    Sequencer(io::Error),
}

pub(crate) const INSTALL_VIGEM: &str = "winget install ViGEm.ViGEmBus";
const WITHOUT_PADS: &str = "To see the input without virtual gamepads, add --print.";
