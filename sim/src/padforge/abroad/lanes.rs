//! The two ways to a handshake: a punch, and a relay's listener.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use padlink_link::internet::{Nat, RelayConnection, Relays};
use padlink_link::testing::{Frame, Listener, Nonce, Offer, Probe, Role, predicted_ports};
use padlink_link::{Identity, PublicKey};

use super::Errand;
use super::switchboard::{Channel, Switchboard};
use crate::network::RELAYS;
use crate::padforge::connections::Connections;
use crate::padforge::link::Way;
use crate::time::{millis, seconds};

const SWEEP_REST: Duration = millis(200);
const PING_BUDGET: usize = 20_000;
const AFTER_A_PUNCH: Duration = seconds(185);
const HELLO_GAP: Duration = millis(700);
const REJOIN: Duration = seconds(5);

/// Answers pings with its nonce until it is dropped.
pub(super) struct Attempt<'a>(&'a Switchboard, Nonce);

impl Drop for Attempt<'_> {
    fn drop(&mut self) {
        self.0.state.lock().punches.remove(&self.1);
    }
}

/// What PadForge sprays for a code or a presence record.
pub(super) fn spray(Offer { mut endpoints, nat, latest }: Offer) -> Vec<SocketAddr> {
    if let (Nat::Sequential { step }, Some(latest)) = (nat, latest) {
        let ports = predicted_ports(latest.port(), step, 512, 2);
        endpoints.extend(ports.into_iter().map(|port| SocketAddr::new(latest.ip(), port)));
    }
    endpoints
}

impl Connections {
    pub(super) async fn punch(
        &self,
        nonce: Nonce,
        targets: &[SocketAddr],
        limit: Duration,
    ) -> Option<(Attempt<'_>, SocketAddr)> {
        let board = self.switchboard();
        (!board.state.lock().punches.contains_key(&nonce)).then_some(())?;
        board.state.lock().punches.insert(nonce, None);
        let attempt = Attempt(board, nonce);
        let ping = Frame::Probe(Probe { pong: false, sender: board.ours, nonce }).encode();
        let targets: Vec<_> = targets.iter().copied().filter(SocketAddr::is_ipv4).collect();
        let sweeps = async {
            for _ in 0..PING_BUDGET.div_ceil(targets.len().max(1)) {
                targets.iter().for_each(|&target| board.send(&Way::Udp(target), &ping));
                let won = self.within(SWEEP_REST, board.when(|state| state.punches[&nonce])).await;
                if won.is_some() {
                    return won;
                }
            }
            None
        };
        Some((attempt, self.within(limit, sweeps).await??))
    }

    pub(super) async fn punch_and_link(
        &self,
        nonce: Nonce,
        role: Role,
        targets: &[SocketAddr],
        limit: Duration,
    ) -> Option<()> {
        let (_attempt, won) = self.punch(nonce, targets, limit).await?;
        let channel = self.switchboard().open_channel(Way::Udp(won), nonce.channel())?;
        self.within(AFTER_A_PUNCH, self.link_over(channel, role)).await?
    }

    pub(super) async fn link_over(&self, mut channel: Channel, role: Role) -> Option<()> {
        let (proof, way) = (self.shake_hands(&mut channel, role).await?, channel.way.clone());
        self.admit(proof, Box::new(channel), None, Some(way)).await
    }

    /// Joins a relay under a new key, and stays there.
    pub(super) async fn dial_relay(
        &self,
        relay: &str,
    ) -> Option<(Arc<dyn RelayConnection>, PublicKey)> {
        let key = Identity::generate(&*self.host.entropy);
        let line = self.host.uplink().join(relay, &key).await.ok()?;
        self.switchboard().order(Errand::Serve(line.clone()));
        Some((line, key.public_key()))
    }

    pub(super) async fn call_listener(&self, listener: &Listener, number: u32) -> Option<()> {
        let (line, ours) = self.dial_relay(listener.relays(&RELAYS).next()?).await?;
        let (board, theirs) = (self.switchboard(), listener.key.public_key());
        let channel = board.open_channel(Way::Relay(line, theirs), number)?;
        board.state.lock().answered_hello = None;
        loop {
            board.send(&channel.way, &Frame::Hello(number).encode());
            let answered = board.when(|state| state.answered_hello.filter(|it| *it == number));
            if self.within(HELLO_GAP, answered).await.is_some() {
                return self.link_over(channel, Role::by_rank(ours, theirs)).await;
            }
        }
    }

    pub(super) async fn listen(&self, listener: Listener) {
        let (board, ours) = (self.switchboard(), listener.key.public_key());
        let relay = listener.relays(&RELAYS).next().expect("there are relays");
        loop {
            if let Ok(line) = self.host.uplink().join(relay, &listener.key).await {
                let padforge = &self.padforge;
                line.receive_each(&mut |from, datagram| {
                    let way = Way::Relay(line.clone(), from);
                    let Ok(Frame::Hello(number)) = Frame::decode(datagram) else {
                        return padforge.receive(&way, datagram);
                    };
                    if let Some(channel) = board.open_channel(way.clone(), number) {
                        (0..3).for_each(|_| board.send(&way, &Frame::HelloAnswer(number).encode()));
                        board.order(Errand::Answer(channel, Role::by_rank(ours, from)));
                    }
                })
                .await;
            }
            self.pause(REJOIN).await;
        }
    }

    pub(super) fn switchboard(&self) -> &Arc<Switchboard> {
        &self.padforge.0.switchboard
    }
}
