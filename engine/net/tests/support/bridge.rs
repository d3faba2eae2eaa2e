//! The whole input path of two nodes, run on the caller's thread.

use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use anyhow::{Result, bail};
use async_trait::async_trait;
use padlink_core::{Clock, DatagramSocket, Instant};
use padlink_link::ports::{DeviceHub, DeviceKey};
use padlink_link::wire::input::InputState;
use padlink_link::{Fingerprint, Node};
use padlink_net::SystemClock;
use parking_lot::Mutex;
use tokio::sync::Notify;

use super::{PadCallback, Parts, busy_dualsense, plug};

/// Two nodes that linked over loopback and were then left unpolled, so that no timer runs.
/// Datagrams are carried from one to the other by hand.
pub struct Bridge {
    owner: Node,
    consumer: Node,
    pad: DeviceKey,
    from: SocketAddr,
    outbox: Arc<Outbox>,
    clock: Arc<HurriedClock>,
    shown: Arc<AtomicU64>,
}

impl Bridge {
    pub fn new() -> Result<Self> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let bind = || Parts::bind(&runtime, Ipv4Addr::LOCALHOST.into());
        let mut owner = bind()?;
        let mut consumer = bind()?;
        owner.pair_with(&mut consumer);
        let from = owner.address;
        let clock = Arc::new(HurriedClock::default());
        let outbox = Arc::new(Outbox { socket: owner.sockets.datagrams, held: Mutex::new(None) });
        owner.sockets.datagrams = outbox.clone();
        owner.clock = clock.clone();
        consumer.clock = clock.clone();
        let shown = Arc::new(AtomicU64::new(0));
        let linked = Arc::new(Notify::new());
        let count = shown.clone();
        let first = linked.clone();
        consumer.pads = Box::new(PadCallback(move |state: &InputState| {
            if state.gyro.is_some() && count.fetch_add(1, Relaxed) == 0 {
                first.notify_one();
            }
        }));

        let owner = owner.assemble();
        let consumer = consumer.assemble();
        let pad = plug(&owner, "pad")?;
        owner.input(pad, &busy_dualsense(0));
        consumer.connect(from.into());
        runtime.block_on(async {
            tokio::select! {
                () = linked.notified() => Ok(()),
                ended = owner.run() => bail!("the owner ended: {ended:?}"),
                ended = consumer.run() => bail!("the consumer ended: {ended:?}"),
                () = tokio::time::sleep(Duration::from_secs(30)) => bail!("no link came up"),
            }
        })?;
        *outbox.held.lock() = Some(Vec::new());
        Ok(Self { owner, consumer, pad, from, outbox, clock, shown })
    }

    /// Takes `state` from the owner's pad to the consumer's, a millisecond after the last.
    pub fn carry(&self, state: &InputState) {
        self.clock.skipped_ms.fetch_add(1, Relaxed);
        self.owner.input(self.pad, state);
        if let Some(datagram) = &*self.outbox.held.lock() {
            self.consumer.handle_datagram(self.from, datagram);
        }
    }

    /// The consumer's node, with its owner's key.
    #[allow(dead_code, reason = "the benchmark has no use for it")]
    pub fn consumer(&self) -> (&Node, Fingerprint) {
        (&self.consumer, self.owner.fingerprint())
    }

    /// How many states the consumer's virtual pad has been given.
    pub fn shown(&self) -> u64 {
        self.shown.load(Relaxed)
    }
}

/// A socket that, once it has somewhere to hold a datagram, holds the latest and sends nothing.
struct Outbox {
    socket: Arc<dyn DatagramSocket>,
    held: Mutex<Option<Vec<u8>>>,
}

#[async_trait]
impl DatagramSocket for Outbox {
    fn send_to(&self, datagram: &[u8], to: SocketAddr) -> io::Result<()> {
        let Some(held) = &mut *self.held.lock() else { return self.socket.send_to(datagram, to) };
        datagram.clone_into(held);
        Ok(())
    }

    async fn receive_each(
        &self,
        deliver: &mut (dyn for<'a> FnMut(SocketAddr, &'a [u8]) + Send),
    ) -> io::Error {
        self.socket.receive_each(deliver).await
    }
}

/// The system's clock, less the waits between reports.
#[derive(Default)]
struct HurriedClock {
    skipped_ms: AtomicU64,
}

#[async_trait]
impl Clock for HurriedClock {
    fn now(&self) -> Instant {
        SystemClock.now() + Duration::from_millis(self.skipped_ms.load(Relaxed))
    }

    fn unix_time(&self) -> Duration {
        SystemClock.unix_time()
    }

    async fn sleep_until(&self, deadline: Instant) {
        SystemClock.sleep_until(SystemClock.now() + (deadline - self.now())).await;
    }
}
