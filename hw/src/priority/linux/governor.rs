//! The thread that gives the others their priority, and takes it from one that is over the budget.
//!
//! It runs ahead of them all. It is woken by the processor time that the process uses, so at rest it
//! hardly ever runs, and the input path does no accounting.

use std::io;
use std::process::Child;
use std::time::Duration;

use nix::sys::signal::{SigEvent, SigSet, SigevNotify, Signal};
use nix::sys::signalfd::{SfdFlags, SignalFd};
use nix::sys::timer::{Expiration, Timer, TimerSetTimeFlags};
use nix::time::ClockId;
use padlink_core::Instant;
use padlink_link::cpu_budget::{CpuBudget, Probation};
use rustix::event::{PollFd, PollFlags};
use rustix::process::Pid;
use rustix::thread::gettid;

use super::threads::{Standing, Thread};
use super::{GOVERNOR_LEVEL, Shared, rtkit, scheduler};
use crate::priority::Priority;
use crate::wakeup::wait_for_any;

/// The budget is checked each time that the process has used this much processor time.
const CHECK_EVERY: Duration = Duration::from_millis(10);
/// Between looks at whether rtkit has answered.
const ANSWER_POLL: Duration = Duration::from_millis(5);
/// The wait after rtkit has refused, as it does before a login or when asked too often. It doubles.
const RTKIT_RETRY_FIRST: Duration = Duration::from_secs(20);
const RTKIT_RETRY_SLOW: Duration = Duration::from_secs(1800);
/// rtkit gives each user 25, and the sound server needs some.
const MAX_RTKIT_THREADS: usize = 16;

pub(super) struct Governor {
    shared: &'static Shared,
    id: Pid,
    usual_nice: i32,
    started: std::time::Instant,
    budget: CpuBudget,
    /// The program that is asking rtkit.
    request: Option<Child>,
    ask_at: Instant,
    retry_wait: Duration,
}

impl Governor {
    pub(super) fn run(shared: &'static Shared) -> io::Result<()> {
        let id = gettid();
        let (signals, _timer) = cpu_time_signals(id)?;
        shared.threads.lock().insert(0, Thread::current(GOVERNOR_LEVEL));
        let mut governor = Self {
            shared,
            id,
            usual_nice: scheduler::nice(id),
            started: std::time::Instant::now(),
            budget: CpuBudget::default(),
            request: None,
            ask_at: Instant::default(),
            retry_wait: RTKIT_RETRY_FIRST,
        };
        loop {
            let deadline = governor.govern();
            let timeout = (deadline != Instant::NEVER).then(|| deadline - governor.now());
            let mut fds =
                [PollFd::new(&signals, PollFlags::IN), PollFd::new(&shared.wakeup, PollFlags::IN)];
            wait_for_any(&mut fds, timeout)?;
            signals.read_signal()?;
            shared.wakeup.clear();
        }
    }

    fn now(&self) -> Instant {
        Instant::default() + self.started.elapsed()
    }

    /// Does all that is due, and returns when it must next be called.
    fn govern(&mut self) -> Instant {
        let now = self.now();
        self.take_answer(now);
        let mut threads = self.shared.threads.lock();
        self.enforce_budget(now, &mut threads);
        self.grant(now, &mut threads);
        let probations = threads.iter().filter_map(|thread| match thread.standing {
            Standing::HeldBack(probation) => Some(probation.ends_at()),
            _ => None,
        });
        let deadline = probations.min().unwrap_or(Instant::NEVER);
        let next = next_for_rtkit(&threads).map(|thread| (thread.id, thread.level));
        // Starting a program is slow, and a new thread must not wait for that.
        drop(threads);
        deadline.min(self.ask_rtkit(now, next))
    }

    fn enforce_budget(&mut self, now: Instant, threads: &mut [Thread]) {
        let mut total = Duration::ZERO;
        let mut busiest = None;
        for (index, thread) in threads.iter_mut().enumerate() {
            let used = thread.take_used();
            if thread.is_privileged() && thread.id != self.id {
                total += used;
                busiest = busiest.max(Some((used, index)));
            }
        }
        if self.budget.spend(now, total)
            && let Some((_, index)) = busiest
        {
            let thread = &mut threads[index];
            scheduler::make_ordinary(thread.id, self.usual_nice);
            thread.standing = Standing::HeldBack(Probation::start(now, thread.cpu_time()));
            tracing::debug!("thread {} is too busy to keep its priority", thread.id.as_raw_pid());
        }
    }

    /// Notes what rtkit has done, and gives each thread that is owed a priority the best that needs no
    /// rtkit.
    fn grant(&self, now: Instant, threads: &mut [Thread]) {
        // The governor is the first. It could not stop a thread that had more than it has itself.
        let mut may_be_real_time = true;
        for thread in threads {
            let cpu_time = thread.cpu_time();
            let is_real_time = scheduler::is_real_time(thread.id);
            if is_real_time && !thread.is_real_time() {
                thread.standing = Standing::Has(Priority::Rtkit);
            }
            let is_owed = match &mut thread.standing {
                Standing::Waiting => true,
                // rtkit takes every grant back if it thinks that the computer is starving.
                Standing::Has(had) => had.is_real_time() && !is_real_time,
                Standing::HeldBack(probation) => probation.is_passed(now, cpu_time),
            };
            if is_owed {
                let is_granted =
                    may_be_real_time && scheduler::make_real_time(thread.id, thread.level).is_ok();
                thread.standing = Standing::Has(if is_granted {
                    Priority::RealTime
                } else {
                    scheduler::make_eager(thread.id, self.usual_nice)
                });
            }
            if thread.id == self.id {
                may_be_real_time = thread.is_real_time();
            }
        }
    }

    /// Asks for the `next` thread, if that is due. Returns when to look again.
    fn ask_rtkit(&mut self, now: Instant, next: Option<(Pid, u32)>) -> Instant {
        if self.request.is_none()
            && now >= self.ask_at
            && let Some((thread, level)) = next
        {
            match rtkit::ask(thread, level) {
                Ok(child) => self.request = Some(child),
                Err(error) => {
                    tracing::debug!("cannot ask rtkit for priority: busctl: {error}");
                    self.ask_at = Instant::NEVER;
                }
            }
        }
        match (&self.request, next) {
            (Some(_), _) => now + ANSWER_POLL,
            (None, Some(_)) => self.ask_at,
            (None, None) => Instant::NEVER,
        }
    }

    fn take_answer(&mut self, now: Instant) {
        let Some(answer) = self.request.as_mut().and_then(|child| child.try_wait().transpose())
        else {
            return;
        };
        self.request = None;
        if answer.is_ok_and(|status| status.success()) {
            self.retry_wait = RTKIT_RETRY_FIRST;
        } else {
            tracing::debug!("rtkit is not running, or has refused real-time priority");
            self.ask_at = now + self.retry_wait;
            self.retry_wait = (self.retry_wait * 2).min(RTKIT_RETRY_SLOW);
        }
    }
}

/// The first thread that lacks real-time priority, unless rtkit has given us enough.
fn next_for_rtkit(threads: &[Thread]) -> Option<&Thread> {
    let granted = threads.iter().filter(|thread| thread.priority() == Some(Priority::Rtkit));
    let lacks =
        |thread: &&Thread| matches!(thread.standing, Standing::Has(it) if !it.is_real_time());
    threads.iter().find(lacks).filter(|_| granted.count() < MAX_RTKIT_THREADS)
}

/// A descriptor that becomes readable after each [`CHECK_EVERY`], while the timer lives. The signal
/// goes to this thread alone, and so interrupts no other.
fn cpu_time_signals(this_thread: Pid) -> io::Result<(SignalFd, Timer)> {
    let signal = Signal::SIGVTALRM;
    let mask = SigSet::from(signal);
    mask.thread_block()?;
    let signals = SignalFd::with_flags(&mask, SfdFlags::SFD_CLOEXEC | SfdFlags::SFD_NONBLOCK)?;
    let notify =
        SigevNotify::SigevThreadId { signal, thread_id: this_thread.as_raw_pid(), si_value: 0 };
    let mut timer = Timer::new(ClockId::CLOCK_PROCESS_CPUTIME_ID, SigEvent::new(notify))?;
    timer.set(Expiration::Interval(CHECK_EVERY.into()), TimerSetTimeFlags::empty())?;
    Ok((signals, timer))
}
