//! Real gamepads, through SDL.

mod effects;
mod identity;
#[cfg_attr(target_os = "linux", path = "linux/mod.rs")]
#[cfg_attr(not(target_os = "linux"), path = "portable.rs")]
mod os;
mod pad;
mod reader;
mod report;
mod sdl;
mod sony;

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use padlink_link::ports::DeviceHub;

use crate::Error;
use os::Wakeup;
use reader::Reader;

/// How long a drop waits for a pad that does not answer.
const STOP_LIMIT: Duration = Duration::from_secs(1);

/// Keeps a [`DeviceHub`] up to date with this computer's gamepads, from a thread of its own.
///
/// Pads that any padlink made are left out. A process can have one `Gamepads` at a time. Dropping
/// it stops the motors and unplugs the pads, and waits up to a second for that.
pub struct Gamepads {
    control: Arc<Control>,
    /// Gives the outcome of the start, and disconnects when the thread is done.
    progress: parking_lot::Mutex<mpsc::Receiver<Result<(), Error>>>,
    thread: Option<JoinHandle<()>>,
}

/// How other threads get the reader's attention.
struct Control {
    stopping: AtomicBool,
    wakeup: Wakeup,
}

impl Gamepads {
    /// Starts the thread, and returns once it has plugged the pads that are already present.
    pub fn start(hub: Arc<dyn DeviceHub>) -> Result<Self, Error> {
        let wakeup = Wakeup::new().map_err(Error::Watch)?;
        let control = Arc::new(Control { stopping: AtomicBool::new(false), wakeup });
        let (started, progress) = mpsc::channel();
        let read = {
            let control = Arc::clone(&control);
            // The sends cannot fail: `start` keeps the receiver until it has an outcome.
            move || match Reader::start(hub, control) {
                Ok(reader) => {
                    let _ = started.send(Ok(()));
                    if let Err(error) = reader.run() {
                        tracing::error!("{error}");
                    }
                }
                Err(error) => drop(started.send(Err(error))),
            }
        };
        let thread = thread::Builder::new().name("gamepads".into()).spawn(read);
        let thread = thread.map_err(Error::Watch)?;
        progress.recv().map_err(|_| Error::Sdl("the thread that reads them panicked".into()))??;
        Ok(Self { control, progress: progress.into(), thread: Some(thread) })
    }
}

impl Drop for Gamepads {
    fn drop(&mut self) {
        self.control.stopping.store(true, Ordering::Release);
        self.control.wakeup.ring();
        if let Err(mpsc::RecvTimeoutError::Timeout) =
            self.progress.get_mut().recv_timeout(STOP_LIMIT)
        {
            tracing::warn!("a gamepad is not answering, so its motors may not have stopped");
        } else if self.thread.take().is_some_and(|thread| thread.join().is_err()) {
            tracing::error!("the thread that reads gamepads panicked");
        }
    }
}
