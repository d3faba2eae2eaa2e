//! The controller's end of one connection: the handshake, and a method for each request.

use std::ops::RangeInclusive;
use std::sync::Arc;

use padlink_core::{Clock, Stream, before};

use crate::connection::Connection;
use crate::counter::next;
use crate::limits::{MAX_POLL_EVENTS, REPLY_TIMEOUT};
use crate::model::{
    CommandOperation, CommandResult, Diagnostics, DiagnosticsOperation, EventPollResult, Hello,
    Message, SnapshotResult, TickHealth,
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
}

impl Default for ClientOptions {
    fn default() -> Self {
        Self { versions: Version::SUPPORTED, process_id: None }
    }
}

/// One connection to an endpoint, which serves one request at a time.
///
/// After an error, or a request that was cancelled half-way, drop it and connect again.
pub struct Client {
    connection: Connection,
    hello: Hello,
    request_id: u32,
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
        Ok(Self { connection, hello, request_id: 0 })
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
        request!(self, EventPollRequest { after_sequence, max_events, wait_ms } => EventPollResponse { result })
            .map(|(result,)| result)
    }

    /// Submits, queries or cancels a command.
    pub async fn command(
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
