//! P1: nothing for a stranger, no prompt unless invited, and no trust without two approvals.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use padlink_link::Sas;
use padlink_link::testing::MessageKind;

use super::view::is_running;
use super::{CheckResult, Checker, Obligation, WorldView, require};
use crate::topology::HostId;
use crate::trace::{TraceEvent, UserAction};

#[derive(Default)]
pub(super) struct Trust {
    /// Hosts whose user has opened pairing. No run outlasts the window.
    open: BTreeSet<HostId>,
    /// Each host, with a peer that its user has dialled.
    dialed: BTreeSet<(HostId, HostId)>,
    /// The codes that each host's user has confirmed for each peer.
    approvals: BTreeMap<(HostId, HostId), Vec<Sas>>,
    /// A host that has trusted a peer does not ask again when that peer has forgotten it.
    has_trusted: BTreeSet<(HostId, HostId)>,
    /// When each host last saved a peer as new. It trusts that peer from then on, though its
    /// observer is told a moment later, once the node's lock is released.
    saved_at: BTreeMap<(HostId, HostId), Duration>,
}

impl Checker for Trust {
    fn observe(&mut self, view: &WorldView, host: HostId, event: &TraceEvent) -> CheckResult {
        match event {
            TraceEvent::Started => {
                self.open.remove(&host);
                self.dialed.retain(|&(asker, _)| asker != host);
            }
            TraceEvent::User(UserAction::OpenedPairing) => _ = self.open.insert(host),
            TraceEvent::User(UserAction::Dialed(peer)) => _ = self.dialed.insert((host, *peer)),
            TraceEvent::User(UserAction::Answered(prompt, true)) => {
                let codes = self.approvals.entry((host, view.peer(&prompt.peer))).or_default();
                codes.push(prompt.sas.clone());
            }
            TraceEvent::Confirm(prompt) => {
                let peer = view.peer(&prompt.peer);
                let invited = self.open.contains(&host) || self.dialed.contains(&(host, peer));
                view.count(host, Obligation::Prompt);
                require!(host, invited, "asked about {} with pairing closed", view.name(peer));
            }
            TraceEvent::Saved { peers } => {
                let peers = peers.iter().map(|peer| view.peer(peer));
                for peer in peers.filter(|peer| !view.process(host).trusted.contains(peer)) {
                    let name = view.name(peer);
                    view.count(host, Obligation::Approval);
                    require!(host, self.both_approved(view, host, peer), "saved {name} unapproved");
                    self.has_trusted.insert((host, peer));
                    self.saved_at.insert((host, peer), view.now);
                }
            }
            // A node's own user may make its devices buzz.
            _ if let Some((peer, privilege)) = privilege(view, event).filter(|it| it.0 != host) => {
                let is_just_saved = self.saved_at.get(&(host, peer)) == Some(&view.now);
                let paired = is_just_saved || view.process(host).trusted.contains(&peer);
                view.count(host, Obligation::Privilege);
                require!(host, paired, "{privilege} {}, which is not paired", view.name(peer));
            }
            _ => {}
        }
        Ok(())
    }
}

impl Trust {
    fn both_approved(&self, view: &WorldView, host: HostId, peer: HostId) -> bool {
        let codes = |route| self.approvals.get(&route).into_iter().flatten();
        let no_prompt_there = self.has_trusted.contains(&(peer, host)) || !view.is_padlink(peer);
        codes((host, peer)).any(|code| no_prompt_there || codes((peer, host)).any(|it| it == code))
    }
}

/// If the event is something that only a paired peer may get: that peer, and the event in words.
fn privilege(view: &WorldView, event: &TraceEvent) -> Option<(HostId, &'static str)> {
    let (peer, privilege) = match event {
        TraceEvent::Linked(peer) => (peer, "linked with"),
        TraceEvent::DeviceAdded { peer, .. } => (peer, "took a device from"),
        TraceEvent::Input { peer, id, state } if !view.is_at_rest(id, state) => {
            (peer, "took input from")
        }
        TraceEvent::Effect { peer, effect, .. } if is_running(effect)? => (peer, "rumbled for"),
        TraceEvent::Sent(datagram) => {
            let (peer, header) = view.addressee(datagram)?;
            let shares = [MessageKind::INPUT, MessageKind::DEVICE_LIST].contains(&header.kind);
            return shares.then_some((peer, "shared with"));
        }
        _ => return None,
    };
    Some((view.peer(peer), privilege))
}
