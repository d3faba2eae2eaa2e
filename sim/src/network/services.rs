//! The third parties: STUN servers, relays and the DHT.

use std::collections::{BTreeMap, BTreeSet};
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::time::Duration;

use padlink_core::Writer;
use padlink_link::PublicKey;
use padlink_link::internet::{Item, Slot};
use rand::RngExt;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

use super::streams::RETRANSMIT_AFTER;
use super::{Datagram, Network, Packet};
use crate::host::HostId;

/// A frame that came through a relay, and who sent it.
type Relayed = (PublicKey, Vec<u8>);

pub(crate) const STUN_SERVERS: [(&str, Ipv4Addr); 3] = [
    ("stun-a.example", Ipv4Addr::new(198, 51, 100, 1)),
    ("stun-b.example", Ipv4Addr::new(198, 51, 100, 2)),
    ("stun-c.example", Ipv4Addr::new(198, 51, 100, 3)),
];
pub(crate) const STUN_PORT: u16 = 3478;
pub(crate) const RELAYS: [&str; 4] =
    ["east.example", "west.example", "europe.example", "asia.example"];

const MAGIC_COOKIE: u32 = 0x2112_a442;

/// Something that third parties run, and that can fail.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Service {
    /// Every STUN server.
    Stun,
    /// The relay with this number, of four.
    Relay(usize),
    /// The whole DHT.
    Dht,
}

impl Service {
    /// Every relay.
    pub const RELAYS: [Self; 4] = [Self::Relay(0), Self::Relay(1), Self::Relay(2), Self::Relay(3)];
}

/// An address at one relay.
pub(super) type Seat = (usize, PublicKey);

#[derive(Default)]
pub(crate) struct Services {
    pub(super) down: BTreeSet<Service>,
    pub(super) items: BTreeMap<Slot, Item>,
    /// Relays hold everything back until then, and pass it on afterwards.
    pub(crate) stalled_until: Duration,
    members: BTreeMap<Seat, Member>,
    joins: u64,
}

struct Member {
    join: u64,
    host: HostId,
    /// The connection dies when its computer's address is another.
    ip: IpAddr,
    inbox: UnboundedSender<Relayed>,
    /// A stream keeps its order.
    last_arrival: Duration,
}

/// A datagram on its way through a relay.
pub(super) struct Parcel {
    from: PublicKey,
    to: Seat,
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
    pub(super) fn answer_stun(&mut self, request: &Datagram) -> Option<()> {
        STUN_SERVERS.iter().find(|(_, ip)| request.to == (*ip, STUN_PORT).into())?;
        let (SocketAddr::V4(seen), [0, 1, 0, 0, cookie_and_id @ ..]) =
            (request.from, &request.bytes[..])
        else {
            return None;
        };
        (!self.services.down.contains(&Service::Stun)).then_some(())?;
        let mut bytes = vec![1, 1, 0, 12];
        let mut writer = Writer::new(&mut bytes);
        writer.bytes(cookie_and_id).bytes(&[0, 0x20, 0, 8, 0, 1]);
        writer.u16_be(seen.port() ^ 0x2112).u32_be(seen.ip().to_bits() ^ MAGIC_COOKIE);
        self.send(Datagram { from: request.to, to: request.from, bytes });
        Some(())
    }

    /// Gives `seat` to its newest claimant, as a real relay does.
    pub(super) fn join_relay(
        &mut self,
        host: HostId,
        seat: Seat,
    ) -> Option<(u64, UnboundedReceiver<Relayed>)> {
        (!self.services.down.contains(&Service::Relay(seat.0))).then_some(())?;
        self.services.joins += 1;
        let ((inbox, arrivals), join) = (unbounded_channel(), self.services.joins);
        let ip = self.address(host).ip();
        self.services
            .members
            .insert(seat, Member { join, host, ip, inbox, last_arrival: Duration::ZERO });
        Some((join, arrivals))
    }

    pub(super) fn leave_relay(&mut self, seat: Seat, join: u64) {
        self.services.members.retain(|&taken, member| (taken, member.join) != (seat, join));
    }

    /// Sends over two streams, to the relay and on from it. Loss only delays.
    pub(super) fn send_by_relay(&mut self, (seat, join): (Seat, u64), to: PublicKey, bytes: &[u8]) {
        let (now, conditions) = (self.time.now(), self.conditions);
        let Some(host) = self.member(seat).filter(|it| it.join == join).map(|it| it.host) else {
            return;
        };
        let mut arrival = now.max(self.services.stalled_until);
        for _ in 0..2 {
            arrival += conditions.draw_delay(&mut self.rng);
            if self.rng.random_bool(conditions.loss) {
                arrival += RETRANSMIT_AFTER;
            }
        }
        self.services.members.entry(seat).and_modify(|member| {
            arrival = arrival.max(member.last_arrival);
            member.last_arrival = arrival;
        });
        let parcel =
            Parcel { from: seat.1, to: (seat.0, to), origin: (host, now), bytes: bytes.into() };
        self.schedule(arrival, Packet::Parcel(parcel));
    }

    pub(super) fn deliver_parcel(&self, Parcel { from, to, origin, bytes }: Parcel) {
        if let Some(member) = self.member(to) {
            self.note_arrival(member.host, origin, &bytes);
            member.inbox.send((from, bytes)).ok();
        }
    }

    fn member(&self, seat: Seat) -> Option<&Member> {
        self.services.members.get(&seat).filter(|member| {
            let interface = &self.interfaces[member.host.0];
            interface.ip == member.ip && !interface.asleep
        })
    }
}
