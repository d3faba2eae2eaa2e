//! Our addresses at relays.

use std::collections::BTreeMap;

use crate::session::{CarrierId, Carriers};
use crate::traversal::{Code, Listener};
use crate::trust::{Identity, PublicKey};

/// Why an address is held.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(in crate::node) enum Purpose {
    /// For whoever has this code.
    Code(Code),
    /// For paired peers.
    Identity,
    /// For a call of ours, or for the links that came of a purpose that has ended.
    Outgoing,
}

/// One address at one relay. A task keeps it connected.
pub(in crate::node) struct Line {
    pub(in crate::node) relay: String,
    pub(in crate::node) key: Identity,
    pub(super) purpose: Purpose,
    /// The last try to join has failed.
    pub(in crate::node) failing: bool,
}

pub(in crate::node) struct Lines {
    /// The only relays that are ever dialled.
    relays: Vec<String>,
    lines: BTreeMap<CarrierId, Line>,
}

impl Lines {
    pub(super) fn new(relays: Vec<String>) -> Self {
        Self { relays, lines: BTreeMap::new() }
    }

    pub(in crate::node) fn get(&mut self, id: CarrierId) -> Option<&mut Line> {
        self.lines.get_mut(&id)
    }

    pub(super) fn ids(&self) -> impl Iterator<Item = CarrierId> {
        self.lines.keys().copied()
    }

    pub(in crate::node) fn relays_of(&self, listener: &Listener) -> Vec<String> {
        listener.relays(&self.relays).cloned().collect()
    }

    /// Takes an address for a call, unless `relay` is not one of ours.
    pub(in crate::node) fn open(
        &mut self,
        carriers: &mut Carriers,
        relay: &str,
        key: Identity,
    ) -> Option<CarrierId> {
        let relay = self.relays.iter().find(|ours| *ours == relay)?.clone();
        Some(self.insert(carriers, relay, key, Purpose::Outgoing))
    }

    /// Listens for exactly these purposes.
    pub(super) fn listen(
        &mut self,
        carriers: &mut Carriers,
        ours: PublicKey,
        purposes: &[Purpose],
    ) {
        for line in self.lines.values_mut().filter(|line| !purposes.contains(&line.purpose)) {
            line.purpose = Purpose::Outgoing;
        }
        for purpose in purposes {
            if self.lines.values().any(|line| line.purpose == *purpose) {
                continue;
            }
            let listener = match purpose {
                Purpose::Code(code) => Listener::for_code(code),
                _ => Listener::for_identity(ours),
            };
            for relay in self.relays_of(&listener) {
                // A second connection under one key would take the address from the first.
                let same = |line: &&mut Line| {
                    line.relay == relay && line.key.public_key() == listener.key.public_key()
                };
                match self.lines.values_mut().find(same) {
                    Some(line) => line.purpose = purpose.clone(),
                    None => _ = self.insert(carriers, relay, listener.key.clone(), purpose.clone()),
                }
            }
        }
    }

    pub(super) fn drop_unused(&mut self, in_use: impl Fn(CarrierId) -> bool) {
        self.lines.retain(|&id, line| line.purpose != Purpose::Outgoing || in_use(id));
    }

    fn insert(
        &mut self,
        carriers: &mut Carriers,
        relay: String,
        key: Identity,
        purpose: Purpose,
    ) -> CarrierId {
        let id = carriers.next_id();
        self.lines.insert(id, Line { relay, key, purpose, failing: false });
        id
    }
}
