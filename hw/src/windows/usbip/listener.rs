//! Waits on loopback for the driver to dial one device, and for nobody else.

use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::time::Duration;

use padlink_usb::{Device, import};

use super::caller::require_the_kernel;
use super::export::Export;

/// The driver sends its request as soon as it has connected.
const REQUEST_TIMEOUT: Duration = Duration::from_secs(5);
/// As hex digits, the most that a bus id has room for.
const BUS_ID_BYTES: usize = 15;

pub(super) struct Listener {
    socket: TcpListener,
    pub(super) export: Export,
}

impl Listener {
    pub(super) fn bind() -> io::Result<Self> {
        let socket = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        socket.set_nonblocking(true)?;
        let mut secret = [0; BUS_ID_BYTES];
        getrandom::fill(&mut secret).map_err(|error| io::Error::other(error.to_string()))?;
        let export = Export { tcp_port: socket.local_addr()?.port(), bus_id: hex::encode(secret) };
        Ok(Self { socket, export })
    }

    /// The driver's connection, if it has dialled. That has imported `device`, and never blocks.
    pub(super) fn accept(&self, device: &Device) -> Option<TcpStream> {
        let (stream, _) = self.socket.accept().ok()?;
        let refuse =
            |cause: &_| tracing::warn!("refused a caller for a virtual USB device: {cause}");
        self.import(&stream, device).inspect_err(refuse).ok().map(|()| stream)
    }

    fn import(&self, mut stream: &TcpStream, device: &Device) -> io::Result<()> {
        require_the_kernel(stream)?;
        stream.set_nonblocking(false)?;
        stream.set_read_timeout(Some(REQUEST_TIMEOUT))?;
        stream.set_nodelay(true)?;
        let mut request = [0; import::REQUEST_BYTES];
        stream.read_exact(&mut request)?;
        let reply =
            import::answer(&request, &self.export.bus_id, device).map_err(io::Error::other)?;
        stream.write_all(&reply)?;
        stream.set_nonblocking(true)
    }
}
