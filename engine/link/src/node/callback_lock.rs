//! The lock around a user's port, which can tell a thread whether it is inside one of its calls.

use std::ops::{Deref, DerefMut};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use padlink_core::sync::{Mutex, MutexGuard};

const NOBODY: usize = 0;

pub(super) struct CallbackLock<T> {
    port: Mutex<T>,
    /// A thread only ever asks whether this is itself, so it needs no ordering.
    holder: AtomicUsize,
}

pub(super) struct CallbackGuard<'a, T> {
    port: MutexGuard<'a, T>,
    holder: &'a AtomicUsize,
}

impl<T> CallbackLock<T> {
    pub(super) fn new(port: T) -> Self {
        Self { port: Mutex::new(port), holder: AtomicUsize::new(NOBODY) }
    }

    pub(super) fn lock(&self) -> CallbackGuard<'_, T> {
        self.hold(self.port.lock())
    }

    pub(super) fn try_lock(&self) -> Option<CallbackGuard<'_, T>> {
        Some(self.hold(self.port.try_lock()?))
    }

    pub(super) fn is_locked(&self) -> bool {
        self.port.is_locked()
    }

    pub(super) fn is_held_by_this_thread(&self) -> bool {
        self.holder.load(Relaxed) == this_thread()
    }

    fn hold<'a>(&'a self, port: MutexGuard<'a, T>) -> CallbackGuard<'a, T> {
        self.holder.store(this_thread(), Relaxed);
        CallbackGuard { port, holder: &self.holder }
    }
}

/// A number that no other running thread has: the address of a variable of its own.
fn this_thread() -> usize {
    thread_local!(static MARK: u8 = const { 0 });
    MARK.with(|mark| std::ptr::from_ref(mark).addr())
}

impl<T> Deref for CallbackGuard<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.port
    }
}

impl<T> DerefMut for CallbackGuard<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.port
    }
}

impl<T> Drop for CallbackGuard<'_, T> {
    fn drop(&mut self) {
        self.holder.store(NOBODY, Relaxed);
    }
}
