//! The third parties: STUN servers, relays and the DHT.

use std::collections::{BTreeMap, BTreeSet};
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::time::Duration;

use padlink_core::Writer;
use padlink_link::PublicKey;
use padlink_link::internet::{DhtAddress, Item};
use rand::RngExt;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tokio::sync::oneshot;

use super::streams::RETRANSMIT_AFTER;
use super::{Network, Packet};
use crate::datagram::Datagram;
use crate::topology::{HostId, Service};

/// A frame that came through a relay, and who sent it.
type Relayed = (PublicKey, Vec<u8>);

/// What a relay's frame adds to a datagram: a tag, the destination's key and a byte of flags.
const RELAY_FRAME_BYTES: usize = 34;
/// How long a client may send for at twice the limit, before it is held back.
const RATE_LIMIT_BURST: Duration = Duration::from_secs(1);

pub(crate) const STUN_SERVERS: [(&str, Ipv4Addr); 3] = [
    ("stun-a.example", Ipv4Addr::new(198, 51, 100, 1)),
    ("stun-b.example", Ipv4Addr::new(198, 51, 100, 2)),
    ("stun-c.example", Ipv4Addr::new(198, 51, 100, 3)),
];
pub(crate) const STUN_PORT: u16 = 3478;
pub(crate) const RELAYS: [&str; 4] =
    ["east.example", "west.example", "europe.example", "asia.example"];

const MAGIC_COOKIE: u32 = 0x2112_a442;

/// A relay's number, and a client's key there.
pub(super) type RelayAddress = (usize, PublicKey);

#[derive(Default)]
pub(crate) struct Services {
    pub(super) down: BTreeSet<Service>,
    /// What has been put at each address, each with the time from which it can be read.
    pub(super) items: BTreeMap<DhtAddress, Vec<(Duration, Item)>>,
    /// How much longer than usual it takes to join a relay.
    pub(crate) relay_join_delay: Duration,
    /// Above this rate a relay stops reading from a client. It drops nothing.
    pub(crate) relay_bytes_per_second: Option<u32>,
    /// Relays hold everything back until then, and pass it on afterwards.
    pub(crate) stalled_until: Duration,
    members: BTreeMap<RelayAddress, RelayMember>,
    joins: u64,
}

/// A connection to a relay.
struct RelayMember {
    /// Tells this connection from an earlier one with the same key.
    join: u64,
    host: HostId,
    /// The host's address when it connected. The connection dies when that changes.
    ip: IpAddr,
    inbox: UnboundedSender<Relayed>,
    /// Nothing that it sends arrives before this, since a stream keeps its order.
    last_arrival: Duration,
    /// When the relay will have read all that it has sent, at the limited rate.
    read_until: Duration,
    /// Tells it that it is over the limit. A relay does so once.
    notice: Option<oneshot::Sender<()>>,
}

/// A client's end of its connection to a relay.
pub(super) struct RelayJoin {
    pub(super) number: u64,
    pub(super) arrivals: UnboundedReceiver<Relayed>,
    pub(super) notice: oneshot::Receiver<()>,
}

impl RelayMember {
    /// When the relay reads a frame that is sent `now`.
    fn read_at(&mut self, now: Duration, bytes: usize, bytes_per_second: u32) -> Duration {
        let cost = Duration::from_secs((bytes + RELAY_FRAME_BYTES) as u64) / bytes_per_second;
        self.read_until = self.read_until.max(now) + cost;
        let read_at = self.read_until.saturating_sub(RATE_LIMIT_BURST).max(now);
        if let Some(notice) = self.notice.take_if(|_| read_at > now) {
            notice.send(()).ok();
        }
        read_at
    }
}

/// A datagram on its way through a relay.
pub(super) struct RelayPacket {
    from: PublicKey,
    to: RelayAddress,
    origin: (HostId, Duration),
    bytes: Vec<u8>,
}

impl Network {
    pub(crate) fn set_service(&mut self, service: Service, up: bool) {
        if up {
            self.services.down.remove(&service);
        } else {
            self.services.down.insert(service);
            self.services.members.retain(|&(relay, _), _| Service::Relay(relay) != service);
        }
    }

    /// Answers a Binding request, if that is for one of the STUN servers.
    pub(super) fn answer_stun(&mut self, request: &Datagram) {
        let for_a_server = STUN_SERVERS.iter().any(|(_, ip)| request.to == (*ip, STUN_PORT).into());
        if !for_a_server || self.services.down.contains(&Service::Stun) {
            return;
        }
        let SocketAddr::V4(seen) = request.from else { return };
        let [0, 1, 0, 0, cookie_and_id @ ..] = &request.bytes[..] else { return };
        // A success response with one attribute, XOR-MAPPED-ADDRESS.
        let mut bytes = vec![1, 1, 0, 12];
        let mut writer = Writer::new(&mut bytes);
        writer.bytes(cookie_and_id).bytes(&[0, 0x20, 0, 8, 0, 1]);
        writer.u16_be(seen.port() ^ 0x2112).u32_be(seen.ip().to_bits() ^ MAGIC_COOKIE);
        self.send(Datagram { from: request.to, to: request.from, bytes });
    }

    /// Stores an item in the DHT, where it can be read after `delay`.
    pub(super) fn start_put(&mut self, item: Item, delay: Duration) {
        if !self.services.down.contains(&Service::Dht) {
            let readable_at = self.time.now() + delay;
            self.services.items.entry(item.slot).or_default().push((readable_at, item));
        }
    }

    /// Of the items with the highest sequence, the one that was put first.
    pub(super) fn latest_item(&self, address: DhtAddress) -> Option<Item> {
        let items = self.services.items.get(&address)?.iter().rev();
        let readable = items.filter(|(readable_at, _)| *readable_at <= self.time.now());
        readable.map(|(_, item)| item).max_by_key(|item| item.sequence).cloned()
    }

    /// Connects a client, which replaces any with the same key, as at a real relay. Gives
    /// `None` if the relay is down.
    pub(super) fn join_relay(&mut self, host: HostId, address: RelayAddress) -> Option<RelayJoin> {
        if self.services.down.contains(&Service::Relay(address.0)) {
            return None;
        }
        self.services.joins += 1;
        let (inbox, arrivals) = unbounded_channel();
        let join = self.services.joins;
        let ip = self.address(host).ip();
        let (notify, notice) = oneshot::channel();
        let member = RelayMember {
            join,
            host,
            ip,
            inbox,
            last_arrival: Duration::ZERO,
            read_until: Duration::ZERO,
            notice: Some(notify),
        };
        self.services.members.insert(address, member);
        Some(RelayJoin { number: join, arrivals, notice })
    }

    pub(super) fn leave_relay(&mut self, address: RelayAddress, join: u64) {
        self.services.members.retain(|&taken, member| (taken, member.join) != (address, join));
    }

    /// Sends over two streams, to the relay and on from it. Loss only delays.
    pub(super) fn send_by_relay(
        &mut self,
        (address, join): (RelayAddress, u64),
        to: PublicKey,
        bytes: &[u8],
    ) {
        let now = self.time.now();
        let conditions = self.conditions;
        let Some(host) = self.member(address).filter(|it| it.join == join).map(|it| it.host) else {
            return;
        };
        let mut arrival = now.max(self.services.stalled_until);
        if let Some(limit) = self.services.relay_bytes_per_second
            && let Some(member) = self.services.members.get_mut(&address)
        {
            arrival = arrival.max(member.read_at(now, bytes.len(), limit));
        }
        for _ in 0..2 {
            arrival += conditions.draw_delay(&mut self.rng);
            if self.rng.random_bool(conditions.loss) {
                arrival += RETRANSMIT_AFTER;
            }
        }
        self.services.members.entry(address).and_modify(|member| {
            arrival = arrival.max(member.last_arrival);
            member.last_arrival = arrival;
        });
        let packet = RelayPacket {
            from: address.1,
            to: (address.0, to),
            origin: (host, now),
            bytes: bytes.into(),
        };
        self.schedule(arrival, Packet::RelayPacket(packet));
    }

    pub(super) fn deliver_relayed(&self, RelayPacket { from, to, origin, bytes }: RelayPacket) {
        if let Some(member) = self.member(to) {
            self.record_arrival(member.host, origin, &bytes);
            member.inbox.send((from, bytes)).ok();
        }
    }

    fn member(&self, address: RelayAddress) -> Option<&RelayMember> {
        self.services.members.get(&address).filter(|member| {
            let interface = &self.interfaces[member.host.0];
            interface.ip == member.ip && !interface.asleep
        })
    }
}
