//! Real keyboards, media keys, mice, touchpads and pens, through evdev. The engine's
//! [`grab`](padlink_link::grab) module decides when they are grabbed.

mod decoder;
mod device;
mod pen;
mod probe;
mod reader;
mod surface;
mod touchpad;

use std::collections::BTreeSet;
use std::sync::Arc;

use padlink_link::ports::DeviceHub;

use crate::worker::Worker;
use crate::{DeviceFilter, Error};
use reader::{InUse, Reader};

/// Keeps a [`DeviceHub`] up to date with chosen keyboards, media keys, mice, touchpads and pen
/// tablets, from a thread of its own.
///
/// What is typed goes to this computer or to the hub, never to both. It goes to the hub only
/// while [`KeyboardsAndMice::set_in_use`] says so, and either of the
/// [`ESCAPE_CHORDS`](crate::ESCAPE_CHORDS) switches it over.
pub struct KeyboardsAndMice {
    worker: Worker<InUse>,
}

impl KeyboardsAndMice {
    /// Plugs the devices that `wanted` accepts, now and as they come. No other is opened.
    pub fn start(hub: Arc<dyn DeviceHub>, wanted: DeviceFilter) -> Result<Self, Error> {
        let mut reader = Reader::new(hub, wanted).map_err(Error::Watch)?;
        let worker = Worker::start("keyboards and mice", move |in_use, inbox| {
            reader.run(&in_use, inbox);
        });
        let worker = worker.map_err(Error::Watch)?;
        worker.order(InUse::Only(BTreeSet::new()));
        Ok(Self { worker })
    }

    /// Says whether another computer is there to type on.
    pub fn set_in_use(&self, in_use: bool) {
        self.worker.order(if in_use { InUse::All } else { InUse::Only(BTreeSet::new()) });
    }

    /// As [`KeyboardsAndMice::set_in_use`], for the devices with these ids and no others.
    pub fn set_ids_in_use(&self, ids: BTreeSet<String>) {
        self.worker.order(InUse::Only(ids));
    }
}
