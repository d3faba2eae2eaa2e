//! Our sessions at relays. Each is one address at one relay, and is joined again when it ends.

use std::collections::BTreeMap;

use padlink_core::Instant;

use crate::actions::{Actions, TransportHandle, TransportKind, TransportState};
use crate::limits::{REJOIN_FIRST, REJOIN_SLOW};
use crate::pacing::{Backoff, earliest};
use crate::route::TransportId;
use crate::signalling::{Code, RelayListener};
use crate::trust::{Identity, PublicKey};

/// Whom we listen for at a relay.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Purpose {
    /// Whoever has this code.
    Code(Code),
    /// The paired peers of the computer with this key, which is ours.
    Identity(PublicKey),
}

pub(super) struct RelaySet {
    /// The only relays that are ever joined.
    names: Vec<String>,
    sessions: BTreeMap<TransportId, RelaySession>,
    /// The prober's count of moves. No connection outlasts one.
    moves: u32,
}

struct RelaySession {
    relay: String,
    /// Our address there.
    key: Identity,
    /// With none, it lasts only while a call or a link uses it.
    purpose: Option<Purpose>,
    state: State,
    rejoin: Backoff,
    last_join_failed: bool,
}

enum State {
    Joining(TransportHandle),
    Joined { connection: TransportHandle, since: Instant },
    Waiting { until: Instant },
}

impl RelaySet {
    pub(super) fn new(names: Vec<String>) -> Self {
        Self { names, sessions: BTreeMap::new(), moves: 0 }
    }

    /// The relays at which `listener` waits.
    pub(super) fn relays_of(&self, listener: &RelayListener) -> Vec<String> {
        listener.relays(&self.names).cloned().collect()
    }

    pub(super) fn is_joined(&self, id: TransportId) -> bool {
        self.sessions.get(&id).is_some_and(|session| matches!(session.state, State::Joined { .. }))
    }

    /// Whether the last try to join failed, or there is no such session.
    pub(super) fn is_failing(&self, id: TransportId) -> bool {
        self.sessions.get(&id).is_none_or(|session| session.last_join_failed)
    }

    /// Whom a session listens for, and at which address.
    pub(super) fn listener(&self, id: TransportId) -> Option<(&Purpose, PublicKey)> {
        let session = self.sessions.get(&id)?;
        Some((session.purpose.as_ref()?, session.key.public_key()))
    }

    /// Opens a session for a call. `None` if `relay` is not one of ours.
    pub(super) fn open_outgoing(
        &mut self,
        relay: &str,
        key: Identity,
        actions: &mut Actions,
    ) -> Option<TransportId> {
        let relay = self.names.iter().find(|name| *name == relay)?.clone();
        Some(self.open(relay, key, None, actions))
    }

    /// Listens for exactly these purposes.
    pub(super) fn listen(&mut self, purposes: &[Purpose], actions: &mut Actions) {
        for session in self.sessions.values_mut() {
            session.purpose.take_if(|purpose| !purposes.contains(purpose));
        }
        for purpose in purposes {
            let is_served = |session: &RelaySession| session.purpose.as_ref() == Some(purpose);
            if !self.names.is_empty() && !self.sessions.values().any(is_served) {
                self.start_listening(purpose, actions);
            }
        }
    }

    /// Closes the sessions that listen for nobody and are not in use.
    pub(super) fn close_unused(&mut self, is_in_use: impl Fn(TransportId) -> bool) {
        self.sessions.retain(|&id, session| session.purpose.is_some() || is_in_use(id));
    }

    /// Notes which sessions have joined or ended, and joins again where that is due.
    pub(super) fn poll(&mut self, now: Instant, moves: u32, actions: &mut Actions) {
        let has_moved = std::mem::replace(&mut self.moves, moves) != moves;
        for (&id, session) in &mut self.sessions {
            if has_moved {
                session.rejoin = Backoff::new(REJOIN_FIRST);
                session.state = State::Waiting { until: now };
            }
            session.poll(now, id, actions);
        }
    }

    pub(super) fn deadline(&self) -> Instant {
        earliest(self.sessions.values().filter_map(|session| match session.state {
            State::Waiting { until } => Some(until),
            _ => None,
        }))
    }

    fn start_listening(&mut self, purpose: &Purpose, actions: &mut Actions) {
        let listener = match purpose {
            Purpose::Code(code) => RelayListener::for_code(code),
            Purpose::Identity(key) => RelayListener::for_identity(*key),
        };
        for relay in self.relays_of(&listener) {
            // A second connection under one key would take the address from the first.
            let same_address = self.sessions.values_mut().find(|session| {
                session.relay == relay && session.key.public_key() == listener.key.public_key()
            });
            match same_address {
                Some(session) => session.purpose = Some(purpose.clone()),
                None => _ = self.open(relay, listener.key.clone(), Some(purpose.clone()), actions),
            }
        }
    }

    fn open(
        &mut self,
        relay: String,
        key: Identity,
        purpose: Option<Purpose>,
        actions: &mut Actions,
    ) -> TransportId {
        let id = actions.new_transport_id();
        let state = join(id, &relay, &key, actions);
        let rejoin = Backoff::new(REJOIN_FIRST);
        self.sessions.insert(
            id,
            RelaySession { relay, key, purpose, state, rejoin, last_join_failed: false },
        );
        id
    }
}

impl RelaySession {
    fn poll(&mut self, now: Instant, id: TransportId, actions: &mut Actions) {
        let state = std::mem::replace(&mut self.state, State::Waiting { until: now });
        self.state = match state {
            State::Waiting { until } if now >= until => join(id, &self.relay, &self.key, actions),
            State::Waiting { until } => State::Waiting { until },
            State::Joining(mut connection) => match connection.poll() {
                TransportState::Opening => State::Joining(connection),
                TransportState::Open => {
                    self.last_join_failed = false;
                    State::Joined { connection, since: now }
                }
                TransportState::Failed | TransportState::Closed => {
                    self.last_join_failed = true;
                    self.wait(now)
                }
            },
            State::Joined { mut connection, since } => {
                if connection.poll() == TransportState::Open {
                    State::Joined { connection, since }
                } else {
                    // A relay that drops us at once is treated like one that refuses us.
                    if now - since >= REJOIN_SLOW {
                        self.rejoin = Backoff::new(REJOIN_FIRST);
                    }
                    self.wait(now)
                }
            }
        };
    }

    fn wait(&mut self, now: Instant) -> State {
        State::Waiting { until: now + self.rejoin.next_wait(REJOIN_SLOW) }
    }
}

fn join(id: TransportId, relay: &str, key: &Identity, actions: &mut Actions) -> State {
    let kind = TransportKind::Relay { name: relay.to_owned(), key: Box::new(key.clone()) };
    State::Joining(TransportHandle::open(id, kind, actions))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::actions::{InternetJob, Job, TransportJob};
    use crate::pacing::at_ms;
    use crate::test_support::identity;

    fn joins(actions: &mut Actions) -> Vec<TransportJob> {
        let as_join = |job| match job {
            Job::Internet(InternetJob::OpenTransport(job)) => job,
            _ => panic!("the relay set has no other jobs"),
        };
        actions.take_jobs().into_iter().map(as_join).collect()
    }

    fn listening_at(names: &[&str], actions: &mut Actions) -> RelaySet {
        let mut relays = RelaySet::new(names.iter().map(|&name| name.into()).collect());
        relays.listen(&[Purpose::Identity(identity(1).public_key())], actions);
        relays
    }

    #[test]
    fn a_listener_joins_two_relays_and_a_call_joins_only_one_of_ours() {
        let mut actions = Actions::default();
        let mut relays = listening_at(&["a", "b", "c"], &mut actions);
        relays.listen(&[Purpose::Identity(identity(1).public_key())], &mut actions);
        assert_eq!(joins(&mut actions).len(), 2);

        assert_eq!(relays.open_outgoing("elsewhere", identity(2), &mut actions), None);
        assert!(!actions.has_jobs());
    }

    #[test]
    fn a_relay_that_refuses_is_tried_at_growing_gaps() {
        let mut actions = Actions::default();
        let mut relays = listening_at(&["a"], &mut actions);
        let mut now = at_ms(0);
        let mut tried_at_ms = Vec::new();
        for _ in 0..8 {
            relays.poll(now, 0, &mut actions);
            let join = joins(&mut actions).remove(0);
            join.opened.send(Err(std::io::ErrorKind::ConnectionRefused.into()));
            relays.poll(now, 0, &mut actions);
            assert!(relays.is_failing(join.id));
            tried_at_ms.push(now.as_micros() / 1000);
            now = relays.deadline();
        }
        assert_eq!(tried_at_ms, [0, 250, 750, 1750, 3750, 7750, 15_750, 23_750]);
    }

    #[test]
    fn a_move_closes_each_connection_and_joins_again_at_once() {
        let mut actions = Actions::default();
        let mut relays = listening_at(&["a"], &mut actions);
        let first = joins(&mut actions).remove(0);
        first.opened.send(Ok(()));
        relays.poll(at_ms(0), 0, &mut actions);
        assert!(relays.is_joined(first.id));

        relays.poll(at_ms(1), 1, &mut actions);

        assert!(first.closed.is_cancelled());
        assert_eq!(joins(&mut actions)[0].id, first.id, "links keep their routes");
    }

    #[test]
    fn a_session_that_no_longer_listens_stays_only_while_a_link_uses_it() {
        let mut actions = Actions::default();
        let mut relays = listening_at(&["a"], &mut actions);
        let join = joins(&mut actions).remove(0);

        relays.listen(&[], &mut actions);
        relays.close_unused(|id| id == join.id);
        assert!(relays.listener(join.id).is_none());
        assert!(!join.opened.is_cancelled());

        relays.close_unused(|_| false);
        assert!(join.opened.is_cancelled());
    }
}
