//! Everything that the node does on the internet unprompted. With no duty, and no dial that the
//! user asked for, nothing reaches a third party.

use std::collections::BTreeSet;
use std::net::SocketAddr;

use super::lines::Purpose;
use crate::node::core::Core;
use crate::session::CarrierId;
use crate::traversal::{Code, Nonce};
use crate::trust::Fingerprint;

/// A task that runs for as long as it is called for. One that names a count of moves starts afresh
/// after each.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::node) enum Duty {
    Survey,
    MapPort { moves: u32 },
    MintCodes,
    WatchForCalls(Code),
    PublishPresence(Fingerprint),
    KeepLine { id: CarrierId, moves: u32 },
    ProbeFrom { spare: CarrierId, nonce: Nonce, target: SocketAddr },
}

impl Core {
    /// Lets go of the lines and sockets that nothing needs, and says what is left to do.
    pub(in crate::node) fn duties(&mut self) -> BTreeSet<Duty> {
        let peers = self.context.pairings.peers.keys().copied();
        let abroad: Vec<_> = peers.filter(|&peer| self.may_go_abroad(peer)).collect();
        let (outreach, links) = (&mut self.outreach, &mut self.context.links);
        let codes = || outreach.codes.iter().map(|(code, _)| code.clone());

        let mut purposes: Vec<_> = codes().map(Purpose::Code).collect();
        purposes.extend((!abroad.is_empty()).then_some(Purpose::Identity));
        outreach.lines.listen(&mut links.carriers, outreach.ours, &purposes);
        outreach.lines.drop_unused(|id| links.uses(id) || outreach.channels.uses(id));
        outreach.spares.retain(|&id, (nonce, _)| links.uses(id) || outreach.punches.has(*nonce));

        let (mut duties, moves) = (BTreeSet::new(), outreach.survey.moves);
        let hosting = self.context.internet_allowed;
        if hosting || !abroad.is_empty() || self.dialling.is_calling_a_code() {
            duties.extend([Duty::Survey, Duty::MapPort { moves }]);
        }
        duties.extend(hosting.then_some(Duty::MintCodes));
        duties.extend(codes().map(Duty::WatchForCalls));
        duties.extend(abroad.into_iter().map(Duty::PublishPresence));
        duties.extend(outreach.lines.ids().map(|id| Duty::KeepLine { id, moves }));
        let spares = outreach.spares.iter();
        duties.extend(spares.map(|(&spare, &(nonce, target))| Duty::ProbeFrom {
            spare,
            nonce,
            target,
        }));
        duties
    }

    pub(in crate::node) fn may_go_abroad(&self, peer: Fingerprint) -> bool {
        self.dialling.may_go_abroad(&self.context, peer)
    }
}
