//! A thread that carries out the latest order that it was given, so that slow calls to a driver
//! never hold up input.

use std::io;
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use padlink_core::sync::{MappedMutexGuard, Mutex, MutexGuard};

use crate::priority::{self, Urgency};
use crate::wakeup::Wakeup;

/// The handle of such a thread. An order that has not been started is replaced by the next.
/// Dropping the handle waits until the last order has been carried out.
///
/// `State` is whatever the handle and the thread share about the latest order.
pub(crate) struct Worker<Order, State = ()> {
    inbox: Arc<Inbox<Order, State>>,
    thread: Option<JoinHandle<()>>,
}

/// The thread's side of a [`Worker`].
pub(crate) struct Inbox<Order, State = ()> {
    contents: Mutex<Contents<Order, State>>,
    wakeup: Wakeup,
}

struct Contents<Order, State> {
    /// Present until the thread starts on it.
    order: Option<Order>,
    is_closed: bool,
    state: State,
}

impl<Order: Send + 'static, State: Default + Send + 'static> Worker<Order, State> {
    /// `carry_out` may run for as long as it likes, but should return once the order
    /// [is superseded](Inbox::is_superseded).
    pub(crate) fn start(
        name: &str,
        mut carry_out: impl FnMut(Order, &Inbox<Order, State>) + Send + 'static,
    ) -> io::Result<Self> {
        let contents = Contents { order: None, is_closed: false, state: State::default() };
        let inbox = Arc::new(Inbox { contents: Mutex::new(contents), wakeup: Wakeup::new()? });
        let thread = thread::Builder::new().name(name.into()).spawn({
            let inbox = Arc::clone(&inbox);
            move || {
                while let Some(order) = inbox.next_order() {
                    // Not before, since most of the players' threads are never used.
                    priority::raise_this_thread(Urgency::Input);
                    carry_out(order, &inbox);
                }
            }
        })?;
        Ok(Self { inbox, thread: Some(thread) })
    }
}

impl<Order, State> Worker<Order, State> {
    /// Gives the thread a new order, without waiting for it.
    pub(crate) fn order(&self, order: Order) {
        self.order_and_reset(order, |_| {});
    }

    /// As [`Worker::order`]. The thread never sees the new order without the effect of `reset`.
    pub(crate) fn order_and_reset(&self, order: Order, reset: impl FnOnce(&mut State)) {
        let mut contents = self.inbox.contents.lock();
        contents.order = Some(order);
        reset(&mut contents.state);
        drop(contents);
        self.wake();
    }

    /// The shared state. Call [`Worker::wake`] after a change that the thread must act on.
    #[cfg_attr(target_os = "macos", expect(dead_code, reason = "it has no virtual devices"))]
    pub(crate) fn state(&self) -> MappedMutexGuard<'_, State> {
        MutexGuard::map(self.inbox.contents.lock(), |contents| &mut contents.state)
    }

    pub(crate) fn wake(&self) {
        self.inbox.wakeup.wake();
    }

    /// From now on, dropping the handle does not wait. The last order is still carried out.
    pub(crate) fn detach(&mut self) {
        self.thread = None;
    }

    /// Ends the thread, as dropping the handle does.
    pub(crate) fn finish(&mut self) {
        self.inbox.contents.lock().is_closed = true;
        self.wake();
        let Some(thread) = self.thread.take() else { return };
        // A call from the worker to the node may be what drops the node, and with it this handle.
        if thread.thread().id() == thread::current().id() {
            return;
        }
        let name = thread.thread().name().unwrap_or_default().to_owned();
        if thread.join().is_err() {
            tracing::error!("the thread for {name} panicked");
        }
    }
}

impl<Order, State> Drop for Worker<Order, State> {
    fn drop(&mut self) {
        self.finish();
    }
}

impl<Order, State> Inbox<Order, State> {
    /// Whether a newer order has come, or the handle has been dropped.
    pub(crate) fn is_superseded(&self) -> bool {
        self.state().is_none()
    }

    /// The shared state, or `None` if the order that is being carried out has been superseded.
    pub(crate) fn state(&self) -> Option<MappedMutexGuard<'_, State>> {
        let contents = self.contents.lock();
        let is_current = contents.order.is_none() && !contents.is_closed;
        is_current.then(|| MutexGuard::map(contents, |contents| &mut contents.state))
    }

    /// Sleeps for `duration`, or until the order is superseded.
    pub(crate) fn sleep(&self, duration: Duration) {
        let started = Instant::now();
        while !self.is_superseded() && started.elapsed() < duration {
            self.wakeup().wait(Some(duration.saturating_sub(started.elapsed())));
        }
    }

    /// Is woken by a new order, by [`Worker::wake`], and when the handle is dropped.
    pub(crate) fn wakeup(&self) -> &Wakeup {
        &self.wakeup
    }

    fn next_order(&self) -> Option<Order> {
        loop {
            let mut contents = self.contents.lock();
            if contents.order.is_some() || contents.is_closed {
                return contents.order.take();
            }
            drop(contents);
            self.wakeup.wait(None);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use super::*;

    #[test]
    fn a_busy_thread_skips_to_the_latest_order_and_never_sees_a_later_order_s_state() {
        let (report, reports) = mpsc::channel();
        let (resume, resumed) = mpsc::channel();
        let carry_out = move |order: u8, inbox: &Inbox<u8, u8>| {
            let report_state = || report.send((order, inbox.state().as_deref().copied())).unwrap();
            report_state();
            if resumed.recv().is_ok() {
                report_state();
            }
        };
        let worker = Worker::start("test", carry_out).unwrap();
        // Declared after the worker, so that a failed test frees the thread before joining it.
        let resume = resume;
        worker.order_and_reset(1, |state| *state = 10);
        assert_eq!(reports.recv(), Ok((1, Some(10))));
        worker.order_and_reset(2, |state| *state = 20);
        worker.order_and_reset(3, |state| *state = 30);
        resume.send(()).unwrap();
        assert_eq!(reports.recv(), Ok((1, None)));
        assert_eq!(reports.recv(), Ok((3, Some(30))));
    }
}
