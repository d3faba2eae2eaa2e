//! The files of vhci-hcd, the kernel's USB/IP driver.

use std::os::fd::{AsRawFd, BorrowedFd};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use std::{fs, io, thread};

use crate::sysfs::children;

const DIRECTORY: &str = "/sys/devices/platform/vhci_hcd.0";
/// The kernel only repeats it in each transfer.
const DEVICE_ID: u32 = 0x0001_0001;
/// The state of a port that nothing is attached to.
const FREE: &str = "004";

/// One of the driver's USB 2 ports.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Port(pub(super) u32);

/// What a status file says of one port.
#[derive(Debug, PartialEq, Eq)]
struct Row {
    port: Port,
    is_free: bool,
    /// The name of its device under `/sys/bus/usb/devices`, or `0-0`.
    bus_id: String,
}

/// Loads the driver, unless it is there. Only root can.
pub(super) fn load() -> io::Result<()> {
    if Path::new(DIRECTORY).exists() {
        return Ok(());
    }
    let said = match Command::new("modprobe").arg("vhci-hcd").output() {
        Ok(_) if Path::new(DIRECTORY).exists() => return Ok(()),
        Ok(output) => String::from_utf8_lossy(&output.stderr).trim().to_owned(),
        Err(error) => format!("modprobe: {error}"),
    };
    Err(io::Error::other(format!(
        "the kernel's vhci-hcd module cannot be loaded ({said}). Ubuntu has it in \
         linux-modules-extra, and Fedora in kernel-modules-extra"
    )))
}

/// Plugs in the device that is served at the other end of `socket`. Only root can.
pub(super) fn attach(socket: BorrowedFd<'_>, speed: u8) -> io::Result<Port> {
    for Row { port, .. } in rows().into_iter().filter(|row| row.is_free) {
        let request = format!("{} {} {DEVICE_ID} {speed}", port.0, socket.as_raw_fd());
        match fs::write(Path::new(DIRECTORY).join("attach"), request) {
            Ok(()) => return Ok(port),
            // Another program has just taken that port.
            Err(error) if error.kind() == io::ErrorKind::ResourceBusy => {}
            Err(error) => return Err(io::Error::other(format!("{DIRECTORY}/attach: {error}"))),
        }
    }
    Err(io::Error::other(format!("all {} of vhci-hcd's ports are in use", rows().len())))
}

impl Port {
    pub(super) fn is_free(self) -> bool {
        self.row().is_none_or(|row| row.is_free)
    }

    /// Where sysfs has the port's device, once the kernel has given it an address.
    pub(super) fn device_directory(self) -> Option<PathBuf> {
        Path::new("/sys/bus/usb/devices").join(self.row()?.bus_id).canonicalize().ok()
    }

    fn row(self) -> Option<Row> {
        rows().into_iter().find(|row| row.port == self)
    }
}

/// Waits up to two seconds for the kernel, which removes a device in the background.
pub(super) fn wait_briefly_until(is_done: impl Fn() -> bool) {
    for _ in (0..200).take_while(|_| !is_done()) {
        thread::sleep(Duration::from_millis(10));
    }
}

/// Each controller has a status file of its own. The lowest port is first.
fn rows() -> Vec<Row> {
    let is_status = |path: &PathBuf| path.file_stem().is_some_and(|stem| stem == "status");
    let texts = children(Path::new(DIRECTORY)).filter(is_status).flat_map(fs::read_to_string);
    let mut rows = Vec::from_iter(texts.collect::<String>().lines().filter_map(parse_row));
    rows.sort_by_key(|row| row.port.0);
    rows
}

fn parse_row(line: &str) -> Option<Row> {
    let ["hs", port, state, .., bus_id] = Vec::from_iter(line.split_whitespace())[..] else {
        return None;
    };
    Some(Row { port: Port(port.parse().ok()?), is_free: state == FREE, bus_id: bus_id.into() })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_usb_2_ports_are_read() {
        let status = "hub port sta spd dev      sockfd local_busid\n\
                      hs  0000 006 002 00010001 000005 1-1\n\
                      hs  0010 004 000 00000000 000000 0-0\n\
                      ss  0015 004 000 00000000 000000 0-0\n";
        let row =
            |port, is_free, bus_id: &str| Row { port: Port(port), is_free, bus_id: bus_id.into() };
        let rows = Vec::from_iter(status.lines().filter_map(parse_row));
        assert_eq!(rows, [row(0, false, "1-1"), row(10, true, "0-0")]);
    }
}
