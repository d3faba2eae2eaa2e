//! P9: a pairing is on the disk before it is announced, and stays until the user revokes it.

use std::collections::BTreeSet;

use super::{Checker, Scene, Verdict, require};
use crate::host::HostId;
use crate::trace::{Deed, Happening};

#[derive(Default)]
pub(super) struct Storage {
    revoked: BTreeSet<(HostId, HostId)>,
}

impl Checker for Storage {
    fn observe(&mut self, scene: &Scene, host: HostId, what: &Happening) -> Verdict {
        let stored = &scene.host(host).stored;
        match what {
            Happening::Deed(Deed::Revoked(peer)) => _ = self.revoked.insert((host, *peer)),
            Happening::Paired(peer) => {
                let peer = scene.peer(peer);
                self.revoked.remove(&(host, peer));
                require!(host, stored.contains(&peer), "paired {} unsaved", scene.name(peer));
            }
            Happening::Saved { peers } => {
                for &peer in stored.iter().filter(|&&peer| !self.revoked.contains(&(host, peer))) {
                    let kept = peers.iter().any(|it| scene.peer(it) == peer);
                    require!(host, kept, "dropped {} from its disk", scene.name(peer));
                }
            }
            Happening::Census(census) => {
                let trusted: BTreeSet<_> = census.trusted.iter().map(|it| scene.peer(it)).collect();
                let expected = &scene.process(host).trusted;
                require!(host, trusted == *expected, "trusts {trusted:?} and not {expected:?}");
            }
            _ => {}
        }
        Ok(())
    }
}
