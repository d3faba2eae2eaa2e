//! Gets the threads that carry input and feedback ahead of a game.
//!
//! A game keeps every core busy, and an ordinary thread then waits its turn for milliseconds. Nothing
//! here has any effect until the program calls [`enable`].

#[cfg_attr(target_os = "linux", path = "linux/mod.rs")]
#[cfg_attr(not(target_os = "linux"), path = "self_governed.rs")]
mod os;
#[cfg(not(target_os = "linux"))]
#[cfg_attr(windows, path = "windows.rs")]
#[cfg_attr(target_os = "macos", path = "macos.rs")]
mod system;

use std::cell::OnceCell;
use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering};

static IS_ENABLED: AtomicBool = AtomicBool::new(false);

/// Which of two raised threads runs first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Urgency {
    /// It shows the input that arrives from peers, which has already been on its way for longest.
    Arrival,
    /// It does little else than read devices, or carry feedback or repeats.
    Input,
    /// It carries them at times, and has slower work too.
    Support,
}

/// What the system has granted, from the least to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Priority {
    /// A thread was taking too much processor time, and is an ordinary one until that ends.
    HeldBack,
    /// Nothing.
    Ordinary,
    /// On Linux, turns that are short and so come soon.
    ShortSlices,
    /// More than ordinary threads have, but no right to run at once.
    Raised,
    /// Windows' scheduler for multimedia.
    Mmcss,
    /// Real-time priority, from Linux's RealtimeKit service.
    Rtkit,
    /// Real-time priority.
    RealTime,
}

impl Priority {
    /// A fixed name, for scripts.
    pub fn name(self) -> &'static str {
        match self {
            Self::HeldBack => "held_back",
            Self::Ordinary => "ordinary",
            Self::ShortSlices => "short_slices",
            Self::Raised => "raised",
            Self::Mmcss => "mmcss",
            Self::Rtkit => "rtkit",
            Self::RealTime => "real_time",
        }
    }

    /// Whether a thread runs as soon as it wakes, however busy the computer is.
    pub fn is_real_time(self) -> bool {
        self >= Self::Mmcss
    }
}

/// Completes "Input has".
impl fmt::Display for Priority {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::HeldBack => {
                "ordinary priority for now, as padlink was using too much processor time"
            }
            Self::Ordinary => "ordinary priority",
            Self::ShortSlices => "ordinary priority, with short time slices",
            Self::Raised => "raised priority",
            Self::Mmcss => "real-time priority, through MMCSS",
            Self::Rtkit => "real-time priority, through rtkit",
            Self::RealTime => "real-time priority",
        })
    }
}

/// Lets [`raise_this_thread`] take effect from now on. This crate's own threads call that.
///
/// On Linux it starts a thread that holds the others to a [budget](padlink_link::cpu_budget). To
/// satisfy rtkit, it may also limit the process's `RLIMIT_RTTIME`.
pub fn enable() {
    if !IS_ENABLED.swap(true, Ordering::AcqRel) {
        os::start();
    }
}

/// Gives the calling thread the best priority to be had, until it ends. It does not wait for that,
/// and costs next to nothing when it is called again.
pub fn raise_this_thread(urgency: Urgency) {
    thread_local!(static RAISED: OnceCell<os::RaisedThread> = const { OnceCell::new() });
    if IS_ENABLED.load(Ordering::Acquire) {
        RAISED.with(|raised| _ = raised.get_or_init(|| os::RaisedThread::new(urgency)));
    }
}

/// The least that any raised thread has now.
pub fn granted() -> Priority {
    os::granted().unwrap_or(Priority::Ordinary)
}

/// What a thread would be granted. It tries with one that ends at once.
pub fn available() -> Priority {
    std::thread::spawn(os::try_on_this_thread).join().unwrap_or(Priority::Ordinary)
}
