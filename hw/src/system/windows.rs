//! Keeps Windows awake, and looks after its console.

use std::io::{self, Write};
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};

use windows_sys::Win32::Foundation::{
    HANDLE_FLAG_INHERIT, INVALID_HANDLE_VALUE, SetHandleInformation,
};
use windows_sys::Win32::System::Console::{FlushConsoleInputBuffer, GetConsoleProcessList};
use windows_sys::Win32::System::Power::{
    PowerClearRequest, PowerCreateRequest, PowerRequestSystemRequired, PowerSetRequest,
};
use windows_sys::Win32::System::Threading::{
    POWER_REQUEST_CONTEXT_SIMPLE_STRING, REASON_CONTEXT, REASON_CONTEXT_0,
};

/// Keeps the computer from going to sleep by itself, until it is dropped.
pub struct StayAwake(OwnedHandle);

impl StayAwake {
    /// `powercfg /requests` shows the `reason`.
    pub fn request(reason: &str) -> io::Result<Self> {
        let mut reason: Vec<u16> = reason.encode_utf16().chain([0]).collect();
        let context = REASON_CONTEXT {
            Version: 0,
            Flags: POWER_REQUEST_CONTEXT_SIMPLE_STRING,
            Reason: REASON_CONTEXT_0 { SimpleReasonString: reason.as_mut_ptr() },
        };
        // SAFETY: the reason ends in a NUL and outlives the call, which copies it.
        let handle = unsafe { PowerCreateRequest(&context) };
        if handle == INVALID_HANDLE_VALUE {
            return Err(io::Error::last_os_error());
        }
        // SAFETY: the handle is new, and nothing else owns it.
        let request = Self(unsafe { OwnedHandle::from_raw_handle(handle) });
        // SAFETY: the handle is that of a power request.
        match unsafe { PowerSetRequest(handle, PowerRequestSystemRequired) } {
            0 => Err(io::Error::last_os_error()),
            _ => Ok(request),
        }
    }
}

impl Drop for StayAwake {
    fn drop(&mut self) {
        // SAFETY: the handle is that of a power request, and is still open.
        unsafe { PowerClearRequest(self.0.as_raw_handle(), PowerRequestSystemRequired) };
    }
}

/// Forgets keys that were typed and not yet read. Does nothing unless standard input is a console.
pub fn discard_console_input() {
    // SAFETY: it fails harmlessly for any handle that is not a console's.
    unsafe { FlushConsoleInputBuffer(io::stdin().as_raw_handle()) };
}

/// Keeps the programs that this one starts from holding its standard streams open, unless they are
/// given them. Windows passes them on even to a program whose own streams go elsewhere.
pub fn keep_standard_streams_from_children() {
    let streams =
        [io::stdin().as_raw_handle(), io::stdout().as_raw_handle(), io::stderr().as_raw_handle()];
    for stream in streams {
        // SAFETY: it changes only a flag, and fails harmlessly for a stream that is missing.
        unsafe { SetHandleInformation(stream, HANDLE_FLAG_INHERIT, 0) };
    }
}

/// Whether the console was made for this process alone, as after a double click.
pub fn has_own_console() -> bool {
    let mut process_ids = [0; 2];
    // SAFETY: the list has room for as many ids as the call is told.
    let processes = unsafe { GetConsoleProcessList(process_ids.as_mut_ptr(), 2) };
    processes == 1
}

/// Waits for Enter if the console is its own, which would otherwise close before it could be read.
pub fn keep_own_console_open() {
    if has_own_console() {
        // With a console that cannot be written or read, there is nobody to wait for.
        let _ = writeln!(io::stderr(), "\nRun padlink in a terminal. Press Enter to close.");
        let _ = io::stdin().read_line(&mut String::new());
    }
}
