//! Whether the window in front is an administrator's. Windows then drops our input, and says that it
//! took it.

use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::ptr::null_mut;

use windows_sys::Win32::Security::{GetTokenInformation, TOKEN_QUERY, TokenElevation};
use windows_sys::Win32::System::Threading::{
    OpenProcess, OpenProcessToken, PROCESS_QUERY_LIMITED_INFORMATION,
};
use windows_sys::Win32::UI::WindowsAndMessaging::{GetForegroundWindow, GetWindowThreadProcessId};

/// Remembers its answer for the process that was last in front.
#[derive(Default)]
pub(super) struct Foreground {
    process: u32,
    outranks_us: bool,
}

impl Foreground {
    pub(super) fn outranks_us(&mut self) -> bool {
        let mut process = 0;
        // SAFETY: it only writes the id, and leaves it 0 if no window is in front.
        unsafe { GetWindowThreadProcessId(GetForegroundWindow(), &mut process) };
        if std::mem::replace(&mut self.process, process) != process {
            self.outranks_us = is_elevated(process) && !is_elevated(std::process::id());
        }
        self.outranks_us
    }
}

/// False if it cannot be asked, as a game with anti-cheat cannot.
fn is_elevated(process: u32) -> bool {
    let mut token = null_mut();
    let mut is_elevated = 0_u32;
    // SAFETY: each handle is checked before it is owned, and the elevation is one 32-bit number.
    unsafe {
        let process = OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION, 0, process);
        if process.is_null() {
            return false;
        }
        let process = OwnedHandle::from_raw_handle(process);
        if OpenProcessToken(process.as_raw_handle(), TOKEN_QUERY, &mut token) == 0 {
            return false;
        }
        let token = OwnedHandle::from_raw_handle(token);
        GetTokenInformation(
            token.as_raw_handle(),
            TokenElevation,
            (&raw mut is_elevated).cast(),
            4,
            &mut 0,
        );
    }
    is_elevated != 0
}
