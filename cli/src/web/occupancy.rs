//! How many connections a server has, and how fast each address asks for things.

use std::collections::BTreeMap;
use std::net::IpAddr;
use std::sync::Arc;
use std::time::Instant;

use padlink_core::sync::Mutex;

use super::allowance::{Allowance, Rate};

const MAX_CONNECTIONS: usize = 256;
/// A browser opens up to seven, and sixteen browsers may share an address.
const MAX_CONNECTIONS_EACH: usize = 128;
/// A page is some thirty files.
const REQUESTS: Rate = Rate { burst: 2000, per_second: 200 };

#[derive(Default)]
pub(super) struct Occupancy {
    clients: BTreeMap<IpAddr, Arc<Client>>,
}

/// All of one address's connections hold this, and so are counted.
pub(super) struct Client {
    requests: Mutex<Allowance>,
}

/// One connection's place at the server, until it is dropped.
pub(super) struct Place(Arc<Client>);

impl Occupancy {
    /// Fails with the reason, if there is no room.
    pub(super) fn enter(&mut self, now: Instant, from: IpAddr) -> Result<Place, &'static str> {
        let connections = |client: &Arc<Client>| Arc::strong_count(client) - 1;
        self.clients.retain(|_, it| connections(it) > 0 || !it.requests.lock().is_whole(now));
        if self.clients.values().map(connections).sum::<usize>() >= MAX_CONNECTIONS {
            return Err("padlink has too many connections. Try again in a moment.");
        }
        let new_client = || Arc::new(Client { requests: Allowance::new(now, REQUESTS).into() });
        let client = self.clients.entry(from).or_insert_with(new_client);
        if connections(client) >= MAX_CONNECTIONS_EACH {
            return Err("This address has too many connections. Close some tabs, and try again.");
        }
        Ok(Place(client.clone()))
    }
}

impl Place {
    /// Returns whether its address may make another request now.
    pub(super) fn take_request(&self, now: Instant) -> bool {
        self.0.requests.lock().take(now)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn address(last: u8) -> IpAddr {
        [10, 0, 0, last].into()
    }

    #[test]
    fn one_address_gets_half_of_the_places_and_a_closed_connection_frees_one() {
        let now = Instant::now();
        let mut occupancy = Occupancy::default();
        let mut fill =
            |last| Vec::from_iter((0..200).flat_map(|_| occupancy.enter(now, address(last))));
        let mut places = [1, 2, 3].map(&mut fill);
        assert_eq!(places.each_ref().map(Vec::len), [128, 128, 0]);
        places[0].pop();
        assert_eq!(fill(3).len(), 1);
    }

    #[test]
    fn reconnecting_earns_no_more_requests() {
        let now = Instant::now();
        let mut occupancy = Occupancy::default();
        let mut ask = |last| occupancy.enter(now, address(last)).unwrap().take_request(now);
        assert_eq!((0..3000).filter(|_| ask(1)).count(), 2000);
        assert!(ask(2));
    }
}
