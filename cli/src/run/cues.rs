//! What the node's observer tells the rest of the program.

use std::net::SocketAddr;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use padlink_link::{Fingerprint, Node, Prompt, Status};
use parking_lot::Mutex;
use tokio::sync::{Notify, broadcast, watch};

use crate::control::News;
use crate::pads::Tap;
use crate::present::Invitation;

/// News that a slow `padlink pair` may fall behind by.
const NEWS_BACKLOG: usize = 64;
/// As long as a peer has to confirm a code.
const NOTICE_LIFE: Duration = Duration::from_secs(180);

#[derive(Default)]
pub(crate) struct Cues {
    pub(super) question: watch::Sender<Question>,
    pub(crate) news: Newsroom,
    pub(super) notice: Mutex<Option<Notice>>,
    pub(crate) tap: Tap,
    /// The latest code.
    pub(crate) invitation: Mutex<Option<Invitation>>,
    /// When a consumer first got our input, which is when a recording starts to play.
    pub(super) first_served: Arc<OnceLock<Instant>>,
    pub(super) ever_linked: OnceLock<()>,
    pub(super) linked: Notify,
    /// A consumer or one of our devices has come or gone.
    pub(super) consumers_changed: Notify,
    /// Something that the user asked for cannot be done, and has been explained.
    pub(super) fatal: Notify,
    /// The computer that the user named has turned us away.
    pub(super) refused: Notify,
    /// The user has turned it away.
    pub(super) declined: Notify,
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

/// The latest trouble, or the code that a peer is being asked about.
#[derive(Clone)]
pub(super) struct Notice {
    pub(super) words: String,
    pub(super) at: Instant,
    /// A datagram from this peer proves that the trouble is over.
    pub(super) until_heard: Option<Fingerprint>,
}

/// News for each `padlink pair` that is listening.
pub(crate) struct Newsroom(pub(crate) broadcast::Sender<News>);

impl Default for Newsroom {
    fn default() -> Self {
        Self(broadcast::Sender::new(NEWS_BACKLOG))
    }
}

impl Cues {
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

    /// What `status` and `watch` should tell a person who cannot see the node's own output.
    pub(crate) fn notice(&self, status: &Status) -> Option<String> {
        let notice = self.notice.lock().clone().filter(|it| it.at.elapsed() < NOTICE_LIFE)?;
        let heard = status.peers.iter().filter(|it| it.link.as_ref().is_some_and(|it| it.heard));
        let mut heard = heard.map(|it| it.peer.public_key.fingerprint());
        (!heard.any(|peer| Some(peer) == notice.until_heard)).then_some(notice.words)
    }
}
