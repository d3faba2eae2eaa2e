//! The engine's internet ports, on the simulated network.

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use padlink_core::{Clock, DatagramSocket};
use padlink_link::internet::{
    Dht, DhtAddress, Internet, Item, LocalNetwork, RelayConnection, Relays,
};
use padlink_link::{DEFAULT_PORT, Identity, PublicKey};
use tokio::sync::mpsc::UnboundedReceiver;
use tokio::sync::{Mutex, oneshot};

use super::services::{RelayAddress, RelayJoin};
use super::sockets::UdpSocket;
use super::{RELAYS, STUN_PORT, STUN_SERVERS, SharedNetwork};
use crate::time::seconds;
use crate::topology::Service;
use crate::trace::{Recorder, TraceEvent};

/// TCP, TLS, the WebSocket upgrade and the relay's challenge.
const ROUND_TRIPS_TO_JOIN: u32 = 4;
/// What a lookup takes on a small test network.
const DHT_LOOKUP: Duration = seconds(2);

/// One process's access to STUN, the relays, the DHT and its router.
#[derive(Clone)]
pub(crate) struct InternetPorts {
    pub(crate) network: SharedNetwork,
    pub(crate) recorder: Recorder,
    pub(crate) clock: Arc<dyn Clock>,
}

impl InternetPorts {
    pub(crate) fn into_internet(self) -> Internet {
        Internet::new(Box::new(self.clone()))
            .with_stun(STUN_SERVERS.map(|(name, _)| (name.to_owned(), STUN_PORT)).into())
            .with_relays(Box::new(self.clone()), RELAYS.map(String::from).into())
            .with_dht(Box::new(self))
    }

    /// Records that `service` was contacted, and waits for `span`.
    async fn contact(&self, service: Service, span: Duration) {
        self.recorder.record(TraceEvent::Contacted(service));
        self.clock.sleep_until(self.clock.now() + span).await;
    }

    async fn look_up(&self) -> io::Result<()> {
        self.contact(Service::Dht, DHT_LOOKUP).await;
        let down = self.network.lock().services.down.contains(&Service::Dht);
        if down { Err(io::ErrorKind::TimedOut.into()) } else { Ok(()) }
    }
}

#[async_trait]
impl LocalNetwork for InternetPorts {
    fn addresses(&self) -> Vec<SocketAddr> {
        let mut network = self.network.lock();
        let interface = network.interface(self.recorder.host);
        [interface.ip]
            .into_iter()
            .chain(interface.ipv6)
            .map(|ip| (ip, DEFAULT_PORT).into())
            .collect()
    }

    fn open_socket(&self) -> io::Result<Arc<dyn DatagramSocket>> {
        Ok(Arc::new(UdpSocket::ephemeral(&self.network, self.recorder.clone())))
    }

    async fn map_port(&self, _: Duration) -> io::Result<SocketAddr> {
        let mut network = self.network.lock();
        let inside = network.address(self.recorder.host);
        let interface = network.interface(self.recorder.host);
        let router = interface.router.as_mut().filter(|_| interface.router_forwards);
        router.map(|router| router.forward(inside)).ok_or(io::ErrorKind::Unsupported.into())
    }
}

#[async_trait]
impl Relays for InternetPorts {
    async fn join(&self, name: &str, key: &Identity) -> io::Result<Arc<dyn RelayConnection>> {
        let relay =
            RELAYS.iter().position(|known| *known == name).expect("only known relays are dialled");
        let round_trip = self.network.lock().conditions.delay * 2;
        let delay = self.network.lock().services.relay_join_delay;
        self.contact(Service::Relay(relay), round_trip * ROUND_TRIPS_TO_JOIN + delay).await;
        let address = (relay, key.public_key());
        let joined = self.network.lock().join_relay(self.recorder.host, address);
        let RelayJoin { number: join, arrivals, notice } =
            joined.ok_or(io::ErrorKind::ConnectionRefused)?;
        Ok(Arc::new(RelayClient {
            network: self.network.clone(),
            address,
            join,
            arrivals: arrivals.into(),
            notice: notice.into(),
        }))
    }
}

#[async_trait]
impl Dht for InternetPorts {
    /// As with `mainline`, a put that has begun is finished even if its caller gives up.
    async fn put(&self, item: Item) -> io::Result<()> {
        self.network.lock().start_put(item, DHT_LOOKUP);
        self.look_up().await
    }

    async fn get(&self, slot: DhtAddress) -> io::Result<Option<Item>> {
        self.look_up().await?;
        Ok(self.network.lock().latest_item(slot))
    }
}

struct RelayClient {
    network: SharedNetwork,
    address: RelayAddress,
    join: u64,
    arrivals: Mutex<UnboundedReceiver<(PublicKey, Vec<u8>)>>,
    notice: Mutex<oneshot::Receiver<()>>,
}

#[async_trait]
impl RelayConnection for RelayClient {
    fn send_to(&self, datagram: &[u8], to: PublicKey) {
        self.network.lock().send_by_relay((self.address, self.join), to, datagram);
    }

    async fn receive_each(
        &self,
        deliver: &mut (dyn for<'a> FnMut(PublicKey, &'a [u8]) + Send),
    ) -> io::Error {
        let mut arrivals = self.arrivals.lock().await;
        while let Some((from, datagram)) = arrivals.recv().await {
            deliver(from, &datagram);
        }
        io::ErrorKind::ConnectionReset.into()
    }

    async fn until_rate_limited(&self) {
        if (&mut *self.notice.lock().await).await.is_err() {
            std::future::pending().await
        }
    }
}

impl Drop for RelayClient {
    fn drop(&mut self) {
        self.network.lock().leave_relay(self.address, self.join);
    }
}
