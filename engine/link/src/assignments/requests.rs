//! Our assignment requests that have not been answered yet.

use padlink_core::Instant;
use tokio::sync::oneshot;

use crate::limits::{ASK_REPEAT, ASK_TIMEOUT, MAX_OPEN_ASKS};
use crate::outbox::Outbox;
use crate::pacing::earliest;
use crate::refusal::Refusal;
use crate::request_error::RequestError;
use crate::session::MessageKind;
use crate::trust::Fingerprint;
use crate::wire::assignments::{MAX_TEXT_BYTES, Message, Reply, Status};

#[derive(Default)]
pub(crate) struct PendingRequests(Vec<PendingRequest>);

struct PendingRequest {
    peer: Fingerprint,
    message: Message,
    send_at: Instant,
    give_up_at: Instant,
    reply: oneshot::Sender<Reply>,
}

impl PendingRequests {
    /// Starts a request. The future gives the reply, if that is an ok.
    pub(crate) fn start(
        &mut self,
        now: Instant,
        peer: Fingerprint,
        message: Message,
    ) -> Result<impl Future<Output = Result<Reply, RequestError>> + use<>, RequestError> {
        if message.device_id.len() > MAX_TEXT_BYTES {
            return Err(RequestError::IdTooLong);
        }
        if self.0.iter().filter(|request| request.peer == peer).count() >= MAX_OPEN_ASKS {
            return Err(RequestError::Refused(Status::Busy));
        }
        let (reply, answer) = oneshot::channel();
        self.0.push(PendingRequest {
            peer,
            message,
            send_at: now,
            give_up_at: now + ASK_TIMEOUT,
            reply,
        });
        Ok(async {
            match answer.await.map_err(|_| RequestError::NoAnswer)? {
                reply @ Reply { status: Status::Ok, .. } => Ok(reply),
                Reply { status, .. } => Err(RequestError::Refused(status)),
            }
        })
    }

    /// Takes a `reply`, which came in `message`.
    pub(crate) fn handle_reply(
        &mut self,
        peer: Fingerprint,
        message: &Message,
        reply: &Reply,
    ) -> Result<(), Refusal> {
        let is_answered = |request: &PendingRequest| {
            request.peer == peer
                && request.message.request_id == message.request_id
                && request.message.device_id == message.device_id
        };
        let index = self.0.iter().position(is_answered).ok_or(Refusal::UnexpectedReply)?;
        // It fails only if the caller has stopped waiting.
        self.0.remove(index).reply.send(reply.clone()).ok();
        Ok(())
    }

    /// Sends the requests that are due, and gives up on those whose time is over.
    pub(crate) fn tick(&mut self, outbox: &mut Outbox) {
        let now = outbox.now();
        self.0.retain(|request| now < request.give_up_at);
        for request in self.0.iter_mut().filter(|request| now >= request.send_at) {
            request.send_at = now + ASK_REPEAT;
            outbox.send(request.peer, MessageKind::ASSIGNMENTS, 0, &request.message.encode());
        }
    }

    pub(crate) fn deadline(&self) -> Instant {
        earliest(self.0.iter().map(|request| request.send_at.min(request.give_up_at)))
    }
}
