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
use padlink_link::internet::{RelayConnection, Relays};
use padlink_link::{Identity, PublicKey};
use parking_lot::Mutex;
use rustls::RootCertStore;
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use url::Url;

use super::outbox::Outbox;
use super::root_cause;
use crate::resolve::{beyond_loopback, is_loopback_host};

const PING_GAP: Duration = Duration::from_secs(2);
/// Two pings with no answer, and a second for the later one's.
const SILENCE: Duration = Duration::from_secs(5);
/// The crate ends the connection over a larger one. Its limit counts the frame's header too.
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

/// Text that names no relay.
#[derive(Debug, thiserror::Error)]
#[error("{0:?} is neither a host name nor an http:// or https:// URL")]
pub struct RelayNameError(String);

/// Whether `name` could be a relay's. Nothing is looked up.
pub fn check_relay_name(name: &str) -> Result<(), RelayNameError> {
    url_of(name).map(drop)
}

fn url_of(name: &str) -> Result<Url, RelayNameError> {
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
        let url = url_of(name).map_err(io::Error::other)?;
        // The crate cannot bind its socket, so the most that we can do is to keep it on loopback.
        let confined = self.bound.is_loopback();
        if confined && !url.host_str().is_some_and(is_loopback_host) {
            return Err(beyond_loopback());
        }
        // Made anew each time, since a move brings other name servers.
        let resolver = tokio::task::spawn_blocking(move || {
            let nobody = DnsResolver::builder().disable_fallback();
            if confined { nobody.build() } else { nobody.with_system_defaults().build() }
        });
        let trusted = CaTlsConfig::embedded().with_extra_roots(self.authorities.0.clone());
        let key = SecretKey::from_bytes(key.seed().expose());
        let client = ClientBuilder::new(url, key, resolver.await?)
            .tls_client_config(trusted.client_config(default_provider())?);
        let (stream, sink) = client.connect().await.map_err(root_cause)?.split();
        let (stream, outbox) = (stream.into(), Outbox::new(sink));
        Ok(Arc::new(Connection { stream, outbox, last_addressee: Mutex::default() }))
    }
}

struct Connection {
    stream: tokio::sync::Mutex<ClientStream>,
    outbox: Outbox<ClientSink, ClientToRelayMsg>,
    /// Checking a key costs more than sealing a datagram.
    last_addressee: Mutex<Option<EndpointId>>,
}

impl Connection {
    fn addressee(&self, key: PublicKey) -> Option<EndpointId> {
        let mut last = self.last_addressee.lock();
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
            let message = match tokio::time::timeout(SILENCE, stream.next()).await {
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
                _ => {}
            }
        }
    }

    async fn keep_pinging(&self) -> io::Error {
        loop {
            tokio::time::sleep(PING_GAP).await;
            self.outbox.send(ClientToRelayMsg::Ping([0; 8]));
        }
    }
}

#[async_trait]
impl RelayConnection for Connection {
    fn send_to(&self, datagram: &[u8], to: PublicKey) {
        if (1..=MAX_DATAGRAM_BYTES).contains(&datagram.len())
            && let Some(dst_endpoint_id) = self.addressee(to)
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
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bare_name_means_https_and_a_url_is_taken_as_it_is() {
        let url = |name| url_of(name).ok().map(String::from);
        assert_eq!(url("relay.example").unwrap(), "https://relay.example/");
        assert_eq!(url("relay.example:8443").unwrap(), "https://relay.example:8443/");
        assert_eq!(url("http://[::1]:3340").unwrap(), "http://[::1]:3340/");
        for wrong in ["", "ftp://relay.example", "a.example,b.example", "a b", "a:port"] {
            assert_eq!(url(wrong), None, "{wrong}");
        }
    }
}
