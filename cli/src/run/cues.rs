//! What the node's observer tells the rest of the program.

use std::net::SocketAddr;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use padlink_link::{Node, Prompt};
use parking_lot::Mutex;
use tokio::sync::{Notify, broadcast, watch};

use crate::control::News;
use crate::pads::Tap;
use crate::present::Invitation;

/// News that a slow `padlink pair` may fall behind by.
const NEWS_BACKLOG: usize = 64;
/// How often a node that is about to give up looks whether a late pairing has ended.
const ADMISSION_POLL: Duration = Duration::from_millis(100);

/// A change of permissions raises no event. This is far below any system's wait before it sleeps.
const USE_POLL: Duration = Duration::from_secs(10);

pub(crate) struct Cues {
    pub(super) question: watch::Sender<Question>,
    pub(crate) news: broadcast::Sender<News>,
    pub(crate) tap: Tap,
    /// The latest code.
    pub(crate) invitation: Mutex<Option<Invitation>>,
    /// When a consumer first got our input, which is when a recording starts to play.
    pub(super) first_served: Arc<OnceLock<Instant>>,
    pub(super) ever_linked: OnceLock<()>,
    /// A consumer or one of our devices has come or gone.
    pub(super) consumers_changed: Notify,
    /// Something that the user asked for cannot be done, and has been explained.
    pub(super) fatal: Notify,
    /// The computer that the user named has turned us away.
    pub(super) refused: Notify,
    /// It is not answering, and we have never been paired with it.
    pub(super) unreachable: Notify,
}

/// What the user is being asked.
#[derive(Clone, Default)]
pub(super) struct Question {
    pub(super) open: Option<Prompt>,
    /// How many prompts have ended without an answer from standard input.
    pub(super) withdrawn: u64,
    /// The nearby computers on offer, in the order of their numbers.
    pub(super) menu: Vec<SocketAddr>,
}

impl Cues {
    pub(super) fn new() -> Self {
        let (question, first_served, ever_linked, fatal, refused, unreachable) = Default::default();
        let news = broadcast::Sender::new(NEWS_BACKLOG);
        let consumers_changed = Notify::new();
        Self {
            question,
            news,
            tap: Tap::default(),
            invitation: Mutex::default(),
            first_served,
            ever_linked,
            consumers_changed,
            fatal,
            refused,
            unreachable,
        }
    }

    pub(crate) fn open_prompt(&self) -> Option<Prompt> {
        self.question.borrow().open.clone()
    }

    pub(super) fn answer(&self, node: &Node, prompt: &Prompt, approve: bool) {
        node.answer(prompt, approve);
        self.question.send_modify(|question| drop(question.open.take_if(|open| open == prompt)));
    }

    /// As [`Cues::answer`], for an answer that did not come from standard input. One may yet come
    /// from there, and must not be kept for the next prompt.
    pub(crate) fn answer_elsewhere(&self, node: &Node, prompt: &Prompt, approve: bool) {
        self.question.send_modify(|question| question.withdrawn += 1);
        self.answer(node, prompt, approve);
    }

    /// Keeps telling `follower` whether a linked consumer gets any of our devices. Never completes.
    pub(super) async fn follow_use(&self, node: &Node, mut follower: impl FnMut(bool)) {
        loop {
            follower(node.status().shared.iter().any(|device| !device.consumers.is_empty()));
            tokio::time::timeout(USE_POLL, self.consumers_changed.notified()).await.ok();
        }
    }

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
            while node.status().admitting {
                tokio::time::sleep(ADMISSION_POLL).await;
            }
            if self.ever_linked.get().is_some()
                || node.status().peers.iter().any(|it| it.link.is_some())
            {
                std::future::pending::<()>().await;
            }
        };
        tokio::select! {
            () = self.fatal.notified() => {}
            () = in_vain => {}
        }
    }
}
