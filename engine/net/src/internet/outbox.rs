//! A send queue for a stream that may stall. It never blocks, and it drops stale input.

use std::collections::VecDeque;
use std::future::poll_fn;
use std::task::{Context, Poll, Waker, ready};
use std::time::Duration;

use futures_util::{Sink, SinkExt};
use padlink_core::sync::Mutex;
use tokio::sync::Notify;
use tokio::time::Instant;

/// A datagram that has waited longer than this is dropped, so that it does not delay newer ones.
const MAX_QUEUE_DELAY: Duration = Duration::from_millis(100);
const MAX_QUEUED: usize = 256;

/// The caller's own thread writes when it can, so that input makes no thread hop and a goodbye is
/// sent before the program ends. [`Outbox::keep_writing`] takes over when the stream is full.
pub(super) struct Outbox<S: Sink<M> + Unpin, M> {
    state: Mutex<State<S, M>>,
    stalled: Notify,
}

struct State<S: Sink<M>, M> {
    sink: S,
    /// Each queued message, and when it expires.
    queue: VecDeque<(M, Option<Instant>)>,
    /// While this is set the sink holds the writing task's waker, which a sender must not replace.
    stalled: bool,
    failure: Option<S::Error>,
}

impl<S: Sink<M> + Unpin, M> Outbox<S, M> {
    pub(super) fn new(sink: S) -> Self {
        let state = State { sink, queue: VecDeque::new(), stalled: false, failure: None };
        Self { state: Mutex::new(state), stalled: Notify::new() }
    }

    /// Sends within [`MAX_QUEUE_DELAY`], or drops the message.
    pub(super) fn send_fresh(&self, message: M) {
        self.push(message, Some(Instant::now() + MAX_QUEUE_DELAY));
    }

    /// Sends however late, unless the queue overflows.
    pub(super) fn send(&self, message: M) {
        self.push(message, None);
    }

    fn push(&self, message: M, expiry: Option<Instant>) {
        let mut state = self.state.lock();
        if state.queue.len() == MAX_QUEUED {
            state.queue.pop_front();
        }
        state.queue.push_back((message, expiry));
        if state.stalled {
            return;
        }
        match state.write(&mut Context::from_waker(Waker::noop())) {
            Poll::Ready(Ok(())) => return,
            Poll::Ready(Err(error)) => state.failure = Some(error),
            Poll::Pending => {}
        }
        state.stalled = true;
        self.stalled.notify_one();
    }

    /// Writes what is queued after each stall, until the stream fails.
    pub(super) async fn keep_writing(&self) -> S::Error {
        loop {
            self.stalled.notified().await;
            let caught_up = poll_fn(|context| {
                let mut state = self.state.lock();
                if let Some(error) = state.failure.take() {
                    return Poll::Ready(Err(error));
                }
                ready!(state.write(context))?;
                state.stalled = false;
                Poll::Ready(Ok(()))
            });
            if let Err(error) = caught_up.await {
                return error;
            }
        }
    }
}

impl<S: Sink<M> + Unpin, M> Drop for Outbox<S, M> {
    fn drop(&mut self) {
        _ = self.state.get_mut().write(&mut Context::from_waker(Waker::noop()));
    }
}

impl<S: Sink<M> + Unpin, M> State<S, M> {
    /// Flushes each message before it takes the next, so that all waiting is done in our queue.
    fn write(&mut self, context: &mut Context<'_>) -> Poll<Result<(), S::Error>> {
        loop {
            ready!(self.sink.poll_flush_unpin(context))?;
            ready!(self.sink.poll_ready_unpin(context))?;
            let Some((message, expiry)) = self.queue.pop_front() else {
                return Poll::Ready(Ok(()));
            };
            if expiry.is_none_or(|expiry| Instant::now() <= expiry) {
                self.sink.start_send_unpin(message)?;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::pin::pin;

    use futures_util::{FutureExt, sink};
    use tokio::sync::mpsc::{Receiver, Sender, channel, error::SendError};

    use super::*;

    /// An outbox on a stream that is full after one message.
    fn outbox_of_one()
    -> (Outbox<impl Sink<u32, Error = SendError<u32>> + Unpin, u32>, Receiver<u32>) {
        let (near, far) = channel(1);
        let write = async |near: Sender<u32>, message| near.send(message).await.map(|()| near);
        (Outbox::new(Box::pin(sink::unfold(near, write))), far)
    }

    #[tokio::test(start_paused = true)]
    async fn stale_messages_are_dropped_after_a_stall_and_the_rest_keep_their_order() {
        let (outbox, mut far) = outbox_of_one();
        (1..=4).for_each(|message| outbox.send_fresh(message));
        outbox.send(5);
        tokio::time::advance(MAX_QUEUE_DELAY * 2).await;
        outbox.send_fresh(6);

        let mut writing = pin!(outbox.keep_writing());
        let mut arrived = Vec::new();
        while let Ok(message) = far.try_recv() {
            arrived.push(message);
            assert!(writing.as_mut().now_or_never().is_none());
        }
        // The stream had taken the first two.
        assert_eq!(arrived, [1, 2, 5, 6]);
    }

    #[test]
    fn the_queue_is_bounded_during_a_stall() {
        let (outbox, _far) = outbox_of_one();
        (0..10_000).for_each(|message| outbox.send(message));
        assert_eq!(outbox.state.lock().queue.len(), MAX_QUEUED);
    }

    #[test]
    fn dropping_the_outbox_writes_what_fits() {
        let (outbox, mut far) = outbox_of_one();
        (1..=2).for_each(|message| outbox.send_fresh(message));
        assert_eq!(far.try_recv(), Ok(1));
        drop(outbox);
        assert_eq!(far.try_recv(), Ok(2));
    }

    #[tokio::test]
    async fn a_failed_send_ends_the_writing_task() {
        let (outbox, _) = outbox_of_one();
        outbox.send(1);
        assert_eq!(outbox.keep_writing().await, SendError(1));
    }
}
