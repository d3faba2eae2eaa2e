//! Windows rounds a program's waits up to 15.6 ms, unless the program asks for better.

use std::io;

use windows_sys::Win32::Media::{TIMERR_NOERROR, timeBeginPeriod};
use windows_sys::Win32::System::Threading::{
    GetCurrentProcess, PROCESS_POWER_THROTTLING_CURRENT_VERSION,
    PROCESS_POWER_THROTTLING_EXECUTION_SPEED, PROCESS_POWER_THROTTLING_IGNORE_TIMER_RESOLUTION,
    PROCESS_POWER_THROTTLING_STATE, ProcessPowerThrottling, SetProcessInformation,
};

const RESOLUTION_MS: u32 = 1;

/// Makes this process's waits exact to a millisecond until it ends, even while its window is
/// minimised or behind a game. A refusal is only logged, as it costs no more than some delay.
pub fn use_precise_timers() {
    // SAFETY: it takes only a number. Windows drops the request when the process ends.
    if unsafe { timeBeginPeriod(RESOLUTION_MS) } != TIMERR_NOERROR {
        tracing::debug!("Windows refused timers of {RESOLUTION_MS} ms");
    }
    let slowing = PROCESS_POWER_THROTTLING_EXECUTION_SPEED;
    let coarse_timers = PROCESS_POWER_THROTTLING_IGNORE_TIMER_RESOLUTION;
    // Windows 10 does not know the second kind, and may refuse a call that names it.
    let outcome = turn_off_throttling(slowing | coarse_timers);
    if let Err(error) = outcome.or_else(|_| turn_off_throttling(slowing)) {
        tracing::debug!("cannot turn off power throttling: {error}");
    }
}

#[expect(clippy::cast_possible_truncation, reason = "the size is 12 bytes")]
fn turn_off_throttling(kinds: u32) -> io::Result<()> {
    let state = PROCESS_POWER_THROTTLING_STATE {
        Version: PROCESS_POWER_THROTTLING_CURRENT_VERSION,
        // The kinds that we decide on, and which of those are on.
        ControlMask: kinds,
        StateMask: 0,
    };
    let pointer = (&raw const state).cast();
    let size = size_of_val(&state) as u32;
    // SAFETY: `state` is the structure that goes with this class, and outlives the call.
    match unsafe {
        SetProcessInformation(GetCurrentProcess(), ProcessPowerThrottling, pointer, size)
    } {
        0 => Err(io::Error::last_os_error()),
        _ => Ok(()),
    }
}
