//! P7: our extensions reach only a peer that offered them, and nobody can strip the offer.

use padlink_link::testing::MessageKind;

use super::{CheckResult, Checker, Obligation, WorldView, require};
use crate::topology::HostId;
use crate::trace::TraceEvent;

pub(super) struct Extensions;

impl Checker for Extensions {
    fn observe(&mut self, view: &WorldView, host: HostId, event: &TraceEvent) -> CheckResult {
        match event {
            TraceEvent::Sent(datagram)
                if let Some((peer, header)) = view.addressee(datagram)
                    && !view.is_padlink(peer) =>
            {
                view.count(host, Obligation::SentToPadForge);
                let offered = header.kind != MessageKind::EXTENSION;
                require!(host, offered, "sent an extension to {}, a PadForge", view.name(peer));
            }
            TraceEvent::Anomaly(anomaly) => {
                require!(
                    host,
                    anomaly.is_harmless(),
                    "was sent what no PadForge sends: {anomaly:?}"
                );
            }
            TraceEvent::Snapshot(snapshot) => {
                for (peer, taken_for_padlink) in &snapshot.links {
                    let peer = view.peer(peer);
                    let right = *taken_for_padlink == view.is_padlink(peer);
                    view.count(host, Obligation::OfferKnown);
                    require!(host, right, "was misled about what {} offers", view.name(peer));
                }
            }
            _ => {}
        }
        Ok(())
    }
}
