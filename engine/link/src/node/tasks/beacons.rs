//! Announces this computer, and listens for others.

use std::net::{Ipv4Addr, SocketAddr};
use std::pin::pin;

use futures_util::future::select;
use padlink_core::before;
use tokio::sync::Notify;

use crate::event::Problem;
use crate::limits::{BEACON_ANSWER_GAP, BEACON_GAP};
use crate::node::Node;
use crate::pacing::Budget;
use crate::session::Route;
use crate::trust::Fingerprint;
use crate::wire::beacon::{self, Beacon};

impl Node {
    /// What to call a stranger: the name in its beacon, or else its address.
    pub(super) fn hinted_name(&self, peer: Fingerprint, route: Route) -> String {
        let Some(address) = route.address() else { return "the other computer".into() };
        let heard = self.with(|core| {
            let mut nearby = core.dialling.neighbours.all(core.context.now);
            nearby.find(|it| it.peer == peer && it.address.ip() == address.ip())
        });
        heard.map_or_else(|| address.ip().to_string(), |nearby| nearby.name)
    }

    pub(super) async fn exchange_beacons(&self) {
        let Some((socket, link_port)) = &self.0.beacons else { return };
        // PadForge compares this text with its own, case and all.
        let fingerprint = self.fingerprint().to_string().to_uppercase();
        let name = self.with(|core| core.config.name.clone());
        let ours = Beacon { link_port: *link_port, fingerprint, name }.encode();
        let (clock, newcomer) = (&*self.0.clock, Notify::new());

        let announce = async {
            let mut reported = false;
            loop {
                let sent = socket.send_to(&ours, (Ipv4Addr::BROADCAST, beacon::PORT).into());
                if let Err(error) = &sent
                    && !std::mem::replace(&mut reported, true)
                {
                    self.with(|core| core.context.report(Problem::BeaconFailed { error }));
                }
                before(clock, clock.now() + BEACON_GAP, newcomer.notified()).await;
            }
        };
        let mut answers = Budget::new(1, BEACON_ANSWER_GAP);
        let mut hear = |from: SocketAddr, bytes: &[u8]| {
            let new = self.with(|core| core.dialling.handle_beacon(&mut core.context, from, bytes));
            if new && answers.take(clock.now()) {
                newcomer.notify_one();
            }
        };
        let error = &select(pin!(announce), socket.receive_each(&mut hear)).await.factor_first().0;
        self.with(|core| core.context.report(Problem::BeaconFailed { error }));
    }
}
