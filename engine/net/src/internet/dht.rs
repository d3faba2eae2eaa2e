//! A client of the BitTorrent DHT.

use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::time::Duration;

use async_trait::async_trait;
use futures_util::StreamExt;
use futures_util::future::join_all;
use mainline::MutableItem;
use mainline::async_dht::AsyncDht;
use mainline::errors::{ConcurrencyError, PutMutableError};
use padlink_link::internet::{Dht, DhtAddress, Item};
use tokio::sync::Mutex;

use super::root_cause;
use crate::resolve::resolve;

/// The time allowed to resolve one router's name, so that it cannot hold up the others.
const RESOLVE_TIMEOUT: Duration = Duration::from_secs(3);

pub(super) struct Mainline {
    bound: IpAddr,
    routers: Vec<(String, u16)>,
    /// Started on first use, and dropped whenever no node answers. The next client resolves the
    /// routers again, which a computer needs after being offline or changing networks.
    client: Mutex<Option<AsyncDht>>,
}

impl Mainline {
    pub(super) fn new(bound: IpAddr, routers: Vec<(String, u16)>) -> Self {
        Self { bound, routers, client: Mutex::default() }
    }

    async fn client(&self) -> io::Result<AsyncDht> {
        let mut client = self.client.lock().await;
        match &*client {
            Some(client) => Ok(client.clone()),
            None => Ok(client.insert(self.start().await?).clone()),
        }
    }

    async fn start(&self) -> io::Result<AsyncDht> {
        let local = match self.bound {
            IpAddr::V4(local) => local,
            IpAddr::V6(Ipv6Addr::UNSPECIFIED) => Ipv4Addr::UNSPECIFIED,
            IpAddr::V6(_) => return Err(io::Error::other("it needs an IPv4 address to bind to")),
        };
        let lookups = self.routers.iter().map(|(host, port)| {
            tokio::time::timeout(RESOLVE_TIMEOUT, resolve(local.into(), host, *port))
        });
        let found = join_all(lookups).await.into_iter().flatten().flatten();
        let routers: Vec<SocketAddr> = found.flatten().collect();
        if routers.is_empty() {
            return Err(io::Error::other("no router has an address that can be reached from here"));
        }
        let start = move || {
            mainline::Dht::builder().bootstrap(&routers).bind_address(local).port(0).build()
        };
        Ok(tokio::task::spawn_blocking(start).await??.as_async())
    }

    /// Drops the client, and returns the error to report.
    async fn reset_after_timeout(&self) -> io::Error {
        self.client.lock().await.take();
        io::Error::new(io::ErrorKind::TimedOut, "no node answered")
    }
}

#[async_trait]
impl Dht for Mainline {
    async fn put(&self, item: Item) -> io::Result<()> {
        let Item { slot, sequence, value, signature } = item;
        let salt = Some(&slot.salt[..]);
        let item = MutableItem::new_signed_unchecked(slot.key.0, signature, &value, sequence, salt);
        match self.client().await?.put_mutable(item, None).await {
            Ok(_) | Err(PutMutableError::Concurrency(ConcurrencyError::NotMostRecent)) => Ok(()),
            Err(PutMutableError::Concurrency(error)) => Err(root_cause(error)),
            Err(PutMutableError::Query(_)) => Err(self.reset_after_timeout().await),
        }
    }

    async fn get(&self, slot: DhtAddress) -> io::Result<Option<Item>> {
        let client = self.client().await?;
        // Unlike `get_mutable_most_recent`, this tells an empty slot from an absent network.
        let lookup = client.get_mutable_detailed(&slot.key.0, Some(&slot.salt), None);
        let found: Vec<_> = lookup.items.collect().await;
        if found.is_empty() && lookup.outcome.recv().await.responded() == 0 {
            return Err(self.reset_after_timeout().await);
        }
        Ok(found.iter().max_by_key(|item| item.seq()).map(|item| Item {
            slot,
            sequence: item.seq(),
            value: item.value().to_vec(),
            signature: *item.signature(),
        }))
    }
}
