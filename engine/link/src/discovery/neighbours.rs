//! The table of computers whose beacons have been heard.

use std::collections::BTreeMap;
use std::net::SocketAddr;

use padlink_core::Instant;

use super::Destination;
use crate::limits::{BEACON_LIFE, MAX_NEARBY, MAX_NEARBY_ADDRESSES};
use crate::names::fold_name;
use crate::trust::Fingerprint;
use crate::wire::beacon::Beacon;

/// What a beacon claims. Anyone can send one, so it is a hint and proves nothing.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Nearby {
    /// Who it says it is.
    pub peer: Fingerprint,
    /// What it says it is called.
    pub name: String,
    /// Where it says it listens.
    pub address: SocketAddr,
}

impl Nearby {
    /// `None` for anything but a beacon of a computer that could be dialled.
    pub(crate) fn read(from: SocketAddr, bytes: &[u8]) -> Option<Self> {
        let beacon = Beacon::decode(bytes).ok().filter(|beacon| beacon.link_port != 0)?;
        let address = SocketAddr::new(from.ip(), beacon.link_port);
        Some(Self { peer: beacon.fingerprint.parse().ok()?, name: beacon.name, address })
    }

    pub(crate) fn answers_to(&self, typed: &Destination) -> bool {
        fold_name(&self.name) == fold_name(&typed.host)
            && typed.port.is_none_or(|port| port.get() == self.address.port())
    }
}

/// What a beacon added to the table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Discovered {
    Computer,
    Address,
}

/// The computers heard lately, each with its addresses, newest last.
#[derive(Debug, Default)]
pub(crate) struct Neighbours {
    table: BTreeMap<Fingerprint, Vec<(Nearby, Instant)>>,
    next_sweep: Instant,
}

impl Neighbours {
    /// Records a beacon. When the table is full only `paired` peers are added.
    pub(crate) fn record(
        &mut self,
        now: Instant,
        nearby: &Nearby,
        paired: bool,
    ) -> Option<Discovered> {
        let fresh = |(_, heard): &(Nearby, Instant)| now - *heard < BEACON_LIFE;
        // Not on every beacon, or a flood would cost a pass over the table for each.
        if now >= self.next_sweep {
            self.table.retain(|_, sightings| sightings.iter().any(fresh));
            self.next_sweep = now + BEACON_LIFE / 10;
        }
        if self.table.len() >= MAX_NEARBY && !paired && !self.table.contains_key(&nearby.peer) {
            return None;
        }
        let sightings = self.table.entry(nearby.peer).or_default();
        sightings.retain(fresh);
        let discovered =
            if sightings.is_empty() { Discovered::Computer } else { Discovered::Address };
        let known = sightings.iter().position(|(earlier, _)| earlier.address == nearby.address);
        if known.is_some() || sightings.len() == MAX_NEARBY_ADDRESSES {
            sightings.remove(known.unwrap_or(0));
        }
        sightings.push((nearby.clone(), now));
        known.is_none().then_some(discovered)
    }

    /// Every fresh sighting, each computer's newest first.
    pub(crate) fn all(&self, now: Instant) -> impl Iterator<Item = Nearby> {
        let sightings = self.table.values().flat_map(|sightings| sightings.iter().rev());
        sightings.filter(move |(_, heard)| now - *heard < BEACON_LIFE).map(|(it, _)| it.clone())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pacing::at_ms;
    use crate::trust::PublicKey;

    fn computer(number: u16, port: u16) -> Nearby {
        let mut key = [0; 32];
        key[..2].copy_from_slice(&number.to_le_bytes());
        let address = ([10, 0, 0, 1], port).into();
        Nearby { peer: PublicKey(key).fingerprint(), name: "den".into(), address }
    }

    #[test]
    fn a_flood_fills_the_table_but_cannot_keep_a_paired_peer_out() {
        let mut table = Neighbours::default();
        for number in 0..1000 {
            (1..10).for_each(|port| _ = table.record(at_ms(0), &computer(number, port), false));
        }
        assert_eq!(table.all(at_ms(0)).count(), MAX_NEARBY * MAX_NEARBY_ADDRESSES);
        assert_eq!(table.record(at_ms(1), &computer(2000, 1), false), None);
        assert_eq!(table.record(at_ms(1), &computer(2000, 1), true), Some(Discovered::Computer));
    }

    #[test]
    fn a_computer_is_news_when_it_appears_moves_or_returns() {
        let mut table = Neighbours::default();
        let heard = [(0, 1), (2000, 1), (4000, 2), (14_000, 2)]
            .map(|(ms, port)| table.record(at_ms(ms), &computer(0, port), false));
        assert_eq!(
            heard,
            [
                Some(Discovered::Computer),
                None,
                Some(Discovered::Address),
                Some(Discovered::Computer)
            ]
        );
        assert_eq!(table.all(at_ms(24_000)).count(), 0);
    }
}
