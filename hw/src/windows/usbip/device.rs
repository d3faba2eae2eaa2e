//! One attached device.

use std::io::ErrorKind;
use std::net::TcpStream;
use std::num::NonZeroU16;
use std::os::windows::io::{AsSocket, BorrowedSocket};
use std::sync::{Arc, Weak};
use std::thread;
use std::time::{Duration, Instant};

use padlink_link::ports::{PadFeedback, Player};
use padlink_link::reports::dualsense::Address;
use padlink_link::wire::device_list::DeviceInfo;
use padlink_link::wire::input::InputState;
use parking_lot::Mutex;

use super::export::Record;
use super::listener::Listener;
use super::program::{CHECK_INTERVAL, Run, Usbip, explain, records_directory};
use crate::device_thread::Device;
use crate::usb::{Server, UsbModel};
use crate::{Error, Usb};

/// How long Windows gets to give a new Xbox pad its XInput index. A fifth pad gets none.
const INDEX_TIMEOUT: Duration = Duration::from_secs(3);

/// The Xbox pads of this process.
static XBOX_PADS: Mutex<Vec<Weak<UsbDevice>>> = Mutex::new(Vec::new());

/// Dropping it detaches it.
pub(in crate::windows) struct UsbDevice {
    server: Server<TcpStream>,
    /// After the server, since the driver's retries begin only when the socket closes.
    lease: Mutex<Lease>,
    /// `None` for a keyboard or a mouse.
    model: Option<UsbModel>,
    attached_at: Instant,
}

/// What the driver has been told. Dropping it ends any retries.
struct Lease {
    usbip: Usbip,
    record: Record,
    /// Until it has said which port the device is on.
    attaching: Option<Run>,
    hub_port: Option<NonZeroU16>,
}

impl UsbDevice {
    pub(in crate::windows) fn attach(
        usb: &Usb,
        device: padlink_usb::Device,
    ) -> Result<Self, Error> {
        let usbip = usb.driver().ok_or(Error::UsbipMissing)?.clone();
        let cannot = |what: &str, error| Error::Usb(format!("cannot {what}: {error}"));
        let listener = Listener::bind().map_err(|error| cannot("listen on loopback", error))?;
        let record = Record::create(&records_directory(), listener.export.clone())
            .map_err(|error| cannot("write in the temporary folder", error))?;
        let attaching = Some(usbip.attach(&record.export).map_err(explain)?);
        let mut lease = Lease { usbip, record, attaching, hub_port: None };
        let stream = loop {
            if let Some(stream) = listener.accept(&device) {
                break stream;
            }
            lease.poll()?;
            if lease.attaching.is_none() {
                return Err(Error::Usb("usbip.exe ended, but the driver never dialled".into()));
            }
            thread::sleep(CHECK_INTERVAL);
        };
        let server = Server::new(stream, device);
        Ok(Self { lease: lease.into(), server, model: None, attached_at: Instant::now() })
    }

    pub(in crate::windows) fn pad(
        usb: &Usb,
        model: UsbModel,
        player: Player,
        source: &DeviceInfo,
    ) -> Result<Arc<Self>, Error> {
        let device = model.device(source, Address::of_virtual_pad(player, 0), usb.options);
        let mut pad = Self::attach(usb, device)?;
        pad.model = Some(model);
        let pad = Arc::new(pad);
        // Windows makes no pointer of a DualSense's touchpad.
        pad.server.allow_touch(true);
        if model == UsbModel::Xbox360 {
            let mut pads = XBOX_PADS.lock();
            pads.retain(|pad| pad.strong_count() > 0);
            pads.push(Arc::downgrade(&pad));
        }
        Ok(pad)
    }

    /// A port that the driver has let go may be another program's by now.
    fn forget_port_if_detached(&self) {
        let is_attached = match self.server.stream().peek(&mut [0]) {
            Ok(count) => count > 0,
            Err(error) => error.kind() == ErrorKind::WouldBlock,
        };
        if !is_attached {
            self.lease.lock().hub_port = None;
        }
    }

    fn awaits_xinput_index(&self) -> bool {
        self.model == Some(UsbModel::Xbox360)
            && self.server.ring_light().is_none()
            && self.attached_at.elapsed() < INDEX_TIMEOUT
    }
}

/// Whether one of this process's USB pads has that XInput index. Windows tells a pad its own by
/// lighting its ring, so this waits for any pad that has just been attached.
pub(in crate::windows) fn has_xinput_index(user_index: u32) -> bool {
    let pads = || Vec::from_iter(XBOX_PADS.lock().iter().filter_map(Weak::upgrade));
    while pads().iter().any(|pad| pad.awaits_xinput_index()) {
        thread::sleep(CHECK_INTERVAL);
    }
    pads().iter().any(|pad| pad.server.ring_light().map(u32::from) == Some(user_index))
}

impl Device for UsbDevice {
    fn show(&self, state: &InputState) -> Result<(), Error> {
        // A broken stream is left for `serve` to find, which must hear of it first.
        self.server.show(state).or(Ok(()))
    }

    fn shows_motion(&self) -> bool {
        self.model == Some(UsbModel::DualSense)
    }

    fn has_appeared(&self) -> bool {
        self.server.is_configured() && !self.awaits_xinput_index()
    }

    fn serve(&self, feedback: &dyn PadFeedback) -> Result<Option<Duration>, Error> {
        self.lease.lock().poll()?;
        self.server.serve(feedback).inspect_err(|_| self.forget_port_if_detached())
    }
}

impl AsSocket for UsbDevice {
    fn as_socket(&self) -> BorrowedSocket<'_> {
        self.server.stream().as_socket()
    }
}

impl Lease {
    fn poll(&mut self) -> Result<(), Error> {
        let Some(outcome) = self.attaching.as_mut().and_then(|run| run.poll().transpose()) else {
            return Ok(());
        };
        self.attaching = None;
        self.hub_port =
            outcome.map_err(explain)?.split_whitespace().next().and_then(|it| it.parse().ok());
        Ok(())
    }

    fn detach(&mut self) {
        while self.poll().is_ok() && self.attaching.is_some() {
            thread::sleep(CHECK_INTERVAL);
        }
        if let Some(hub_port) = self.hub_port.take() {
            self.usbip.detach(hub_port);
        }
    }
}

impl Drop for UsbDevice {
    fn drop(&mut self) {
        self.lease.get_mut().detach();
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.usbip.end_retries(&self.record.export);
    }
}
