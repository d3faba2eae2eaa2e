//! The few services of Windows and macOS that the program needs and that only C can reach.

#[cfg(target_os = "macos")]
mod macos;
#[cfg(windows)]
mod pipe;
#[cfg(windows)]
mod windows;

#[cfg(target_os = "macos")]
pub use macos::hardware_id;
#[cfg(windows)]
pub use pipe::private_pipe;
#[cfg(windows)]
pub use windows::{StayAwake, discard_console_input};
