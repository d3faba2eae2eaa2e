//! The handle through which other tasks queue commands for a controller's connection.

use tokio::sync::mpsc::error::TrySendError;
use tokio::sync::{mpsc, oneshot};

use crate::model::{CommandKind, CommandOperation, CommandResult, Message};
use crate::{Client, CodecError, SessionError};

/// Sends commands through a [`Controller`](crate::Controller), between its polls.
///
/// While a reply is held for `wait_ms` (at most 1,000), no events arrive.
#[derive(Clone)]
pub struct Commander(pub(super) mpsc::Sender<QueuedRequest>);

/// Why a command got no answer.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum CommandError {
    /// Sixteen commands are already waiting to be sent.
    #[error("too many commands are waiting")]
    Backlog,
    /// It breaks a limit, or the agreed version does not have it.
    #[error(transparent)]
    Invalid(CodecError),
    /// There was no connection, or it ended. The game may have got the command all the same.
    #[error("there is no connection to the game")]
    Disconnected,
}

/// A request that waits for its turn on the connection.
pub(super) struct QueuedRequest {
    request: Message,
    reply: oneshot::Sender<Result<Message, CommandError>>,
}

impl Commander {
    /// Has the game do something within `timeout_ms` (1 to 5,000), or not at all.
    pub async fn submit(
        &self,
        kind: CommandKind,
        timeout_ms: u16,
        wait_ms: u16,
    ) -> Result<CommandResult, CommandError> {
        self.send(CommandOperation::Submit { kind, timeout_ms, wait_ms }).await
    }

    /// Asks for a command's status.
    pub async fn query(
        &self,
        command_id: u32,
        wait_ms: u16,
    ) -> Result<CommandResult, CommandError> {
        self.send(CommandOperation::Query { command_id, wait_ms }).await
    }

    /// Cancels a command, unless it has ended.
    pub async fn cancel(&self, command_id: u32) -> Result<CommandResult, CommandError> {
        self.send(CommandOperation::Cancel { command_id }).await
    }

    /// Returns once the controller has polled since the last answer. So its state then shows what a
    /// command that has ended did at once.
    pub async fn catch_up(&self) -> Result<(), CommandError> {
        // The controller polls between any two queued requests.
        self.forward(Message::Ping { request_id: 0 }).await.map(drop)
    }

    pub(super) async fn send(
        &self,
        operation: CommandOperation,
    ) -> Result<CommandResult, CommandError> {
        match self.forward(Message::CommandRequest { request_id: 0, operation }).await? {
            Message::CommandResponse { result, .. } => Ok(*result),
            _ => unreachable!("the client accepts no other reply"),
        }
    }

    /// Has the controller call [`Client::forward`].
    pub(super) async fn forward(&self, request: Message) -> Result<Message, CommandError> {
        let (reply, answer) = oneshot::channel();
        self.0.try_send(QueuedRequest { request, reply }).map_err(|error| match error {
            TrySendError::Full(_) => CommandError::Backlog,
            TrySendError::Closed(_) => CommandError::Disconnected,
        })?;
        answer.await.unwrap_or(Err(CommandError::Disconnected))
    }
}

impl QueuedRequest {
    /// Sends the request and passes on its reply, unless the caller has stopped waiting.
    pub(super) async fn run(self, client: &mut Client) -> Result<(), SessionError> {
        if self.reply.is_closed() {
            return Ok(());
        }
        let answer = match client.forward(self.request).await {
            Err(SessionError::Unsendable(error)) => Err(CommandError::Invalid(error)),
            result => Ok(result?),
        };
        self.reply.send(answer).ok();
        Ok(())
    }
}
