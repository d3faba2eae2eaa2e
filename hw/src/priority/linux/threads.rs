//! The threads that have asked for priority, and what each has.

use std::time::Duration;

use nix::time::ClockId;
use padlink_link::cpu_budget::Probation;
use rustix::process::Pid;
use rustix::thread::gettid;

use crate::priority::Priority;

pub(super) struct Thread {
    pub(super) id: Pid,
    /// Its place among real-time threads.
    pub(super) level: u32,
    pub(super) standing: Standing,
    clock: ClockId,
    /// Its processor time when that was last charged to the budget.
    charged: Duration,
}

#[derive(Clone, Copy)]
pub(super) enum Standing {
    /// It has yet to be given anything.
    Waiting,
    Has(Priority),
    HeldBack(Probation),
}

impl Thread {
    pub(super) fn current(level: u32) -> Self {
        let mut clock = 0;
        // SAFETY: it only writes `clock`, and cannot fail for the calling thread.
        unsafe { libc::pthread_getcpuclockid(libc::pthread_self(), &raw mut clock) };
        let mut thread = Self {
            id: gettid(),
            level,
            standing: Standing::Waiting,
            clock: ClockId::from_raw(clock),
            charged: Duration::ZERO,
        };
        thread.take_used();
        thread
    }

    pub(super) fn priority(&self) -> Option<Priority> {
        match self.standing {
            Standing::Waiting => None,
            Standing::Has(priority) => Some(priority),
            Standing::HeldBack(_) => Some(Priority::HeldBack),
        }
    }

    pub(super) fn is_real_time(&self) -> bool {
        self.priority().is_some_and(Priority::is_real_time)
    }

    /// Whether it can take more than its share from a game.
    pub(super) fn is_privileged(&self) -> bool {
        self.priority() >= Some(Priority::Raised)
    }

    /// All the processor time that it has had.
    pub(super) fn cpu_time(&self) -> Duration {
        self.clock.now().map_or(self.charged, Duration::from)
    }

    /// The processor time that it has had since the last call.
    pub(super) fn take_used(&mut self) -> Duration {
        let total = self.cpu_time();
        total.saturating_sub(std::mem::replace(&mut self.charged, total))
    }
}
