//! The jobs that use the internet ports: port mapping, extra sockets, relays and the DHT.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use padlink_core::{Clock, Entropy};

use super::{first, within};
use crate::actions::{DhtPut, InternetJob, Reply, TransportJob, TransportKind};
use crate::internet::{DhtAddress, Internet, Item, Mailbox, PortLease, RelayConnection};
use crate::limits::{DHT_TIMEOUT, MAPPING_TIMEOUT, RELAY_TIMEOUT};
use crate::node::core::Core;
use crate::route::{Route, TransportId};
use crate::trust::Identity;

#[derive(Clone, Copy)]
pub(super) struct InternetIo<'a> {
    pub(super) core: &'a Core,
    pub(super) ports: &'a Internet,
    pub(super) identity: &'a Identity,
    pub(super) clock: &'a dyn Clock,
    pub(super) entropy: &'a dyn Entropy,
}

impl InternetIo<'_> {
    pub(super) async fn run(self, job: InternetJob) {
        match job {
            InternetJob::ListAddresses(reply) => {
                reply.send(Ok(self.ports.local_network.addresses()))
            }
            InternetJob::MapPort(lease, reply) => reply.send_result_of(self.map_port(lease)).await,
            InternetJob::DhtGet(mailbox, reply) => {
                reply.send_result_of(self.read_record(&mailbox)).await
            }
            InternetJob::DhtPut(put, reply) => reply.send_result_of(self.write_record(&put)).await,
            InternetJob::OpenTransport(TransportJob { id, kind, opened, closed }) => match kind {
                TransportKind::Socket => closed.send_result_of(self.serve_socket(id, opened)).await,
                TransportKind::Relay { name, key } => {
                    closed.send_result_of(self.serve_relay(id, &name, &key, opened)).await
                }
            },
        }
    }

    pub(super) async fn map_port(self, lease: Duration) -> io::Result<PortLease> {
        let mapped =
            within(self.clock, MAPPING_TIMEOUT, self.ports.local_network.lease_port(lease)).await;
        tracing::debug!(?mapped, "the router was asked to forward a port");
        mapped
    }

    pub(super) async fn join_relay(
        self,
        name: &str,
        key: &Identity,
    ) -> io::Result<Arc<dyn RelayConnection>> {
        let (relays, _) = self.ports.relays.as_ref().ok_or(io::ErrorKind::Unsupported)?;
        let joined = within(self.clock, RELAY_TIMEOUT, relays.join(name, key)).await;
        joined.inspect_err(|error| tracing::debug!(relay = name, %error, "a relay was not joined"))
    }

    pub(super) async fn dht_get(self, address: DhtAddress) -> io::Result<Option<Item>> {
        let dht = self.ports.dht.as_ref().ok_or(io::ErrorKind::Unsupported)?;
        let item = within(self.clock, DHT_TIMEOUT, dht.get(address)).await;
        item.inspect_err(|error| tracing::debug!(%error, "the DHT was not read"))
    }

    async fn read_record(self, mailbox: &Mailbox) -> io::Result<Option<Vec<u8>>> {
        let item = self.dht_get(mailbox.address).await?;
        Ok(item.and_then(|item| mailbox.open(item.sequence, &item.value)))
    }

    async fn write_record(self, put: &DhtPut) -> io::Result<()> {
        let dht = self.ports.dht.as_ref().ok_or(io::ErrorKind::Unsupported)?;
        let signer = put.signer.as_ref().unwrap_or(self.identity);
        let item = put.mailbox.seal(signer, put.sequence, &put.record, self.entropy);
        let stored = within(self.clock, DHT_TIMEOUT, dht.put(item)).await;
        stored.inspect_err(|error| tracing::debug!(%error, "a record was not stored in the DHT"))
    }

    /// Opens a socket, and receives from it until it fails. Dropping `opened` reports a failure.
    async fn serve_socket(self, id: TransportId, opened: Reply<()>) -> io::Result<()> {
        let socket = self.ports.local_network.open_socket()?;
        self.core.update_part(|parts| {
            parts.add_socket(id, &socket);
            opened.send(Ok(()));
        });
        let mut deliver =
            |from, datagram: &[u8]| self.core.handle_datagram(Route::Udp(id, from), datagram);
        Err(socket.receive_each(&mut deliver).await)
    }

    /// Joins a relay, and receives from it until the connection ends.
    async fn serve_relay(
        self,
        id: TransportId,
        name: &str,
        key: &Identity,
        opened: Reply<()>,
    ) -> io::Result<()> {
        let connection = self.join_relay(name, key).await?;
        self.core.update_part(|parts| {
            parts.add_relay(id, &connection);
            opened.send(Ok(()));
        });
        let mut deliver =
            |from, datagram: &[u8]| self.core.handle_datagram(Route::Relay(id, from), datagram);
        let heed_rate_limit = async {
            connection.until_rate_limited().await;
            self.core.update_part(|parts| parts.handle_rate_limit(id, name));
            std::future::pending().await
        };
        let error = first(connection.receive_each(&mut deliver), heed_rate_limit).await;
        tracing::debug!(relay = name, %error, "a relay connection ended");
        Err(error)
    }
}
