//! What each consumer has said that it does with one of our devices.

use std::collections::BTreeMap;

use crate::access::Access;
use crate::refusal::Refusal;
use crate::trust::Fingerprint;

/// The latest notice from each consumer that has sent one.
#[derive(Default)]
pub(super) struct KnownAccess(BTreeMap<Fingerprint, Notice>);

#[derive(Clone, Copy)]
struct Notice {
    access: Access,
    /// On the consumer's clock. Sequences would not do, since they start over at a rekey.
    sent_us: u64,
}

impl KnownAccess {
    pub(super) fn at(&self, peer: Fingerprint) -> Option<Access> {
        self.0.get(&peer).map(|notice| notice.access)
    }

    /// Takes a notice, unless a later one has overtaken it.
    pub(super) fn handle_notice(
        &mut self,
        peer: Fingerprint,
        sent_us: u64,
        access: Access,
    ) -> Result<(), Refusal> {
        if self.0.get(&peer).is_some_and(|latest| sent_us < latest.sent_us) {
            return Err(Refusal::OutOfOrder);
        }
        self.0.insert(peer, Notice { access, sent_us });
        Ok(())
    }

    pub(super) fn forget(&mut self, peer: Fingerprint) {
        self.0.remove(&peer);
    }

    /// The consumers that mute the device or keep it out.
    pub(super) fn restrictions(&self) -> Vec<(Fingerprint, Access)> {
        let all = self.0.iter().map(|(&peer, notice)| (peer, notice.access));
        all.filter(|&(_, access)| access != Access::Allowed).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_support::identity;

    #[test]
    fn a_notice_that_was_overtaken_changes_nothing() {
        let peer = identity(2).fingerprint();
        let mut known = KnownAccess::default();
        known.handle_notice(peer, 20, Access::Allowed).unwrap();
        assert_eq!(known.handle_notice(peer, 10, Access::Muted), Err(Refusal::OutOfOrder));
        assert_eq!(known.at(peer), Some(Access::Allowed));
    }
}
