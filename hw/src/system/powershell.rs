//! Runs commands in Windows' own PowerShell, as this user or through a UAC prompt.

use std::ffi::OsStr;
use std::io;
use std::os::windows::ffi::OsStrExt;
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::os::windows::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use windows::Win32::System::Com::{COINIT_APARTMENTTHREADED, CoInitializeEx};
use windows_sys::Win32::System::Threading::{GetExitCodeProcess, INFINITE, WaitForSingleObject};
use windows_sys::Win32::UI::Shell::{
    SEE_MASK_NOASYNC, SEE_MASK_NOCLOSEPROCESS, SHELLEXECUTEINFOW, ShellExecuteExW,
};
use windows_sys::Win32::UI::WindowsAndMessaging::SW_SHOWNORMAL;
use windows_sys::w;

/// Ends at the first error. Drawing a download's progress would slow it many times over.
const PREAMBLE: &str = "$ErrorActionPreference = 'Stop'; $ProgressPreference = 'SilentlyContinue'";

/// Runs `commands`, which must have no double quotes, and waits for them. It fails if one does, or if
/// the user says no to UAC. What they print goes to standard error, or to the administrator's window.
pub fn run_powershell(commands: &[String], as_administrator: bool) -> io::Result<()> {
    let script = commands.join("; ");
    if script.contains('"') {
        return Err(io::Error::other("a command has a double quote"));
    }
    let arguments = format!("-NoProfile -Command \"{PREAMBLE}; {script}\"");
    // By its full path, so that no other program of that name is run as an administrator.
    let windows = std::env::var_os("SystemRoot").unwrap_or_else(|| r"C:\Windows".into());
    let program = PathBuf::from(windows).join(r"System32\WindowsPowerShell\v1.0\powershell.exe");

    let code = if as_administrator {
        run_elevated(&program, &arguments)?
    } else {
        let mut command = Command::new(program);
        command.raw_arg(arguments).stdout(Stdio::from(io::stderr()));
        // PowerShell 7 sets this for what it starts, and the older one then lacks its own commands.
        command.env_remove("PSModulePath");
        command.status()?.code().unwrap_or(1)
    };
    match code {
        0 => Ok(()),
        code => Err(io::Error::other(format!("PowerShell ended with status {code}"))),
    }
}

/// Returns the exit code.
fn run_elevated(program: &Path, arguments: &str) -> io::Result<i32> {
    let wide = |text: &OsStr| Vec::from_iter(text.encode_wide().chain([0]));
    let program = wide(program.as_os_str());
    let arguments = wide(arguments.as_ref());
    let mut request = SHELLEXECUTEINFOW {
        cbSize: size_of::<SHELLEXECUTEINFOW>().try_into().map_err(io::Error::other)?,
        fMask: SEE_MASK_NOCLOSEPROCESS | SEE_MASK_NOASYNC,
        lpVerb: w!("runas"),
        lpFile: program.as_ptr(),
        lpParameters: arguments.as_ptr(),
        nShow: SW_SHOWNORMAL,
        ..SHELLEXECUTEINFOW::default()
    };
    // SAFETY: it takes no pointer. The shell needs COM, in whichever mode this thread may have it.
    let _ = unsafe { CoInitializeEx(None, COINIT_APARTMENTTHREADED) };
    // SAFETY: each text ends in a NUL and outlives the call.
    if unsafe { ShellExecuteExW(&mut request) } == 0 || request.hProcess.is_null() {
        return Err(io::Error::last_os_error());
    }
    // SAFETY: the handle is new, and ours to close.
    let process = unsafe { OwnedHandle::from_raw_handle(request.hProcess) };
    let mut code = 1;
    // SAFETY: the handle is a process's, and the second call writes only the code.
    unsafe {
        WaitForSingleObject(process.as_raw_handle(), INFINITE);
        GetExitCodeProcess(process.as_raw_handle(), &mut code);
    }
    Ok(code.cast_signed())
}
