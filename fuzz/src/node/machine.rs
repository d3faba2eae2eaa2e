//! The world around the node, in memory: a clock that moves when told to, a network and a store.

use std::future::pending;
use std::io;
use std::net::SocketAddr;
use std::time::Duration;

use async_trait::async_trait;
use padlink_core::{Clock, DatagramSocket, Dialer, Instant, Listener, Stream};
use padlink_link::{Pairings, TrustStore};
use parking_lot::Mutex;
use tokio::io::{DuplexStream, duplex};
use tokio::sync::{mpsc, oneshot};

/// Sleeps in a row that may be over before they begin. Honest work needs two or three.
const MAX_OVERDUE_SLEEPS: u32 = 32;

/// A datagram or a connection, with the address of the peer.
pub(super) type Addressed<T> = (SocketAddr, T);

#[derive(Default)]
pub(super) struct ManualClock(Mutex<Time>);

#[derive(Default)]
struct Time {
    now: Instant,
    sleepers: Vec<(Instant, oneshot::Sender<()>)>,
    overdue_sleeps: u32,
}

impl ManualClock {
    pub(super) fn next_alarm(&self) -> Instant {
        let sleepers = &mut self.0.lock().sleepers;
        sleepers.retain(|(_, sleeper)| !sleeper.is_closed());
        sleepers.iter().map(|&(alarm, _)| alarm).min().unwrap_or(Instant::NEVER)
    }

    pub(super) fn set(&self, now: Instant) {
        let mut time = self.0.lock();
        time.now = now;
        time.sleepers.retain(|&(alarm, _)| alarm > now);
    }
}

#[async_trait]
impl Clock for ManualClock {
    fn now(&self) -> Instant {
        self.0.lock().now
    }

    fn unix_time(&self) -> Duration {
        self.now() - Instant::default()
    }

    async fn sleep_until(&self, deadline: Instant) {
        let (sleeper, woken) = oneshot::channel();
        {
            let mut time = self.0.lock();
            if deadline <= time.now {
                time.overdue_sleeps += 1;
                return assert!(time.overdue_sleeps < MAX_OVERDUE_SLEEPS, "a timer spins");
            }
            time.overdue_sleeps = 0;
            time.sleepers.push((deadline, sleeper));
        }
        // Dropping the sender is what wakes it.
        woken.await.ok();
    }
}

/// The far ends of the node's network ports.
pub(super) struct Network {
    pub(super) datagrams_in: mpsc::UnboundedSender<Addressed<Vec<u8>>>,
    pub(super) datagrams_out: mpsc::UnboundedReceiver<Addressed<Vec<u8>>>,
    pub(super) calls_in: mpsc::UnboundedSender<Addressed<DuplexStream>>,
    pub(super) calls_out: mpsc::UnboundedReceiver<Addressed<DuplexStream>>,
}

impl Network {
    pub(super) fn new() -> (Self, impl DatagramSocket, impl Dialer, impl Listener) {
        let (datagrams_in, arriving) = mpsc::unbounded_channel();
        let (leaving, datagrams_out) = mpsc::unbounded_channel();
        let (calls_in, callers) = mpsc::unbounded_channel();
        let (dialled, calls_out) = mpsc::unbounded_channel();
        (
            Self { datagrams_in, datagrams_out, calls_in, calls_out },
            Socket { arriving: arriving.into(), leaving },
            Outgoing(dialled),
            Incoming(callers.into()),
        )
    }
}

/// Both ends of a connection, with room for the longest message.
pub(super) fn connection() -> (DuplexStream, DuplexStream) {
    duplex(1 << 17)
}

type Queue<T> = tokio::sync::Mutex<mpsc::UnboundedReceiver<Addressed<T>>>;

struct Socket {
    arriving: Queue<Vec<u8>>,
    leaving: mpsc::UnboundedSender<Addressed<Vec<u8>>>,
}

#[async_trait]
impl DatagramSocket for Socket {
    fn send_to(&self, datagram: &[u8], to: SocketAddr) -> io::Result<()> {
        self.leaving.send((to, datagram.to_vec())).map_err(io::Error::other)
    }

    async fn receive_each(
        &self,
        deliver: &mut (dyn for<'a> FnMut(SocketAddr, &'a [u8]) + Send),
    ) -> io::Error {
        let mut arriving = self.arriving.lock().await;
        while let Some((from, datagram)) = arriving.recv().await {
            deliver(from, &datagram);
        }
        io::ErrorKind::NetworkDown.into()
    }
}

struct Outgoing(mpsc::UnboundedSender<Addressed<DuplexStream>>);

#[async_trait]
impl Dialer for Outgoing {
    async fn resolve(&self, host: &str, port: u16) -> io::Result<Vec<SocketAddr>> {
        Ok(vec![SocketAddr::new(host.parse().map_err(io::Error::other)?, port)])
    }

    async fn dial(&self, address: SocketAddr) -> io::Result<Box<dyn Stream>> {
        let (near, far) = connection();
        self.0.send((address, far)).map_err(io::Error::other)?;
        Ok(Box::new(near))
    }
}

struct Incoming(Queue<DuplexStream>);

#[async_trait]
impl Listener for Incoming {
    async fn accept(&self) -> io::Result<(Box<dyn Stream>, SocketAddr)> {
        match self.0.lock().await.recv().await {
            Some((from, stream)) => Ok((Box::new(stream), from)),
            None => pending().await,
        }
    }
}

/// Keeps nothing, but sees that what it is given makes sense.
pub(super) struct Store;

#[async_trait]
impl TrustStore for Store {
    async fn save(&self, pairings: &Pairings) -> io::Result<()> {
        let mut owners = pairings.seats.iter().map(|seat| seat.peer);
        assert!(owners.all(|peer| pairings.peers.contains_key(&peer)), "a stranger has a seat");
        Ok(())
    }
}
