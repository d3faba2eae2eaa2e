//! Calls, codes and presence, with the tests in the place of the driver.

use std::io;

use super::*;
use crate::actions::{DhtPut, InternetJob, Job, Reply};
use crate::event::OwnedEvent;
use crate::pacing::at_ms;
use crate::route::TransportId;
use crate::signalling::{CallRecord, Nonce, Prefix, Probe, Segment, new_code};
use crate::test_support::{address, counting_entropy, identity, no_links, paired_with, secret};

const US: u8 = 1;
const FRIEND: u8 = 2;
const STRANGER: u8 = 3;
const START_UNIX: Duration = Duration::from_secs(1_800_000_000);
const THEIR_ADDRESS: &str = "198.51.100.9:27500";

/// A computer that is paired with `FRIEND`, and has one relay, the DHT and no STUN server.
struct Fixture {
    traversal: Traversal,
    internet_use: InternetUse,
    peers: PeerStore,
    links: Links,
    actions: Actions,
    now: Instant,
    relay_works: bool,
    relay_sessions: Vec<(TransportId, Reply<()>)>,
    dht_record: Option<Vec<u8>>,
    dht_reads: usize,
    dht_writes: Vec<DhtPut>,
    sent: Vec<(u64, Route, Vec<u8>)>,
    events: Vec<(u64, TraversalEvent)>,
}

fn prefix(seed: u8) -> Prefix {
    identity(seed).fingerprint().into()
}

fn ping(sender: u8, nonce: Nonce) -> Frame<'static> {
    Frame::Probe(Probe { pong: false, sender: prefix(sender), nonce })
}

fn their_route() -> Route {
    Route::direct(address(THEIR_ADDRESS))
}

fn stranger_s_call_record(issued_unix: Duration) -> Vec<u8> {
    let endpoints = vec![address(THEIR_ADDRESS)];
    let issued_unix_s = issued_unix.as_secs().cast_signed();
    CallRecord { issued_unix_s, caller: prefix(STRANGER), endpoints, relay: None }.encode()
}

impl Fixture {
    fn new(internet_use: InternetUse) -> Self {
        let servers = Servers { stun: Vec::new(), relays: vec!["relay".into()], has_dht: true };
        Self {
            traversal: Traversal::new(identity(US).public_key(), Some(servers), counting_entropy()),
            internet_use,
            peers: paired_with(&[&identity(FRIEND)]),
            links: no_links(),
            actions: Actions::default(),
            now: at_ms(0),
            relay_works: true,
            relay_sessions: Vec::new(),
            dht_record: None,
            dht_reads: 0,
            dht_writes: Vec::new(),
            sent: Vec::new(),
            events: Vec::new(),
        }
    }

    fn calling_a_code(life: Duration) -> Self {
        let public = THEIR_ADDRESS.parse().ok().map(|public| (public, Default::default()));
        let code = new_code(public, None, prefix(STRANGER), START_UNIX + life);
        Self::new(InternetUse {
            wants_a_code: true,
            calls: [Callee::Code(code)].into(),
            ..InternetUse::default()
        })
    }

    /// Runs to `end_ms`, from deadline to deadline.
    fn run_until(&mut self, end_ms: u64) {
        loop {
            while self.poll() || self.serve_jobs() {}
            if self.now >= at_ms(end_ms) {
                return;
            }
            self.now = self.traversal.deadline().clamp(self.now, at_ms(end_ms));
        }
    }

    fn poll(&mut self) -> bool {
        let time = Time { now: self.now, unix: START_UNIX + (self.now - at_ms(0)) };
        let event = self.traversal.poll(
            time,
            &self.internet_use,
            &self.peers,
            &mut self.links,
            &mut self.actions,
        );
        let now_ms = self.now.as_micros() / 1000;
        self.sent.extend(
            self.actions.take_datagrams().into_iter().map(|(to, datagram)| (now_ms, to, datagram)),
        );
        let Some(event) = event else { return false };
        if let TraversalEvent::CallEnded(callee, _) = &event {
            self.internet_use.calls.remove(callee);
        }
        self.events.push((now_ms, event));
        true
    }

    fn serve_jobs(&mut self) -> bool {
        let has_jobs = self.actions.has_jobs();
        for job in self.actions.take_jobs() {
            let Job::Internet(job) = job else { panic!("it needs no internet port") };
            match job {
                InternetJob::ListAddresses(reply) => {
                    reply.send(Ok(vec![address("10.0.0.2:27500")]))
                }
                InternetJob::MapPort(_, reply) => {
                    reply.send(Err(io::ErrorKind::Unsupported.into()))
                }
                InternetJob::OpenTransport(job) if self.relay_works => {
                    job.opened.send(Ok(()));
                    self.relay_sessions.push((job.id, job.closed));
                }
                InternetJob::OpenTransport(_) => {}
                InternetJob::DhtGet(_, reply) => {
                    self.dht_reads += 1;
                    reply.send(Ok(self.dht_record.clone()));
                }
                InternetJob::DhtPut(put, reply) => {
                    self.dht_writes.push(*put);
                    reply.send(Ok(()));
                }
            }
        }
        has_jobs
    }

    fn receive(&mut self, from: Route, frame: Frame<'_>) -> Result<(), Refusal> {
        let datagram = frame.encode();
        let internet_use = || self.internet_use.clone();
        let result = self.traversal.handle_datagram(
            self.now,
            from,
            &datagram,
            internet_use,
            &self.peers,
            &mut self.links,
            &mut self.actions,
        );
        self.run_until(0);
        result
    }

    /// When each datagram that matches was sent.
    fn sent_at_ms(&self, matches: impl Fn(Frame<'_>) -> bool) -> Vec<u64> {
        let matching =
            self.sent.iter().filter(|(_, _, datagram)| matches(Frame::decode(datagram).unwrap()));
        matching.map(|(ms, ..)| *ms).collect()
    }
}

const HOUR: Duration = Duration::from_secs(3600);

#[test]
fn nothing_is_contacted_unless_it_is_asked_for() {
    let mut fixture = Fixture::new(InternetUse::default());
    fixture.poll();

    assert!(!fixture.actions.has_jobs() && fixture.sent.is_empty());
    assert_eq!(fixture.traversal.deadline(), Instant::NEVER);
}

#[test]
fn a_call_that_the_relay_answers_never_punches_or_writes_to_the_dht() {
    let mut fixture = Fixture::calling_a_code(HOUR);
    fixture.run_until(1100);
    assert_eq!(fixture.sent_at_ms(|frame| matches!(frame, Frame::Hello(_))), [0, 350, 1050]);

    let (_, listener, hello) = fixture.sent[0].clone();
    let Ok(Frame::Hello(number)) = Frame::decode(&hello) else { panic!("it is no hello") };
    fixture.receive(listener, Frame::HelloAnswer(number)).unwrap();
    fixture.run_until(5000);

    assert!(
        matches!(&fixture.events[..], [(1100, TraversalEvent::CallEnded(_, Ok(channel)))] if channel.route == listener)
    );
    assert_eq!(fixture.sent_at_ms(|frame| matches!(frame, Frame::Probe(_))), []);
    assert!(fixture.dht_writes.is_empty());
}

#[test]
fn the_punch_waits_for_the_relay_s_head_start_unless_no_relay_can_be_joined() {
    for (relay_works, first_ping_ms) in [(true, 1200), (false, 0)] {
        let mut fixture = Fixture { relay_works, ..Fixture::calling_a_code(HOUR) };
        fixture.run_until(first_ping_ms + 2999);
        assert!(fixture.dht_writes.is_empty(), "a record is the last resort");
        fixture.run_until(first_ping_ms + 3000);

        assert_eq!(fixture.sent_at_ms(|frame| matches!(frame, Frame::Probe(_)))[0], first_ping_ms);
        let call = CallRecord::decode(&fixture.dht_writes[0].record).unwrap();
        assert_eq!(call.endpoints, [address("10.0.0.2:27500")]);
    }
}

#[test]
fn a_punch_that_gets_through_ends_the_call_and_leaves_the_relay() {
    let mut fixture = Fixture::calling_a_code(HOUR);
    fixture.run_until(1300);

    fixture
        .receive(their_route(), ping(STRANGER, Nonce::for_code(prefix(US), prefix(STRANGER))))
        .unwrap();

    assert!(
        matches!(&fixture.events[..], [(_, TraversalEvent::CallEnded(_, Ok(channel)))] if channel.route == their_route())
    );
    assert!(fixture.relay_sessions[0].1.is_cancelled());
}

#[test]
fn an_unanswered_call_names_its_likely_cause_and_later_gives_up() {
    let mut fixture = Fixture { relay_works: false, ..Fixture::calling_a_code(HOUR) };
    fixture.run_until(30_000);

    assert!(matches!(
        fixture.events[..],
        [
            (6000, TraversalEvent::CallUnanswered(_, ConnectError::NoRelay)),
            (30_000, TraversalEvent::CallEnded(_, Err(ConnectError::NoRelay)))
        ]
    ));
}

#[test]
fn an_expired_code_is_not_called() {
    let mut fixture =
        Fixture { now: at_ms(61_000), ..Fixture::calling_a_code(Duration::from_secs(60)) };
    fixture.run_until(0);

    assert!(matches!(
        fixture.events[..],
        [(_, TraversalEvent::CallEnded(_, Err(ConnectError::CodeExpired)))]
    ));
    assert!(fixture.relay_sessions.is_empty());
}

#[test]
fn a_code_is_replaced_each_hour_and_its_calls_are_read_only_while_pairing_is_open() {
    let mut fixture = Fixture::new(InternetUse { hosts_code: true, ..InternetUse::default() });
    fixture.run_until(3_600_000);
    assert!(
        matches!(&fixture.actions.take_events()[..], [OwnedEvent::Code(first), OwnedEvent::Code(second)] if first != second)
    );
    assert_eq!(fixture.dht_reads, 0);

    fixture.dht_record = Some(stranger_s_call_record(START_UNIX + HOUR));
    fixture.internet_use.is_pairing_open = true;
    fixture.run_until(3_600_100);
    assert_eq!(fixture.sent[0].1, their_route());

    fixture
        .receive(their_route(), ping(STRANGER, Nonce::for_code(prefix(US), prefix(STRANGER))))
        .unwrap();
    assert!(matches!(fixture.events[..], [(_, TraversalEvent::Incoming(_, Audience::Anyone))]));
}

#[test]
fn a_call_record_that_is_read_during_its_caller_s_handshake_leaves_that_channel_working() {
    let inviting = InternetUse { hosts_code: true, is_pairing_open: true, ..Default::default() };
    let mut fixture = Fixture::new(inviting);
    fixture.run_until(5000);
    let nonce = Nonce::for_code(prefix(US), prefix(STRANGER));
    while fixture.receive(their_route(), ping(STRANGER, nonce)) == Err(Refusal::TooFewPings) {}
    assert!(matches!(fixture.events[..], [(_, TraversalEvent::Incoming(..))]));

    fixture.dht_record = Some(stranger_s_call_record(START_UNIX));
    fixture.run_until(7000);
    let commit = Frame::Control(nonce.channel(), Segment::Data(0, b"commit"));
    fixture.receive(their_route(), commit).unwrap();

    let ack = Frame::Control(nonce.channel(), Segment::Ack(0));
    assert_eq!(fixture.sent_at_ms(|frame| frame == ack), [7000]);
    assert_eq!(fixture.events.len(), 1, "no second handshake begins");
}

#[test]
fn presence_is_published_for_an_internet_peer_and_refreshed_every_quarter_of_an_hour() {
    let peers = [identity(FRIEND).fingerprint()].into();
    let mut fixture = Fixture::new(InternetUse { peers, ..InternetUse::default() });
    fixture.run_until(1_000_000);

    let start_s = START_UNIX.as_secs().cast_signed();
    let sequences: Vec<_> = fixture.dht_writes.iter().map(|put| put.sequence - start_s).collect();
    assert_eq!(sequences, [1, 901]);
}

#[test]
fn an_unsolicited_ping_is_answered_only_from_an_internet_peer_and_only_the_third_time() {
    let mut fixture = Fixture::new(InternetUse::default());
    let friend_s_ping = ping(FRIEND, Nonce::for_pair(&secret(7)));
    assert_eq!(fixture.receive(their_route(), friend_s_ping), Err(Refusal::UnknownNonce));

    fixture.internet_use.peers.insert(identity(FRIEND).fingerprint());
    let stranger_s_ping = ping(STRANGER, Nonce::for_code(prefix(US), prefix(STRANGER)));
    assert_eq!(fixture.receive(their_route(), stranger_s_ping), Err(Refusal::UnknownNonce));
    for _ in 0..2 {
        assert_eq!(fixture.receive(their_route(), friend_s_ping), Err(Refusal::TooFewPings));
    }
    assert!(fixture.sent.is_empty());

    assert_eq!(fixture.receive(their_route(), friend_s_ping), Ok(()));
    assert!(matches!(
        fixture.events[..],
        [(_, TraversalEvent::Incoming(_, Audience::InternetPeers))]
    ));
}
