//! For Windows and macOS, where a thread raises itself, and the system holds back one that is too busy.

use padlink_core::sync::Mutex;

use super::{Priority, Urgency, system};

/// What each raised thread was granted.
static GRANTS: Mutex<Vec<Priority>> = Mutex::new(Vec::new());

/// A thread's entry in [`GRANTS`].
pub(super) struct RaisedThread(Priority);

pub(super) fn start() {}

pub(super) fn granted() -> Option<Priority> {
    GRANTS.lock().iter().min().copied()
}

pub(super) fn try_on_this_thread() -> Priority {
    system::raise_this_thread(Urgency::Input)
}

impl RaisedThread {
    pub(super) fn new(urgency: Urgency) -> Self {
        let priority = system::raise_this_thread(urgency);
        GRANTS.lock().push(priority);
        Self(priority)
    }
}

impl Drop for RaisedThread {
    fn drop(&mut self) {
        let mut grants = GRANTS.lock();
        if let Some(index) = grants.iter().position(|&grant| grant == self.0) {
            grants.swap_remove(index);
        }
    }
}
