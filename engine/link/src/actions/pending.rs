//! How the result of a job gets back to the state machine that started it.

use std::io;
use std::pin::pin;

use futures_util::future::{Either, select};
use padlink_core::Instant;
use tokio::sync::oneshot::{self, error::TryRecvError};

/// A result that is on its way. Dropping it cancels the work.
pub(crate) struct Pending<T, E = io::Error>(oneshot::Receiver<Result<T, E>>);

/// The worker's end of a [`Pending`].
pub(crate) struct Reply<T, E = io::Error>(oneshot::Sender<Result<T, E>>);

pub(crate) fn pending<T, E>() -> (Reply<T, E>, Pending<T, E>) {
    let (sender, receiver) = oneshot::channel();
    (Reply(sender), Pending(receiver))
}

impl<T, E: From<io::Error>> Pending<T, E> {
    /// The result, once it is there. Work that was dropped gives an error.
    pub(crate) fn poll(&mut self) -> Option<Result<T, E>> {
        match self.0.try_recv() {
            Ok(result) => Some(result),
            Err(TryRecvError::Empty) => None,
            Err(TryRecvError::Closed) => Some(Err(abandoned())),
        }
    }

    /// Waits for the result.
    pub(crate) async fn wait(self) -> Result<T, E> {
        self.0.await.unwrap_or_else(|_| Err(abandoned()))
    }
}

fn abandoned<E: From<io::Error>>() -> E {
    io::Error::new(io::ErrorKind::Interrupted, "the work was abandoned").into()
}

impl<T, E> Reply<T, E> {
    pub(crate) fn send(self, result: Result<T, E>) {
        // It fails only if nobody wants the result any more.
        self.0.send(result).ok();
    }

    /// Does `work` and sends its result. It stops early if the [`Pending`] is dropped.
    pub(crate) async fn send_result_of(mut self, work: impl Future<Output = Result<T, E>>) {
        let result = match select(pin!(self.0.closed()), pin!(work)).await {
            Either::Left(_) => return,
            Either::Right((result, _)) => result,
        };
        self.send(result);
    }

    pub(crate) fn is_cancelled(&self) -> bool {
        self.0.is_closed()
    }
}

/// A job that is done again and again, one run at a time.
pub(crate) enum ScheduledJob<T> {
    /// It starts at this time.
    Due(Instant),
    /// It is due, but waits for something other than time.
    Blocked,
    Running(Pending<T>),
}

impl<T> ScheduledJob<T> {
    pub(crate) fn due_now() -> Self {
        Self::Due(Instant::default())
    }

    /// Sets when it next starts. Any run that is under way is cancelled.
    pub(crate) fn schedule(&mut self, at: Instant) {
        *self = Self::Due(at);
    }

    pub(crate) fn is_running(&self) -> bool {
        matches!(self, Self::Running(_))
    }

    /// Calls `start` if the job is due. That gives `None` if the job cannot start yet, and is then
    /// called again the next time.
    pub(crate) fn start_if_due(
        &mut self,
        now: Instant,
        start: impl FnOnce() -> Option<Pending<T>>,
    ) {
        let is_due = match self {
            Self::Due(at) => now >= *at,
            Self::Blocked => true,
            Self::Running(_) => false,
        };
        if is_due {
            *self = start().map_or(Self::Blocked, Self::Running);
        }
    }

    /// The result of a run that has ended. The job then rests until it is scheduled again.
    pub(crate) fn poll_result(&mut self) -> Option<io::Result<T>> {
        let Self::Running(run) = self else { return None };
        let result = run.poll()?;
        *self = Self::Due(Instant::NEVER);
        Some(result)
    }

    pub(crate) fn deadline(&self) -> Instant {
        match self {
            Self::Due(at) => *at,
            Self::Blocked | Self::Running(_) => Instant::NEVER,
        }
    }
}
