//! The engine's UDP and TCP ports, on the simulated network.

use std::io;
use std::net::{IpAddr, SocketAddr};
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use async_trait::async_trait;
use padlink_core::{DatagramSocket, Dialer, Listener, Stream};
use padlink_link::DEFAULT_PORT;
use padlink_link::wire::beacon;
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::sync::Mutex;
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};

use super::streams::{Segment, StreamEnd};
use super::{Inbox, SharedNetwork};
use crate::datagram::Datagram;
use crate::topology::HostId;
use crate::trace::{Recorder, TraceEvent};

/// The sockets of one process.
pub(crate) struct Sockets {
    pub(crate) udp: UdpSocket,
    pub(crate) beacons: UdpSocket,
    pub(crate) dialer: TcpDialer,
    pub(crate) listener: TcpListener,
}

impl Sockets {
    /// Binds the link and beacon ports of the recorder's host.
    pub(crate) fn bind(network: &SharedNetwork, recorder: Recorder) -> Self {
        let host = recorder.host;
        let (datagrams, arrivals) = unbounded_channel();
        let (calls, callers) = unbounded_channel();
        let (beacons, broadcasts) = unbounded_channel();
        network.lock().interface(host).inbox = Some(Inbox {
            sockets: [(DEFAULT_PORT, datagrams), (beacon::PORT, beacons)].into(),
            calls,
        });
        let udp = |port, arrivals| {
            let network = network.clone();
            let recorder = recorder.clone();
            UdpSocket { network, recorder, port, arrivals: Mutex::new(arrivals) }
        };
        Self {
            udp: udp(DEFAULT_PORT, arrivals),
            beacons: udp(beacon::PORT, broadcasts),
            dialer: TcpDialer { network: network.clone(), host },
            listener: TcpListener { network: network.clone(), callers: callers.into() },
        }
    }
}

pub(crate) struct UdpSocket {
    network: SharedNetwork,
    recorder: Recorder,
    port: u16,
    arrivals: Mutex<UnboundedReceiver<Datagram>>,
}

impl UdpSocket {
    /// Binds a port that the host has not used lately.
    pub(super) fn ephemeral(network: &SharedNetwork, recorder: Recorder) -> Self {
        let (sender, arrivals) = unbounded_channel();
        let mut locked = network.lock();
        let interface = locked.interface(recorder.host);
        interface.last_ephemeral_port += 1;
        let port = interface.last_ephemeral_port;
        if let Some(inbox) = &mut interface.inbox {
            inbox.sockets.retain(|_, socket| !socket.is_closed());
            inbox.sockets.insert(port, sender);
        }
        Self { network: network.clone(), recorder, port, arrivals: arrivals.into() }
    }

    /// The next datagram that is waiting, for a reader that is not async.
    pub(crate) fn try_receive(&self) -> Option<Datagram> {
        self.arrivals.try_lock().expect("a socket has one reader").try_recv().ok()
    }

    /// Which of the host's own addresses a datagram came to. A router has hidden the outside one.
    pub(crate) fn address_of(&self, datagram: &Datagram) -> Option<IpAddr> {
        let mut local_ips = self.network.lock().interface(self.recorder.host).local_ips();
        local_ips.find(|&ip| ip == datagram.to.ip())
    }
}

#[async_trait]
impl DatagramSocket for UdpSocket {
    fn send_to(&self, bytes: &[u8], to: SocketAddr) -> io::Result<()> {
        let source = self.network.lock().interface(self.recorder.host).preferred_ip();
        self.send_from(bytes, source, to)
    }

    fn send_from(&self, bytes: &[u8], source: IpAddr, to: SocketAddr) -> io::Result<()> {
        let network = &mut *self.network.lock();
        let interface = &mut network.interfaces[self.recorder.host.0];
        if interface.local_ips().all(|ip| ip != source) {
            return Err(io::ErrorKind::AddrNotAvailable.into());
        }
        let datagram = Datagram { from: (source, self.port).into(), to, bytes: bytes.into() };
        self.recorder.record(TraceEvent::Sent(datagram.clone()));
        let now = network.time.now();
        if let Some(from) = interface.outbound(now, &mut network.rng, datagram.from, to) {
            network.wake_radio(self.recorder.host);
            network.send(Datagram { from, ..datagram });
        }
        Ok(())
    }

    async fn receive_each(
        &self,
        deliver: &mut (dyn for<'a> FnMut(SocketAddr, &'a [u8]) + Send),
    ) -> io::Error {
        self.receive_each_at(&mut |from, _, bytes| deliver(from, bytes)).await
    }

    async fn receive_each_at(
        &self,
        deliver: &mut (dyn for<'a> FnMut(SocketAddr, Option<IpAddr>, &'a [u8]) + Send),
    ) -> io::Error {
        let mut arrivals = self.arrivals.lock().await;
        while let Some(datagram) = arrivals.recv().await {
            deliver(datagram.from, self.address_of(&datagram), &datagram.bytes);
        }
        io::ErrorKind::NetworkDown.into()
    }
}

pub(crate) struct TcpDialer {
    network: SharedNetwork,
    host: HostId,
}

#[async_trait]
impl Dialer for TcpDialer {
    async fn resolve(&self, host: &str, port: u16) -> io::Result<Vec<SocketAddr>> {
        self.network.lock().trace.push(Some(self.host), TraceEvent::LookedUp(host.to_owned()));
        let ip = self.network.lock().look_up(host).ok_or(io::ErrorKind::NotFound)?;
        Ok(vec![SocketAddr::new(ip, port)])
    }

    async fn dial(&self, address: SocketAddr) -> io::Result<Box<dyn Stream>> {
        self.network.lock().trace.push(Some(self.host), TraceEvent::Dialed(address));
        let from = self.network.lock().interface(self.host).preferred_ip();
        let end = self.network.lock().connect(from, address);
        let mut stream = TcpStream::new(&self.network, end);
        stream.end.incoming.recv().await.ok_or(io::ErrorKind::ConnectionRefused)?;
        Ok(stream)
    }
}

pub(crate) struct TcpListener {
    network: SharedNetwork,
    callers: Mutex<UnboundedReceiver<(StreamEnd, SocketAddr)>>,
}

#[async_trait]
impl Listener for TcpListener {
    async fn accept(&self) -> io::Result<(Box<dyn Stream>, SocketAddr)> {
        let caller = self.callers.lock().await.recv().await;
        let (end, from) = caller.ok_or(io::ErrorKind::NetworkDown)?;
        Ok((TcpStream::new(&self.network, end), from))
    }
}

/// As a kernel does, this resets the connections that were made but never accepted.
impl Drop for TcpListener {
    fn drop(&mut self) {
        while let Ok((end, _)) = self.callers.get_mut().try_recv() {
            drop(TcpStream::new(&self.network, end));
        }
    }
}

struct TcpStream {
    network: SharedNetwork,
    end: StreamEnd,
    unread: Vec<u8>,
}

impl TcpStream {
    fn new(network: &SharedNetwork, end: StreamEnd) -> Box<Self> {
        Box::new(Self { network: network.clone(), end, unread: Vec::new() })
    }

    fn write(&self, segment: Segment) {
        self.network.lock().write(self.end.outgoing, segment);
    }
}

impl AsyncRead for TcpStream {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        while self.unread.is_empty() {
            let Some(Segment::Data(bytes)) = ready!(self.end.incoming.poll_recv(context)) else {
                break;
            };
            self.unread = bytes;
        }
        let count = self.unread.len().min(buffer.remaining());
        buffer.put_slice(self.unread.drain(..count).as_slice());
        Poll::Ready(Ok(()))
    }
}

impl AsyncWrite for TcpStream {
    fn poll_write(
        self: Pin<&mut Self>,
        _: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        self.write(Segment::Data(bytes.into()));
        Poll::Ready(Ok(bytes.len()))
    }

    fn poll_flush(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn poll_shutdown(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.write(Segment::Close);
        Poll::Ready(Ok(()))
    }
}

impl Drop for TcpStream {
    fn drop(&mut self) {
        self.write(Segment::Close);
    }
}
