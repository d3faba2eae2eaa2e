//! The loop that finds keyboards, mice and the like, reads them, and carries out the grab policy.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use padlink_link::grab::{GrabAction, GrabId, GrabPolicy};
use padlink_link::ports::{DeviceHub, NoActuator};
use padlink_link::wire::device_list::DeviceInfo;
use padlink_link::wire::input::InputState;
use rustix::event::{PollFd, PollFlags};
use rustix::fs::inotify::{self, CreateFlags, WatchFlags};
use smallvec::SmallVec;

use super::device::GrabbedDevice;
use super::probe::{Probed, probe};
use crate::DeviceFilter;
use crate::identity::Identities;
use crate::permissions::JOIN_INPUT_GROUP;
use crate::sysfs::{children, is_evdev_node};
use crate::wakeup::{Wakeup, wait_for_any};
use crate::worker::Inbox;

const NODES: &str = "/dev/input";

/// Which devices another computer uses.
pub(super) enum InUse {
    All,
    /// Those with these ids.
    Only(BTreeSet<String>),
}

impl InUse {
    /// A grab takes the whole node, so one function that is used is enough.
    fn includes(&self, device: &GrabbedDevice) -> bool {
        match self {
            Self::All => true,
            Self::Only(ids) => device.functions.iter().any(|function| ids.contains(&function.id)),
        }
    }
}

/// Dropping it unplugs every device, and the kernel ends the grabs.
pub(super) struct Reader {
    hub: Arc<dyn DeviceHub>,
    wanted: DeviceFilter,
    /// Readable when a node has appeared, or its permissions have changed.
    hotplug: OwnedFd,
    identities: Identities,
    policy: GrabPolicy,
    devices: BTreeMap<GrabId, GrabbedDevice>,
    /// Wanted nodes that would not open, and have been reported.
    denied: BTreeSet<PathBuf>,
}

impl Reader {
    pub(super) fn new(hub: Arc<dyn DeviceHub>, wanted: DeviceFilter) -> io::Result<Self> {
        let hotplug = inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK)?;
        // /dev/input does not exist until there is an input device.
        inotify::add_watch(&hotplug, "/dev", WatchFlags::CREATE)?;
        let mut reader = Self {
            hub,
            wanted,
            hotplug,
            identities: Identities::default(),
            policy: GrabPolicy::default(),
            devices: BTreeMap::new(),
            denied: BTreeSet::new(),
        };
        reader.scan();
        Ok(reader)
    }

    /// Runs until there is a new order.
    pub(super) fn run(&mut self, in_use: &InUse, inbox: &Inbox<InUse>) {
        self.policy.set_has_consumers(!matches!(in_use, InUse::Only(ids) if ids.is_empty()));
        self.mark_unused(in_use);
        while !inbox.is_superseded() {
            self.apply_policy();
            let nodes_changed = self.wait(inbox.wakeup());
            self.read();
            if nodes_changed {
                while rustix::io::read(&self.hotplug, &mut [0; 4096]).is_ok() {}
                self.scan();
                self.mark_unused(in_use);
            }
        }
    }

    fn mark_unused(&mut self, in_use: &InUse) {
        for (&id, device) in &self.devices {
            self.policy.set_unused(id, !in_use.includes(device));
        }
    }

    /// Sleeps until something happens, and returns whether the nodes have changed.
    fn wait(&self, wakeup: &Wakeup) -> bool {
        let fds = [wakeup.as_fd(), self.hotplug.as_fd()].into_iter();
        let fds = fds.chain(self.devices.values().map(AsFd::as_fd));
        let mut fds: SmallVec<[_; 8]> =
            fds.map(|fd| PollFd::from_borrowed_fd(fd, PollFlags::IN)).collect();
        // A failed wait is only a spurious wake-up.
        let _ = wait_for_any(&mut fds, None);
        let [is_woken, nodes_changed] = [0, 1].map(|index| !fds[index].revents().is_empty());
        if is_woken {
            wakeup.clear();
        }
        nodes_changed
    }

    fn apply_policy(&mut self) {
        while let Some(action) = self.policy.poll_action(|id| self.devices[&id].is_key_down()) {
            let (GrabAction::Grab(id) | GrabAction::Release(id) | GrabAction::SendNeutral(id)) =
                action;
            let device = self.devices.get_mut(&id).expect("the policy has the same devices");
            match action {
                GrabAction::Grab(_) => {
                    if !device.grab() {
                        self.policy.handle_grab_failed(id);
                    }
                }
                GrabAction::Release(_) => device.release(),
                GrabAction::SendNeutral(_) => {
                    for function in &device.functions {
                        self.hub.input(function.key, &InputState::default());
                    }
                }
            }
        }
    }

    fn read(&mut self) {
        self.devices.retain(|&id, device| {
            let outcome = device.read(|key, kind, state| {
                if self.policy.handle_report(id, kind, state) {
                    self.hub.input(key, state);
                }
            });
            if outcome.is_err() {
                self.policy.remove_device(id);
                unplug(&*self.hub, device);
            }
            outcome.is_ok()
        });
    }

    fn scan(&mut self) {
        // udev sets a node's permissions some time after the kernel has made it.
        let _ = inotify::add_watch(&self.hotplug, NODES, WatchFlags::CREATE | WatchFlags::ATTRIB);
        let nodes: BTreeSet<_> = children(NODES.as_ref()).filter(|it| is_evdev_node(it)).collect();
        self.denied.retain(|node| nodes.contains(node));
        for node in nodes {
            if self.devices.values().all(|device| device.node != node) {
                self.plug_if_wanted(&node);
            }
        }
    }

    fn plug_if_wanted(&mut self, node: &Path) {
        let Probed { port, mut functions } = probe(node);
        for (_, info) in &mut functions {
            info.id = self.assign_id(info, &port);
        }
        // A grab takes the whole node, so wanting one function shares all.
        if !functions.iter().any(|(_, info)| (self.wanted)(info)) {
            return;
        }
        let mut device = match GrabbedDevice::open(node) {
            Ok(device) => device,
            Err(error) => return self.warn_if_denied(node, &functions[0].1, &error),
        };
        for (kind, info) in functions {
            let id = info.id.clone();
            match self.hub.plug(info, Box::new(NoActuator)) {
                Ok(key) => device.add_function(kind, id, key),
                Err(error) => tracing::warn!("{} is not shared: {error}", node.display()),
            }
        }
        if !device.functions.is_empty() {
            self.devices.insert(self.policy.add_device(), device);
        }
    }

    fn assign_id(&mut self, info: &DeviceInfo, port: &str) -> String {
        // One receiver's keyboard and mouse differ in nothing but their type.
        let mut model = info.clone();
        model.serial = format!("{}/{}", info.serial, info.device_type);
        let functions = || self.devices.values().flat_map(|device| &device.functions);
        self.identities.assign(&model, port, |id| functions().any(|function| function.id == id))
    }

    fn warn_if_denied(&mut self, node: &Path, info: &DeviceInfo, error: &io::Error) {
        if error.kind() == io::ErrorKind::PermissionDenied && self.denied.insert(node.to_owned()) {
            tracing::warn!(
                "{:?} is not shared, as this user may not read {}. Run `{JOIN_INPUT_GROUP}` and \
                 log in again. That lets all of this user's programs read every keyboard.",
                info.name,
                node.display()
            );
        }
    }
}

impl Drop for Reader {
    fn drop(&mut self) {
        for device in self.devices.values() {
            unplug(&*self.hub, device);
        }
    }
}

fn unplug(hub: &dyn DeviceHub, device: &GrabbedDevice) {
    for function in &device.functions {
        hub.unplug(function.key);
    }
}
