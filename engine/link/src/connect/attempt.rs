//! One dial, from its start to the end of its handshake.
//!
//! Over TCP it races the peer's hosts, and each host races its addresses. Each attempt starts a
//! little after the one before, so that a dead or hostile address delays the rest only briefly.

use std::io;
use std::net::SocketAddr;

use padlink_core::{Instant, Stream};

use super::DialResult;
use super::handshake::{Local, RunningHandshake};
use super::schedule::DialTarget;
use crate::actions::{Actions, ControlStream, Job, Pending};
use crate::discovery::Destination;
use crate::event::ConnectError;
use crate::limits::DIAL_STAGGER;
use crate::links::{ControlTransport, Origin};
use crate::pacing::earliest;
use crate::route::Route;
use crate::side::Side;
use crate::traversal::Callee;

pub(super) enum Attempt {
    /// Several attempts, of which the first to succeed wins.
    Race(Race),
    Host(Destination),
    Resolving(Pending<Vec<SocketAddr>>),
    Address(SocketAddr),
    Connecting(SocketAddr, Pending<Box<dyn Stream>>),
    /// Traversal is calling across the internet.
    Calling(Callee),
    Handshaking(Box<RunningHandshake>),
    /// It has failed, and will say so when it is next polled.
    Failed(ConnectError),
}

pub(super) struct Race {
    /// The next to start is last.
    waiting: Vec<Attempt>,
    running: Vec<Attempt>,
    next_start_at: Instant,
    /// Of the failures so far, the one that tells the user most.
    failure: ConnectError,
}

impl Attempt {
    pub(super) fn race(attempts: impl DoubleEndedIterator<Item = Self>) -> Self {
        Self::Race(Race {
            waiting: attempts.rev().collect(),
            running: Vec::new(),
            next_start_at: Instant::default(),
            failure: ConnectError::NotFound,
        })
    }

    /// Goes as far as it can, and returns its result once it has one. Do not poll it after that.
    pub(super) fn poll(
        &mut self,
        now: Instant,
        target: &DialTarget,
        local: &Local,
        actions: &mut Actions,
    ) -> Option<DialResult> {
        loop {
            *self = match self {
                Self::Race(race) => return race.poll(now, target, local, actions),
                Self::Host(destination) => {
                    let host = destination.host.clone();
                    let port = destination.port();
                    Self::Resolving(actions.start(|reply| Job::Resolve { host, port, reply }))
                }
                Self::Resolving(lookup) => match lookup.poll()? {
                    Ok(addresses) => Self::race(addresses.into_iter().map(Self::Address)),
                    Err(error) if error.kind() == io::ErrorKind::AddrNotAvailable => {
                        Self::Failed(ConnectError::Unreachable(error))
                    }
                    Err(_) => Self::Failed(ConnectError::NotFound),
                },
                &mut Self::Address(address) => {
                    Self::Connecting(address, actions.start(|reply| Job::Dial(address, reply)))
                }
                Self::Connecting(address, connecting) => match connecting.poll()? {
                    Ok(stream) => Self::Handshaking(Box::new(start_handshake(
                        stream, *address, local, actions,
                    ))),
                    Err(error) => Self::Failed(ConnectError::Unreachable(error)),
                },
                Self::Calling(_) => return None,
                Self::Handshaking(handshake) => match handshake.poll()? {
                    Ok(connection) if target.accepts(connection.peer()) => {
                        return Some(Ok(connection));
                    }
                    Ok(connection) => Self::Failed(ConnectError::WrongIdentity(connection.peer())),
                    Err(error) => Self::Failed(error.into()),
                },
                Self::Failed(error) => {
                    return Some(Err(std::mem::replace(error, ConnectError::NotFound)));
                }
            };
        }
    }

    pub(super) fn is_calling(&self, callee: &Callee) -> bool {
        matches!(self, Self::Calling(called) if called == callee)
    }

    pub(super) fn deadline(&self) -> Instant {
        let Self::Race(race) = self else { return Instant::NEVER };
        let next_start = (!race.waiting.is_empty()).then_some(race.next_start_at);
        earliest(race.running.iter().map(Self::deadline).chain(next_start))
    }
}

impl Race {
    fn poll(
        &mut self,
        now: Instant,
        target: &DialTarget,
        local: &Local,
        actions: &mut Actions,
    ) -> Option<DialResult> {
        loop {
            if now >= self.next_start_at
                && let Some(next) = self.waiting.pop()
            {
                self.running.push(next);
                self.next_start_at = now + DIAL_STAGGER;
            }
            if self.running.is_empty() {
                return Some(Err(std::mem::replace(&mut self.failure, ConnectError::NotFound)));
            }
            let mut running = self.running.iter_mut().enumerate();
            let (index, result) = running.find_map(|(index, attempt)| {
                Some((index, attempt.poll(now, target, local, actions)?))
            })?;
            let error = match result {
                Ok(connection) => return Some(Ok(connection)),
                Err(error) => error,
            };
            if informativeness(&error) > informativeness(&self.failure) {
                self.failure = error;
            }
            self.running.remove(index);
            self.next_start_at = now;
        }
    }
}

fn start_handshake(
    stream: Box<dyn Stream>,
    address: SocketAddr,
    local: &Local,
    actions: &mut Actions,
) -> RunningHandshake {
    let origin = Origin {
        route: Route::direct(address),
        transport: ControlTransport::Tcp,
        is_outgoing: true,
        side: Side::Initiator,
    };
    local.start_handshake(ControlStream::Tcp(stream), origin, actions)
}

/// The further an attempt got, the more its failure says.
fn informativeness(error: &ConnectError) -> u8 {
    match error {
        ConnectError::NotFound => 0,
        ConnectError::Unreachable(_) => 1,
        _ => 2,
    }
}
