use std::io;

use tokio::signal::unix::{SignalKind, signal};

/// Completes on Ctrl-C, or when the system or the terminal asks us to end. Such a request is caught
/// from the time of this call, however late the result is awaited.
pub(super) fn termination() -> io::Result<impl Future<Output = ()>> {
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    let mut hangup = signal(SignalKind::hangup())?;
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
            _ = hangup.recv() => {}
        }
    })
}
