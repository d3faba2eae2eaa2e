//! Watches which real gamepads are plugged into this computer, without opening any.

#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(windows, path = "windows.rs")]
#[cfg_attr(not(any(target_os = "linux", windows)), path = "other.rs")]
mod os;

use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use padlink_link::LocalPad;

use crate::Error;

/// A look is one listing of a directory, or four calls to XInput, which announces nothing.
const LOOK_INTERVAL: Duration = Duration::from_millis(500);

/// Keeps reporting the gamepads that games will number along with the virtual ones, for
/// [`Node::set_local_pads`](padlink_link::Node::set_local_pads). On Windows those are XInput's.
pub struct LocalPadWatcher {
    /// Dropping it ends the thread.
    stop: Option<mpsc::Sender<()>>,
    thread: Option<JoinHandle<()>>,
}

impl LocalPadWatcher {
    /// Calls `report` once before it returns, and then from a thread of its own at each change.
    pub fn start(mut report: impl FnMut(Vec<LocalPad>) + Send + 'static) -> Result<Self, Error> {
        let mut finder = os::Finder::default();
        let mut reported = finder.find();
        report(reported.clone());

        let (stop, stopped) = mpsc::channel();
        let watch = move || {
            while stopped.recv_timeout(LOOK_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                let present = finder.find();
                if present != reported {
                    reported.clone_from(&present);
                    report(present);
                }
            }
        };
        let thread = thread::Builder::new().name("local pads".into()).spawn(watch);
        Ok(Self { stop: Some(stop), thread: Some(thread.map_err(Error::Watch)?) })
    }
}

impl Drop for LocalPadWatcher {
    fn drop(&mut self) {
        self.stop = None;
        if self.thread.take().is_some_and(|thread| thread.join().is_err()) {
            tracing::error!("the thread that watches local pads panicked");
        }
    }
}
