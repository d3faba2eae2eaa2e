//! A man in the middle, who sees and can rewrite every packet but has no keys.

use std::net::SocketAddr;
use std::time::Duration;

use padlink_link::DEFAULT_PORT;
use rand::RngExt;
use rand::seq::IndexedRandom;

use super::{InFlight, Network, Packet};
use crate::conditions::Impairment;
use crate::datagram::Header;
use crate::topology::{HostId, OUTSIDER};

/// Where a hello's capabilities start in a stream's message: after the message's length, the
/// ephemeral key and the nonce, each with a length of its own.
const CAPABILITIES_AT: usize = 4 + (2 + 32) + (2 + 16);
const PADFORGE_CAPABILITIES: [u8; 4] = [0, 2, 1, 0];
/// Half of the copies are of the latest this many datagrams, which a replay window still covers.
const RECENT: usize = 32;

/// The sealed datagrams and stream messages that have been captured.
#[derive(Default)]
pub(super) struct Mitm {
    datagrams: Vec<InFlight>,
    messages: Vec<Vec<u8>>,
}

impl Network {
    pub(super) fn tamper_with_datagram(&mut self, flight: &InFlight) {
        let conditions = self.conditions;
        let sender = flight.origin.map(|(host, _)| host);
        if Header::of(&flight.datagram).is_none() {
            return;
        }
        self.mitm.datagrams.push(flight.clone());
        if self.draw_impairment(sender, Impairment::Replayed, conditions.replay) {
            let mut copy = self.random_captured();
            match self.rng.random_range(0..4) {
                0 => copy.datagram.from = SocketAddr::new(OUTSIDER, DEFAULT_PORT),
                1 => {
                    // Both directions of a link share one key, so a reflection is worth trying.
                    std::mem::swap(&mut copy.datagram.from, &mut copy.datagram.to);
                    copy.origin = None;
                }
                _ => {}
            }
            self.transmit(Duration::ZERO, Packet::Datagram(copy));
        }
        if self.draw_impairment(sender, Impairment::Spliced, conditions.splicing) {
            let mut datagram = flight.datagram.clone();
            let other = self.random_captured().datagram.bytes;
            let splice_at = self.rng.random_range(1..=Header::BYTES).min(other.len());
            datagram.bytes.truncate(splice_at);
            datagram.bytes.extend(&other[splice_at..]);
            // Some seams give a genuine datagram, which would arrive without being recorded as
            // one. A changed sequence number makes sure that it is a forgery.
            if let Some(sequence) = datagram.bytes.get_mut(4) {
                *sequence ^= 0x10;
            }
            self.transmit(Duration::ZERO, Packet::Datagram(InFlight { datagram, origin: None }));
        }
    }

    pub(super) fn tamper_with_message(&mut self, sender: HostId, message: &mut Vec<u8>) {
        let conditions = self.conditions;
        let genuine = message.clone();
        if let Some(stripped) = without_capabilities(message)
            && self.draw_impairment(Some(sender), Impairment::Downgraded, conditions.downgrade)
        {
            *message = stripped;
        }
        let alike = self.mitm.messages.iter().rfind(|earlier| earlier.len() == genuine.len());
        if let Some(earlier) = alike.cloned()
            && self.draw_impairment(Some(sender), Impairment::Spliced, conditions.splicing)
        {
            *message = earlier;
        }
        self.mitm.messages.push(genuine);
    }

    /// A random one of the captured datagrams.
    fn random_captured(&mut self) -> InFlight {
        let seen = &self.mitm.datagrams;
        let oldest = if self.rng.random() { seen.len().saturating_sub(RECENT) } else { 0 };
        seen[oldest..].choose(&mut self.rng).expect("one was just captured").clone()
    }
}

/// A responder's hello as PadForge would have written it, if `message` is a padlink's.
fn without_capabilities(message: &[u8]) -> Option<Vec<u8>> {
    let (before, rest) = message.split_at_checked(CAPABILITIES_AT)?;
    let (length, rest) = rest.split_first_chunk()?;
    let (capabilities, after) = rest.split_at_checked(u16::from_be_bytes(*length).into())?;
    capabilities.strip_prefix(b"\x01\x00PLNK")?;
    let body = [&before[4..], &PADFORGE_CAPABILITIES, after].concat();
    Some([&u32::try_from(body.len()).ok()?.to_be_bytes(), body.as_slice()].concat())
}
