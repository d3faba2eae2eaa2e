//! One connection: the handshake, and then one answer to each request.

use std::convert::Infallible;
use std::time::Duration;

use padlink_core::{Stream, before};

use super::timing::micros;
use super::{Endpoint, Game, State};
use crate::connection::Connection;
use crate::counter::{millis, tick_ms};
use crate::limits::CAPTURE_TIMEOUT;
use crate::model::SnapshotUnavailableReason::{CaptureTimedOut, HookUnavailable};
use crate::model::{
    ClientSnapshot, CommandOperation, CommandResult, CommandStatus, EventPollResult, HookStage,
    Message, SnapshotResult, TickHealth,
};
use crate::{SessionError, Version};

/// The size of the jump that a real hook writes over the start of the game's loop.
const RELOCATED_BYTES: u8 = 5;

impl<G: Game> Endpoint<G> {
    /// Serves one controller, and returns why that ended.
    pub async fn serve(&self, stream: Box<dyn Stream>) -> SessionError {
        let Err(error) = self.run_session(Connection::new(stream, self.clock.clone())).await;
        error
    }

    async fn run_session(&self, mut connection: Connection) -> Result<Infallible, SessionError> {
        connection.greet(&self.hello).await?;
        loop {
            let reply =
                self.answer(connection.receive_request().await?, connection.version).await?;
            connection.reply(reply).await?;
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
                let result = self.wait_for(CAPTURE_TIMEOUT, |state| self.capture(state)).await;
                let result =
                    result.unwrap_or(SnapshotResult::Unavailable { reason: CaptureTimedOut });
                Message::SnapshotResponse { request_id, result }
            }
            Message::EventPollRequest { request_id, after_sequence, max_events, wait_ms } => {
                let poll = |state: &mut State<G>| {
                    state.events.poll(after_sequence, max_events.into(), version)
                };
                let result = self.wait_for(millis(wait_ms), poll).await;
                let result = result.unwrap_or(EventPollResult::Events { events: Vec::new() });
                Message::EventPollResponse { request_id, result }
            }
            Message::CommandRequest { request_id, operation } => {
                let is_too_new = |status: &CommandStatus| status.kind.check(version).is_err();
                let result = match self.command(operation).await {
                    // A controller of a later version submitted it, and this one cannot read it.
                    result if result.status().is_some_and(is_too_new) => CommandResult::NotFound,
                    result => result,
                };
                Message::CommandResponse { request_id, result: result.into() }
            }
            _ => return Err(SessionError::Violation("it sent something other than a request")),
        })
    }

    /// `None` if the game has no state in this tick, and should be asked again.
    fn capture(&self, state: &mut State<G>) -> Option<SnapshotResult> {
        let began = self.clock.now();
        if !state.game.is_hooked() {
            return Some(SnapshotResult::Unavailable { reason: HookUnavailable });
        }
        let captured = match state.game.snapshot() {
            Ok(captured) => captured,
            Err(CaptureTimedOut) => return None,
            Err(reason) => return Some(SnapshotResult::Unavailable { reason }),
        };
        let (revision, event_sequence) = state.events.discard_for_snapshot();
        let span = self.clock.now() - began;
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
        let has_ended = |result: &CommandResult| result.pending_id().is_none();
        let ended =
            self.wait_for(millis(wait_ms), |state| Some(query(state)).filter(has_ended)).await;
        ended.unwrap_or_else(|| query(&mut self.state.lock()))
    }

    /// Calls `check` now and after each tick, until it returns something or `timeout` has passed.
    async fn wait_for<T>(
        &self,
        timeout: Duration,
        mut check: impl FnMut(&mut State<G>) -> Option<T>,
    ) -> Option<T> {
        let deadline = self.clock.now() + timeout;
        loop {
            let ticked = self.ticked.notified();
            let found = check(&mut self.state.lock());
            if found.is_some() || self.clock.now() >= deadline {
                return found;
            }
            before(&*self.clock, deadline, ticked).await;
        }
    }
}
