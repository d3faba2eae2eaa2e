//! A single-threaded executor that runs tasks until all of them are blocked.

use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Context, Poll, Wake, Waker};

use futures_util::future::LocalBoxFuture;
use futures_util::stream::FuturesUnordered;
use futures_util::{FutureExt, StreamExt};

/// Polls tasks on this thread, and only when they are woken, so that a lost wake-up shows.
#[derive(Default)]
pub(crate) struct Executor {
    tasks: FuturesUnordered<LocalBoxFuture<'static, ()>>,
    woken: Arc<Flag>,
}

#[derive(Default)]
struct Flag(AtomicBool);

impl Wake for Flag {
    fn wake(self: Arc<Self>) {
        self.0.store(true, Ordering::Relaxed);
    }
}

impl Executor {
    pub(crate) fn spawn<T: 'static>(&self, task: impl Future<Output = T> + 'static) {
        self.tasks.push(task.map(drop).boxed_local());
    }

    /// Runs the tasks until all are blocked.
    pub(crate) fn run_until_idle(&mut self) {
        self.run(std::future::pending::<()>());
    }

    /// Runs `work` beside the tasks. `None` if it cannot finish without time passing.
    pub(crate) fn run<T>(&mut self, work: impl Future<Output = T>) -> Option<T> {
        let waker = Waker::from(self.woken.clone());
        let context = &mut Context::from_waker(&waker);
        let mut work = pin!(work);
        loop {
            while self.tasks.poll_next_unpin(context) == Poll::Ready(Some(())) {}
            if let Poll::Ready(result) = work.as_mut().poll(context) {
                return Some(result);
            }
            if !self.woken.0.swap(false, Ordering::Relaxed) {
                return None;
            }
        }
    }
}
