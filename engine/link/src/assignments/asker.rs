use padlink_core::Instant;
use tokio::sync::oneshot;

use crate::limits::{ASK_REPEAT, ASK_TIMEOUT, MAX_OPEN_ASKS};
use crate::trust::Fingerprint;
use crate::wire::assignments::{Body, Message, Reply};

/// Our unanswered requests.
#[derive(Debug, Default)]
pub(crate) struct Asker(Vec<Open>);

#[derive(Debug)]
struct Open {
    peer: Fingerprint,
    request: Message,
    due: Instant,
    expires: Instant,
    reply: oneshot::Sender<Reply>,
}

impl Asker {
    /// Starts a request, unless too many are open. The receiver fails if it is never answered.
    pub(crate) fn ask(
        &mut self,
        now: Instant,
        peer: Fingerprint,
        request: Message,
    ) -> Option<oneshot::Receiver<Reply>> {
        if self.0.iter().filter(|open| open.peer == peer).count() >= MAX_OPEN_ASKS {
            return None;
        }
        let (reply, answer) = oneshot::channel();
        self.0.push(Open { peer, request, due: now, expires: now + ASK_TIMEOUT, reply });
        Some(answer)
    }

    pub(crate) fn handle_reply(&mut self, peer: Fingerprint, message: Message) {
        let Message { request_id, device_id, body: Body::Reply(reply) } = message else { return };
        let answers = |open: &mut Open| {
            open.peer == peer
                && open.request.request_id == request_id
                && open.request.device_id == device_id
        };
        if let Some(open) = self.0.extract_if(.., answers).next() {
            open.reply.send(reply).ok();
        }
    }

    /// The payloads to send now.
    pub(crate) fn poll(&mut self, now: Instant) -> Vec<(Fingerprint, Vec<u8>)> {
        self.0.retain(|open| now < open.expires);
        let send = |open: &mut Open| {
            open.due = now + ASK_REPEAT;
            (open.peer, open.request.encode())
        };
        self.0.iter_mut().filter(|open| now >= open.due).map(send).collect()
    }

    pub(crate) fn deadline(&self) -> Instant {
        self.0.iter().map(|open| open.due.min(open.expires)).min().unwrap_or(Instant::NEVER)
    }
}
