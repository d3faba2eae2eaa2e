//! Finding out where this computer is, and noticing when that changes.

use std::net::SocketAddr;

use futures_util::future::join_all;
use padlink_core::before;

use crate::internet::Internet;
use crate::limits::{
    ADDRESS_POLL, MAPPING_LEASE, MAPPING_TIMEOUT, RESOLVE_TIMEOUT, STUN_GAP, STUN_KEEPALIVE,
    STUN_TRIES,
};
use crate::node::core::Core;
use crate::node::waiting::beside;
use crate::node::{Cleanup, Node};
use crate::session::{CarrierId, Route};
use crate::traversal::{Nat, classify_nat, stun};

impl Node {
    pub(super) async fn survey(&self, internet: &Internet) {
        let _stale = Cleanup(self, |core| core.outreach.survey.done = false);
        let clock = &*self.0.clock;
        let (mut server, mut due) = (None, clock.now());
        loop {
            let local = internet.surroundings.addresses();
            let changed = self.with(|core| note_local(core, local));
            if changed || clock.now() >= due {
                let public = self.with(|core| core.outreach.survey.whereabouts.public);
                let seen_as = self.ask_stun(CarrierId::MAIN, server.as_slice()).await;
                if public.is_none() || seen_as != [public] {
                    server = self.ask_every_server(internet, changed).await;
                }
                due = clock.now() + STUN_KEEPALIVE;
            }
            let wanted = self.when(|core| core.outreach.survey.wants_latest.then_some(()));
            if before(clock, clock.now() + ADDRESS_POLL, wanted).await.is_some() {
                let latest = self.next_public_port(internet, server).await;
                self.update(|core| core.outreach.survey.note_latest(core.context.now, latest));
            }
        }
    }

    /// Returns the first server that answered. Unless we have `moved`, silence changes nothing.
    async fn ask_every_server(&self, internet: &Internet, moved: bool) -> Option<SocketAddr> {
        let answers: Vec<_> = self.ask_named(internet).await.into_iter().flatten().collect();
        let (server, public) = answers.first().copied().unzip();
        self.update(|core| {
            let (survey, now) = (&mut core.outreach.survey, core.context.now);
            let first = !std::mem::replace(&mut survey.done, true);
            if public.is_some() || moved {
                let ip = |address: Option<SocketAddr>| address.map(|address| address.ip());
                let before = std::mem::replace(&mut survey.whereabouts.public, public);
                survey.moves +=
                    u32::from(!first && !moved && before.is_some() && ip(before) != ip(public));
                survey.whereabouts.nat = class_of(&answers);
                survey.whereabouts.latest = answers.last().map(|(_, seen_as)| *seen_as);
                survey.note_latest(now, None);
                core.outreach.offer_again(now);
            }
        });
        server
    }

    /// For each configured server that answers: its address, and ours as it sees it.
    pub(super) async fn ask_named(
        &self,
        internet: &Internet,
    ) -> Vec<Option<(SocketAddr, SocketAddr)>> {
        let lookups = internet.stun_servers.iter().map(|(host, port)| async {
            let found = self.within(RESOLVE_TIMEOUT, self.0.dialer.resolve(host, *port)).await;
            found.ok()?.into_iter().find(SocketAddr::is_ipv4)
        });
        let named = join_all(lookups).await;
        let servers: Vec<_> = named.iter().copied().flatten().collect();
        let mut answers = self.ask_stun(CarrierId::MAIN, &servers).await.into_iter();
        named.into_iter().map(|server| Some((server?, answers.next()??))).collect()
    }

    /// Asks all at once, but in order, which is the order in which a router gives out its ports.
    async fn ask_stun(&self, socket: CarrierId, servers: &[SocketAddr]) -> Vec<Option<SocketAddr>> {
        let mut ids = vec![stun::Transaction::default(); servers.len()];
        self.0.entropy.fill(ids.as_flattened_mut());
        let requests = ids.iter().zip(servers).map(|(&id, &server)| (id, (server, None)));
        self.with(|core| core.outreach.survey.requests.extend(requests));
        let _closed =
            Cleanup(self, |core| core.outreach.survey.requests.retain(|id, _| !ids.contains(id)));
        let answers = |core: &mut Core| -> Vec<_> {
            ids.iter().map(|id| core.outreach.survey.requests.get(id)?.1).collect()
        };
        for _ in 0..STUN_TRIES {
            self.with(|core| {
                let open =
                    ids.iter().zip(servers).zip(answers(core)).filter(|(_, it)| it.is_none());
                for ((&id, &server), _) in open {
                    core.context
                        .links
                        .carriers
                        .send(Route::Udp(socket, server), &stun::request(id));
                }
            });
            let all = self.when(|core| answers(core).iter().all(Option::is_some).then_some(()));
            before(&*self.0.clock, self.0.clock.now() + STUN_GAP, all).await;
        }
        self.with(answers)
    }

    /// A new socket makes a counting router show where it has got to.
    async fn next_public_port(
        &self,
        internet: &Internet,
        server: Option<SocketAddr>,
    ) -> Option<SocketAddr> {
        let socket = internet.surroundings.open_socket().ok()?;
        let id = self.with(|core| core.context.links.carriers.next_id());
        beside(self.serve_socket(id, socket), self.ask_stun(id, &[server?])).await.pop()?
    }

    pub(super) async fn keep_port_mapped(&self, internet: &Internet) {
        let _lapsed = Cleanup(self, |core| core.outreach.survey.whereabouts.mapped = None);
        loop {
            let behind_a_router = self.when(|core| {
                let whereabouts = &core.outreach.survey.whereabouts;
                whereabouts.public.filter(|public| !whereabouts.local.contains(public))
            });
            let public = behind_a_router.await;
            let mapped =
                self.within(MAPPING_TIMEOUT, internet.surroundings.map_port(MAPPING_LEASE)).await;
            tracing::debug!(?mapped, "the router was asked to forward a port");
            // Behind a second router, the first one's outside is still no place to be reached.
            let mapped = mapped.ok().filter(|mapped| mapped.ip() == public.ip());
            self.update(|core| {
                if std::mem::replace(&mut core.outreach.survey.whereabouts.mapped, mapped) != mapped
                {
                    core.outreach.offer_again(core.context.now);
                }
            });
            self.sleep(MAPPING_LEASE / 2).await;
        }
    }
}

/// Says whether the default route's address is another.
fn note_local(core: &mut Core, local: Vec<SocketAddr>) -> bool {
    let survey = &mut core.outreach.survey;
    let moved = survey.whereabouts.local.first() != local.first();
    survey.whereabouts.local = local;
    if moved && std::mem::take(&mut survey.done) {
        (survey.moves, survey.whereabouts.public) = (survey.moves + 1, None);
        core.context.wake_tasks();
    }
    moved
}

/// Two names for one server would make any router look like a cone.
pub(super) fn class_of(answers: &[(SocketAddr, SocketAddr)]) -> Nat {
    let is_first = |at: usize| answers[..at].iter().all(|(server, _)| *server != answers[at].0);
    let ports = (0..answers.len()).filter(|&at| is_first(at)).map(|at| answers[at].1.port());
    classify_nat(&ports.collect::<Vec<_>>())
}
