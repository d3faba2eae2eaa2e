//! Real keyboards and mice, through evdev.

mod lent;
mod reader;
mod survey;
mod typing;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, JoinHandle};

use padlink_link::ports::DeviceHub;

pub use typing::ESCAPE_CHORDS;

use crate::wakeup::Wakeup;
use crate::{DeviceFilter, Error};
use reader::Reader;

/// Keeps a [`DeviceHub`] up to date with chosen keyboards and mice, from a thread of its own.
///
/// What is typed goes to this computer or to the hub, never to both. It goes to the hub only
/// while [`Desk::set_in_use`] says so, and either of the [`ESCAPE_CHORDS`] switches it over.
pub struct Desk {
    control: Arc<Control>,
    thread: Option<JoinHandle<()>>,
}

struct Control {
    in_use: AtomicBool,
    stopping: AtomicBool,
    wakeup: Wakeup,
}

impl Desk {
    /// Plugs the devices that `wanted` accepts, now and as they come. No other is opened.
    pub fn start(hub: Arc<dyn DeviceHub>, wanted: DeviceFilter) -> Result<Self, Error> {
        let wakeup = Wakeup::new().map_err(Error::Watch)?;
        let control = Arc::new(Control { in_use: false.into(), stopping: false.into(), wakeup });
        let reader = Reader::new(hub, wanted).map_err(Error::Watch)?;
        let thread = thread::Builder::new().name("desk".into()).spawn({
            let control = control.clone();
            move || reader.run(&control)
        });
        Ok(Self { control, thread: Some(thread.map_err(Error::Watch)?) })
    }

    /// Says whether another computer is there to type on.
    pub fn set_in_use(&self, in_use: bool) {
        self.control.in_use.store(in_use, Ordering::Release);
        self.control.wakeup.ring();
    }
}

impl Drop for Desk {
    fn drop(&mut self) {
        self.control.stopping.store(true, Ordering::Release);
        self.control.wakeup.ring();
        if self.thread.take().is_some_and(|thread| thread.join().is_err()) {
            tracing::error!("the thread that reads keyboards and mice panicked");
        }
    }
}
