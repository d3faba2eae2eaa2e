//! The few services of Windows and macOS that the program needs and that only C can reach.

#[cfg(target_os = "macos")]
mod macos;
#[cfg(windows)]
mod pipe;
#[cfg(windows)]
mod powershell;
#[cfg(windows)]
mod qwave;
#[cfg(target_os = "macos")]
mod run_loop;
#[cfg(windows)]
mod timers;
#[cfg(windows)]
mod wifi_streaming;
#[cfg(windows)]
mod windows;

#[cfg(target_os = "macos")]
pub use macos::{hardware_id, mark_as_voice};
#[cfg(windows)]
pub use pipe::private_pipe;
#[cfg(windows)]
pub use powershell::run_powershell;
#[cfg(windows)]
pub use qwave::VoiceFlows;
#[cfg(target_os = "macos")]
pub(crate) use run_loop::wait_for_gamepads;
#[cfg(target_os = "macos")]
pub use run_loop::with_run_loop;
#[cfg(windows)]
pub use timers::use_precise_timers;
#[cfg(windows)]
pub use wifi_streaming::WifiStreaming;
#[cfg(windows)]
pub use windows::{
    StayAwake, discard_console_input, has_own_console, keep_own_console_open,
    keep_standard_streams_from_children,
};
