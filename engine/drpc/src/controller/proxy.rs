//! Serving other controllers, its *guests*, from one controller's connection.

use std::convert::Infallible;
use std::io;
use std::pin::pin;
use std::sync::Arc;

use futures_util::StreamExt;
use futures_util::future::{Either, select};
use futures_util::stream::FuturesUnordered;
use padlink_core::{Clock, LocalListener, Stream};

use super::mirror::{Mirror, View};
use super::{CommandError, Commander};
use crate::SessionError;
use crate::client::with_reply_timeout;
use crate::connection::Connection;
use crate::counter::millis;
use crate::limits::{CAPTURE_TIMEOUT, DRAIN_TIMEOUT, MAX_GUESTS, POLL_WAIT_MS};
use crate::model::{
    CommandOperation, CommandResult, EventPollResult, Message, SnapshotResult,
    SnapshotUnavailableReason,
};

/// Looks like the game's endpoint, and serves up to 16 controllers at once.
///
/// Snapshots and events come from the [`Controller`](crate::Controller)'s own copy, so no guest
/// takes an event from another. What only a snapshot tells, such as the equipment, is as old as that
/// controller's last one. Other requests are passed on. When the connection to the game ends, so do
/// the guests'.
#[derive(Clone)]
pub struct Proxy {
    mirror: Arc<Mirror>,
    commander: Commander,
    clock: Arc<dyn Clock>,
}

/// One guest's session.
struct Guest<'a> {
    proxy: &'a Proxy,
    /// The connection to the game on which it was greeted.
    connection: u64,
    /// The [`View::baseline`] at which it took its last snapshot.
    baseline: Option<u64>,
}

impl Proxy {
    pub(super) fn new(mirror: Arc<Mirror>, commander: Commander, clock: Arc<dyn Clock>) -> Self {
        Self { mirror, commander, clock }
    }

    /// Serves each guest that connects, until the listener fails.
    pub async fn run(&self, listener: &dyn LocalListener) -> io::Error {
        let mut guests = FuturesUnordered::new();
        loop {
            let accepted = match guests.len() {
                0 => listener.accept().await,
                MAX_GUESTS => {
                    guests.next().await;
                    continue;
                }
                _ => match select(guests.next(), pin!(listener.accept())).await {
                    Either::Left(_) => continue,
                    Either::Right((accepted, _)) => accepted,
                },
            };
            match accepted {
                Ok(stream) => guests.push(self.serve(stream)),
                Err(error) => return error,
            }
        }
    }

    /// Serves one guest, and returns why that ended.
    pub async fn serve(&self, stream: Box<dyn Stream>) -> SessionError {
        let Err(error) = self.run_session(Connection::new(stream, self.clock.clone())).await;
        error
    }

    /// Returns once no guest is waiting for the reply to a command, or after two seconds. Stopping at
    /// another moment leaves a guest unsure whether the game has got its command.
    pub async fn drain(&self) {
        let is_idle = |view: &View| Some(view.open_commands).filter(|&count| count == 0);
        self.mirror.wait_for(&*self.clock, DRAIN_TIMEOUT, is_idle).await;
    }

    async fn run_session(&self, mut to_guest: Connection) -> Result<Infallible, SessionError> {
        let (connection, hello) = self.mirror.read(|view| (view.connection, view.hello.clone()));
        let hello = hello.ok_or(SessionError::Closed)?;
        with_reply_timeout(&*self.clock, to_guest.greet(&hello)).await?;
        let mut guest = Guest { proxy: self, connection, baseline: None };
        loop {
            let request = to_guest.receive_request().await?;
            let is_command = matches!(request, Message::CommandRequest { .. });
            let _open_command = is_command.then(|| self.mirror.open_command());
            let reply = guest.answer(request).await?;
            to_guest.reply(reply).await?;
        }
    }
}

impl Guest<'_> {
    async fn answer(&mut self, request: Message) -> Result<Message, SessionError> {
        let reply = match request {
            Message::SnapshotRequest { request_id } => {
                Message::SnapshotResponse { request_id, result: self.snapshot().await }
            }
            Message::EventPollRequest { request_id, after_sequence, max_events, wait_ms } => {
                let Proxy { mirror, clock, .. } = self.proxy;
                let poll =
                    |view: &View| view.poll(self.baseline, after_sequence, max_events.into());
                let result = mirror.wait_for(&**clock, millis(wait_ms), poll).await;
                let result = result.unwrap_or(EventPollResult::Events { events: Vec::new() });
                Message::EventPollResponse { request_id, result }
            }
            Message::CommandRequest { request_id, operation } => Message::CommandResponse {
                request_id,
                result: self.command(operation).await?.into(),
            },
            Message::Ping { .. }
            | Message::EchoRequest { .. }
            | Message::TickHealthRequest { .. }
            | Message::DiagnosticsRequest { .. } => {
                self.with_room(|| self.proxy.commander.forward(request.clone())).await?
            }
            _ => {
                return Err(SessionError::Violation("it sent something other than a request"));
            }
        };
        // Otherwise the reply could be about another run of the game than the guest was greeted by.
        self.check_connection()?;
        Ok(reply)
    }

    async fn snapshot(&mut self) -> SnapshotResult {
        let Proxy { mirror, clock, .. } = self.proxy;
        let current = |view: &View| Some((view.baseline, view.state.clone()?));
        if let Some((baseline, state)) = mirror.wait_for(&**clock, CAPTURE_TIMEOUT, current).await {
            self.baseline = Some(baseline);
            return SnapshotResult::Ready { snapshot: state.into() };
        }
        let reason = mirror.read(|view| view.unavailable);
        SnapshotResult::Unavailable {
            reason: reason.unwrap_or(SnapshotUnavailableReason::CaptureTimedOut),
        }
    }

    /// A long wait would keep events from everybody, so it is made of short ones.
    async fn command(
        &self,
        mut operation: CommandOperation,
    ) -> Result<CommandResult, SessionError> {
        let Proxy { commander, clock, .. } = self.proxy;
        let mut deadline = clock.now();
        if let CommandOperation::Submit { wait_ms, .. } | CommandOperation::Query { wait_ms, .. } =
            &mut operation
        {
            deadline = deadline + millis(*wait_ms);
            *wait_ms = POLL_WAIT_MS.min(*wait_ms);
        }

        self.check_connection()?;
        let is_submission = matches!(operation, CommandOperation::Submit { .. });
        let mut result = if is_submission {
            match commander.send(operation).await {
                // It is not queued to run later, when its sender may have given up.
                Err(CommandError::Backlog) => return Ok(CommandResult::Busy),
                answer => answer.map_err(|_| SessionError::Closed)?,
            }
        } else {
            self.with_room(|| commander.send(operation.clone())).await?
        };
        while let Some(command_id) = result.pending_id() {
            if clock.now() >= deadline {
                return Ok(result);
            }
            result = self.with_room(|| commander.query(command_id, POLL_WAIT_MS)).await?;
        }
        // So that the guest's next poll has the command's events, as it would from the game.
        self.with_room(|| commander.catch_up()).await?;
        Ok(result)
    }

    /// Makes a request through the controller, as soon as its queue has room.
    async fn with_room<T, F: Future<Output = Result<T, CommandError>>>(
        &self,
        request: impl Fn() -> F,
    ) -> Result<T, SessionError> {
        let clock = &self.proxy.clock;
        loop {
            self.check_connection()?;
            match request().await {
                Err(CommandError::Backlog) => {
                    clock.sleep_until(clock.now() + millis(POLL_WAIT_MS)).await
                }
                answer => return answer.map_err(|_| SessionError::Closed),
            }
        }
    }

    fn check_connection(&self) -> Result<(), SessionError> {
        let is_same = self.proxy.mirror.read(|view| view.connection == self.connection);
        if is_same { Ok(()) } else { Err(SessionError::Closed) }
    }
}
