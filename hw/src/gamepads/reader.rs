//! The thread that finds every device, and reads those that need SDL: sleep until something
//! happens, and pass on what changed.

use std::collections::BTreeMap;
use std::sync::atomic::Ordering;

use padlink_link::ports::PlugError;
use padlink_link::wire::device_list::DeviceInfo;
use sdl3_sys::joystick::SDL_JoystickID;

use super::Context;
use super::candidate::{Candidate, Handle};
use super::os::{Scanner, Waiter};
use super::pad::Pad;
use super::sdl::{Event, Sdl};
use crate::Error;
use crate::identity::Identities;
use crate::priority::{self, Urgency};

pub(super) struct Reader {
    context: Context,
    identities: Identities,
    /// The devices that are present but not shared.
    declined: BTreeMap<Handle, Declined>,
    /// The devices that have been opened a second time for their sensors.
    reopened: Vec<Handle>,
    scanner: Scanner,
    waiter: Waiter,
    pads: Vec<Pad>,
    sdl: Sdl,
}

/// The id and paths of a device that is not shared. An identical device must not be given them.
struct Declined {
    id: String,
    paths: Vec<String>,
}

/// What SDL has said of devices coming and going.
#[derive(Default)]
struct Hotplug {
    arrivals: Vec<SDL_JoystickID>,
    needs_rescan: bool,
}

impl Reader {
    /// Starts SDL, and plugs the devices that are present.
    pub(super) fn start(context: Context) -> Result<Self, Error> {
        // Watch first, so that no device arrives between the scan and the watch.
        let waiter = Waiter::new().map_err(Error::Watch)?;
        let sdl = Sdl::start()?;
        let mut reader = Self {
            context,
            identities: Identities::default(),
            declined: BTreeMap::new(),
            reopened: Vec::new(),
            scanner: Scanner::default(),
            waiter,
            pads: Vec::new(),
            sdl,
        };
        reader.pump(true);
        Ok(reader)
    }

    pub(super) fn run(mut self) -> Result<(), Error> {
        while !self.context.signals.stopping.load(Ordering::Acquire) {
            let nodes = self.pads.iter().map(Pad::node);
            let is_waiting = self.scanner.is_waiting();
            let woken = self.waiter.wait(&self.context.signals.wakeup, nodes, is_waiting);
            let nodes_changed = woken.map_err(Error::Watch)?;
            if self.waiter.sdl_needs_restart() {
                let context = self.context.clone();
                drop(self);
                self = Self::start(context)?;
            }
            self.pump(nodes_changed);
            if self.context.signals.is_taken_back_new.swap(false, Ordering::Acquire) {
                self.pads.iter_mut().for_each(Pad::claim);
            }
            if self.pads.iter().any(|pad| matches!(pad.handle(), Handle::Sdl(_))) {
                priority::raise_this_thread(Urgency::Input);
            }
        }
        Ok(())
    }

    fn pump(&mut self, nodes_changed: bool) {
        let mut hotplug = self.read_input();
        hotplug.needs_rescan |= nodes_changed || self.scanner.is_due();
        // A new device may have sent reports before we polled its node, so read again after a scan.
        while hotplug.needs_rescan {
            self.plug_new(&hotplug.arrivals);
            hotplug = self.read_input();
        }
        self.pads.iter_mut().for_each(Pad::play_effects);
    }

    fn read_input(&mut self) -> Hotplug {
        let has_gone = |pad: &mut Pad| !matches!(pad.handle(), Handle::Sdl(_)) && !pad.poll();
        self.pads.extract_if(.., has_gone).for_each(|pad| self.scanner.forget(pad.handle()));

        let mut hotplug = Hotplug::default();
        self.sdl.update();
        while let Some((id, event)) = self.sdl.next_event() {
            let handle = Handle::Sdl(id.0);
            hotplug.needs_rescan |= matches!(event, Event::Added | Event::Removed);
            match event {
                Event::Added => hotplug.arrivals.push(id),
                Event::Removed => {
                    hotplug.arrivals.retain(|&arrival| arrival != id);
                    self.pads.retain(|pad| pad.handle() != handle);
                    self.declined.remove(&handle);
                }
                Event::Changed { timestamp_ns, change } => {
                    if let Some(pad) = self.pads.iter_mut().find(|pad| pad.handle() == handle) {
                        pad.handle_change(timestamp_ns, change);
                    }
                }
            }
        }
        self.pads.retain_mut(|pad| !matches!(pad.handle(), Handle::Sdl(_)) || pad.poll());
        hotplug
    }

    /// SDL's devices come first, because SDL's backend is preferred where the scan finds the same
    /// one.
    fn plug_new(&mut self, arrivals: &[SDL_JoystickID]) {
        self.close_pads_with_new_sensors();
        let declined = self.declined.values().flat_map(|declined| &declined.paths);
        let taken = self.pads.iter().flat_map(Pad::paths).chain(declined).cloned().collect();
        for candidate in Candidate::all_of_sdl(&self.sdl, arrivals, &self.context.options, taken) {
            self.plug(candidate);
        }
        let found = self.scanner.scan(&self.sdl, &self.context.options);
        self.declined.retain(|&handle, _| !self.scanner.has_lost(handle));
        self.reopened.retain(|&handle| !self.scanner.has_lost(handle));
        found.into_iter().for_each(|candidate| self.plug(candidate));
    }

    /// Sensors are found only as a pad is opened, so this closes it. The next scan opens it again.
    fn close_pads_with_new_sensors(&mut self) {
        let is_due =
            |pad: &mut Pad| pad.check_new_nodes() && !self.reopened.contains(&pad.handle());
        let closed: Vec<_> = self.pads.extract_if(.., is_due).map(|pad| pad.handle()).collect();
        closed.iter().for_each(|&handle| self.scanner.forget(handle));
        self.reopened.extend(closed);
    }

    fn plug(&mut self, mut candidate: Candidate) {
        if self.pads.iter().any(|pad| pad.view().displaces(candidate.view())) {
            return;
        }
        // A pad that is open through a lesser backend is closed, and its id passes to this one.
        self.pads.retain(|pad| !candidate.view().supersedes(pad.view()));
        let handle = candidate.handle;
        let paths = candidate.paths.clone();
        if !self.passes_filter(&mut candidate) {
            self.declined.insert(handle, Declined { id: candidate.info.id, paths });
            return;
        }
        let Some(opened) = candidate.open(&self.sdl) else { return };
        candidate.info.id = self.assign_id(&candidate.info, candidate.node.port());

        let id = candidate.info.id.clone();
        let name = candidate.info.name.clone();
        match Pad::plug(candidate, opened, &self.context) {
            Ok(new) => {
                self.pads.retain(|pad| !new.view().displaces(pad.view()));
                self.pads.push(new);
            }
            Err(PlugError::NotSelected) => _ = self.declined.insert(handle, Declined { id, paths }),
            Err(error) => tracing::warn!("{name:?} is not shared: {error}"),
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
        let declined = || self.declined.values().map(|declined| declined.id.as_str());
        let taken = || self.pads.iter().map(Pad::id).chain(declined());
        self.identities.assign(model, port, |id| taken().any(|taken| taken == id))
    }
}

impl Drop for Reader {
    fn drop(&mut self) {
        // Closing a pad that does not answer blocks, so every stop goes out before any close. SDL
        // may wait for a pad as it stops it, so its pads come last.
        self.pads.sort_by_key(|pad| matches!(pad.handle(), Handle::Sdl(_)));
        self.pads.iter_mut().for_each(Pad::stop_motors);
    }
}
