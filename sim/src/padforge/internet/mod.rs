//! How PadForge meets peers across the internet. Unlike padlink, it tries one way after another.

mod channel;
mod connect;
mod demux;

use std::future::pending;
use std::net::{SocketAddr, SocketAddrV4};
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join5;
use futures_util::{StreamExt, stream};
use padlink_core::{Clock, Entropy};
use padlink_link::internet::{Code, Dht, LocalNetwork, RelayConnection};
use padlink_link::testing::{
    CallRecord, CandidateOffer, Mailbox, Nonce, Prefix, PresenceRecord, Probe, RelayListener, Side,
    classify_nat, new_code, stun,
};
use padlink_link::{Fingerprint, Peer};
use tokio::sync::mpsc::UnboundedReceiver;

use channel::{Channel, Reservation};
use connect::punch_targets;
use demux::Cause;
pub(super) use demux::Demux;

use super::Generation;
use super::driver::{ConnectError, Driver};
use super::link::Route;
use crate::network::{RELAYS, STUN_PORT, STUN_SERVERS};
use crate::time::{millis, seconds};
use crate::trace::TraceEvent;

const HOUR: Duration = seconds(3600);

/// Work that a datagram or the user starts.
pub(super) enum Task {
    /// Calls the peer that shows this code.
    Call(Code),
    /// Waits at the relay for calls to this code.
    Listen(Code),
    /// Answers a ping that belongs to no punch of ours, if its nonce is one that we know.
    UnsolicitedProbe(SocketAddr, Probe),
    /// Runs the handshake with a peer that said hello at a relay.
    Answer(Channel, Side),
    /// Punches a direct path for a relayed link.
    Upgrade(Fingerprint, Nonce, Vec<SocketAddr>),
    /// Receives from a relay, until the connection ends.
    Serve(Arc<dyn RelayConnection>),
}

impl Driver {
    pub(super) async fn run_internet(&self, mut tasks: UnboundedReceiver<Task>) {
        if !self.host.setup.borrow().internet {
            return pending().await;
        }
        let (offer, code) = self.probe_stun().await;
        self.host.recorder.record(TraceEvent::Code(code.clone()));
        let tasks = stream::poll_fn(|context| tasks.poll_recv(context));
        let listeners = [
            RelayListener::for_code(&code),
            RelayListener::for_identity(self.host.identity.public_key()),
        ];
        join5(
            tasks.for_each_concurrent(None, |task| async { _ = self.run_task(task).await }),
            stream::iter(listeners).for_each_concurrent(None, |listener| self.listen(listener)),
            self.poll_calls(&code),
            self.reconnect_paired_peers(&offer),
            async {
                loop {
                    self.pause(seconds(15)).await;
                    self.ask_stun(0).await;
                }
            },
        )
        .await;
    }

    async fn run_task(&self, task: Task) -> Result<(), ConnectError> {
        let ours = self.demux().ours;
        match task {
            Task::Call(code) => self.call_code(&code).await,
            Task::Listen(code) => {
                self.listen(RelayListener::for_code(&code)).await;
                Ok(())
            }
            Task::UnsolicitedProbe(from, probe @ Probe { sender, nonce, .. }) => {
                let secrets =
                    self.host.disk.load().peers.into_values().flat_map(|it| it.rendezvous);
                let mut known = secrets
                    .map(|secret| Nonce::for_pair(&secret))
                    .chain([Nonce::for_code(ours, sender)]);
                if !known.any(|expected| expected == nonce) {
                    return Err(ConnectError::WrongPeer);
                }
                let cause = self.demux().cause_of(probe);
                self.punch_and_link(
                    (nonce, cause),
                    Side::by_rank(ours, sender),
                    &[from],
                    seconds(20),
                )
                .await
            }
            Task::Answer(channel, role) => {
                self.attempt_within(seconds(180), self.link_over(channel, role)).await
            }
            Task::Upgrade(peer, nonce, targets) => {
                let punch = self.start_punch(nonce, Cause::Dial)?;
                let address = self.punch(&punch, &targets, seconds(8)).await?;
                self.padforge.with(|model| {
                    let now = model.io.now;
                    if let Some(link) = model.link(peer) {
                        link.move_to(now, address);
                    }
                });
                Ok(())
            }
            Task::Serve(connection) => {
                let padforge = &self.padforge;
                let mut deliver = |from, datagram: &[u8]| {
                    padforge.receive(&Route::Relay(connection.clone(), from), datagram)
                };
                connection.receive_each(&mut deliver).await;
                Ok(())
            }
        }
    }

    /// Asks every STUN server, and returns our addresses and the code that is made from them.
    async fn probe_stun(&self) -> (CandidateOffer, Code) {
        let mut seen = Vec::new();
        for server in 0..STUN_SERVERS.len() {
            seen.extend(self.ask_stun(server).await);
        }
        let nat = classify_nat(&seen.iter().map(SocketAddr::port).collect::<Vec<_>>());
        let public = seen.first().copied();
        let private = self.host.internet_ports().addresses().first().copied();
        let demux = self.demux();
        demux.state.lock().public = public;
        demux.state.lock().private = private;
        let v4 = |address: Option<SocketAddr>| address?.to_string().parse::<SocketAddrV4>().ok();
        let expiry = self.host.clock.unix_time() + HOUR;
        let code = new_code(
            v4(public).map(|address| (address, nat.into())),
            v4(private),
            demux.ours,
            expiry,
        );
        (CandidateOffer { endpoints: demux.endpoints(), nat, latest: public }, code)
    }

    async fn ask_stun(&self, server: usize) -> Option<SocketAddr> {
        let demux = self.demux();
        let mut id = stun::Transaction::default();
        self.host.entropy.fill(&mut id);
        for _ in 0..3 {
            demux.send(&Route::Udp((STUN_SERVERS[server].1, STUN_PORT).into()), &stun::request(id));
            let answer =
                demux.wait_for(|state| state.stun_answer.filter(|(answered, _)| *answered == id));
            if let Some((_, seen_as)) = self.within(millis(600), answer).await {
                return Some(seen_as);
            }
        }
        None
    }

    /// Leaves a call in the DHT, punches, and falls back to a relay.
    ///
    /// At the relay, older builds wait to be called back and newer ones say hello. The release that
    /// changed this is not known, so the models assume 5.2.
    async fn call_code(&self, code: &Code) -> Result<(), ConnectError> {
        let demux = self.demux();
        let theirs = Prefix(code.fingerprint_prefix());
        let nonce = Nonce::for_code(demux.ours, theirs);
        let role = Side::by_rank(demux.ours, theirs);
        let waits = self.padforge.generation() < Generation::V5_2;
        let relay = self
            .dial_relay(RELAYS[0])
            .await
            .filter(|_| waits)
            .map(|(_, key)| (key, RELAYS[0].into()));
        let call = CallRecord {
            issued_unix_s: self.unix_s(),
            caller: demux.ours,
            endpoints: demux.endpoints(),
            relay,
        };
        let (mailbox, signer) = Mailbox::for_calls(code);
        let item = mailbox.seal(&signer, call.issued_unix_s, &call.encode(), &*self.host.entropy);
        self.host.internet_ports().put(item).await.ok();

        if self
            .punch_and_link(
                (nonce, Cause::Dial),
                role,
                &punch_targets(CandidateOffer::from(code)),
                seconds(20),
            )
            .await
            .is_ok()
        {
            return Ok(());
        }
        if waits {
            let called_back =
                demux.wait_for(|state| state.called_back.take_if(|(named, _)| *named == nonce));
            let (_, route) =
                self.within(seconds(60), called_back).await.ok_or(ConnectError::TimedOut)?;
            return self
                .link_over(Reservation::new(demux, nonce.channel())?.open(route), role)
                .await;
        }
        let listener = RelayListener::for_code(code);
        self.attempt_within(
            seconds(45),
            self.call_listener(&listener, RelayListener::code_channel(code)),
        )
        .await
    }

    async fn poll_calls(&self, code: &Code) {
        let (mailbox, _) = Mailbox::for_calls(code);
        let ours = self.demux().ours;
        let mut handled = None;
        loop {
            let call =
                self.read(&mailbox).await.and_then(|record| CallRecord::decode(&record).ok());
            if let Some(call) =
                call.filter(|call| call.is_fresh(self.unix_s()) && Some(call) != handled.as_ref())
            {
                let nonce = Nonce::for_code(ours, call.caller);
                let role = Side::by_rank(ours, call.caller);
                self.punch_and_link((nonce, Cause::Dial), role, &call.endpoints, seconds(15))
                    .await
                    .ok();
                handled = Some(call);
            }
            self.pause(seconds(3)).await;
        }
    }

    async fn reconnect_paired_peers(&self, offer: &CandidateOffer) {
        self.pause(seconds(3)).await;
        loop {
            for peer in self.host.disk.load().peers.into_values() {
                self.reconnect(&peer, offer).await.ok();
            }
            self.pause(seconds(60)).await;
        }
    }

    /// Publishes our presence for `peer`. If there is no link, tries the relay and then a punch.
    async fn reconnect(&self, peer: &Peer, offer: &CandidateOffer) -> Result<(), ConnectError> {
        let secret = peer.rendezvous.as_ref().ok_or(ConnectError::Unreachable)?;
        let identity = &self.host.identity;
        let ours = identity.fingerprint();
        let theirs = peer.public_key.fingerprint();
        let now = self.unix_s();
        let record = PresenceRecord::new(now, now + 3600, offer).encode();
        let mailbox = Mailbox::for_presence(secret, identity.public_key(), ours > theirs);
        self.host
            .internet_ports()
            .put(mailbox.seal(identity, now + 1, &record, &*self.host.entropy))
            .await
            .ok();

        let is_linked = || self.padforge.path(theirs).is_some();
        if is_linked() {
            return Ok(());
        }
        let listener = RelayListener::for_identity(peer.public_key);
        self.within(
            seconds(25),
            self.call_listener(&listener, RelayListener::pair_channel(secret)),
        )
        .await;
        if is_linked() {
            return Ok(());
        }
        let record =
            self.read(&Mailbox::for_presence(secret, peer.public_key, theirs > ours)).await;
        let presence = record.and_then(|record| PresenceRecord::decode(&record).ok());
        let targets = punch_targets(presence.ok_or(ConnectError::Unreachable)?.offer());
        self.punch_and_link(
            (Nonce::for_pair(secret), Cause::Dial),
            Side::by_rank(ours, theirs),
            &targets,
            seconds(30),
        )
        .await
    }

    async fn read(&self, mailbox: &Mailbox) -> Option<Vec<u8>> {
        let item = self.host.internet_ports().get(mailbox.address).await.ok()??;
        mailbox.open(item.sequence, &item.value)
    }

    fn unix_s(&self) -> i64 {
        self.host.clock.unix_time().as_secs().cast_signed()
    }
}
