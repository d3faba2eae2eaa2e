//! The controller's end of one connection: the handshake, and a method for each request.

use std::ops::RangeInclusive;
use std::sync::Arc;

use padlink_core::{Clock, Stream, before};

use crate::connection::Connection;
use crate::counter::next;
use crate::limits::{MAX_POLL_EVENTS, REPLY_TIMEOUT};
use crate::model::{
    CommandOperation, CommandResult, Diagnostics, DiagnosticsOperation, EventPollResult, Hello,
    Message, SnapshotResult, StateUpdate, TickHealth,
};
use crate::{SessionError, Version};

/// Which endpoints a controller accepts.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ClientOptions {
    /// The versions to choose from. Default: all that are supported.
    pub versions: RangeInclusive<Version>,
    /// The process that the endpoint must be in. Default: any.
    pub process_id: Option<u32>,
    /// Whether a line of chat may come as [`StateUpdate::AttributedMessage`]. Default: no, so that
    /// every one is a [`StateUpdate::Message`].
    pub attributed_messages: bool,
}

impl Default for ClientOptions {
    fn default() -> Self {
        Self { versions: Version::SUPPORTED, process_id: None, attributed_messages: false }
    }
}

/// One connection to an endpoint, which serves one request at a time.
///
/// After an error, or a request that was cancelled half-way, drop it and connect again.
pub struct Client {
    connection: Connection,
    hello: Hello,
    request_id: u32,
    attributed_messages: bool,
}

/// Sends `$request`, and accepts only a `$reply` with the same id. Evaluates to a tuple of the
/// `$wanted` field, if one is named.
macro_rules! request {
    ($client:ident, $request:ident { $($given:ident $(: $value:expr)?),* } => $reply:ident { $($wanted:ident)? }) => {{
        $client.request_id = next($client.request_id);
        let sent_id = $client.request_id;
        match $client.exchange(Message::$request { request_id: sent_id, $($given $(: $value)?),* }).await? {
            Message::$reply { request_id, $($wanted)? } if request_id == sent_id => Ok(($($wanted,)?)),
            _ => Err(SessionError::Violation("a reply does not match its request")),
        }
    }};
}

impl Client {
    /// Waits for the endpoint's `Hello` on `stream`, and agrees on the highest common version.
    pub async fn connect(
        stream: Box<dyn Stream>,
        clock: Arc<dyn Clock>,
        options: &ClientOptions,
    ) -> Result<Self, SessionError> {
        let mut connection = Connection::new(stream, clock.clone());
        let handshake = async {
            let Message::Hello(hello) = connection.receive().await? else {
                return Err(SessionError::Violation("it did not begin with Hello"));
            };
            if options.process_id.is_some_and(|id| id != hello.process_id) {
                return Err(SessionError::WrongProcess(hello.process_id));
            }
            let offered = hello.protocol_min..=hello.protocol_max;
            let selected_version = Version::negotiate(&offered, &options.versions)
                .ok_or(SessionError::NoCommonVersion(offered))?;
            let dll_instance_id = hello.dll_instance_id;
            connection.send(Message::HelloAck { selected_version, dll_instance_id }).await?;
            connection.version = selected_version;
            Ok(hello)
        };
        let hello = with_reply_timeout(&*clock, handshake).await?;
        Ok(Self {
            connection,
            hello,
            request_id: 0,
            attributed_messages: options.attributed_messages,
        })
    }

    /// How the endpoint introduced itself.
    pub fn hello(&self) -> &Hello {
        &self.hello
    }

    /// The version that was agreed.
    pub fn version(&self) -> Version {
        self.connection.version
    }

    /// Waits for a pong.
    pub async fn ping(&mut self) -> Result<(), SessionError> {
        request!(self, Ping {} => Pong {})
    }

    /// Has up to 4,096 bytes of text sent back.
    pub async fn echo(&mut self, text: &str) -> Result<String, SessionError> {
        request!(self, EchoRequest { text: text.into() } => EchoResponse { text })
            .map(|(text,)| text.into())
    }

    /// Reads the game's count of ticks.
    pub async fn tick_health(&mut self) -> Result<TickHealth, SessionError> {
        request!(self, TickHealthRequest {} => TickHealthResponse { health })
            .map(|(health,)| health)
    }

    /// Reads the timing of the hooks, after doing `operation`.
    pub async fn diagnostics(
        &mut self,
        operation: DiagnosticsOperation,
    ) -> Result<Box<Diagnostics>, SessionError> {
        request!(self, DiagnosticsRequest { operation } => DiagnosticsResponse { diagnostics })
            .map(|(diagnostics,)| diagnostics)
    }

    /// Reads the whole state. That uses up a revision, so later events apply only to this snapshot.
    pub async fn snapshot(&mut self) -> Result<SnapshotResult, SessionError> {
        request!(self, SnapshotRequest {} => SnapshotResponse { result }).map(|(result,)| result)
    }

    /// Takes the events after `after_sequence`, waiting up to `wait_ms` (at most 1,000) for one.
    pub async fn poll(
        &mut self,
        after_sequence: u32,
        wait_ms: u16,
    ) -> Result<EventPollResult, SessionError> {
        let max_events = MAX_POLL_EVENTS;
        let (mut result,) = request!(self, EventPollRequest { after_sequence, max_events, wait_ms } => EventPollResponse { result })?;
        if let EventPollResult::Events { events } = &mut result
            && !self.attributed_messages
        {
            for event in events {
                if let StateUpdate::AttributedMessage(line) = &event.update {
                    event.update = line.clone().without_attribution();
                }
            }
        }
        Ok(result)
    }

    /// Submits, queries or cancels a command.
    ///
    /// From version 1.10, one `Look` that is given up costs the player all later ones. So there a
    /// `Look` gets at least its usual timeout, and cancelling one only returns its status.
    pub async fn command(
        &mut self,
        mut operation: CommandOperation,
    ) -> Result<CommandResult, SessionError> {
        if self.version() < Version::V1_10 {
            return self.send_command(operation).await;
        }
        match &mut operation {
            CommandOperation::Submit { kind, timeout_ms, .. } if kind.is_look() => {
                *timeout_ms = kind.usual_timeout_ms().max(*timeout_ms);
            }
            &mut CommandOperation::Cancel { command_id } => {
                let query = CommandOperation::Query { command_id, wait_ms: 0 };
                let result = self.send_command(query).await?;
                if result.status().is_some_and(|status| status.kind.is_look()) {
                    return Ok(result);
                }
            }
            _ => {}
        }
        self.send_command(operation).await
    }

    /// Makes somebody else's request, and returns the reply with that request's id. Snapshots and
    /// polls cannot be made for another, since they take events from this connection.
    pub(crate) async fn forward(&mut self, request: Message) -> Result<Message, SessionError> {
        Ok(match request {
            Message::Ping { request_id } => {
                self.ping().await?;
                Message::Pong { request_id }
            }
            Message::EchoRequest { request_id, text } => {
                Message::EchoResponse { request_id, text: self.echo(&text).await?.into() }
            }
            Message::TickHealthRequest { request_id } => {
                Message::TickHealthResponse { request_id, health: self.tick_health().await? }
            }
            Message::DiagnosticsRequest { request_id, operation } => {
                let diagnostics = self.diagnostics(operation).await?;
                Message::DiagnosticsResponse { request_id, diagnostics }
            }
            Message::CommandRequest { request_id, operation } => {
                let result = self.command(operation).await?.into();
                Message::CommandResponse { request_id, result }
            }
            _ => unreachable!("the commander and the proxy queue no other request"),
        })
    }

    async fn send_command(
        &mut self,
        operation: CommandOperation,
    ) -> Result<CommandResult, SessionError> {
        request!(self, CommandRequest { operation } => CommandResponse { result })
            .map(|(result,)| *result)
    }

    async fn exchange(&mut self, request: Message) -> Result<Message, SessionError> {
        let clock = self.connection.clock.clone();
        with_reply_timeout(&*clock, async {
            self.connection.send(request).await?;
            self.connection.receive().await
        })
        .await
    }
}

/// Fails with [`SessionError::TimedOut`] unless `work` ends within [`REPLY_TIMEOUT`].
pub(crate) async fn with_reply_timeout<T>(
    clock: &dyn Clock,
    work: impl Future<Output = Result<T, SessionError>>,
) -> Result<T, SessionError> {
    before(clock, clock.now() + REPLY_TIMEOUT, work).await.unwrap_or(Err(SessionError::TimedOut))
}
