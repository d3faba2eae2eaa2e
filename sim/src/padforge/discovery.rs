//! The model's beacons, and the dials that those of others cause.

use std::collections::BTreeMap;
use std::net::{Ipv4Addr, SocketAddr};
use std::time::Duration;

use futures_util::future::join;
use padlink_core::{Clock, DatagramSocket, Instant};
use padlink_link::wire::beacon::{self, Beacon};
use padlink_link::{DEFAULT_PORT, Fingerprint};

use super::PadForge;
use crate::host::Host;
use crate::time::seconds;

const BEACON_GAP: Duration = seconds(2);
const FORGOTTEN_AFTER: Duration = seconds(10);
const DIAL_GAP: Duration = seconds(5);

/// The computers nearby, by the fingerprint in their beacons. PadForge compares that as text.
#[derive(Default)]
struct Neighbours(BTreeMap<String, Neighbour>);

struct Neighbour {
    address: SocketAddr,
    heard_at: Instant,
    next_dial_at: Instant,
}

impl Neighbours {
    /// Notes a beacon. Returns whether it may cause a dial, which only a new or changed one does.
    fn hear(&mut self, now: Instant, fingerprint: &str, address: SocketAddr) -> bool {
        let earlier = self.0.remove(fingerprint).filter(|it| now - it.heard_at < FORGOTTEN_AFTER);
        let may_dial =
            earlier.as_ref().is_none_or(|it| it.address != address && now >= it.next_dial_at);
        let next_dial_at =
            earlier.filter(|_| !may_dial).map_or(now + DIAL_GAP, |it| it.next_dial_at);
        self.0.insert(fingerprint.to_owned(), Neighbour { address, heard_at: now, next_dial_at });
        may_dial
    }
}

/// Announces `host`, and dials each paired peer that turns up, if its own fingerprint is the lower.
pub(super) async fn run(padforge: &PadForge, host: &Host, socket: impl DatagramSocket) {
    let text = |fingerprint: Fingerprint| fingerprint.to_string().to_uppercase();
    let ours = text(host.identity.fingerprint());
    let mut beacon = Beacon::default();
    beacon.link_port = DEFAULT_PORT;
    beacon.fingerprint = ours.clone();
    beacon.name = host.name.clone();
    let clock = &*host.clock;
    let announce = async {
        loop {
            socket.send_to(&beacon.encode(), (Ipv4Addr::BROADCAST, beacon::PORT).into()).ok();
            clock.sleep_until(clock.now() + BEACON_GAP).await;
        }
    };

    let disk = &host.disk;
    let mut neighbours = Neighbours::default();
    let mut hear = |from: SocketAddr, datagram: &[u8]| {
        let Ok(theirs) = Beacon::decode(datagram) else { return };
        let address = SocketAddr::new(from.ip(), theirs.link_port);
        if neighbours.hear(clock.now(), &theirs.fingerprint, address)
            && ours < theirs.fingerprint
            && let Some(peer) =
                disk.load().peers.into_keys().find(|it| text(*it) == theirs.fingerprint)
            && padforge.path(peer).is_none()
        {
            padforge.connect(address);
        }
    };
    join(announce, socket.receive_each(&mut hear)).await;
}
