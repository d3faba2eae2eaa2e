//! Real gamepads, joysticks and wheels: through SDL, or on Linux straight from the kernel.

mod candidate;
mod class;
mod deck;
#[cfg(not(target_os = "linux"))]
mod driverless;
mod hid;
mod joy_cons;
mod list;
mod options;
#[cfg_attr(target_os = "linux", path = "linux/mod.rs")]
#[cfg_attr(not(target_os = "linux"), path = "portable.rs")]
mod os;
mod output;
mod pad;
mod reader;
mod report;
mod sdl;
mod source;
mod traffic;
mod writer_thread;

use std::collections::BTreeSet;
use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use padlink_link::ports::DeviceHub;
use padlink_link::wire::device_list::DeviceInfo;

pub use class::Class;
pub use options::{Claims, ClassChoice, DeviceFilter, Exclusivity, GamepadOptions};

use crate::Error;
use crate::wakeup::Wakeup;
#[cfg(not(target_os = "linux"))]
use driverless::{Driver, SysfsControls};
#[cfg(target_os = "linux")]
use os::{Driver, SysfsControls};
use reader::Reader;

/// How long a drop waits for a pad that does not answer.
const STOP_LIMIT: Duration = Duration::from_secs(1);

/// Keeps a [`DeviceHub`] up to date with this computer's gamepads, joysticks and wheels, from
/// threads of its own.
///
/// Pads that any padlink made are left out. A process can have one `Gamepads` at a time. Dropping
/// it stops the motors and unplugs the pads, and waits up to a second for that.
pub struct Gamepads {
    signals: Arc<ReaderSignals>,
    claims: Claims,
    /// Gives the outcome of the start, and disconnects when the thread is done.
    progress: padlink_core::sync::Mutex<mpsc::Receiver<Result<(), Error>>>,
    thread: Option<JoinHandle<()>>,
}

/// How other threads get the reader's attention.
struct ReaderSignals {
    stopping: AtomicBool,
    /// The ids of the devices that are not to be exclusive just now.
    taken_back: padlink_core::sync::Mutex<BTreeSet<String>>,
    is_taken_back_new: AtomicBool,
    wakeup: Arc<Wakeup>,
}

impl ReaderSignals {
    fn new() -> io::Result<Self> {
        Ok(Self {
            stopping: AtomicBool::new(false),
            taken_back: BTreeSet::new().into(),
            is_taken_back_new: AtomicBool::new(false),
            wakeup: Arc::new(Wakeup::new()?),
        })
    }
}

/// What the reader and each of its pads share.
#[derive(Clone)]
struct Context {
    hub: Arc<dyn DeviceHub>,
    options: GamepadOptions,
    signals: Arc<ReaderSignals>,
    claims: Claims,
}

impl Gamepads {
    /// The devices that are present, with no light, motor or mode changed on any. It fails while
    /// the process has a `Gamepads`.
    ///
    /// Pads whose own protocol SDL speaks, such as Sony's and Nintendo's, would have their lights
    /// set by being opened. They are given in outline, as for a [`DeviceFilter`].
    pub fn list() -> Result<Vec<DeviceInfo>, Error> {
        list::list()
    }

    /// Starts the thread, and returns once it has plugged the pads that are already present.
    pub fn start(hub: Arc<dyn DeviceHub>) -> Result<Self, Error> {
        Self::start_with(hub, GamepadOptions::default())
    }

    /// As [`Gamepads::start`], with options.
    pub fn start_with(hub: Arc<dyn DeviceHub>, options: GamepadOptions) -> Result<Self, Error> {
        let signals = Arc::new(ReaderSignals::new().map_err(Error::Watch)?);
        let claims = Claims::default();
        let (started, progress) = mpsc::channel();
        let read = {
            let context =
                Context { hub, options, signals: Arc::clone(&signals), claims: claims.clone() };
            // The sends cannot fail: `start` keeps the receiver until it has an outcome.
            move || match Reader::start(context) {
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
        Ok(Self { signals, claims, progress: progress.into(), thread: Some(thread) })
    }

    /// Lets this computer's programs read the devices with these ids, and only these, in spite of
    /// [`GamepadOptions::exclusive`].
    pub fn set_taken_back(&self, ids: &BTreeSet<String>) {
        let mut taken_back = self.signals.taken_back.lock();
        if *taken_back != *ids {
            taken_back.clone_from(ids);
            self.signals.is_taken_back_new.store(true, Ordering::Release);
            self.signals.wakeup.wake();
        }
    }

    /// Tells, from any thread, whether [`GamepadOptions::exclusive`] worked for each device.
    pub fn claims(&self) -> Claims {
        self.claims.clone()
    }
}

impl Drop for Gamepads {
    fn drop(&mut self) {
        self.signals.stopping.store(true, Ordering::Release);
        self.signals.wakeup.wake();
        let deadline = Instant::now() + STOP_LIMIT;
        let progress = self.progress.get_mut().recv_timeout(STOP_LIMIT);
        let is_reader_stuck = matches!(progress, Err(mpsc::RecvTimeoutError::Timeout));
        if is_reader_stuck || !writer_thread::wait_for_all(deadline) {
            tracing::warn!("a gamepad is not answering, so its motors may not have stopped");
        } else if self.thread.take().is_some_and(|thread| thread.join().is_err()) {
            tracing::error!("the thread that reads gamepads panicked");
        }
    }
}
