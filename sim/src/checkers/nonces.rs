//! No nonce is used twice under one key, as far as an observer without the keys can tell.
//!
//! A new counter may start only after a handshake, and the one before runs on through a rekey. And nodes say the same things all the time, so
//! a keystream that is used twice, in either direction or on any link, shows as equal ciphertexts.

use std::collections::{BTreeMap, BTreeSet};

use super::{CheckResult, Checker, Obligation, WorldView, require};
use crate::datagram::Header;
use crate::topology::HostId;
use crate::trace::TraceEvent;

const TAG_BYTES: usize = 16;
/// The old keys, the new ones, and those of a rekey that failed in between.
const LIVE_COUNTERS: usize = 3;

#[derive(Default)]
pub(super) struct Nonces {
    /// By sender and receiver.
    counters: BTreeMap<(HostId, HostId), Counter>,
    /// The first eight bytes of every ciphertext, or of the tag if there is no payload.
    ciphertext_starts: BTreeSet<u64>,
}

#[derive(Default)]
struct Counter {
    /// Where the counters of the newest keys stand, the one that was last used at the end.
    live: Vec<u32>,
    /// Handshake messages that the sender has received. Each allows the counter one restart.
    messages: u32,
    /// The highest number of all was sent, and no handshake message has been read since.
    used_up: bool,
}

impl Checker for Nonces {
    fn observe(&mut self, view: &WorldView, host: HostId, event: &TraceEvent) -> CheckResult {
        match event {
            TraceEvent::HandshakeArrived { from } => {
                let route = self.counters.entry((host, *from)).or_default();
                route.messages += 1;
                route.used_up = false;
            }
            TraceEvent::Sent(datagram) if let Some((peer, header)) = view.addressee(datagram) => {
                let route = self.counters.entry((host, peer)).or_default();
                let name = view.name(peer);
                let sequence = header.sequence;
                require!(host, !route.used_up, "let its counter for {name} wrap");
                route.used_up = sequence == u32::MAX;
                if !route.continues(sequence) {
                    view.count(host, Obligation::CounterRestart);
                    require!(host, route.messages > 0, "sent {name} number {sequence} again");
                    route.messages -= 1;
                }
                let sealed = &datagram.bytes[Header::BYTES..];
                let start = sealed.first_chunk().filter(|_| sealed.len() >= TAG_BYTES);
                let fresh = start
                    .is_some_and(|bytes| self.ciphertext_starts.insert(u64::from_le_bytes(*bytes)));
                view.count(host, Obligation::Ciphertext);
                require!(host, fresh, "sent {name} a ciphertext that was seen before");
            }
            _ => {}
        }
        Ok(())
    }
}

impl Counter {
    /// Moves the nearest counter up to `sequence`. Returns `false` if it had to restart one.
    fn continues(&mut self, sequence: u32) -> bool {
        let is_first = self.live.is_empty();
        let below = (0..self.live.len()).filter(|&index| self.live[index] < sequence);
        let nearest = below.max_by_key(|&index| self.live[index]);
        if let Some(index) = nearest.or((self.live.len() == LIVE_COUNTERS).then_some(0)) {
            self.live.remove(index);
        }
        self.live.push(sequence);
        nearest.is_some() || is_first
    }
}
