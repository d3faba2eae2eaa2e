//! A node's events as an asynchronous stream.

use std::collections::VecDeque;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, Waker};

use futures_util::{Stream, StreamExt};
use padlink_core::sync::Mutex;

use super::OwnedEvent;
use crate::limits::{MAX_UNREAD_EVENTS, MAX_UNREAD_PLAY_EVENTS};

/// A node's events, in order. [`NodeBuilder::build`](crate::NodeBuilder::build) makes one.
///
/// The node never waits for the reader. Once 4,096 events are unread, sound is dropped, and each
/// `Input` or `Effect` replaces the last unread one like it. So a slow reader may miss a press, but
/// never the state that a device was left in. At 8,192 unread events, any new one is dropped.
/// [`Events::dropped`] counts what was lost.
#[derive(Debug)]
pub struct Events(Arc<Mutex<Queue>>);

/// The node's end of [`Events`].
pub(crate) struct EventSender(Arc<Mutex<Queue>>);

#[derive(Debug, Default)]
struct Queue {
    unread: VecDeque<OwnedEvent>,
    dropped: u64,
    reader: Option<Waker>,
    /// One of the two ends has been dropped.
    is_closed: bool,
}

impl Events {
    pub(crate) fn channel() -> (EventSender, Self) {
        let queue = Arc::<Mutex<Queue>>::default();
        (EventSender(queue.clone()), Self(queue))
    }

    /// The next event, or `None` once every handle to the node is gone. Cancelling loses nothing.
    pub async fn recv(&mut self) -> Option<OwnedEvent> {
        self.next().await
    }

    /// How many events have been dropped because too many were unread.
    pub fn dropped(&self) -> u64 {
        self.0.lock().dropped
    }
}

impl Stream for Events {
    type Item = OwnedEvent;

    fn poll_next(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<OwnedEvent>> {
        let mut queue = self.0.lock();
        let event = queue.unread.pop_front();
        if event.is_some() || queue.is_closed {
            return Poll::Ready(event);
        }
        queue.reader = Some(context.waker().clone());
        Poll::Pending
    }
}

impl Drop for Events {
    fn drop(&mut self) {
        *self.0.lock() = Queue { is_closed: true, ..Queue::default() };
    }
}

impl EventSender {
    pub(crate) fn send(&self, event: OwnedEvent) {
        self.change(|queue| queue.push(event));
    }

    /// Changes the queue, and then wakes the reader.
    fn change(&self, change: impl FnOnce(&mut Queue)) {
        let mut queue = self.0.lock();
        change(&mut queue);
        let reader = queue.reader.take();
        drop(queue);
        if let Some(reader) = reader {
            reader.wake();
        }
    }
}

impl Drop for EventSender {
    fn drop(&mut self) {
        self.change(|queue| queue.is_closed = true);
    }
}

impl Queue {
    fn push(&mut self, event: OwnedEvent) {
        if self.is_closed {
            return;
        }
        let is_crowded = self.unread.len() >= MAX_UNREAD_PLAY_EVENTS;
        if is_crowded
            && let Some(index) = self.unread.iter().rposition(|older| replaces(&event, older))
        {
            self.unread.remove(index);
            self.dropped += 1;
        }
        let is_sound = matches!(event, OwnedEvent::Audio { .. } | OwnedEvent::Haptics { .. });
        if (is_crowded && is_sound) || self.unread.len() >= MAX_UNREAD_EVENTS {
            self.dropped += 1;
        } else {
            self.unread.push_back(event);
        }
    }
}

/// Whether `newer` gives the present state of the same thing that `older` is about.
fn replaces(newer: &OwnedEvent, older: &OwnedEvent) -> bool {
    use OwnedEvent::{BrowserPadInput, Effect, Input};
    match (newer, older) {
        (Input { peer, device, .. }, Input { peer: older_peer, device: older_device, .. }) => {
            peer == older_peer && device.id == older_device.id
        }
        (BrowserPadInput { device, .. }, BrowserPadInput { device: older_device, .. }) => {
            device.id == older_device.id
        }
        (
            Effect { device, effect, .. },
            Effect { device: older_device, effect: older_effect, .. },
        ) => device.id == older_device.id && effect.kind() == older_effect.kind(),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    use super::*;
    use crate::test_support::identity;
    use crate::wire::input::InputState;

    #[test]
    fn a_slow_reader_gets_the_other_events_and_the_last_state() {
        let (sender, mut events) = Events::channel();
        let peer = identity(1).fingerprint();
        for position in 1..=10_000 {
            let mut state = InputState::default();
            state.axes[0] = position;
            sender.send(OwnedEvent::Input { peer, device: Arc::default(), input: Arc::new(state) });
        }
        sender.send(OwnedEvent::Serving { peer });
        drop(sender);

        let read: Vec<_> = events.by_ref().collect().now_or_never().expect("the stream has ended");

        assert_eq!(read.len(), 4097);
        assert!(matches!(&read[4095], OwnedEvent::Input { input, .. } if input.axes[0] == 10_000));
        assert!(matches!(read[4096], OwnedEvent::Serving { .. }));
        assert_eq!(events.dropped(), 10_000 - 4096);
    }
}
