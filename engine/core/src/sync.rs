//! The lock for whatever a thread on the input path shares with another.
//!
//! Input threads run ahead of a game, and others do not. If one of those others were to lose the
//! processor while it held an ordinary lock, input would wait for the game after all. On Linux this
//! lock lends its holder the priority of whoever waits. Windows raises such a holder by itself, though
//! only after a while.

cfg_select! {
    target_os = "linux" => {
        type RawMutex = priority_inheriting_lock::RawPriorityInheritingLock<linux_futex::Private>;
    }
    _ => {
        use parking_lot::{RawMutex, lock_api};
    }
}

/// A mutex with priority inheritance, and no poisoning.
pub type Mutex<T> = lock_api::Mutex<RawMutex, T>;

/// Holds a [`Mutex`] until it is dropped.
pub type MutexGuard<'a, T> = lock_api::MutexGuard<'a, RawMutex, T>;

/// A [`MutexGuard`] that shows only a part of what it guards.
pub type MappedMutexGuard<'a, T> = lock_api::MappedMutexGuard<'a, RawMutex, T>;
