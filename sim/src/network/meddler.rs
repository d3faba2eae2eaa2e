//! A man in the middle. He sees and can rewrite everything, but has nobody's keys.

use std::net::SocketAddr;
use std::time::Duration;

use padlink_link::DEFAULT_PORT;
use rand::RngExt;
use rand::seq::IndexedRandom;

use super::{Flight, Harm, Header, Network, Packet};
use crate::host::HostId;
use crate::world::World;

/// Where a hello's capabilities start in a stream's message: after the message's length, the
/// ephemeral key and the nonce, each with a length of its own.
const CAPABILITIES_AT: usize = 4 + (2 + 32) + (2 + 16);
const PADFORGE_CAPABILITIES: [u8; 4] = [0, 2, 1, 0];
/// Half of his copies are of these few latest datagrams, which a replay window still covers.
const RECENT: usize = 32;

/// All that he has seen.
#[derive(Default)]
pub(super) struct Meddler {
    datagrams: Vec<Flight>,
    messages: Vec<Vec<u8>>,
}

impl Network {
    pub(super) fn meddle_with_datagram(&mut self, flight: &Flight) {
        let (conditions, sender) = (self.conditions, flight.origin.map(|(host, _)| host));
        if Header::of(&flight.datagram).is_none() {
            return;
        }
        self.meddler.datagrams.push(flight.clone());
        if self.befalls(sender, Harm::Replayed, conditions.replay) {
            let mut copy = self.recall();
            match self.rng.random_range(0..4) {
                0 => copy.datagram.from = SocketAddr::new(World::OUTSIDER, DEFAULT_PORT),
                1 => {
                    // Both directions of a link share one key, so he tries a reflection.
                    std::mem::swap(&mut copy.datagram.from, &mut copy.datagram.to);
                    copy.origin = None;
                }
                _ => {}
            }
            self.launch(Duration::ZERO, Packet::Datagram(copy));
        }
        if self.befalls(sender, Harm::Spliced, conditions.splicing) {
            let (mut datagram, other) = (flight.datagram.clone(), self.recall().datagram.bytes);
            let seam = self.rng.random_range(1..=Header::BYTES).min(other.len());
            datagram.bytes.truncate(seam);
            datagram.bytes.extend(&other[seam..]);
            // With an unlucky seam, this would be a genuine datagram that the trace knew nothing of.
            if let Some(sequence) = datagram.bytes.get_mut(4) {
                *sequence ^= 0x10;
            }
            self.launch(Duration::ZERO, Packet::Datagram(Flight { datagram, origin: None }));
        }
    }

    pub(super) fn meddle_with_message(&mut self, sender: HostId, message: &mut Vec<u8>) {
        let (conditions, genuine) = (self.conditions, message.clone());
        if let Some(stripped) = without_capabilities(message)
            && self.befalls(Some(sender), Harm::Downgraded, conditions.downgrade)
        {
            *message = stripped;
        }
        let alike = self.meddler.messages.iter().rfind(|earlier| earlier.len() == genuine.len());
        if let Some(earlier) = alike.cloned()
            && self.befalls(Some(sender), Harm::Spliced, conditions.splicing)
        {
            *message = earlier;
        }
        self.meddler.messages.push(genuine);
    }

    fn recall(&mut self) -> Flight {
        let seen = &self.meddler.datagrams;
        let oldest = if self.rng.random() { seen.len().saturating_sub(RECENT) } else { 0 };
        seen[oldest..].choose(&mut self.rng).expect("he has just seen one").clone()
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
