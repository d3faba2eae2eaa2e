//! Admission, with the tests in the place of the driver.

use std::io;

use super::*;
use crate::actions::{
    CompletedHandshake, Connection, ConnectionQueues, ControlStream, HandshakeJob, Job, Received,
};
use crate::capabilities::Capabilities;
use crate::connect::handshake::Local;
use crate::handshake::Authenticated;
use crate::limits::MAX_PENDING_HANDSHAKES;
use crate::pacing::at_ms;
use crate::route::Route;
use crate::side::Side;
use crate::test_support::{identity, link_params, no_links, paired_with};
use crate::wire::device_list::ListBudget;

const US: u8 = 1;
const FRIEND: u8 = 2;
const STRANGER: u8 = 3;

/// Admission for a computer that is paired with `FRIEND`. The tests play the driver.
struct Fixture {
    admission: Admission,
    peers: PeerStore,
    actions: Actions,
    now: Instant,
    connections: u8,
    outcomes: Vec<Outcome>,
}

/// The other end of a connection whose handshake is done.
struct Remote {
    handshake: Authenticated,
    queues: ConnectionQueues,
}

impl Remote {
    fn send_list(&self) {
        let list = DeviceList { extended: true, machine_name: "deck".into(), devices: Vec::new() };
        let sealed = self.handshake.seal_list(&list.encode(ListBudget::Handshake));
        self.queues.incoming.try_send(Received::Message(sealed)).ok().unwrap();
    }

    /// Returns whether our list had been sent.
    fn receive_list(&mut self) -> bool {
        self.queues.outgoing.try_recv().map(|(_, sent)| sent.send(Ok(()))).is_ok()
    }

    fn hang_up(&self) {
        self.queues.incoming.try_send(Received::Closed).ok().unwrap();
    }
}

impl Fixture {
    fn new() -> Self {
        Self {
            admission: Admission::default(),
            peers: paired_with(&[&identity(FRIEND)]),
            actions: Actions::default(),
            now: at_ms(0),
            connections: 0,
            outcomes: Vec::new(),
        }
    }

    fn with_pairing_open() -> Self {
        let mut fixture = Self::new();
        fixture.admission.open_pairing(fixture.now);
        fixture
    }

    fn poll(&mut self) {
        while let Some(caller) = self.admission.poll_callers(self.now, &mut self.actions) {
            self.admission.admit_caller(
                self.now,
                caller,
                "caller".into(),
                &self.peers,
                &mut self.actions,
            );
        }
        let open_offer = |_, _: &_, _| DeviceOffer::open("den", &[], false);
        while let Some(outcome) = self.admission.poll(
            self.now,
            &open_offer,
            &mut self.peers,
            &mut no_links(),
            &mut self.actions,
        ) {
            self.outcomes.push(outcome);
        }
    }

    /// Accepts a TCP connection from 10.0.0.`host`.
    fn accept(&mut self, host: u8) -> HandshakeJob {
        let local = Local {
            fingerprint: identity(US).fingerprint(),
            capabilities: Capabilities::default(),
        };
        let mut origin = link_params(Capabilities::default()).origin;
        origin.route = Route::direct(([10, 0, 0, host], 50_000).into());
        let stream = ControlStream::Tcp(Box::new(tokio::io::empty()));
        let handshake = local.start_handshake(stream, origin, &mut self.actions);
        self.admission.handle_caller(self.now, handshake, Audience::Anyone, &mut self.actions);
        match self.actions.take_jobs().pop() {
            Some(Job::Handshake(job)) => job,
            _ => panic!("no handshake was started"),
        }
    }

    /// Has the computer with this seed call us, and complete its handshake.
    fn called_by(&mut self, seed: u8) -> Remote {
        let job = self.accept(seed);
        job.first_message.send(Ok(()));
        self.poll();

        self.connections += 1;
        let transcript = [self.connections; 32];
        let [ours, theirs] = [US, seed].map(|seed| identity(seed).public_key());
        let peer = Authenticated::derive(
            Side::Responder,
            [ours, theirs],
            Vec::new(),
            b"shared",
            transcript,
        );
        let handshake = Authenticated::derive(
            Side::Initiator,
            [theirs, ours],
            Vec::new(),
            b"shared",
            transcript,
        );
        let (connection, queues) = Connection::new();
        job.reply.send(Ok(CompletedHandshake { peer, round_trip: Default::default(), connection }));
        self.poll();
        Remote { handshake, queues }
    }

    fn take_prompt(&mut self) -> Prompt {
        match &self.actions.take_events()[..] {
            [OwnedEvent::Confirm(prompt)] => prompt.clone(),
            events => panic!("there is not exactly one prompt: {events:?}"),
        }
    }

    /// Takes a stranger as far as the save, and gives the save this result.
    fn pair_with_stranger(&mut self, saved: io::Result<()>) {
        let mut stranger = self.called_by(STRANGER);
        let prompt = self.take_prompt();
        assert!(!stranger.receive_list(), "our list waits for our user");
        assert!(self.admission.answer(&prompt, true));
        self.poll();
        assert!(stranger.receive_list());
        self.poll();
        assert!(!self.actions.has_jobs(), "the save waits for the other user");

        stranger.send_list();
        self.poll();
        let Some(Job::SaveNewPeer(record, reply)) = self.actions.take_jobs().pop() else {
            panic!("no save was started")
        };
        assert!(!self.peers.is_paired(prompt.peer), "trust waits for the save");
        reply.send(saved.map(|()| *record));
        self.poll();
    }
}

#[test]
fn a_paired_peer_is_admitted_without_a_prompt_once_the_lists_have_crossed() {
    let mut fixture = Fixture::new();
    let mut friend = fixture.called_by(FRIEND);
    assert!(friend.receive_list());
    fixture.poll();
    assert!(fixture.outcomes.is_empty());

    friend.send_list();
    fixture.poll();

    assert!(matches!(fixture.outcomes[..], [Outcome::Admitted(_)]));
    assert!(fixture.actions.take_events().is_empty());
}

#[test]
fn a_stranger_is_refused_while_pairing_is_closed() {
    let mut fixture = Fixture::new();
    let stranger = fixture.called_by(STRANGER);

    assert!(stranger.queues.incoming.is_closed());
    assert!(matches!(
        fixture.actions.take_events()[..],
        [OwnedEvent::Problem(OwnedProblem::PairingClosed { .. })]
    ));
    assert!(matches!(fixture.actions.take_refusals()[..], [(_, Refusal::PairingClosed)]));
}

#[test]
fn a_stranger_is_trusted_only_after_both_approvals_and_the_save() {
    let mut fixture = Fixture::with_pairing_open();
    fixture.pair_with_stranger(Ok(()));

    assert_eq!(fixture.peers.label(identity(STRANGER).fingerprint()), "deck");
    assert!(matches!(fixture.outcomes[..], [Outcome::Admitted(_)]));
}

#[test]
fn a_stranger_whose_pairing_is_not_saved_stays_a_stranger() {
    let mut fixture = Fixture::with_pairing_open();
    fixture.pair_with_stranger(Err(io::ErrorKind::StorageFull.into()));

    assert!(!fixture.peers.is_paired(identity(STRANGER).fingerprint()));
    assert!(matches!(
        fixture.outcomes[..],
        [Outcome::PairingFailed { error: ConnectError::NotSaved(_), .. }]
    ));
}

#[test]
fn prompts_take_turns_and_an_answer_cannot_land_on_the_next() {
    let mut fixture = Fixture::with_pairing_open();
    let first = fixture.called_by(STRANGER);
    let _second = fixture.called_by(STRANGER + 1);
    let first_prompt = fixture.take_prompt();

    first.hang_up();
    fixture.poll();
    assert!(matches!(fixture.actions.take_events()[..], [OwnedEvent::ConfirmWithdrawn(_)]));
    assert_eq!(fixture.admission.deadline(), at_ms(1500));

    fixture.now = at_ms(1500);
    fixture.poll();
    assert_eq!(fixture.take_prompt().peer, identity(STRANGER + 1).fingerprint());
    assert!(!fixture.admission.answer(&first_prompt, true));
}

#[test]
fn a_prompt_that_nobody_answers_ends_after_two_minutes() {
    let mut fixture = Fixture::with_pairing_open();
    let _stranger = fixture.called_by(STRANGER);

    fixture.now = fixture.admission.deadline();
    fixture.poll();

    assert_eq!(fixture.now, at_ms(120_000));
    assert!(matches!(
        fixture.outcomes[..],
        [Outcome::PairingFailed { error: ConnectError::Unanswered, .. }]
    ));
}

#[test]
fn a_peer_s_second_connection_loses_unless_the_first_has_stalled() {
    let mut fixture = Fixture::new();
    let _first = fixture.called_by(FRIEND);
    assert!(!fixture.called_by(FRIEND).receive_list());

    fixture.now = at_ms(1000);
    assert!(fixture.called_by(FRIEND).receive_list());
    assert!(matches!(fixture.outcomes[..], [Outcome::Superseded(_), Outcome::Superseded(_)]));
}

#[test]
fn idle_sockets_push_each_other_out_and_not_a_caller_that_is_talking() {
    let mut fixture = Fixture::new();
    let talking = fixture.accept(1);
    talking.first_message.send(Ok(()));
    fixture.poll();
    let lone = fixture.accept(200);

    let flood: Vec<_> = (0..8).cycle().take(2000).map(|host| fixture.accept(host)).collect();

    assert!(!talking.reply.is_cancelled() && !lone.reply.is_cancelled());
    let flood_left = flood.iter().filter(|job| !job.reply.is_cancelled()).count();
    assert_eq!(flood_left, MAX_PENDING_HANDSHAKES - 2);
}

#[test]
fn callers_that_learn_the_digits_and_hang_up_are_reported() {
    let mut fixture = Fixture::with_pairing_open();
    for _ in 0..5 {
        let job = fixture.accept(66);
        job.first_message.send(Ok(()));
        drop(job.reply);
        fixture.poll();
    }
    assert!(matches!(
        fixture.actions.take_events()[..],
        [OwnedEvent::Problem(OwnedProblem::HandshakesAbandoned { .. })]
    ));
}
