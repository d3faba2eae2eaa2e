//! The thread that owns SDL: sleep until something happens, pump, and pass on what changed.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use padlink_link::ports::{DeviceHub, PlugError};
use sdl3_sys::joystick::SDL_JoystickID;

use super::Control;
use super::identity::Identities;
use super::os::Waiter;
use super::pad::{Candidate, Pad};
use super::sdl::{Event, Sdl};
use crate::Error;

pub(super) struct Reader {
    hub: Arc<dyn DeviceHub>,
    control: Arc<Control>,
    identities: Identities,
    waiter: Waiter,
    pads: Vec<Pad>,
    sdl: Sdl,
}

impl Reader {
    /// Starts SDL, and plugs the pads that are present.
    pub(super) fn start(hub: Arc<dyn DeviceHub>, control: Arc<Control>) -> Result<Self, Error> {
        // Watch first, so that no pad arrives between SDL's scan and the watch.
        let waiter = Waiter::new().map_err(Error::Watch)?;
        let sdl = Sdl::start()?;
        let identities = Identities::default();
        let mut reader = Self { hub, control, identities, waiter, pads: Vec::new(), sdl };
        reader.pump();
        Ok(reader)
    }

    pub(super) fn run(mut self) -> Result<(), Error> {
        while !self.control.stopping.load(Ordering::Acquire) {
            let nodes = self.pads.iter().map(Pad::node);
            self.waiter.wait(&self.control.wakeup, nodes).map_err(Error::Watch)?;
            if self.waiter.sdl_needs_restart() {
                let (hub, control) = (Arc::clone(&self.hub), Arc::clone(&self.control));
                drop(self);
                self = Self::start(hub, control)?;
            }
            self.pump();
        }
        Ok(())
    }

    fn pump(&mut self) {
        // A new pad may have sent reports before it had a doorbell, so read again after one.
        while self.read_input() {}
        self.pads.iter_mut().for_each(Pad::play_effects);
    }

    /// Returns whether any pad arrived.
    fn read_input(&mut self) -> bool {
        let mut arrivals = Vec::new();
        self.sdl.update();
        while let Some((id, event)) = self.sdl.next_event() {
            match event {
                Event::Added => arrivals.push(id),
                Event::Removed => {
                    arrivals.retain(|&arrival| arrival != id);
                    self.pads.retain(|pad| pad.sdl_id() != id);
                }
                Event::Changed { timestamp_ns, change } => {
                    if let Some(pad) = self.pads.iter_mut().find(|pad| pad.sdl_id() == id) {
                        pad.change(timestamp_ns, change);
                    }
                }
            }
        }
        self.pads.iter_mut().for_each(Pad::end_of_pump);

        let mut candidates: Vec<_> = arrivals.iter().filter_map(|&id| self.open(id)).collect();
        // In order of port, identical pads get the same ids after a restart.
        candidates.sort_by(|a, b| a.node().port().cmp(b.node().port()));
        candidates.into_iter().for_each(|candidate| self.plug(candidate));
        !arrivals.is_empty()
    }

    fn open(&self, id: SDL_JoystickID) -> Option<Candidate> {
        Candidate::open(&self.sdl, id).unwrap_or_else(|error| {
            tracing::warn!("cannot open a gamepad: {error}");
            None
        })
    }

    fn plug(&mut self, candidate: Candidate) {
        // SDL offers a pad twice if it could open the lesser of its two nodes first.
        if self.pads.iter().any(|pad| pad.node().supersedes(candidate.node())) {
            return;
        }
        self.pads.retain(|pad| !candidate.node().supersedes(pad.node()));

        let in_use = |id: &str| self.pads.iter().any(|pad| pad.id() == id);
        let id = self.identities.assign(&candidate.model(), candidate.node().port(), in_use);
        let name = candidate.name();
        match candidate.plug(id, &self.hub, &self.control) {
            Ok(pad) => self.pads.push(pad),
            Err(PlugError::NotSelected) => {}
            Err(error) => tracing::warn!("{name:?} is not shared: {error}"),
        }
    }
}

impl Drop for Reader {
    fn drop(&mut self) {
        // Closing a pad that does not answer blocks, so every stop goes out before any close.
        for pad in &mut self.pads {
            pad.play_effects();
            pad.stop_motors();
        }
    }
}
