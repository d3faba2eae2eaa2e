//! Priority on Windows. MMCSS keeps a fifth of the processor for other threads, whatever we do.

use windows_sys::Win32::System::Threading::{
    AVRT_PRIORITY_HIGH, AVRT_PRIORITY_NORMAL, AvSetMmThreadCharacteristicsW, AvSetMmThreadPriority,
    GetCurrentThread, SetThreadPriority, THREAD_PRIORITY_HIGHEST,
};
use windows_sys::w;

use super::{Priority, Urgency};

/// The thread leaves MMCSS by ending.
pub(super) fn raise_this_thread(urgency: Urgency) -> Priority {
    let mut task_index = 0;
    // SAFETY: the name ends in a NUL, and the call writes only the index.
    let task = unsafe { AvSetMmThreadCharacteristicsW(w!("Games"), &raw mut task_index) };
    if !task.is_null() {
        let level = match urgency {
            Urgency::Arrival | Urgency::Input => AVRT_PRIORITY_HIGH,
            Urgency::Support => AVRT_PRIORITY_NORMAL,
        };
        // SAFETY: the handle is this thread's task. A failure leaves it at the task's own level.
        unsafe { AvSetMmThreadPriority(task, level) };
        return Priority::Mmcss;
    }
    // SAFETY: it takes only the calling thread's handle and a number.
    match unsafe { SetThreadPriority(GetCurrentThread(), THREAD_PRIORITY_HIGHEST) } {
        0 => Priority::Ordinary,
        _ => Priority::Raised,
    }
}
