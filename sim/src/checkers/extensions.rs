//! P7: our extensions reach only a peer that offered them, and nobody can strip the offer.

use padlink_link::testing::Kind;

use super::{Checker, Scene, Verdict, require};
use crate::host::HostId;
use crate::trace::Happening;

pub(super) struct Extensions;

impl Checker for Extensions {
    fn observe(&mut self, scene: &Scene, host: HostId, what: &Happening) -> Verdict {
        match what {
            Happening::Sent(datagram) if let Some((peer, header)) = scene.addressee(datagram) => {
                let offered = header.kind != Kind::PRIVATE || scene.is_padlink(peer);
                require!(host, offered, "sent an extension to {}, a PadForge", scene.name(peer));
            }
            Happening::Puzzled(puzzle) => {
                require!(host, puzzle.is_harmless(), "was sent what no PadForge sends: {puzzle:?}");
            }
            Happening::Census(census) => {
                for (peer, padlink) in census.links.iter().map(|(it, is)| (scene.peer(it), *is)) {
                    let right = padlink == scene.is_padlink(peer);
                    require!(host, right, "was misled about what {} offers", scene.name(peer));
                }
            }
            _ => {}
        }
        Ok(())
    }
}
