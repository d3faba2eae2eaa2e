//! Has virtual pads appear in the order in which they were asked for. Each is made on a thread of
//! its own, and a game numbers them as they come.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::{Condvar, Mutex};

/// A driver that hangs over one pad holds up the next for no longer than this.
const LONGEST_WAIT: Duration = Duration::from_secs(5);

/// Gives out turns.
#[derive(Default)]
pub(crate) struct Turns {
    queue: Arc<Queue>,
    issued: u64,
}

#[derive(Default)]
struct Queue {
    unfinished: Mutex<BTreeSet<u64>>,
    finished: Condvar,
}

/// One pad's place in the order. Dropping it lets the next go ahead. The default waits for none.
#[derive(Default)]
pub(crate) struct Turn {
    queue: Arc<Queue>,
    number: u64,
}

impl Turns {
    pub(crate) fn take(&mut self) -> Turn {
        self.issued += 1;
        self.queue.unfinished.lock().insert(self.issued);
        Turn { queue: Arc::clone(&self.queue), number: self.issued }
    }
}

impl Turn {
    /// Returns once every earlier turn has been dropped, or they have stopped being dropped.
    pub(crate) fn wait(&self) {
        let mut unfinished = self.queue.unfinished.lock();
        while unfinished.range(..self.number).next().is_some() {
            if self.queue.finished.wait_for(&mut unfinished, LONGEST_WAIT).timed_out() {
                return;
            }
        }
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        self.queue.unfinished.lock().remove(&self.number);
        self.queue.finished.notify_all();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn turns_come_in_order_though_one_between_is_given_up() {
        let mut turns = Turns::default();
        let mut taken: Vec<_> = (1..=8).map(|number| (number, turns.take())).collect();
        drop(taken.remove(3));
        let order = Mutex::new(Vec::new());
        std::thread::scope(|scope| {
            for (number, turn) in taken.into_iter().rev() {
                let order = &order;
                scope.spawn(move || {
                    turn.wait();
                    order.lock().push(number);
                });
            }
        });
        assert_eq!(order.into_inner(), [1, 2, 3, 5, 6, 7, 8]);
    }
}
