//! P9: a pairing is on the disk before it is announced, and stays until the user revokes it or a
//! guest's time is up.

use std::collections::BTreeSet;

use super::{CheckResult, Checker, Obligation, WorldView, require};
use crate::topology::HostId;
use crate::trace::TraceEvent;

#[derive(Default)]
pub(super) struct Storage {
    revoked: BTreeSet<(HostId, HostId)>,
}

impl Checker for Storage {
    fn observe(&mut self, view: &WorldView, host: HostId, event: &TraceEvent) -> CheckResult {
        let stored = &view.host(host).stored;
        match event {
            _ if let Some(peer) = view.unpaired_by(event) => _ = self.revoked.insert((host, peer)),
            TraceEvent::Paired(peer) => {
                let peer = view.peer(peer);
                self.revoked.remove(&(host, peer));
                view.count(host, Obligation::PairingSaved);
                require!(host, stored.contains(&peer), "paired {} unsaved", view.name(peer));
            }
            TraceEvent::Saved { peers } => {
                for &peer in stored.iter().filter(|&&peer| !self.revoked.contains(&(host, peer))) {
                    let kept = peers.iter().any(|it| view.peer(it) == peer);
                    view.count(host, Obligation::PairingKept);
                    require!(host, kept, "dropped {} from its disk", view.name(peer));
                }
            }
            TraceEvent::Snapshot(snapshot) => {
                let trusted: BTreeSet<_> =
                    snapshot.trusted.iter().map(|it| view.peer(it)).collect();
                let expected = &view.process(host).trusted;
                require!(host, trusted == *expected, "trusts {trusted:?} and not {expected:?}");
            }
            _ => {}
        }
        Ok(())
    }
}
