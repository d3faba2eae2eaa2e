//! Priority on macOS. The kernel demotes a real-time thread that runs for long without sleeping.

use std::time::Duration;

use mach2::mach_time::{mach_timebase_info, mach_timebase_info_data_t};

use super::{Priority, Urgency};

/// How much work follows a wake-up, and how soon it should be done.
const COMPUTATION: Duration = Duration::from_micros(200);
const CONSTRAINT: Duration = Duration::from_millis(1);

pub(super) fn raise_this_thread(_: Urgency) -> Priority {
    if make_real_time() {
        return Priority::RealTime;
    }
    let class = libc::qos_class_t::QOS_CLASS_USER_INTERACTIVE;
    // SAFETY: it takes only numbers.
    match unsafe { libc::pthread_set_qos_class_self_np(class, 0) } {
        0 => Priority::Raised,
        _ => Priority::Ordinary,
    }
}

fn make_real_time() -> bool {
    let mut timebase = mach_timebase_info_data_t { numer: 1, denom: 1 };
    // SAFETY: it only writes `timebase`.
    unsafe { mach_timebase_info(&raw mut timebase) };
    let ticks = |span: Duration| span.subsec_nanos() / timebase.numer * timebase.denom;
    let mut policy = libc::thread_time_constraint_policy {
        // Input does not come at any fixed rate.
        period: 0,
        computation: ticks(COMPUTATION),
        constraint: ticks(CONSTRAINT),
        preemptible: 1,
    };
    // SAFETY: `policy` is the structure that goes with this flavour and count.
    let status = unsafe {
        libc::thread_policy_set(
            libc::pthread_mach_thread_np(libc::pthread_self()),
            libc::THREAD_TIME_CONSTRAINT_POLICY.cast_unsigned(),
            (&raw mut policy).cast(),
            libc::THREAD_TIME_CONSTRAINT_POLICY_COUNT,
        )
    };
    status == libc::KERN_SUCCESS
}
