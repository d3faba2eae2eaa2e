//! The main thread's run loop, without which some gamepads never appear.
//!
//! SDL leaves wired Xbox pads, among others, to Apple's GameController framework. That announces
//! them through the main thread's run loop, whichever thread started SDL.

use std::ffi::c_void;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use std::{io, panic, ptr, thread};

use core_foundation::date::CFDate;
use core_foundation::runloop::{
    CFRunLoop, CFRunLoopMode, CFRunLoopTimer, CFRunLoopTimerRef, kCFRunLoopDefaultMode,
};

/// What macOS gives a main thread.
const STACK_BYTES: usize = 8 << 20;
/// How long the framework is given to announce the pads that are already plugged in.
const ANNOUNCEMENT_WAIT: Duration = Duration::from_millis(100);
const FOR_EVER: Duration = Duration::from_secs(100 * 365 * 24 * 60 * 60);

/// Does `work` on another thread, and runs this thread's run loop until it is done. A panic there
/// resumes here.
///
/// A program that uses [`Gamepads`](crate::Gamepads), and has no run loop of its own, must call
/// this from its main thread. It fails only if no thread can be started.
pub fn with_run_loop<T: Send>(work: impl FnOnce() -> T + Send) -> io::Result<T> {
    let run_loop = CFRunLoop::get_current();
    let finished = AtomicBool::new(false);
    // A run loop with nothing to wait for would return at once, again and again.
    stop_after(&run_loop, FOR_EVER);
    thread::scope(|scope| {
        let builder = thread::Builder::new().name("padlink".into()).stack_size(STACK_BYTES);
        let worker = builder.spawn_scoped(scope, || {
            let outcome = panic::catch_unwind(panic::AssertUnwindSafe(work));
            finished.store(true, Ordering::Release);
            stop_after(&run_loop, Duration::ZERO);
            outcome
        })?;
        while !finished.load(Ordering::Acquire) {
            CFRunLoop::run_in_mode(default_mode(), FOR_EVER, false);
        }
        Ok(worker.join().flatten().unwrap_or_else(|payload| panic::resume_unwind(payload)))
    })
}

/// Call it when SDL has just started, so that its first list of pads is complete.
pub(crate) fn wait_for_gamepads() {
    if CFRunLoop::get_current() == CFRunLoop::get_main() {
        CFRunLoop::run_in_mode(default_mode(), ANNOUNCEMENT_WAIT, false);
    } else {
        thread::sleep(ANNOUNCEMENT_WAIT);
    }
}

/// Uses a timer, because a plain request to stop is lost if the loop has not started yet.
fn stop_after(run_loop: &CFRunLoop, delay: Duration) {
    extern "C" fn stop(_: CFRunLoopTimerRef, _: *mut c_void) {
        CFRunLoop::get_current().stop();
    }
    let due = CFDate::now().abs_time() + delay.as_secs_f64();
    let once = CFRunLoopTimer::new(due, 0.0, 0, 0, stop, ptr::null_mut());
    run_loop.add_timer(&once, default_mode());
}

fn default_mode() -> CFRunLoopMode {
    // SAFETY: it is a constant of Core Foundation's.
    unsafe { kCFRunLoopDefaultMode }
}
