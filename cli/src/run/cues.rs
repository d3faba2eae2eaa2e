//! What the rest of the program waits for. The observer may not call the node, so it leaves word.

use std::io;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use padlink_link::{ConnectError, Event, Node, Observer, Problem, Prompt};
use tokio::sync::{Notify, watch};

use crate::present::Presenter;

#[derive(Default)]
pub(super) struct Cues {
    pub(super) question: watch::Sender<Question>,
    /// When a consumer first got our input, which is when a recording starts to play.
    pub(super) first_served: OnceLock<Instant>,
    /// Something that the user asked for cannot be done, and has been explained.
    pub(super) fatal: Notify,
    /// The computer that the user named has turned us away.
    refused: Notify,
    /// It is not answering, and we have never been paired with it.
    unreachable: Notify,
    ever_linked: OnceLock<()>,
}

/// The state of the pairing prompt.
#[derive(Clone, Default)]
pub(super) struct Question {
    pub(super) open: Option<Prompt>,
    /// How many prompts have ended without an answer.
    pub(super) withdrawn: u64,
}

impl Cues {
    /// Completes when there is no point in running on. Without `patience`, an unreachable
    /// computer is tried for ever.
    pub(super) async fn failure(&self, node: &Node, patience: Option<Duration>) {
        let gave_up = async {
            self.unreachable.notified().await;
            match patience {
                Some(patience) => tokio::time::sleep(patience).await,
                None => std::future::pending().await,
            }
        };
        let in_vain = async {
            tokio::select! {
                () = self.refused.notified() => {}
                () = gave_up => {}
            }
            if self.ever_linked.get().is_some() || node.status().admitting {
                std::future::pending::<()>().await;
            }
        };
        tokio::select! {
            () = self.fatal.notified() => {}
            () = in_vain => {}
        }
    }
}

/// The node's observer: prints each event, and sets the cues.
pub(super) struct Watcher {
    presenter: Presenter,
    cues: Arc<Cues>,
}

impl Watcher {
    pub(super) fn new(presenter: Presenter, cues: &Arc<Cues>) -> Self {
        Self { presenter, cues: cues.clone() }
    }
}

impl Observer for Watcher {
    fn event(&mut self, event: Event<'_>) {
        let cues = &self.cues;
        match event {
            Event::Confirm(prompt) => {
                cues.question.send_modify(|it| it.open = Some(prompt.clone()))
            }
            Event::ConfirmWithdrawn(_) => cues.question.send_modify(|question| {
                question.open = None;
                question.withdrawn += 1;
            }),
            Event::Linked { .. } => drop(cues.ever_linked.set(())),
            Event::Serving { .. } => drop(cues.first_served.set(Instant::now())),
            Event::Problem(Problem::DialFailed { paired: false, retrying, error, .. }) => {
                match error {
                    ConnectError::Declined => {}
                    _ if retrying => cues.unreachable.notify_one(),
                    _ => cues.refused.notify_one(),
                }
            }
            _ => {}
        }
        self.presenter.show(event);
    }
}

/// Completes on Ctrl-C, or when the system or the terminal asks us to end. Such a request is caught
/// from the time of this call, however late the result is awaited.
#[cfg(unix)]
pub(super) fn termination() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    let mut hangup = signal(SignalKind::hangup())?;
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
            _ = hangup.recv() => {}
        }
    })
}

/// Completes on Ctrl-C.
#[cfg(windows)]
pub(super) fn termination() -> io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move { interrupt.recv().await.unwrap_or(()) })
}
