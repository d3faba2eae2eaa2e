//! The loop that follows keyboards and mice as they come, type and go.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::Ordering;

use padlink_link::ports::{Actuator, DeviceHub};
use padlink_link::wire::device_list::DeviceInfo;
use padlink_link::wire::output::Effect;
use rustix::event::{PollFd, PollFlags};
use rustix::fs::inotify::{self, CreateFlags, WatchFlags};
use smallvec::SmallVec;

use super::Control;
use super::lent::{Lent, Part};
use super::survey::{Found, survey};
use super::typing::Typing;
use crate::DeviceFilter;
use crate::identity::Identities;
use crate::permissions::JOIN_INPUT_GROUP;
use crate::sysfs::{children, is_evdev_node};
use crate::wakeup::wait_for_any;

const NODES: &str = "/dev/input";

pub(super) struct Reader {
    hub: Arc<dyn DeviceHub>,
    wanted: DeviceFilter,
    changes: OwnedFd,
    identities: Identities,
    open: BTreeMap<PathBuf, Lent>,
    /// Wanted nodes that would not open, and have been reported.
    refused: BTreeSet<PathBuf>,
    /// An escape chord has brought the devices back.
    escaped: bool,
}

impl Reader {
    pub(super) fn new(hub: Arc<dyn DeviceHub>, wanted: DeviceFilter) -> io::Result<Self> {
        let changes = inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK)?;
        // The folder of nodes comes with the first device.
        inotify::add_watch(&changes, "/dev", WatchFlags::CREATE)?;
        let (identities, open, refused) = Default::default();
        let mut reader = Self { hub, wanted, changes, identities, open, refused, escaped: false };
        reader.scan();
        Ok(reader)
    }

    pub(super) fn run(mut self, control: &Control) {
        while !control.stopping.load(Ordering::Acquire) {
            self.place(control.in_use.load(Ordering::Acquire));
            let fds = [control.wakeup.as_fd(), self.changes.as_fd()].into_iter();
            let fds = fds.chain(self.open.values().map(AsFd::as_fd));
            let mut fds: SmallVec<[_; 8]> =
                fds.map(|fd| PollFd::from_borrowed_fd(fd, PollFlags::IN)).collect();
            // A failed wait is only a spurious wake-up.
            let _ = wait_for_any(&mut fds, None);
            let [rung, changed] = [0, 1].map(|index| !fds[index].revents().is_empty());
            drop(fds);
            self.read();
            if rung {
                control.wakeup.clear();
            }
            if changed {
                while rustix::io::read(&self.changes, &mut [0; 4096]).is_ok() {}
                self.scan();
            }
        }
        self.open.values().for_each(|lent| unplug(&*self.hub, lent));
    }

    fn place(&mut self, in_use: bool) {
        if in_use && !self.escaped {
            return self.open.values_mut().for_each(Lent::send_away);
        }
        // All come back before the hub is called, whatever that may wait for.
        let returned = self.open.values_mut().filter_map(|it| it.bring_home().then_some(&*it));
        for lent in returned.collect::<Vec<_>>() {
            lent.release_keys(&*self.hub);
        }
    }

    fn read(&mut self) {
        self.open.retain(|_, lent| {
            let read = lent.read(&*self.hub).inspect_err(|_| unplug(&*self.hub, lent));
            read.map(|chord| self.escaped ^= chord).is_ok()
        });
    }

    fn scan(&mut self) {
        // udev sets a node's permissions some time after the kernel has made it.
        let _ = inotify::add_watch(&self.changes, NODES, WatchFlags::CREATE | WatchFlags::ATTRIB);
        let nodes: BTreeSet<_> = children(NODES.as_ref()).filter(|it| is_evdev_node(it)).collect();
        self.refused.retain(|node| nodes.contains(node));
        for node in nodes {
            if !self.open.contains_key(&node) {
                self.offer(&node);
            }
        }
    }

    fn offer(&mut self, node: &Path) {
        let Found { port, mut parts } = survey(node);
        for (_, device) in &mut parts {
            device.id = self.identify(device, &port);
        }
        // A grab takes the whole node, so naming one part shares both.
        if !parts.iter().any(|(_, device)| (self.wanted)(device)) {
            return;
        }
        let mut lent = match Lent::open(node) {
            Ok(lent) => lent,
            Err(error) => return self.report_refusal(node, &parts[0].1, &error),
        };
        for (kind, device) in parts {
            let id = device.id.clone();
            match self.hub.plug(device, Box::new(Inert)) {
                Ok(key) => lent.parts.push(Part { id, key, typing: Typing::new(kind) }),
                Err(error) => tracing::warn!("{} is not shared: {error}", node.display()),
            }
        }
        if !lent.parts.is_empty() {
            self.open.insert(node.to_owned(), lent);
        }
    }

    fn identify(&mut self, device: &DeviceInfo, port: &str) -> String {
        // One receiver's keyboard and mouse differ in nothing but their type.
        let mut model = device.clone();
        model.serial = format!("{}/{}", device.serial, device.device_type);
        let in_use = |id: &str| self.open.values().flat_map(|it| &it.parts).any(|it| it.id == id);
        self.identities.assign(&model, port, in_use)
    }

    fn report_refusal(&mut self, node: &Path, device: &DeviceInfo, error: &io::Error) {
        if error.kind() == io::ErrorKind::PermissionDenied && self.refused.insert(node.to_owned()) {
            tracing::warn!(
                "{:?} is not shared, as this user may not read {}. Run `{JOIN_INPUT_GROUP}` and \
                 log in again. That lets all of this user's programs read every keyboard.",
                device.name,
                node.display()
            );
        }
    }
}

fn unplug(hub: &dyn DeviceHub, lent: &Lent) {
    lent.parts.iter().for_each(|part| hub.unplug(part.key));
}

struct Inert;

impl Actuator for Inert {
    fn apply(&mut self, _: &Effect) {}
}
