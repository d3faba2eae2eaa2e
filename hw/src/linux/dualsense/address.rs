//! A virtual DualSense's Bluetooth address, which is its serial number to games.
//!
//! The kernel's driver refuses a pad whose address another one has.

use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixDatagram};
use std::path::PathBuf;
use std::{fmt, fs, io};

use padlink_link::ports::Player;

/// Locally administered, so no real pad has it. An owner never shares a pad that does.
const PREFIX: [u8; 3] = [0x72, 0x70, 0x6c];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Address(pub(super) [u8; 6]);

/// An address that no other padlink will take while this lasts.
pub(super) struct AddressLock {
    pub(super) address: Address,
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
    /// The address ends in the player's number. The byte before is 0, unless another padlink on
    /// this computer has that player too.
    pub(super) fn first_free(player: Player) -> io::Result<Self> {
        let [first, second, third] = PREFIX;
        for rival in 0..=u8::MAX {
            let address = Address([first, second, third, 0, rival, player.number()]);
            let name = SocketAddr::from_abstract_name(format!("padlink/{address}"))?;
            match UnixDatagram::bind_addr(&name) {
                // A padlink in a container has names of its own, but the same devices.
                Ok(name) if address.sysfs_device().is_none() => {
                    return Ok(Self { address, _name: name });
                }
                Err(error) if error.kind() != io::ErrorKind::AddrInUse => return Err(error),
                _ => {}
            }
        }
        Err(io::Error::other(format!("256 padlinks on this computer have a {player} already")))
    }
}

impl Address {
    /// The device that has this address, if there is one.
    pub(super) fn sysfs_device(self) -> Option<SysfsDevice> {
        let uniq = self.to_string();
        fs::read_dir("/sys/bus/hid/devices").ok()?.flatten().find_map(|entry| {
            let properties = fs::read_to_string(entry.path().join("uevent")).ok()?;
            let property = |key| properties.lines().find_map(|line| line.strip_prefix(key));
            let driver = property("DRIVER=").map(str::to_owned);
            (property("HID_UNIQ=")? == uniq)
                .then(|| SysfsDevice { directory: entry.path(), driver })
        })
    }
}

impl fmt::Display for Address {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0.map(|byte| format!("{byte:02x}")).join(":"))
    }
}
