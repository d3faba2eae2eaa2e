//! Priority on Linux: real-time, directly or through rtkit, and otherwise the best that is left.

mod governor;
mod rtkit;
mod scheduler;
mod threads;

use std::io;
use std::sync::OnceLock;

use padlink_core::sync::Mutex;
use rustix::process::Pid;
use rustix::thread::gettid;

use super::{Priority, Urgency};
use crate::wakeup::Wakeup;
use governor::Governor;
use threads::Thread;

// Any real-time level is ahead of a game. These stay behind the sound server, whose lowest is 5.
const SUPPORT_LEVEL: u32 = 1;
const INPUT_LEVEL: u32 = 2;
const ARRIVAL_LEVEL: u32 = 3;
const GOVERNOR_LEVEL: u32 = 4;

/// There is none until the governor has been started.
static SHARED: OnceLock<Shared> = OnceLock::new();

struct Shared {
    threads: Mutex<Vec<Thread>>,
    /// Tells the governor of a new thread.
    wakeup: Wakeup,
}

/// A thread's entry with the governor. It is dropped as the thread ends, before its id can be reused.
pub(super) struct RaisedThread(Pid);

pub(super) fn start() {
    // Whoever has started us under `chrt` has chosen for every thread.
    if !scheduler::is_real_time(gettid())
        && let Err(error) = start_governor()
    {
        tracing::warn!("input will have ordinary priority: {error}");
    }
}

fn start_governor() -> io::Result<()> {
    let wakeup = Wakeup::new()?;
    let shared = SHARED.get_or_init(|| Shared { threads: Mutex::default(), wakeup });
    let run = move || {
        if let Err(error) = Governor::run(shared) {
            tracing::warn!("input will have ordinary priority: {error}");
        }
    };
    std::thread::Builder::new().name("priority".into()).spawn(run).map(drop)
}

pub(super) fn granted() -> Option<Priority> {
    match SHARED.get() {
        Some(shared) => shared.threads.lock().iter().filter_map(Thread::priority).min(),
        None => scheduler::is_real_time(gettid()).then_some(Priority::RealTime),
    }
}

pub(super) fn try_on_this_thread() -> Priority {
    let thread = gettid();
    if scheduler::make_real_time(thread, GOVERNOR_LEVEL).is_ok() {
        return Priority::RealTime;
    }
    let answer = rtkit::ask(thread, GOVERNOR_LEVEL).and_then(|mut request| request.wait());
    if answer.is_ok() && scheduler::is_real_time(thread) {
        return Priority::Rtkit;
    }
    scheduler::make_eager(thread, scheduler::nice(thread))
}

impl RaisedThread {
    pub(super) fn new(urgency: Urgency) -> Self {
        let level = match urgency {
            Urgency::Arrival => ARRIVAL_LEVEL,
            Urgency::Input => INPUT_LEVEL,
            Urgency::Support => SUPPORT_LEVEL,
        };
        if let Some(shared) = SHARED.get() {
            shared.threads.lock().push(Thread::current(level));
            shared.wakeup.wake();
        }
        Self(gettid())
    }
}

impl Drop for RaisedThread {
    fn drop(&mut self) {
        if let Some(shared) = SHARED.get() {
            shared.threads.lock().retain(|thread| thread.id != self.0);
        }
    }
}
