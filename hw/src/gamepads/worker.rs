//! A thread for writes that can block, so that they never hold up input.

use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use parking_lot::{Condvar, Mutex};

/// Carries out the latest of the orders that it is given. Dropping it waits for the last one.
pub(super) struct Worker<Order> {
    shared: Arc<Shared<Order>>,
    thread: Option<JoinHandle<()>>,
}

struct Shared<Order> {
    inbox: Mutex<Inbox<Order>>,
    changed: Condvar,
}

struct Inbox<Order> {
    order: Option<Order>,
    closed: bool,
}

impl<Order: Send + 'static> Worker<Order> {
    /// `carry_out` says how soon to carry out the same order again, if at all.
    pub(super) fn start(
        name: &str,
        carry_out: impl FnMut(&Order) -> Option<Duration> + Send + 'static,
    ) -> Self {
        let inbox = Mutex::new(Inbox { order: None, closed: false });
        let shared = Arc::new(Shared { inbox, changed: Condvar::new() });
        let spawned = thread::Builder::new().name(name.into()).spawn({
            let shared = Arc::clone(&shared);
            move || shared.serve(carry_out)
        });
        if let Err(error) = &spawned {
            tracing::warn!("a device is shared without its {name}: {error}");
        }
        Self { shared, thread: spawned.ok() }
    }

    /// Never waits.
    pub(super) fn order(&self, order: Order) {
        self.shared.inbox.lock().order = Some(order);
        self.shared.changed.notify_one();
    }
}

impl<Order> Drop for Worker<Order> {
    fn drop(&mut self) {
        self.shared.inbox.lock().closed = true;
        self.shared.changed.notify_one();
        if self.thread.take().is_some_and(|thread| thread.join().is_err()) {
            tracing::error!("a thread that writes to a device panicked");
        }
    }
}

impl<Order> Shared<Order> {
    fn serve(&self, mut carry_out: impl FnMut(&Order) -> Option<Duration>) {
        let mut repeat = None;
        while let Some(order) = self.next(repeat) {
            repeat = carry_out(&order).map(|delay| (order, delay));
        }
    }

    fn next(&self, repeat: Option<(Order, Duration)>) -> Option<Order> {
        let mut inbox = self.inbox.lock();
        let is_idle = |inbox: &mut Inbox<Order>| inbox.order.is_none() && !inbox.closed;
        match repeat {
            Some((_, delay)) => _ = self.changed.wait_while_for(&mut inbox, is_idle, delay),
            None => self.changed.wait_while(&mut inbox, is_idle),
        }
        inbox.order.take().or(repeat.filter(|_| !inbox.closed).map(|(order, _)| order))
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use super::*;

    #[test]
    fn an_order_repeats_until_it_is_replaced_and_the_last_is_not_lost() {
        let (done, orders) = mpsc::channel();
        let worker = Worker::start("test", move |&order: &u8| {
            done.send(order).unwrap();
            Some(Duration::from_millis(1))
        });
        worker.order(1);
        assert_eq!(orders.iter().take(3).collect::<Vec<_>>(), [1; 3]);
        worker.order(2);
        drop(worker);
        assert_eq!(orders.iter().last(), Some(2));
    }
}
