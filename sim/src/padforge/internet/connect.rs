//! The two ways to reach a peer for a handshake: hole punching, and a relay.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use padlink_link::internet::{Nat, RelayConnection, Relays};
use padlink_link::testing::{
    CandidateOffer, Frame, Nonce, Probe, RelayListener, Side, predicted_ports,
};
use padlink_link::{Identity, PublicKey};

use super::Task;
use super::channel::{Channel, Reservation};
use super::demux::{Cause, Demux};
use crate::network::RELAYS;
use crate::padforge::driver::{ConnectError, Driver};
use crate::padforge::link::Route;
use crate::time::{millis, seconds};

const PING_INTERVAL: Duration = millis(200);
const PING_BUDGET: usize = 20_000;
const LINK_AFTER_PUNCH: Duration = seconds(185);
const HELLO_GAP: Duration = millis(700);
const REJOIN: Duration = seconds(5);

/// Answers pings with its nonce until it is dropped.
pub(super) struct PunchGuard<'a>(&'a Demux, (Nonce, Cause));

impl Drop for PunchGuard<'_> {
    fn drop(&mut self) {
        self.0.state.lock().punches.remove(&self.1);
    }
}

/// The addresses that PadForge pings for a code or a presence record.
pub(super) fn punch_targets(
    CandidateOffer { mut endpoints, nat, latest }: CandidateOffer,
) -> Vec<SocketAddr> {
    if let (Nat::Sequential { step }, Some(latest)) = (nat, latest) {
        let ports = predicted_ports(latest.port(), step, 512, 2);
        endpoints.extend(ports.into_iter().map(|port| SocketAddr::new(latest.ip(), port)));
    }
    endpoints
}

impl Driver {
    /// Starts to answer pings with `nonce`, unless a punch with that cause does already.
    pub(super) fn start_punch(
        &self,
        nonce: Nonce,
        cause: Cause,
    ) -> Result<PunchGuard<'_>, ConnectError> {
        let demux = self.demux();
        if demux.state.lock().punches.contains_key(&(nonce, cause)) {
            return Err(ConnectError::Duplicate);
        }
        demux.state.lock().punches.insert((nonce, cause), None);
        Ok(PunchGuard(demux, (nonce, cause)))
    }

    /// Pings `targets` until a probe with the punch's nonce comes back, and returns where it came
    /// from. A win is seen only when the rest after a sweep is over.
    pub(super) async fn punch(
        &self,
        PunchGuard(demux, key): &PunchGuard<'_>,
        targets: &[SocketAddr],
        limit: Duration,
    ) -> Result<SocketAddr, ConnectError> {
        let ping = Frame::Probe(Probe { pong: false, sender: demux.ours, nonce: key.0 }).encode();
        let targets: Vec<_> = targets.iter().copied().filter(SocketAddr::is_ipv4).collect();
        let sweeps = async {
            for _ in 0..PING_BUDGET.div_ceil(targets.len().max(1)) {
                targets.iter().for_each(|&target| demux.send(&Route::Udp(target), &ping));
                self.pause(PING_INTERVAL).await;
                let winner = demux.state.lock().punches[key];
                if winner.is_some() {
                    return winner;
                }
            }
            None
        };
        self.within(limit, sweeps).await.flatten().ok_or(ConnectError::Unreachable)
    }

    pub(super) async fn punch_and_link(
        &self,
        (nonce, cause): (Nonce, Cause),
        role: Side,
        targets: &[SocketAddr],
        limit: Duration,
    ) -> Result<(), ConnectError> {
        let punch = self.start_punch(nonce, cause)?;
        let reservation = if self.padforge.generation().answers_pings_in_mid_dial() {
            Reservation::take_over(self.demux(), nonce.channel())
        } else {
            Reservation::new(self.demux(), nonce.channel())?
        };
        let channel = reservation.open(Route::Udp(self.punch(&punch, targets, limit).await?));
        self.attempt_within(LINK_AFTER_PUNCH, self.link_over(channel, role)).await
    }

    pub(super) async fn link_over(
        &self,
        mut channel: Channel,
        role: Side,
    ) -> Result<(), ConnectError> {
        let proof = self.handshake(&mut channel, role).await?;
        let route = channel.route.clone();
        self.admit(proof, Box::new(channel), None, Some(route)).await
    }

    /// Joins a relay under a new key, and stays there.
    pub(super) async fn dial_relay(
        &self,
        relay: &str,
    ) -> Option<(Arc<dyn RelayConnection>, PublicKey)> {
        let key = Identity::generate(&*self.host.entropy);
        let connection = self.host.internet_ports().join(relay, &key).await.ok()?;
        self.demux().spawn(Task::Serve(connection.clone()));
        Some((connection, key.public_key()))
    }

    /// Sends hellos to a peer that waits at a relay, and links once it answers.
    pub(super) async fn call_listener(
        &self,
        listener: &RelayListener,
        number: u32,
    ) -> Result<(), ConnectError> {
        let relay = listener.relays(&RELAYS).next().expect("there are relays");
        let (connection, ours) = self.dial_relay(relay).await.ok_or(ConnectError::Unreachable)?;
        let demux = self.demux();
        let theirs = listener.key.public_key();
        let channel = Reservation::new(demux, number)?.open(Route::Relay(connection, theirs));
        demux.state.lock().answered_hello = None;
        loop {
            demux.send(&channel.route, &Frame::Hello(number).encode());
            let answered = demux.wait_for(|state| state.answered_hello.filter(|it| *it == number));
            if self.within(HELLO_GAP, answered).await.is_some() {
                return self.link_over(channel, Side::by_rank(ours, theirs)).await;
            }
        }
    }

    /// Waits at a relay for ever, and answers each hello.
    pub(super) async fn listen(&self, listener: RelayListener) {
        let demux = self.demux();
        let ours = listener.key.public_key();
        let relay = listener.relays(&RELAYS).next().expect("there are relays");
        loop {
            if let Ok(connection) = self.host.internet_ports().join(relay, &listener.key).await {
                let padforge = &self.padforge;
                connection
                    .receive_each(&mut |from, datagram| {
                        let route = Route::Relay(connection.clone(), from);
                        let Ok(Frame::Hello(number)) = Frame::decode(datagram) else {
                            return padforge.receive(&route, datagram);
                        };
                        if let Ok(reservation) = Reservation::new(demux, number) {
                            let channel = reservation.open(route.clone());
                            (0..3).for_each(|_| {
                                demux.send(&route, &Frame::HelloAnswer(number).encode())
                            });
                            demux.spawn(Task::Answer(channel, Side::by_rank(ours, from)));
                        }
                    })
                    .await;
            }
            self.pause(REJOIN).await;
        }
    }

    pub(super) fn demux(&self) -> &Arc<Demux> {
        &self.padforge.0.demux
    }
}
