//! No nonce is used twice under one key, as far as an onlooker without the keys can tell.
//!
//! A counter may start over only after a handshake. And nodes say the same things all the time, so
//! a keystream that is used twice, in either direction or on any link, shows as equal ciphertexts.

use std::collections::{BTreeMap, BTreeSet};

use super::{Checker, Scene, Verdict, require};
use crate::host::HostId;
use crate::network::Header;
use crate::trace::Happening;

const TAG_BYTES: usize = 16;

#[derive(Default)]
pub(super) struct Nonces {
    routes: BTreeMap<(HostId, HostId), Route>,
    /// The first eight bytes of every ciphertext, or of the tag if there is no payload.
    openings: BTreeSet<u64>,
}

#[derive(Default)]
struct Route {
    last: Option<u32>,
    /// Handshake messages read and not yet accounted for by a fresh counter.
    messages: u32,
    /// The highest number of all was sent, and no handshake message has been read since.
    used_up: bool,
}

impl Checker for Nonces {
    fn observe(&mut self, scene: &Scene, host: HostId, what: &Happening) -> Verdict {
        match what {
            Happening::Streamed { from } => {
                let route = self.routes.entry((host, *from)).or_default();
                (route.messages, route.used_up) = (route.messages + 1, false);
            }
            Happening::Sent(datagram) if let Some((peer, header)) = scene.addressee(datagram) => {
                let (route, name) =
                    (self.routes.entry((host, peer)).or_default(), scene.name(peer));
                let sequence = header.sequence;
                require!(host, !route.used_up, "let its counter for {name} wrap");
                route.used_up = sequence == u32::MAX;
                if route.last.replace(sequence) >= Some(sequence) {
                    require!(host, route.messages > 0, "sent {name} number {sequence} again");
                    route.messages -= 1;
                }
                let sealed = &datagram.bytes[Header::BYTES..];
                let opening = sealed.first_chunk().filter(|_| sealed.len() >= TAG_BYTES);
                let fresh = opening.is_some_and(|it| self.openings.insert(u64::from_le_bytes(*it)));
                require!(host, fresh, "sent {name} a ciphertext that was seen before");
            }
            _ => {}
        }
        Ok(())
    }
}
