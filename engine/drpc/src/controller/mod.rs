//! Keeping a copy of the game's state, whatever happens to the connection.

mod commander;
mod health;

use std::sync::Arc;

use padlink_core::{Clock, Instant, LocalDialer};
use tokio::sync::mpsc;

use commander::Errand;
pub use commander::{CommandError, Commander};
pub use health::Health;
use health::Pulse;

use crate::client::in_time;
use crate::limits::{MAX_WAITING_COMMANDS, POLL_WAIT_MS, RETRY_GAP};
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
    link: Option<Link>,
    retry_at: Instant,
    /// The lack of a connection has been reported.
    complained: bool,
    commander: Commander,
    errands: mpsc::Receiver<Errand>,
}

struct Link {
    client: Client,
    state: Option<ClientSnapshot>,
    unavailable: Option<SnapshotUnavailableReason>,
    pulse: Pulse,
    /// A command has had the last turn, so the state gets the next.
    commanded: bool,
}

/// Something that a [`Controller`] has learned.
#[derive(Debug)]
#[non_exhaustive]
pub enum Update {
    /// An endpoint has answered, and this version was agreed.
    Connected(Hello, Version),
    /// [`Controller::state`] is a new snapshot.
    Synchronized,
    /// All of these have been applied to it.
    Events(Vec<StateEvent>),
    /// It is gone until the next snapshot.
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
    /// What it sent does not fit our state.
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
        let (sender, errands) = mpsc::channel(MAX_WAITING_COMMANDS);
        let (commander, retry_at) = (Commander(sender), clock.now());
        Self { dialer, clock, options, link: None, retry_at, complained: false, commander, errands }
    }

    /// A state that the game really had, and the latest that is known.
    pub fn state(&self) -> Option<&ClientSnapshot> {
        self.link.as_ref()?.state.as_ref()
    }

    /// A handle through which other tasks send commands.
    pub fn commander(&self) -> Commander {
        self.commander.clone()
    }

    /// Works until there is something to tell. Cancelling it costs the connection, and no more.
    pub async fn next(&mut self) -> Update {
        loop {
            let stepped = match self.link.take() {
                Some(mut link) => self.step(&mut link).await.inspect(|_| self.link = Some(link)),
                None => self.connect().await.map(Some),
            };
            match stepped {
                Ok(Some(update)) => return update,
                Ok(None) => {}
                Err(error) => {
                    self.retry_at = self.clock.now() + RETRY_GAP;
                    // A command that waited for the next connection would come as a surprise.
                    while self.errands.try_recv().is_ok() {}
                    if !std::mem::replace(&mut self.complained, true) {
                        return Update::Disconnected(error);
                    }
                }
            }
        }
    }

    async fn connect(&mut self) -> Result<Update, SessionError> {
        self.clock.sleep_until(self.retry_at).await;
        let stream = in_time(&*self.clock, async { Ok(self.dialer.dial().await?) }).await?;
        let client = Client::connect(stream, self.clock.clone(), &self.options).await?;
        let update = Update::Connected(client.hello().clone(), client.version());
        let pulse = Pulse::new(self.clock.now());
        self.link = Some(Link { client, state: None, unavailable: None, pulse, commanded: false });
        self.complained = false;
        Ok(update)
    }

    /// Makes the one request that is most due.
    async fn step(&mut self, link: &mut Link) -> Result<Option<Update>, SessionError> {
        if !std::mem::take(&mut link.commanded)
            && let Ok(errand) = self.errands.try_recv()
        {
            link.commanded = true;
            return errand.run(&mut link.client).await.map(|()| None);
        }
        if link.pulse.is_due(self.clock.now()) {
            return Ok(link
                .pulse
                .sample(&mut link.client, &*self.clock)
                .await?
                .map(Update::Health));
        }
        let Some(state) = &mut link.state else { return self.synchronize(link).await };
        let wait_ms = if self.errands.is_empty() { POLL_WAIT_MS } else { 0 };
        let cause = match link.client.poll(state.event_sequence, wait_ms).await? {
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
        link.state = None;
        Ok(Some(Update::Resyncing(cause)))
    }

    async fn synchronize(&mut self, link: &mut Link) -> Result<Option<Update>, SessionError> {
        self.clock.sleep_until(self.retry_at).await;
        Ok(match link.client.snapshot().await? {
            SnapshotResult::Ready { snapshot } => {
                (link.state, link.unavailable) = (Some(*snapshot), None);
                Some(Update::Synchronized)
            }
            SnapshotResult::Unavailable { reason } => {
                self.retry_at = self.clock.now() + RETRY_GAP;
                (link.unavailable.replace(reason) != Some(reason))
                    .then_some(Update::Unavailable(reason))
            }
        })
    }
}
