//! What padlink takes for a real DualSense on a cable. The test serves it over USB/IP.

use std::fs;
use std::io::{Read, Write};
use std::net::Shutdown;
use std::os::fd::AsRawFd;
use std::os::unix::net::UnixStream;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::Duration;

use padlink_core::Instant;
use padlink_link::reports::dualsense::Address;
use padlink_link::wire::device_list::DeviceInfo;
use padlink_usb::{Attachment, Device, Feedback};

use crate::user::shell;

const VHCI: &str = "/sys/devices/platform/vhci_hcd.0";
/// Its clock runs this many times too slowly. So its reports leave an emulated machine time for
/// other work, and its sound card does not run dry whenever that machine hesitates.
const SLOWDOWN: u32 = 10;

/// Dropping it unplugs it.
pub struct WiredDualSense {
    pub address: String,
    /// All that it is told to play.
    pub feedback: Receiver<Feedback>,
    cable: UnixStream,
}

impl WiredDualSense {
    pub fn plug(number: u8) -> Self {
        let address = Address([0xa0, 0xab, 0x51, 0, 0, number]);
        let device = Device::dualsense(&DeviceInfo::default(), address, true, Instant::default());
        let (kernel_end, cable) = UnixStream::pair().unwrap();
        shell("modprobe vhci-hcd");
        let speed = device.speed() as u8;
        let request = format!("{} {} 65537 {speed}", free_port(), kernel_end.as_raw_fd());
        fs::write(format!("{VHCI}/attach"), request).unwrap();

        let (sender, feedback) = channel();
        let stream = cable.try_clone().unwrap();
        std::thread::spawn(move || serve(Attachment::new(device), stream, &sender));
        Self { address: address.to_string(), feedback, cable }
    }
}

impl Drop for WiredDualSense {
    fn drop(&mut self) {
        self.cable.shutdown(Shutdown::Both).ok();
    }
}

fn free_port() -> u32 {
    let status = fs::read_to_string(format!("{VHCI}/status")).unwrap();
    let mut rows = status.lines().map(|row| Vec::from_iter(row.split_whitespace()));
    let free = rows.find(|row| row[0] == "hs" && row[2] == "004").unwrap();
    free[1].parse().unwrap()
}

/// Returns when the cable is pulled.
fn serve(mut pad: Attachment, mut stream: UnixStream, feedback: &Sender<Feedback>) {
    let started = std::time::Instant::now();
    let now = || Instant::default() + started.elapsed() / SLOWDOWN;
    let mut buffer = vec![0; 1 << 16];
    loop {
        let wait = (pad.deadline() - now()).clamp(Duration::from_micros(1), Duration::from_secs(1));
        stream.set_read_timeout(Some(wait * SLOWDOWN)).unwrap();
        match stream.read(&mut buffer) {
            Ok(0) => return,
            Ok(count) => pad.receive(now(), &buffer[..count]).unwrap(),
            Err(_) => {}
        }
        pad.tick(now());
        if stream.write_all(pad.unsent()).is_err() {
            return;
        }
        pad.mark_sent(pad.unsent().len());
        while let Some(next) = pad.next_feedback() {
            feedback.send(next).ok();
        }
    }
}
