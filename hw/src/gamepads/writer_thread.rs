//! The thread for one output of a real device. A write to a device can block for seconds, so
//! nothing that reads a device ever waits for one of these, not even as it ends.

use std::io;
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};

use crate::worker::Worker;

/// How many of these threads the process has, including those whose handle has been dropped.
static THREAD_COUNT: Mutex<usize> = Mutex::new(0);
static THREAD_ENDED: Condvar = Condvar::new();

/// Writes the latest order. Once this is dropped, the thread writes the last order and ends.
pub(super) struct WriterThread<Order>(Worker<Order>);

/// What a thread owns. The count falls only after `write` has closed its device.
struct Counted<Write> {
    write: Write,
    _count: Count,
}

struct Count;

impl<Order: Send + 'static> WriterThread<Order> {
    /// `write` returns how soon to repeat the same order, if at all. If there can be no thread, the
    /// user is warned that `output` is missing.
    pub(super) fn start(
        output: &str,
        write: impl FnMut(&Order) -> Option<Duration> + Send + 'static,
    ) -> Option<Self> {
        let mut counted = Counted { write, _count: Count::new() };
        let started = Worker::start(output, move |order, inbox| {
            // Naming the whole of it keeps the closure from capturing only one field.
            let counted = &mut counted;
            while let Some(delay) = (counted.write)(&order) {
                inbox.sleep(delay);
                if inbox.is_superseded() {
                    break;
                }
            }
        });
        let warn = |error: &io::Error| {
            tracing::warn!("a device is shared without its {output}: {error}");
        };
        started.inspect_err(warn).ok().map(Self)
    }

    /// It never waits, and replaces an order that has not been started.
    pub(super) fn order(&self, order: Order) {
        self.0.order(order);
    }

    /// Ends the thread, and waits for its last write.
    pub(super) fn finish(mut self) {
        self.0.finish();
    }
}

impl<Order> Drop for WriterThread<Order> {
    fn drop(&mut self) {
        self.0.detach();
    }
}

/// Waits for every such thread to end, and says whether they did before `deadline`.
pub(super) fn wait_for_all(deadline: Instant) -> bool {
    let mut count = THREAD_COUNT.lock();
    THREAD_ENDED.wait_while_until(&mut count, |count| *count > 0, deadline);
    *count == 0
}

impl Count {
    fn new() -> Self {
        *THREAD_COUNT.lock() += 1;
        Self
    }
}

impl Drop for Count {
    fn drop(&mut self) {
        *THREAD_COUNT.lock() -= 1;
        THREAD_ENDED.notify_all();
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use super::*;

    const HUNG: Duration = Duration::from_secs(30);

    #[test]
    fn an_order_repeats_until_it_is_replaced_and_the_last_is_not_lost() {
        let (done, orders) = mpsc::channel();
        let write = move |&order: &u8| {
            done.send(order).unwrap();
            Some(Duration::from_millis(1))
        };
        let writer = WriterThread::start("test", write).unwrap();
        writer.order(1);
        assert_eq!(orders.iter().take(3).collect::<Vec<_>>(), [1; 3]);
        writer.order(2);
        writer.finish();
        assert_eq!(orders.try_iter().last(), Some(2));
    }

    #[test]
    fn a_stuck_write_holds_up_neither_a_drop_nor_an_exit_and_the_stop_follows_it() {
        const STOP: u8 = 0;
        let (started, writes) = mpsc::channel();
        let (unblock, blocked) = mpsc::channel::<()>();
        let write = move |&level: &u8| {
            started.send(level).unwrap();
            blocked.recv_timeout(HUNG).ok();
            None
        };
        let writer = WriterThread::start("test", write).unwrap();
        writer.order(9);
        assert_eq!(writes.recv(), Ok(9));
        writer.order(5);
        writer.order(STOP);

        drop(writer);
        assert!(!wait_for_all(Instant::now()), "the drop waited for the write");

        drop(unblock);
        assert!(wait_for_all(Instant::now() + HUNG));
        assert_eq!(writes.try_iter().collect::<Vec<_>>(), [STOP]);
    }
}
