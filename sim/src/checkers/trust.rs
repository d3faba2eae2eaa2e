//! P1: nothing for a stranger, no prompt unless invited, and no trust without two approvals.

use std::collections::{BTreeMap, BTreeSet};

use padlink_link::Sas;
use padlink_link::testing::Kind;

use super::scene::is_running;
use super::{Checker, Scene, Verdict, require};
use crate::host::HostId;
use crate::trace::{Deed, Happening};

#[derive(Default)]
pub(super) struct Trust {
    /// Hosts whose user has opened pairing. No run outlasts the window.
    open: BTreeSet<HostId>,
    asked_for: BTreeSet<(HostId, HostId)>,
    /// The codes that each host's person has confirmed for each peer.
    approvals: BTreeMap<(HostId, HostId), Vec<Sas>>,
    /// A host that has trusted a peer does not ask again when that peer has forgotten it.
    has_trusted: BTreeSet<(HostId, HostId)>,
}

impl Checker for Trust {
    fn observe(&mut self, scene: &Scene, host: HostId, what: &Happening) -> Verdict {
        match what {
            Happening::Started => {
                self.open.remove(&host);
                self.asked_for.retain(|&(asker, _)| asker != host);
            }
            Happening::Deed(Deed::OpenedPairing) => _ = self.open.insert(host),
            Happening::Deed(Deed::AskedFor(peer)) => _ = self.asked_for.insert((host, *peer)),
            Happening::Deed(Deed::Answered(prompt, true)) => {
                let codes = self.approvals.entry((host, scene.peer(&prompt.peer))).or_default();
                codes.push(prompt.sas.clone());
            }
            Happening::Confirm(prompt) => {
                let peer = scene.peer(&prompt.peer);
                let invited = self.open.contains(&host) || self.asked_for.contains(&(host, peer));
                require!(host, invited, "asked about {} with pairing closed", scene.name(peer));
            }
            Happening::Saved { peers } => {
                let peers = peers.iter().map(|peer| scene.peer(peer));
                for peer in peers.filter(|peer| !scene.process(host).trusted.contains(peer)) {
                    let name = scene.name(peer);
                    require!(
                        host,
                        self.both_approved(scene, host, peer),
                        "saved {name} unapproved"
                    );
                    self.has_trusted.insert((host, peer));
                }
            }
            _ if let Some((peer, favour)) = favour(scene, what) => {
                let paired = scene.process(host).trusted.contains(&peer);
                require!(host, paired, "{favour} {}, which is not paired", scene.name(peer));
            }
            _ => {}
        }
        Ok(())
    }
}

impl Trust {
    fn both_approved(&self, scene: &Scene, host: HostId, peer: HostId) -> bool {
        let codes = |route| self.approvals.get(&route).into_iter().flatten();
        let no_prompt_there = self.has_trusted.contains(&(peer, host)) || !scene.is_padlink(peer);
        codes((host, peer)).any(|code| no_prompt_there || codes((peer, host)).any(|it| it == code))
    }
}

/// Something that only a paired peer may get.
fn favour(scene: &Scene, what: &Happening) -> Option<(HostId, &'static str)> {
    let (peer, favour) = match what {
        Happening::Linked(peer) => (peer, "linked with"),
        Happening::DeviceAdded { peer, .. } => (peer, "took a device from"),
        Happening::Input { peer, id, state } if !scene.is_at_rest(id, state) => {
            (peer, "took input from")
        }
        Happening::Effect { peer, effect, .. } if is_running(effect)? => (peer, "rumbled for"),
        Happening::Sent(datagram) => {
            let (peer, header) = scene.addressee(datagram)?;
            let shares = [Kind::INPUT, Kind::DEVICE_LIST].contains(&header.kind);
            return shares.then_some((peer, "shared with"));
        }
        _ => return None,
    };
    Some((scene.peer(peer), favour))
}
