//! Chooses a virtual DualSense's Bluetooth address.
//!
//! The kernel's driver refuses a pad whose address another one has.

use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixDatagram};
use std::path::{Path, PathBuf};
use std::{fs, io};

use padlink_link::ports::Player;
use padlink_link::reports::dualsense::Address;

use crate::sysfs::children;

/// An address that no other padlink will take while this lasts.
pub(in crate::linux) struct AddressLock {
    pub(in crate::linux) address: Address,
    /// A new device takes a moment to show in sysfs. An abstract socket's name is taken at once,
    /// needs no file that all users can write, and goes with its process.
    _name: UnixDatagram,
}

/// What sysfs says about a HID device.
pub(super) struct SysfsDevice {
    pub(super) directory: PathBuf,
    pub(super) driver: Option<String>,
}

impl AddressLock {
    /// It is the same at every start, unless another padlink on this computer has that player too.
    pub(in crate::linux) fn first_free(player: Player) -> io::Result<Self> {
        for rival in 0..=u8::MAX {
            let address = Address::of_virtual_pad(player, rival);
            let name = SocketAddr::from_abstract_name(format!("padlink/{address}"))?;
            match UnixDatagram::bind_addr(&name) {
                // A padlink in a container has names of its own, but the same devices.
                Ok(name) if SysfsDevice::with_address(address).is_none() => {
                    return Ok(Self { address, _name: name });
                }
                Err(error) if error.kind() != io::ErrorKind::AddrInUse => return Err(error),
                _ => {}
            }
        }
        Err(io::Error::other(format!("256 padlinks on this computer have a {player} already")))
    }

    pub(in crate::linux) fn is_shown_by_a_device(&self) -> bool {
        SysfsDevice::with_address(self.address).is_some()
    }
}

impl SysfsDevice {
    /// The device that has this address, once a driver has made its input devices.
    ///
    /// It must not read a `uevent` file. Some kernels lock the device for that, and a driver that is
    /// probing holds that lock while it waits for this very thread to answer.
    pub(super) fn with_address(address: Address) -> Option<Self> {
        let uniq = format!("{address}\n");
        let has_address =
            |input: PathBuf| fs::read_to_string(input.join("uniq")).is_ok_and(|it| it == uniq);
        let directory = children(Path::new("/sys/bus/hid/devices"))
            .find(|device| children(&device.join("input")).any(has_address))?;
        let driver = directory.join("driver").read_link().ok();
        let driver = driver.and_then(|link| Some(link.file_name()?.to_str()?.to_owned()));
        Some(Self { directory, driver })
    }
}
