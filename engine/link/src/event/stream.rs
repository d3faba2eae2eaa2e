//! A node's events as an asynchronous stream.

use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::task::{Context, Poll};

use futures_util::Stream;
use tokio::sync::mpsc;

use super::OwnedEvent;
use crate::limits::{MAX_UNREAD_EVENTS, MAX_UNREAD_PLAY_EVENTS};

/// A node's events, in order. [`NodeBuilder::build`](crate::NodeBuilder::build) makes one.
///
/// The node never waits for the reader. Once 4,096 events are unread, new `Input`, `Effect` and
/// `Audio` events are dropped, which leaves room for as many of the other kinds again.
/// [`Events::dropped`] counts what was lost.
#[derive(Debug)]
pub struct Events {
    receiver: mpsc::Receiver<OwnedEvent>,
    dropped: Arc<AtomicU64>,
}

/// The node's end of [`Events`].
pub(crate) struct EventSender {
    sender: mpsc::Sender<OwnedEvent>,
    dropped: Arc<AtomicU64>,
}

impl Events {
    pub(crate) fn channel() -> (EventSender, Self) {
        let (sender, receiver) = mpsc::channel(MAX_UNREAD_EVENTS);
        let dropped = Arc::<AtomicU64>::default();
        (EventSender { sender, dropped: dropped.clone() }, Self { receiver, dropped })
    }

    /// The next event, or `None` once every handle to the node is gone. Cancelling loses nothing.
    pub async fn recv(&mut self) -> Option<OwnedEvent> {
        self.receiver.recv().await
    }

    /// How many events have been dropped because too many were unread.
    pub fn dropped(&self) -> u64 {
        self.dropped.load(Ordering::Relaxed)
    }
}

impl Stream for Events {
    type Item = OwnedEvent;

    fn poll_next(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<OwnedEvent>> {
        self.receiver.poll_recv(context)
    }
}

impl EventSender {
    pub(crate) fn send(&self, event: OwnedEvent) {
        use OwnedEvent::{Audio, Effect, Input};
        let unread = MAX_UNREAD_EVENTS - self.sender.capacity();
        let is_of_play = matches!(event, Input { .. } | Effect { .. } | Audio { .. });
        let has_room = !is_of_play || unread < MAX_UNREAD_PLAY_EVENTS;
        if !has_room || self.sender.try_send(event).is_err() {
            self.dropped.fetch_add(1, Ordering::Relaxed);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_support::identity;

    #[test]
    fn unread_input_cannot_crowd_out_the_other_events() {
        let (sender, mut events) = Events::channel();
        let peer = identity(1).fingerprint();
        for _ in 0..10_000 {
            sender.send(OwnedEvent::Input {
                peer,
                device: Arc::default(),
                input: Default::default(),
            });
        }
        sender.send(OwnedEvent::Serving { peer });

        let read: Vec<_> = std::iter::from_fn(|| events.receiver.try_recv().ok()).collect();
        assert_eq!(read.len(), 4097);
        assert!(matches!(read[4096], OwnedEvent::Serving { .. }));
        assert_eq!(events.dropped(), 10_000 - 4096);
    }
}
