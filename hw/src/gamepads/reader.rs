//! The thread that owns SDL: sleep until something happens, pump, and pass on what changed.

use std::collections::BTreeMap;
use std::sync::atomic::Ordering;

use padlink_link::ports::PlugError;
use padlink_link::wire::device_list::DeviceInfo;
use sdl3_sys::joystick::SDL_JoystickID;

use super::Context;
use super::candidate::{Candidate, Way};
use super::os::Waiter;
use super::pad::Pad;
use super::sdl::{Event, Sdl};
use crate::Error;
use crate::identity::Identities;

pub(super) struct Reader {
    context: Context,
    identities: Identities,
    /// The ids of devices that are present but not shared, which their twins must not take.
    declined: BTreeMap<SDL_JoystickID, String>,
    /// The devices that have been opened a second time for their sensors.
    reopened: Vec<SDL_JoystickID>,
    waiter: Waiter,
    pads: Vec<Pad>,
    sdl: Sdl,
}

impl Reader {
    /// Starts SDL, and plugs the pads that are present.
    pub(super) fn start(context: Context) -> Result<Self, Error> {
        // Watch first, so that no pad arrives between SDL's scan and the watch.
        let waiter = Waiter::new().map_err(Error::Watch)?;
        let sdl = Sdl::start()?;
        let (identities, declined, reopened, pads) = Default::default();
        let mut reader = Self { context, identities, declined, reopened, waiter, pads, sdl };
        reader.pump();
        Ok(reader)
    }

    pub(super) fn run(mut self) -> Result<(), Error> {
        while !self.context.control.stopping.load(Ordering::Acquire) {
            let nodes = self.pads.iter().map(Pad::node);
            self.waiter.wait(&self.context.control.wakeup, nodes).map_err(Error::Watch)?;
            if self.waiter.sdl_needs_restart() {
                let context = self.context.clone();
                drop(self);
                self = Self::start(context)?;
            }
            self.pump();
        }
        Ok(())
    }

    fn pump(&mut self) {
        let mut arrivals = self.close_pads_with_new_sensors();
        self.read_input(&mut arrivals);
        // A new pad may have sent reports before it had a doorbell, so read again after one.
        while !arrivals.is_empty() {
            for candidate in Candidate::all(&self.sdl, &std::mem::take(&mut arrivals)) {
                self.plug(candidate);
            }
            self.read_input(&mut arrivals);
        }
        self.pads.iter_mut().for_each(Pad::play_effects);
    }

    /// This comes before SDL's update, so that SDL knows every node that it saw.
    fn close_pads_with_new_sensors(&mut self) -> Vec<SDL_JoystickID> {
        let is_due =
            |pad: &mut Pad| pad.notice_new_nodes() && !self.reopened.contains(&pad.sdl_id());
        let closed: Vec<_> = self.pads.extract_if(.., is_due).map(|pad| pad.sdl_id()).collect();
        self.reopened.extend(&closed);
        closed
    }

    fn read_input(&mut self, arrivals: &mut Vec<SDL_JoystickID>) {
        self.sdl.update();
        while let Some((id, event)) = self.sdl.next_event() {
            match event {
                Event::Added => arrivals.push(id),
                Event::Removed => {
                    arrivals.retain(|&arrival| arrival != id);
                    self.pads.retain(|pad| pad.sdl_id() != id);
                    self.reopened.retain(|&reopened| reopened != id);
                    self.declined.remove(&id);
                }
                Event::Changed { timestamp_ns, change } => {
                    if let Some(pad) = self.pads.iter_mut().find(|pad| pad.sdl_id() == id) {
                        pad.change(timestamp_ns, change);
                    }
                }
            }
        }
        self.pads.iter_mut().for_each(Pad::end_of_pump);
    }

    fn plug(&mut self, mut candidate: Candidate) {
        let way = Way(&candidate.node, &candidate.info);
        if self.pads.iter().any(|pad| pad.way().displaces(way)) {
            return;
        }
        // The better way to a pad takes over its id.
        self.pads.retain(|pad| !candidate.node.supersedes(pad.node()));
        if !self.passes_filter(&mut candidate) {
            return;
        }
        let Some(joystick) = candidate.open(&self.sdl) else { return };
        candidate.info.id = self.assign_id(&candidate.info, candidate.node.port());

        let (sdl_id, info) = (candidate.sdl_id, candidate.info.clone());
        match Pad::plug(candidate, joystick, &self.context) {
            Ok(new) => {
                self.pads.retain(|pad| !new.way().displaces(pad.way()));
                self.pads.push(new);
            }
            Err(PlugError::NotSelected) => _ = self.declined.insert(sdl_id, info.id),
            Err(error) => tracing::warn!("{:?} is not shared: {error}", info.name),
        }
    }

    fn passes_filter(&mut self, candidate: &mut Candidate) -> bool {
        let Some(filter) = self.context.options.filter.clone() else { return true };
        if candidate.knows_its_serial() {
            candidate.info.id = self.assign_id(&candidate.info, candidate.node.port());
        }
        filter(&candidate.info)
    }

    fn assign_id(&mut self, model: &DeviceInfo, port: &str) -> String {
        let taken =
            || self.pads.iter().map(Pad::id).chain(self.declined.values().map(String::as_str));
        self.identities.assign(model, port, |id| taken().any(|taken| taken == id))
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
