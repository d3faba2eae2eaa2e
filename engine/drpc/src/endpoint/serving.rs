//! One connection: the greeting, and then one answer to each request.

use std::convert::Infallible;
use std::time::Duration;

use padlink_core::{Stream, before};

use super::timing::micros;
use super::{Endpoint, Game, State};
use crate::connection::Connection;
use crate::counter::tick_ms;
use crate::limits::{CAPTURE_TIMEOUT, MAX_POLL_EVENTS, MAX_POLL_WAIT_MS};
use crate::model::SnapshotUnavailableReason::{CaptureFailed, CaptureTimedOut, HookUnavailable};
use crate::model::{
    ClientSnapshot, CommandOperation, CommandResult, CommandState, EventPollResult, HookStage,
    Message, SnapshotResult, TickHealth,
};
use crate::{SessionError, Version};

/// The jump that a real hook writes over the start of the game's loop.
const RELOCATED_BYTES: u8 = 5;

impl<G: Game> Endpoint<G> {
    /// Serves one controller, and returns why that ended.
    pub async fn serve(&self, stream: Box<dyn Stream>) -> SessionError {
        let Err(error) = self.converse(Connection::new(stream, self.clock.clone())).await;
        error
    }

    async fn converse(&self, mut connection: Connection) -> Result<Infallible, SessionError> {
        connection.send(Message::Hello(self.hello.clone())).await?;
        let offered = self.hello.protocol_min..=self.hello.protocol_max;
        connection.version = match connection.receive().await? {
            Message::HelloAck { dll_instance_id, .. }
                if dll_instance_id != self.hello.dll_instance_id =>
            {
                return Err(SessionError::Violation("it greeted another instance"));
            }
            Message::HelloAck { selected_version: it, .. } => {
                Version::negotiate(&offered, &(it..=it))
                    .ok_or(SessionError::Violation("it chose a version that was not offered"))?
            }
            _ => return Err(SessionError::Violation("it did not begin with HelloAck")),
        };
        loop {
            let reply = self.answer(connection.receive().await?, connection.version).await?;
            let fallback = match reply {
                Message::SnapshotResponse { request_id, .. } => Some(Message::SnapshotResponse {
                    request_id,
                    result: SnapshotResult::Unavailable { reason: CaptureFailed },
                }),
                _ => None,
            };
            match (connection.send(reply).await, fallback) {
                (Err(SessionError::Unsendable(_)), Some(fallback)) => {
                    connection.send(fallback).await?
                }
                (sent, _) => sent?,
            }
        }
    }

    async fn answer(&self, request: Message, version: Version) -> Result<Message, SessionError> {
        Ok(match request {
            Message::Ping { request_id } => Message::Pong { request_id },
            Message::EchoRequest { request_id, text } => Message::EchoResponse { request_id, text },
            Message::TickHealthRequest { request_id } => {
                let State { game, tick_count, .. } = &*self.state.lock();
                let installed = game.is_hooked();
                let relocated_bytes = RELOCATED_BYTES * u8::from(installed);
                let health = TickHealth { installed, relocated_bytes, tick_count: *tick_count };
                Message::TickHealthResponse { request_id, health }
            }
            Message::DiagnosticsRequest { request_id, operation } => {
                let diagnostics = &mut self.state.lock().diagnostics;
                diagnostics.operate(operation);
                Message::DiagnosticsResponse { request_id, diagnostics: diagnostics.clone().into() }
            }
            Message::SnapshotRequest { request_id } => {
                let result = self.within(CAPTURE_TIMEOUT, |state| self.capture(state)).await;
                let result =
                    result.unwrap_or(SnapshotResult::Unavailable { reason: CaptureTimedOut });
                Message::SnapshotResponse { request_id, result }
            }
            Message::EventPollRequest {
                request_id,
                after_sequence,
                max_events: most @ 1..=MAX_POLL_EVENTS,
                wait_ms: wait_ms @ ..=MAX_POLL_WAIT_MS,
            } => {
                let poll =
                    |state: &mut State<G>| state.events.poll(after_sequence, most.into(), version);
                let result = self.within(millis(wait_ms), poll).await;
                let result = result.unwrap_or(EventPollResult::Events { events: Vec::new() });
                Message::EventPollResponse { request_id, result }
            }
            Message::EventPollRequest { .. } => {
                return Err(SessionError::Violation("a poll asks for too much"));
            }
            Message::CommandRequest { request_id, operation } => {
                let result = match self.command(operation).await {
                    // Only a later version's controller can have submitted it.
                    result if result.status().is_some_and(|it| it.kind.check(version).is_err()) => {
                        CommandResult::NotFound
                    }
                    result => result,
                };
                Message::CommandResponse { request_id, result: result.into() }
            }
            _ => return Err(SessionError::Violation("it sent something other than a request")),
        })
    }

    fn capture(&self, state: &mut State<G>) -> Option<SnapshotResult> {
        let began = self.clock.now();
        let captured =
            match if state.game.is_hooked() { state.game.snapshot() } else { Err(HookUnavailable) }
            {
                Ok(captured) => captured,
                Err(reason) => {
                    return (reason != CaptureTimedOut)
                        .then_some(SnapshotResult::Unavailable { reason });
                }
            };
        let ((revision, event_sequence), span) = (state.events.cover(), self.clock.now() - began);
        state.diagnostics.record(HookStage::Snapshot, span);
        let snapshot = Box::new(ClientSnapshot {
            revision,
            event_sequence,
            captured_tick_ms: tick_ms(began),
            updated_tick_ms: tick_ms(began),
            capture_duration_us: micros(span),
            ..captured
        });
        Some(SnapshotResult::Ready { snapshot })
    }

    async fn command(&self, operation: CommandOperation) -> CommandResult {
        let now = self.clock.now();
        let (id, wait_ms) = match (operation, &mut *self.state.lock()) {
            (_, state) if !state.game.is_hooked() => return CommandResult::Unavailable,
            (CommandOperation::Cancel { command_id }, state) => {
                return state.commands.cancel(now, command_id);
            }
            (CommandOperation::Query { command_id, wait_ms }, _) => (command_id, wait_ms),
            (CommandOperation::Submit { kind, timeout_ms, wait_ms }, state) => {
                let Some(id) = state.commands.submit(now, kind, millis(timeout_ms)) else {
                    return CommandResult::Busy;
                };
                (id, wait_ms)
            }
        };
        let query = |state: &mut State<G>| state.commands.query(self.clock.now(), id);
        let has_ended =
            |it: &CommandResult| it.status().is_none_or(|it| it.state != CommandState::Accepted);
        let ended =
            self.within(millis(wait_ms), |state| Some(query(state)).filter(has_ended)).await;
        ended.unwrap_or_else(|| query(&mut self.state.lock()))
    }

    /// Looks now and after each tick, until something is found or `patience` is over.
    async fn within<T>(
        &self,
        patience: Duration,
        mut look: impl FnMut(&mut State<G>) -> Option<T>,
    ) -> Option<T> {
        let deadline = self.clock.now() + patience;
        loop {
            let ticked = self.ticked.notified();
            let found = look(&mut self.state.lock());
            if found.is_some() || self.clock.now() >= deadline {
                return found;
            }
            before(&*self.clock, deadline, ticked).await;
        }
    }
}

fn millis(count: u16) -> Duration {
    Duration::from_millis(count.into())
}
