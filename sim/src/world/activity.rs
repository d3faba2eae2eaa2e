//! Tells when a future has been woken and needs polling.

use std::future::poll_fn;
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Context, Wake, Waker};

/// Whether a process has work to do. Only then is turmoil stepped, so idle time costs nothing.
#[derive(Clone, Default)]
pub(crate) struct Activity(Arc<AtomicBool>);

impl Activity {
    pub(crate) fn is_runnable(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }

    pub(crate) fn set_runnable(&self, runnable: bool) {
        self.0.store(runnable, Ordering::Relaxed);
    }

    /// Runs `process`, which counts as runnable from each wake-up until it is next polled.
    pub(crate) async fn watch<T>(&self, process: impl Future<Output = T>) -> T {
        let task = poll_fn(|context| context.waker().clone().into()).await;
        let waker = Waker::from(Arc::new(MarkingWaker { activity: self.clone(), task }));
        let mut process = pin!(process);
        poll_fn(|_| {
            self.set_runnable(false);
            process.as_mut().poll(&mut Context::from_waker(&waker))
        })
        .await
    }
}

/// Marks the process as runnable, and passes the wake-up on.
struct MarkingWaker {
    activity: Activity,
    task: Waker,
}

impl Wake for MarkingWaker {
    fn wake(self: Arc<Self>) {
        self.activity.set_runnable(true);
        self.task.wake_by_ref();
    }
}
