//! The kernel's scheduler, as it applies to one thread.

use std::io;

use rustix::process::{Pid, Resource, getrlimit};

use crate::priority::Priority;

/// The shortest that the kernel allows. Since Linux 6.12, a thread with a shorter slice goes first.
const SHORT_SLICE_NS: u64 = 100_000;
/// What sound servers use when they cannot have real-time priority.
const RAISED_NICE: i32 = -11;
/// `RLIMIT_NICE` counts down from this.
const NICE_LIMIT_BASE: i32 = 20;

/// Runs `thread` ahead of every ordinary one, and of real-time ones with a lower `level`.
pub(super) fn make_real_time(thread: Pid, level: u32) -> io::Result<()> {
    set(thread, |attributes| {
        attributes.sched_policy = libc::SCHED_RR.cast_unsigned();
        attributes.sched_priority = level;
    })
}

/// Gives `thread` the best that it can have without real-time priority.
pub(super) fn make_eager(thread: Pid, usual_nice: i32) -> Priority {
    let limit = getrlimit(Resource::Nice).current.and_then(|it| i32::try_from(it).ok());
    let lowest_allowed = NICE_LIMIT_BASE - limit.unwrap_or(2 * NICE_LIMIT_BASE);
    let is_raised = [RAISED_NICE, lowest_allowed.max(RAISED_NICE)]
        .into_iter()
        .any(|nice| nice < usual_nice && set_nice(thread, nice).is_ok());
    if is_raised { Priority::Raised } else { make_ordinary(thread, usual_nice) }
}

/// Gives `thread` no more than its share of the processor, but in short turns.
pub(super) fn make_ordinary(thread: Pid, usual_nice: i32) -> Priority {
    // An older kernel takes the slice, and ignores it.
    match set_nice(thread, usual_nice).and_then(|()| get(thread)) {
        Ok(attributes) if attributes.sched_runtime == SHORT_SLICE_NS => Priority::ShortSlices,
        _ => Priority::Ordinary,
    }
}

pub(super) fn is_real_time(thread: Pid) -> bool {
    get(thread).is_ok_and(|attributes| attributes.sched_priority > 0)
}

pub(super) fn nice(thread: Pid) -> i32 {
    get(thread).map_or(0, |attributes| attributes.sched_nice)
}

fn set_nice(thread: Pid, nice: i32) -> io::Result<()> {
    set(thread, |attributes| {
        attributes.sched_policy = libc::SCHED_OTHER.cast_unsigned();
        attributes.sched_nice = nice;
        attributes.sched_runtime = SHORT_SLICE_NS;
    })
}

fn set(thread: Pid, fill: impl FnOnce(&mut libc::sched_attr)) -> io::Result<()> {
    let mut attributes = blank();
    // The threads and programs that it starts are ordinary ones.
    attributes.sched_flags = libc::SCHED_FLAG_RESET_ON_FORK.cast_unsigned().into();
    fill(&mut attributes);
    let thread = thread.as_raw_pid();
    // SAFETY: the call reads one `sched_attr`, whose size is in it.
    check(unsafe { libc::syscall(libc::SYS_sched_setattr, thread, &raw const attributes, 0) })
}

fn get(thread: Pid) -> io::Result<libc::sched_attr> {
    let mut attributes = blank();
    let (thread, size) = (thread.as_raw_pid(), attributes.size);
    // SAFETY: the call writes at most `size` bytes of a `sched_attr`.
    check(unsafe { libc::syscall(libc::SYS_sched_getattr, thread, &raw mut attributes, size, 0) })?;
    Ok(attributes)
}

#[expect(clippy::cast_possible_truncation, reason = "the size is 48 bytes")]
fn blank() -> libc::sched_attr {
    // SAFETY: the struct is all integers.
    libc::sched_attr { size: size_of::<libc::sched_attr>() as u32, ..unsafe { std::mem::zeroed() } }
}

fn check(status: libc::c_long) -> io::Result<()> {
    if status < 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}
