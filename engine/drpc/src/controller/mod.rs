//! Keeping a copy of the game's state, whatever happens to the connection.

mod commander;
mod health;
mod mirror;
mod proxy;

use std::sync::Arc;

use padlink_core::{Clock, Instant, LocalDialer};
use tokio::sync::mpsc;

use commander::QueuedRequest;
pub use commander::{CommandError, Commander};
pub use health::Health;
use health::HealthSampler;
use mirror::Mirror;
pub use proxy::Proxy;

use crate::client::with_reply_timeout;
use crate::limits::{MAX_WAITING_COMMANDS, POLL_WAIT_MS, RETRY_INTERVAL};
use crate::model::{
    ClientSnapshot, EventPollResult, Hello, SnapshotResult, SnapshotUnavailableReason, StateEvent,
};
use crate::{Client, ClientOptions, ReduceError, SessionError, Version};

/// Follows one game: connects, takes a snapshot, polls for events, and starts over when it must.
///
/// Nothing happens, and no command is sent, unless [`Controller::next`] is being awaited.
pub struct Controller {
    dialer: Box<dyn LocalDialer>,
    clock: Arc<dyn Clock>,
    options: ClientOptions,
    session: Option<Session>,
    retry_at: Instant,
    /// The lack of a connection has been reported.
    disconnect_reported: bool,
    commander: Commander,
    commands: mpsc::Receiver<QueuedRequest>,
    /// What its proxies serve, once there is one.
    mirror: Option<Arc<Mirror>>,
}

/// What lasts only as long as one connection.
struct Session {
    client: Client,
    state: Option<ClientSnapshot>,
    /// Why the last snapshot request failed, so that each reason is reported once.
    unavailable: Option<SnapshotUnavailableReason>,
    health: HealthSampler,
    /// A queued request has been made since the last poll or snapshot. No other is until the next,
    /// so that commands cannot starve polling.
    is_poll_owed: bool,
}

/// Something that a [`Controller`] has learned.
#[derive(Debug)]
#[non_exhaustive]
pub enum Update {
    /// An endpoint has answered, and this version was agreed.
    Connected(Hello, Version),
    /// [`Controller::state`] is a new snapshot.
    Synchronized,
    /// All of these events have been applied to the state.
    Events(Vec<StateEvent>),
    /// The state has been discarded, until the next snapshot.
    Resyncing(Resync),
    /// No snapshot can be taken for now. Each new reason is reported once.
    Unavailable(SnapshotUnavailableReason),
    /// The sample of the game's health that is taken each second.
    Health(Health),
    /// There is no connection, and so no state. Reported once, however long the retrying lasts.
    Disconnected(SessionError),
}

/// Why a new snapshot is needed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Resync {
    /// The endpoint no longer has the event with this sequence.
    #[error("the endpoint has lost event {0}")]
    Lost(u32),
    /// The endpoint's events do not apply to our state.
    #[error(transparent)]
    Misfit(ReduceError),
}

impl Controller {
    /// A controller that has not connected yet.
    pub fn new(
        dialer: Box<dyn LocalDialer>,
        clock: Arc<dyn Clock>,
        options: ClientOptions,
    ) -> Self {
        let (sender, commands) = mpsc::channel(MAX_WAITING_COMMANDS);
        Self {
            dialer,
            retry_at: clock.now(),
            clock,
            options,
            session: None,
            disconnect_reported: false,
            commander: Commander(sender),
            commands,
            mirror: None,
        }
    }

    /// A state that the game really had, and the latest that is known.
    pub fn state(&self) -> Option<&ClientSnapshot> {
        self.session.as_ref()?.state.as_ref()
    }

    /// A handle through which other tasks send commands.
    pub fn commander(&self) -> Commander {
        self.commander.clone()
    }

    /// A stand-in for the game, through which other controllers share this one's connection.
    pub fn proxy(&mut self) -> Proxy {
        let mirror = self.mirror.get_or_insert_with(|| {
            let mirror = Mirror::default();
            if let Some(Session { client, state, .. }) = &self.session {
                mirror.record(&Update::Connected(client.hello().clone(), client.version()), None);
                mirror.record(&Update::Synchronized, state.as_ref());
            }
            Arc::new(mirror)
        });
        Proxy::new(mirror.clone(), self.commander.clone(), self.clock.clone())
    }

    /// Runs until there is something to report.
    ///
    /// Cancelling this drops the connection, and the next call makes a new one.
    pub async fn next(&mut self) -> Update {
        let update = self.next_update().await;
        if let Some(mirror) = &self.mirror {
            mirror.record(&update, self.state());
        }
        update
    }

    async fn next_update(&mut self) -> Update {
        loop {
            let stepped = match self.session.take() {
                Some(mut session) => {
                    self.step(&mut session).await.inspect(|_| self.session = Some(session))
                }
                None => self.connect().await.map(Some),
            };
            match stepped {
                Ok(Some(update)) => return update,
                Ok(None) => {}
                Err(error) => {
                    self.retry_at = self.clock.now() + RETRY_INTERVAL;
                    // Queued commands fail, since running them after a reconnection would surprise.
                    while self.commands.try_recv().is_ok() {}
                    if !std::mem::replace(&mut self.disconnect_reported, true) {
                        return Update::Disconnected(error);
                    }
                }
            }
        }
    }

    async fn connect(&mut self) -> Result<Update, SessionError> {
        self.clock.sleep_until(self.retry_at).await;
        let stream =
            with_reply_timeout(&*self.clock, async { Ok(self.dialer.dial().await?) }).await?;
        let client = Client::connect(stream, self.clock.clone(), &self.options).await?;
        let update = Update::Connected(client.hello().clone(), client.version());
        let health = HealthSampler::new(self.clock.now());
        self.session =
            Some(Session { client, state: None, unavailable: None, health, is_poll_owed: false });
        self.disconnect_reported = false;
        Ok(update)
    }

    /// Makes one request: a queued command, else a health sample, else a snapshot or a poll.
    async fn step(&mut self, session: &mut Session) -> Result<Option<Update>, SessionError> {
        if !session.is_poll_owed
            && let Ok(command) = self.commands.try_recv()
        {
            session.is_poll_owed = true;
            return command.run(&mut session.client).await.map(|()| None);
        }
        if session.health.is_due(self.clock.now()) {
            let health = session.health.sample(&mut session.client, &*self.clock).await?;
            return Ok(health.map(Update::Health));
        }
        session.is_poll_owed = false;
        let Some(state) = &mut session.state else { return self.synchronize(session).await };
        let wait_ms = if self.commands.is_empty() { POLL_WAIT_MS } else { 0 };
        let cause = match session.client.poll(state.event_sequence, wait_ms).await? {
            EventPollResult::Events { events } if events.is_empty() => return Ok(None),
            EventPollResult::Events { events } => match state.reduce(&events) {
                Ok(reduced) => {
                    *state = reduced;
                    return Ok(Some(Update::Events(events)));
                }
                Err(error) => Resync::Misfit(error),
            },
            EventPollResult::ResyncRequired { missing_sequence, .. } => {
                Resync::Lost(missing_sequence)
            }
        };
        session.state = None;
        Ok(Some(Update::Resyncing(cause)))
    }

    async fn synchronize(&mut self, session: &mut Session) -> Result<Option<Update>, SessionError> {
        self.clock.sleep_until(self.retry_at).await;
        Ok(match session.client.snapshot().await? {
            SnapshotResult::Ready { snapshot } => {
                session.state = Some(*snapshot);
                session.unavailable = None;
                Some(Update::Synchronized)
            }
            SnapshotResult::Unavailable { reason } => {
                self.retry_at = self.clock.now() + RETRY_INTERVAL;
                let previous = session.unavailable.replace(reason);
                (previous != Some(reason)).then_some(Update::Unavailable(reason))
            }
        })
    }
}
