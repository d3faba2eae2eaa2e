//! What clients need to know of a running node, beyond what the node itself reports.
//!
//! The node's observer writes it. The control server and the handler of standard input read it.

use std::net::SocketAddr;
use std::time::{Duration, Instant};

use padlink_core::sync::Mutex;
use padlink_link::{Fingerprint, Node, Prompt, Status};
use tokio::sync::{Notify, broadcast, watch};

use super::sensor_users::SensorUsers;
use super::{PairingEvent, Tap};
use crate::output::{Invitation, OpenQuestion};

/// How many events a slow `padlink pair` may fall behind by.
const EVENT_BACKLOG: usize = 64;

/// The same as the time that a peer has to confirm a code.
const NOTICE_LIFETIME: Duration = Duration::from_secs(180);

#[derive(Default)]
pub(crate) struct RunState {
    pub(crate) prompts: watch::Sender<PromptState>,
    /// The same prompt, as the terminal shows it.
    question: OpenQuestion,
    pub(crate) pairing_events: EventBus,
    pub(crate) notice: Mutex<Option<Notice>>,
    pub(crate) tap: Tap,
    pub(crate) sensor_users: SensorUsers,
    /// The latest internet code.
    pub(crate) invitation: Mutex<Option<Invitation>>,
    /// A client has asked the node to exit.
    pub(crate) stop_requested: Notify,
    /// A client has closed pairing, which ends the dials that `padlink pair` began.
    pub(super) pairing_closed: Notify,
}

/// What the user is being asked.
#[derive(Clone, Default)]
pub(crate) struct PromptState {
    /// The pairing prompt that is waiting for an answer.
    pub(crate) open: Option<Prompt>,
    /// How many prompts have ended without an answer from standard input.
    pub(crate) withdrawn: u64,
    /// The nearby computers to choose from, in the order of their numbers.
    pub(crate) menu: Vec<SocketAddr>,
}

/// The latest problem, or the code that a peer has yet to confirm.
#[derive(Clone)]
pub(crate) struct Notice {
    pub(crate) text: String,
    pub(crate) posted_at: Instant,
    /// The notice is hidden once a datagram has arrived from this peer.
    pub(crate) until_heard: Option<Fingerprint>,
}

/// Broadcasts to every `padlink pair` that is connected.
pub(crate) struct EventBus {
    all: broadcast::Sender<PairingEvent>,
    /// The events that end a `padlink pair`, kept apart so that no others can push them out.
    outcomes: broadcast::Sender<PairingEvent>,
}

/// One `padlink pair`'s end of the [`EventBus`].
pub(super) struct Subscription {
    pub(super) all: broadcast::Receiver<PairingEvent>,
    outcomes: broadcast::Receiver<PairingEvent>,
}

impl Default for EventBus {
    fn default() -> Self {
        let [all, outcomes] = [EVENT_BACKLOG; 2].map(broadcast::Sender::new);
        Self { all, outcomes }
    }
}

impl EventBus {
    /// Never blocks. With no subscriber, the event is dropped.
    pub(crate) fn publish(&self, event: PairingEvent) {
        if matches!(event, PairingEvent::Linked { .. } | PairingEvent::Failed { fatal: true, .. }) {
            self.outcomes.send(event.clone()).ok();
        }
        self.all.send(event).ok();
    }

    pub(super) fn subscribe(&self) -> Subscription {
        Subscription { all: self.all.subscribe(), outcomes: self.outcomes.subscribe() }
    }
}

impl Subscription {
    /// The outcomes so far, for a reader that has fallen behind. It may have had some already.
    pub(super) fn take_outcomes(&mut self) -> Vec<PairingEvent> {
        let waiting = 0..self.outcomes.len();
        waiting.filter_map(|_| self.outcomes.try_recv().ok()).collect()
    }
}

impl RunState {
    pub(crate) fn new(question: OpenQuestion) -> Self {
        Self { question, ..Self::default() }
    }

    pub(crate) fn open_prompt(&self) -> Option<Prompt> {
        self.prompts.borrow().open.clone()
    }

    /// Passes on an answer from standard input, and closes the prompt.
    pub(crate) fn answer(&self, node: &Node, prompt: &Prompt, approve: bool) {
        self.question.close();
        node.answer(prompt, approve);
        self.prompts.send_modify(|prompts| {
            prompts.open.take_if(|open| open == prompt);
        });
    }

    /// Passes on a client's answer. The prompt counts as withdrawn, so that a late answer to it on
    /// standard input is not kept for the next one.
    pub(super) fn answer_from_client(&self, node: &Node, prompt: &Prompt, approve: bool) {
        self.prompts.send_modify(|prompts| prompts.withdrawn += 1);
        self.answer(node, prompt, approve);
    }

    /// The notice that `status` and `watch` show, unless it has expired or been resolved.
    pub(super) fn current_notice(&self, status: &Status) -> Option<String> {
        let notice = self.notice.lock().clone()?;
        let is_expired = notice.posted_at.elapsed() >= NOTICE_LIFETIME;
        let is_resolved = status.peers.iter().any(|entry| {
            notice.until_heard == Some(entry.peer.public_key.fingerprint())
                && entry.link.as_ref().is_some_and(|link| link.heard)
        });
        if is_expired || is_resolved { None } else { Some(notice.text) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flood_of_events_does_not_push_out_the_one_that_ends_a_pairing() {
        let bus = EventBus::default();
        let mut subscription = bus.subscribe();
        let failure = |fatal| PairingEvent::Failed { message: String::new(), fatal, dialled: None };
        bus.publish(failure(true));
        (0..1000).for_each(|_| bus.publish(failure(false)));
        let outcomes = subscription.take_outcomes();
        assert!(matches!(outcomes[..], [PairingEvent::Failed { fatal: true, .. }]));
    }
}
