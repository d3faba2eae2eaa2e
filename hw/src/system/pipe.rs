//! Named pipes that only this user can open. By default every user may read one.

use std::ffi::c_void;
use std::io;
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::ptr::null_mut;

use tokio::net::windows::named_pipe::{NamedPipeServer, ServerOptions};
use windows_sys::Win32::Foundation::LocalFree;
use windows_sys::Win32::Security::Authorization::{
    ConvertSidToStringSidW, ConvertStringSecurityDescriptorToSecurityDescriptorW, SDDL_REVISION_1,
};
use windows_sys::Win32::Security::{
    GetTokenInformation, SECURITY_ATTRIBUTES, SECURITY_MAX_SID_SIZE, TOKEN_QUERY, TOKEN_USER,
    TokenUser,
};
use windows_sys::Win32::System::Threading::{GetCurrentProcess, OpenProcessToken};
use windows_sys::core::BOOL;

/// Makes an instance of the pipe `name`, with full access for this user and none for any other.
///
/// # Panics
/// Outside a tokio runtime.
pub fn private_pipe(options: &ServerOptions, name: &str) -> io::Result<NamedPipeServer> {
    let rules = format!("D:P(A;;GA;;;{})\0", this_user()?);
    let rules: Vec<u16> = rules.encode_utf16().collect();
    let mut descriptor = Allocation(null_mut());
    // SAFETY: `rules` ends in a NUL.
    check(unsafe {
        ConvertStringSecurityDescriptorToSecurityDescriptorW(
            rules.as_ptr(),
            SDDL_REVISION_1,
            &mut descriptor.0,
            null_mut(),
        )
    })?;
    let mut attributes = SECURITY_ATTRIBUTES {
        nLength: size_bytes::<SECURITY_ATTRIBUTES>(),
        lpSecurityDescriptor: descriptor.0,
        bInheritHandle: 0,
    };
    // SAFETY: the attributes and their descriptor outlive the call.
    unsafe { options.create_with_security_attributes_raw(name, (&raw mut attributes).cast()) }
}

/// The security identifier of the user who runs this process, as text.
fn this_user() -> io::Result<String> {
    #[derive(Default)]
    #[repr(C)]
    struct Answer(TOKEN_USER, [u32; SECURITY_MAX_SID_SIZE as usize / 4]);

    let mut token = null_mut();
    // SAFETY: it only writes to `token`.
    check(unsafe { OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &mut token) })?;
    // SAFETY: the handle is new, and nothing else owns it.
    let token = unsafe { OwnedHandle::from_raw_handle(token) };
    let mut answer = Answer::default();
    let size = size_bytes::<Answer>();
    // SAFETY: `answer` has room for `size` bytes.
    check(unsafe {
        GetTokenInformation(
            token.as_raw_handle(),
            TokenUser,
            (&raw mut answer).cast(),
            size,
            &mut 0,
        )
    })?;

    let mut text = null_mut();
    // SAFETY: the identifier is inside `answer`, which has not moved.
    check(unsafe { ConvertSidToStringSidW(answer.0.User.Sid, &mut text) })?;
    let _allocation = Allocation(text.cast());
    // SAFETY: the text ends in a NUL, and is not read beyond it.
    let units = (0..).map(|index| unsafe { *text.add(index) }).take_while(|&unit| unit != 0);
    Ok(String::from_utf16_lossy(&units.collect::<Vec<_>>()))
}

/// Memory that Windows gave us to free.
struct Allocation(*mut c_void);

impl Drop for Allocation {
    fn drop(&mut self) {
        // SAFETY: it is null or came from `LocalAlloc`, and is freed only here.
        unsafe { LocalFree(self.0) };
    }
}

fn size_bytes<T>() -> u32 {
    size_of::<T>().try_into().expect("Windows' structures are small")
}

fn check(succeeded: BOOL) -> io::Result<()> {
    if succeeded == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}
