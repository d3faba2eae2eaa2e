//! Whom the user has muted, kicked or chosen. None of it is stored, so a restart lets everyone play.

use std::collections::{BTreeMap, BTreeSet};

use super::desktop::Desktop;
use crate::access::Access;
use crate::discovery::Destination;
use crate::trust::Fingerprint;
use crate::wire::device_list::DeviceInfo;

#[derive(Clone, Default)]
pub(crate) struct AccessRules {
    chosen: Chosen,
    /// Of each peer that has ever had a rule of its own.
    peers: BTreeMap<Fingerprint, PeerRules>,
}

/// Whose devices are taken.
#[derive(Clone, Default)]
enum Chosen {
    #[default]
    Anyone,
    /// The same, but some may have been told otherwise.
    EveryoneAgain,
    /// Nobody's, until it is known which peer this is.
    Awaited(Destination),
    Only(Fingerprint),
}

#[derive(Clone, Default)]
struct PeerRules {
    is_kicked: bool,
    /// This covers the devices that it has yet to plug in.
    is_muted: bool,
    /// The ids of the devices for which the opposite of `is_muted` holds.
    exceptions: BTreeSet<String>,
}

impl AccessRules {
    /// Mutes or unmutes one of a peer's devices, or with no `id` all of them.
    pub(crate) fn set_muted(&mut self, peer: Fingerprint, id: Option<&str>, is_muted: bool) {
        let rules = self.peers.entry(peer).or_default();
        match id {
            None => {
                rules.is_muted = is_muted;
                rules.exceptions.clear();
            }
            Some(id) if is_muted == rules.is_muted => _ = rules.exceptions.remove(id),
            Some(id) => _ = rules.exceptions.insert(id.to_owned()),
        }
    }

    pub(crate) fn set_kicked(&mut self, peer: Fingerprint, is_kicked: bool) {
        self.peers.entry(peer).or_default().is_kicked = is_kicked;
    }

    /// Keeps everyone out until [`AccessRules::choose`] says who `destination` is.
    pub(crate) fn await_choice(&mut self, destination: Destination) {
        self.chosen = Chosen::Awaited(destination);
    }

    pub(crate) fn awaited(&self) -> Option<&Destination> {
        match &self.chosen {
            Chosen::Awaited(destination) => Some(destination),
            _ => None,
        }
    }

    /// Keeps out everyone but `peer`.
    pub(crate) fn choose(&mut self, peer: Fingerprint) {
        self.chosen = Chosen::Only(peer);
    }

    /// Undoes [`AccessRules::await_choice`] and [`AccessRules::choose`].
    pub(crate) fn choose_everyone(&mut self) {
        if !matches!(self.chosen, Chosen::Anyone) {
            self.chosen = Chosen::EveryoneAgain;
        }
    }

    /// Drops the rules of a peer that is no longer paired.
    pub(crate) fn forget(&mut self, peer: Fingerprint) {
        self.peers.remove(&peer);
    }

    /// The access of one of a peer's devices, or with no `id` that of a device yet to come.
    pub(crate) fn access(&self, peer: Fingerprint, id: Option<&str>) -> Access {
        let is_chosen = match self.chosen {
            Chosen::Anyone | Chosen::EveryoneAgain => true,
            Chosen::Awaited(_) => false,
            Chosen::Only(chosen) => chosen == peer,
        };
        let is_muted = |rules: &PeerRules| {
            rules.is_muted != id.is_some_and(|id| rules.exceptions.contains(id))
        };
        match self.peers.get(&peer) {
            _ if !is_chosen => Access::NotChosen,
            Some(rules) if rules.is_kicked => Access::Kicked,
            Some(rules) if is_muted(rules) => Access::Muted,
            _ => Access::Allowed,
        }
    }

    /// Whether the peer may ever have been told of a rule, and so must hear when that ends.
    fn have_applied_to(&self, peer: Fingerprint) -> bool {
        !matches!(self.chosen, Chosen::Anyone) || self.peers.contains_key(&peer)
    }
}

/// All that decides the access of one peer's devices.
pub(super) struct PeerAccess<'a> {
    pub(super) peer: Fingerprint,
    pub(super) is_gamepad_only: bool,
    pub(super) rules: &'a AccessRules,
    pub(super) desktop: &'a Desktop,
}

impl PeerAccess<'_> {
    pub(super) fn of(&self, device: &DeviceInfo) -> Access {
        let by_rules = self.rules.access(self.peer, Some(&device.id));
        let lacks_permission = self.is_gamepad_only && self.desktop.needs_permission(device);
        if lacks_permission && !by_rules.is_kept_out() { Access::NeedsPermission } else { by_rules }
    }

    /// What to tell its owner. An owner takes it that a pad is used, so one that nobody has
    /// restricted needs no notice.
    pub(super) fn notice_of(&self, device: &DeviceInfo) -> Option<Access> {
        let is_needed =
            self.rules.have_applied_to(self.peer) || self.desktop.needs_permission(device);
        is_needed.then(|| self.of(device))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_support::identity;

    #[test]
    fn a_rule_for_a_device_holds_until_one_for_its_whole_peer() {
        let peer = identity(2).fingerprint();
        let mut rules = AccessRules::default();
        let mut muted_after = |id, is_muted| {
            rules.set_muted(peer, id, is_muted);
            ["pad", "wheel"].map(|id| rules.access(peer, Some(id)) == Access::Muted)
        };
        assert_eq!(muted_after(Some("pad"), true), [true, false]);
        assert_eq!(muted_after(None, true), [true, true]);
        assert_eq!(muted_after(Some("pad"), false), [false, true]);
        assert_eq!(muted_after(None, false), [false, false]);
    }
}
