//! Lets one thread end another's sleep. A wake-up that comes before the sleep is not lost.

#[cfg(not(target_os = "linux"))]
mod condvar;
#[cfg(target_os = "linux")]
mod eventfd;

#[cfg(not(target_os = "linux"))]
pub(crate) use condvar::Wakeup;
#[cfg(target_os = "linux")]
pub(crate) use eventfd::{Wakeup, wait_for_any};
