//! Connections to iroh relays.

use std::io;
use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use futures_util::StreamExt;
use iroh_base::{EndpointId, SecretKey};
use iroh_dns::dns::DnsResolver;
use iroh_relay::MAX_PACKET_SIZE;
use iroh_relay::client::{ClientBuilder, ClientSink, ClientStream};
use iroh_relay::protos::relay::{ClientToRelayMsg, RelayToClientMsg, Status};
use iroh_relay::tls::{CaTlsConfig, default_provider};
use padlink_core::sync::Mutex;
use padlink_link::internet::{RelayConnection, Relays};
use padlink_link::{Identity, PublicKey};
use rustls::RootCertStore;
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use tokio::sync::Notify;
use url::Url;

use super::outbox::Outbox;
use super::root_cause;
use crate::resolve::{is_loopback_host, loopback_only_error};

const PING_INTERVAL: Duration = Duration::from_secs(2);
/// The relay counts as gone after this long: two pings, and a second to answer the later one.
const IDLE_TIMEOUT: Duration = Duration::from_secs(5);
/// `iroh-relay` ends the connection on a larger datagram. Its limit counts the frame's header too.
const MAX_DATAGRAM_BYTES: usize = MAX_PACKET_SIZE - 64;

/// Certificate authorities.
#[derive(Clone, Debug, Default)]
pub struct Authorities(Vec<CertificateDer<'static>>);

impl Authorities {
    /// The certificates in a PEM file, of which there must be at least one.
    pub fn from_pem(pem: &[u8]) -> io::Result<Self> {
        let invalid = |why: &str| io::Error::new(io::ErrorKind::InvalidData, why);
        let found = CertificateDer::pem_slice_iter(pem).collect::<Result<Vec<_>, _>>();
        let found = found.map_err(|_| invalid("its PEM text is damaged"))?;
        match RootCertStore::empty().add_parsable_certificates(found.iter().cloned()) {
            (_, 1..) => Err(invalid("a certificate in it is damaged")),
            (0, _) => Err(invalid("it has no -----BEGIN CERTIFICATE----- section")),
            _ => Ok(Self(found)),
        }
    }
}

/// Text that is not a valid name for a relay.
#[derive(Debug, thiserror::Error)]
#[error("{0:?} is neither a host name nor an http:// or https:// URL")]
pub struct RelayNameError(String);

/// Checks that `name` is a host name or an HTTP(S) URL. Nothing is looked up.
pub fn check_relay_name(name: &str) -> Result<(), RelayNameError> {
    relay_url(name).map(drop)
}

fn relay_url(name: &str) -> Result<Url, RelayNameError> {
    let scheme = if name.contains(":/") { "" } else { "https://" };
    let url = Url::parse(&format!("{scheme}{name}")).ok();
    url.filter(|url| matches!(url.scheme(), "http" | "https") && !name.contains([' ', ',', ';']))
        .ok_or_else(|| RelayNameError(name.to_owned()))
}

pub(super) struct IrohRelays {
    bound: IpAddr,
    authorities: Authorities,
}

impl IrohRelays {
    pub(super) fn new(bound: IpAddr, authorities: Authorities) -> Self {
        Self { bound, authorities }
    }
}

#[async_trait]
impl Relays for IrohRelays {
    async fn join(&self, name: &str, key: &Identity) -> io::Result<Arc<dyn RelayConnection>> {
        let url = relay_url(name).map_err(io::Error::other)?;
        // `iroh-relay` cannot bind its socket to an address. So when we are bound to loopback, only
        // relays on loopback are allowed, and no name server is asked.
        let loopback_only = self.bound.is_loopback();
        if loopback_only && !url.host_str().is_some_and(is_loopback_host) {
            return Err(loopback_only_error());
        }
        // Built for each connection, since the name servers change with the network.
        let resolver = tokio::task::spawn_blocking(move || {
            let builder = DnsResolver::builder().disable_fallback();
            if loopback_only { builder.build() } else { builder.with_system_defaults().build() }
        });
        let trusted = CaTlsConfig::embedded().with_extra_roots(self.authorities.0.clone());
        let key = SecretKey::from_bytes(key.seed().expose());
        let client = ClientBuilder::new(url, key, resolver.await?)
            .tls_client_config(trusted.client_config(default_provider())?);
        let (stream, sink) = client.connect().await.map_err(root_cause)?.split();
        let stream = stream.into();
        let outbox = Outbox::new(sink);
        Ok(Arc::new(Connection {
            stream,
            outbox,
            last_destination: Mutex::default(),
            rate_limited: Notify::new(),
        }))
    }
}

struct Connection {
    stream: tokio::sync::Mutex<ClientStream>,
    outbox: Outbox<ClientSink, ClientToRelayMsg>,
    /// The last destination, cached because validating a key costs more than sealing a datagram.
    last_destination: Mutex<Option<EndpointId>>,
    rate_limited: Notify,
}

impl Connection {
    fn endpoint_id(&self, key: PublicKey) -> Option<EndpointId> {
        let mut last = self.last_destination.lock();
        let known = last.filter(|last| *last.as_bytes() == key.0);
        *last = known.or_else(|| EndpointId::from_bytes(&key.0).ok());
        *last
    }

    async fn keep_reading(
        &self,
        deliver: &mut (dyn for<'a> FnMut(PublicKey, &'a [u8]) + Send),
    ) -> io::Error {
        let mut stream = self.stream.lock().await;
        loop {
            let message = match tokio::time::timeout(IDLE_TIMEOUT, stream.next()).await {
                Ok(Some(Ok(message))) => message,
                Ok(Some(Err(error))) => return root_cause(error),
                Ok(None) => return io::Error::other("the relay closed the connection"),
                Err(_) => return io::Error::new(io::ErrorKind::TimedOut, "the relay fell silent"),
            };
            match message {
                RelayToClientMsg::Datagrams { remote_endpoint_id, datagrams } => {
                    let from = PublicKey(*remote_endpoint_id.as_bytes());
                    let size = datagrams.segment_size.map_or(usize::MAX, |size| size.get().into());
                    datagrams.contents.chunks(size).for_each(|datagram| deliver(from, datagram));
                }
                RelayToClientMsg::Ping(token) => self.outbox.send(ClientToRelayMsg::Pong(token)),
                RelayToClientMsg::Status(Status::SameEndpointIdConnected) => {
                    return io::Error::other("the relay gave our address to another connection");
                }
                RelayToClientMsg::Status(Status::RateLimited) => self.rate_limited.notify_one(),
                _ => {}
            }
        }
    }

    async fn keep_pinging(&self) -> io::Error {
        loop {
            tokio::time::sleep(PING_INTERVAL).await;
            self.outbox.send(ClientToRelayMsg::Ping([0; 8]));
        }
    }
}

#[async_trait]
impl RelayConnection for Connection {
    fn send_to(&self, datagram: &[u8], to: PublicKey) {
        if (1..=MAX_DATAGRAM_BYTES).contains(&datagram.len())
            && let Some(dst_endpoint_id) = self.endpoint_id(to)
        {
            let datagrams = datagram.into();
            self.outbox.send_fresh(ClientToRelayMsg::Datagrams { dst_endpoint_id, datagrams });
        }
    }

    async fn receive_each(
        &self,
        deliver: &mut (dyn for<'a> FnMut(PublicKey, &'a [u8]) + Send),
    ) -> io::Error {
        tokio::select! {
            error = self.keep_reading(deliver) => error,
            error = self.outbox.keep_writing() => root_cause(error),
            error = self.keep_pinging() => error,
        }
    }

    async fn until_rate_limited(&self) {
        self.rate_limited.notified().await;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bare_name_means_https_and_a_url_is_taken_as_it_is() {
        let url = |name| relay_url(name).ok().map(String::from);
        assert_eq!(url("relay.example").unwrap(), "https://relay.example/");
        assert_eq!(url("relay.example:8443").unwrap(), "https://relay.example:8443/");
        assert_eq!(url("http://[::1]:3340").unwrap(), "http://[::1]:3340/");
        for wrong in ["", "ftp://relay.example", "a.example,b.example", "a b", "a:port"] {
            assert_eq!(url(wrong), None, "{wrong}");
        }
    }
}
