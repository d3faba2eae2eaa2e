//! PadForge's internet lane, at PadForge's pace: one step after another.

mod lanes;
mod switchboard;

use std::future::pending;
use std::net::{SocketAddr, SocketAddrV4};
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join5;
use futures_util::{StreamExt, stream};
use padlink_core::{Clock, Entropy};
use padlink_link::internet::{Code, Dht, RelayConnection, Surroundings};
use padlink_link::testing::{
    Call, Listener, Mailbox, Nonce, Offer, Prefix, Presence, Probe, Role, classify_nat, new_code,
    stun,
};
use padlink_link::{Fingerprint, Peer};
use tokio::sync::mpsc::UnboundedReceiver;

use lanes::spray;
use switchboard::Channel;
pub(super) use switchboard::Switchboard;

use super::Generation;
use super::connections::Connections;
use super::link::Way;
use crate::network::{RELAYS, STUN_PORT, STUN_SERVERS};
use crate::time::{millis, seconds};
use crate::trace::Happening;

const HOUR: Duration = seconds(3600);

/// Work that a datagram or the user starts.
pub(super) enum Errand {
    Call(Code),
    Listen(Code),
    Knock(SocketAddr, Probe),
    Answer(Channel, Role),
    Upgrade(Fingerprint, Nonce, Vec<SocketAddr>),
    Serve(Arc<dyn RelayConnection>),
}

impl Connections {
    pub(super) async fn run_abroad(&self, mut errands: UnboundedReceiver<Errand>) {
        if !self.host.setup.borrow().internet {
            return pending().await;
        }
        let (offer, code) = self.survey().await;
        self.host.recorder.record(Happening::Code(code.clone()));
        let errands = stream::poll_fn(|context| errands.poll_recv(context));
        let listeners =
            [Listener::for_code(&code), Listener::for_identity(self.host.identity.public_key())];
        join5(
            errands.for_each_concurrent(None, |errand| async { _ = self.run_errand(errand).await }),
            stream::iter(listeners).for_each_concurrent(None, |listener| self.listen(listener)),
            self.poll_calls(&code),
            self.keep_paired_peers(&offer),
            async {
                loop {
                    self.pause(seconds(15)).await;
                    self.ask_stun(0).await;
                }
            },
        )
        .await;
    }

    async fn run_errand(&self, errand: Errand) -> Option<()> {
        let ours = self.switchboard().ours;
        match errand {
            Errand::Call(code) => self.call_code(&code).await,
            Errand::Listen(code) => {
                self.listen(Listener::for_code(&code)).await;
                None
            }
            Errand::Knock(from, Probe { sender, nonce, .. }) => {
                let secrets =
                    self.host.disk.load().peers.into_values().flat_map(|it| it.rendezvous);
                let mut known =
                    secrets.map(|it| Nonce::for_pair(&it)).chain([Nonce::for_code(ours, sender)]);
                known.find(|it| *it == nonce)?;
                self.punch_and_link(nonce, Role::by_rank(ours, sender), &[from], seconds(20)).await
            }
            Errand::Answer(channel, role) => {
                self.within(seconds(180), self.link_over(channel, role)).await?
            }
            Errand::Upgrade(peer, nonce, targets) => {
                let (_, won) = self.punch(nonce, &targets, seconds(8)).await?;
                self.padforge.with(|program| {
                    let now = program.wire.now;
                    program.link(peer).map(|link| link.move_to(now, won))
                })
            }
            Errand::Serve(line) => {
                let padforge = &self.padforge;
                let mut deliver = |from, datagram: &[u8]| {
                    padforge.receive(&Way::Relay(line.clone(), from), datagram)
                };
                line.receive_each(&mut deliver).await;
                None
            }
        }
    }

    async fn survey(&self) -> (Offer, Code) {
        let mut seen = Vec::new();
        for server in 0..STUN_SERVERS.len() {
            seen.extend(self.ask_stun(server).await);
        }
        let nat = classify_nat(&seen.iter().map(SocketAddr::port).collect::<Vec<_>>());
        let (public, private) =
            (seen.first().copied(), self.host.uplink().addresses().first().copied());
        let board = self.switchboard();
        board.state.lock().public = public;
        board.state.lock().private = private;
        let v4 = |address: Option<SocketAddr>| address?.to_string().parse::<SocketAddrV4>().ok();
        let expiry = self.host.clock.unix_time() + HOUR;
        let code = new_code(v4(public).map(|it| (it, nat.into())), v4(private), board.ours, expiry);
        (Offer { endpoints: board.endpoints(), nat, latest: public }, code)
    }

    async fn ask_stun(&self, server: usize) -> Option<SocketAddr> {
        let (board, mut id) = (self.switchboard(), stun::Transaction::default());
        self.host.entropy.fill(&mut id);
        for _ in 0..3 {
            board.send(&Way::Udp((STUN_SERVERS[server].1, STUN_PORT).into()), &stun::request(id));
            let answer =
                board.when(|state| state.stun_answer.filter(|(answered, _)| *answered == id));
            if let Some((_, seen_as)) = self.within(millis(600), answer).await {
                return Some(seen_as);
            }
        }
        None
    }

    /// Builds before 5.2 stand for those that wait to be called back, whichever they were.
    async fn call_code(&self, code: &Code) -> Option<()> {
        let (board, theirs) = (self.switchboard(), Prefix(code.fingerprint_prefix()));
        let (nonce, role) =
            (Nonce::for_code(board.ours, theirs), Role::by_rank(board.ours, theirs));
        let waits = self.host.generation < Some(Generation::V5_2);
        let relay = self
            .dial_relay(RELAYS[0])
            .await
            .filter(|_| waits)
            .map(|(_, key)| (key, RELAYS[0].into()));
        let call = Call {
            issued_unix_s: self.unix_s(),
            caller: board.ours,
            endpoints: board.endpoints(),
            relay,
        };
        let (mailbox, signer) = Mailbox::for_calls(code);
        let item = mailbox.seal(&signer, call.issued_unix_s, &call.encode(), &*self.host.entropy);
        self.host.uplink().put(item).await.ok();

        if self.punch_and_link(nonce, role, &spray(Offer::from(code)), seconds(20)).await.is_some()
        {
            return Some(());
        }
        if waits {
            let called_back = board.when(|state| state.called_back.take_if(|(it, _)| *it == nonce));
            let (_, way) = self.within(seconds(60), called_back).await?;
            return self.link_over(board.open_channel(way, nonce.channel())?, role).await;
        }
        let listener = Listener::for_code(code);
        self.within(seconds(45), self.call_listener(&listener, Listener::code_channel(code)))
            .await?
    }

    async fn poll_calls(&self, code: &Code) {
        let ((mailbox, _), ours) = (Mailbox::for_calls(code), self.switchboard().ours);
        let mut handled = None;
        loop {
            let call = self.read(&mailbox).await.and_then(|record| Call::decode(&record).ok());
            if let Some(call) =
                call.filter(|it| it.is_fresh(self.unix_s()) && Some(it) != handled.as_ref())
            {
                let (nonce, role) =
                    (Nonce::for_code(ours, call.caller), Role::by_rank(ours, call.caller));
                self.punch_and_link(nonce, role, &call.endpoints, seconds(15)).await;
                handled = Some(call);
            }
            self.pause(seconds(3)).await;
        }
    }

    async fn keep_paired_peers(&self, offer: &Offer) {
        self.pause(seconds(3)).await;
        loop {
            for peer in self.host.disk.load().peers.into_values() {
                self.keep_peer(&peer, offer).await;
            }
            self.pause(seconds(60)).await;
        }
    }

    async fn keep_peer(&self, peer: &Peer, offer: &Offer) -> Option<()> {
        let (secret, identity) = (peer.rendezvous.as_ref()?, &self.host.identity);
        let (ours, theirs, now) =
            (identity.fingerprint(), peer.public_key.fingerprint(), self.unix_s());
        let record = Presence::new(now, now + 3600, offer).encode();
        let mailbox = Mailbox::for_presence(secret, identity.public_key(), ours > theirs);
        self.host
            .uplink()
            .put(mailbox.seal(identity, now + 1, &record, &*self.host.entropy))
            .await
            .ok();

        let unlinked = || self.padforge.path(theirs).is_none().then_some(());
        unlinked()?;
        let listener = Listener::for_identity(peer.public_key);
        self.within(seconds(25), self.call_listener(&listener, Listener::pair_channel(secret)))
            .await;
        unlinked()?;
        let record =
            self.read(&Mailbox::for_presence(secret, peer.public_key, theirs > ours)).await?;
        let targets = spray(Presence::decode(&record).ok()?.offer());
        self.punch_and_link(
            Nonce::for_pair(secret),
            Role::by_rank(ours, theirs),
            &targets,
            seconds(30),
        )
        .await
    }

    async fn read(&self, mailbox: &Mailbox) -> Option<Vec<u8>> {
        let item = self.host.uplink().get(mailbox.slot).await.ok()??;
        mailbox.open(item.sequence, &item.value)
    }

    fn unix_s(&self) -> i64 {
        self.host.clock.unix_time().as_secs().cast_signed()
    }
}
