//! Whether this user can open the controllers that are plugged in. None is opened to find out.

use std::path::{Path, PathBuf};

use padlink_link::models::Fact;
use rustix::fs::Access;
use rustix::io::Errno;

use super::rules::{JOIN_GROUP, names_controller, permission_fix};
use super::{attribute, children, file_name};
use crate::capabilities::Capabilities;
use crate::checks::{Check, Verdict};
use crate::permissions::NO_SWITCH_2_DRIVER;
use crate::sysfs::Entry;

/// One of the kernel's two ways to reach a controller.
struct Interface {
    name: &'static str,
    module: &'static str,
    is_loaded: bool,
    /// Each controller's name and node.
    controllers: Vec<(String, PathBuf)>,
    needed_for: &'static str,
    without_it: Verdict,
    permission_fix: Vec<String>,
}

pub(super) fn evdev() -> Check {
    let controller = |entry: &PathBuf| {
        let node = file_name(entry);
        let device = entry.join("device");
        let found =
            node.starts_with("event") && Capabilities::of(&Entry::of(entry)).is_controller();
        found.then(|| (attribute(&device, "name"), Path::new("/dev/input").join(node)))
    };
    let handlers = attribute(Path::new("/proc/bus/input"), "handlers");
    let interface = Interface {
        name: "evdev",
        module: "evdev",
        is_loaded: handlers.contains("Name=evdev"),
        controllers: children("/sys/class/input").iter().filter_map(controller).collect(),
        needed_for: "reading controllers",
        without_it: Verdict::Failed,
        // The system's own rules already give controllers to the seat and to this group.
        permission_fix: JOIN_GROUP.map(Into::into).into(),
    };
    interface.check()
}

pub(super) fn hidraw() -> Check {
    let controller = |node: PathBuf| {
        let entry = Entry::of(&node);
        // xpadneo shuts the node on purpose, and gives everything through evdev.
        let is_shut = entry.hid_property("DRIVER").is_some_and(|driver| driver == "xpadneo");
        let is_named = names_controller(&file_name(entry.hardware()?.path()));
        (is_named && !is_shut).then_some((entry.hid_property("HID_NAME")?, node))
    };
    let interface = Interface {
        name: "hidraw",
        module: "hid",
        is_loaded: Path::new("/sys/class/hidraw").exists(),
        controllers: hidraw_nodes().filter_map(controller).collect(),
        needed_for: "motion sensors, touchpads, lights and trigger effects",
        without_it: Verdict::Warning,
        permission_fix: permission_fix(),
    };
    interface.check()
}

/// Gives a check only if a controller is plugged in that no setting can make work.
pub(super) fn unsupported() -> Option<Check> {
    let is_switch_2 = |entry: &Entry| {
        let ids = entry.hardware().and_then(|hardware| hardware.usb_ids());
        ids.is_some_and(|(vendor_id, product_id)| Fact::Switch2.holds_for(vendor_id, product_id))
    };
    let entry = hidraw_nodes().map(|node| Entry::of(&node)).find(is_switch_2)?;
    let name = entry.hid_property("HID_NAME").unwrap_or_else(|| "A controller".into());
    let detail = format!("{name} is not supported. {NO_SWITCH_2_DRIVER}");
    Some(Check::warning("controllers", "unsupported", detail))
}

/// Where the kernel's hidraw devices should be. In a container, they may not be there.
fn hidraw_nodes() -> impl Iterator<Item = PathBuf> {
    children("/sys/class/hidraw").into_iter().map(|entry| Path::new("/dev").join(file_name(&entry)))
}

impl Interface {
    fn check(self) -> Check {
        let Self { name, module, needed_for, .. } = self;
        let problem = |cause, finding: String, fix: Vec<String>| {
            let detail = format!("{finding}. It is needed for {needed_for}");
            Check { verdict: self.without_it, ..Check::failed(name, cause, detail).with_fix(fix) }
        };
        if !self.is_loaded {
            let finding = format!("The kernel's {name} driver is not loaded");
            return problem("missing_module", finding, vec![format!("sudo modprobe {module}")]);
        }
        if let Some(denied) = self.refused_with(Errno::ACCESS) {
            let finding = format!("This user may not open {denied}");
            return problem("no_permission", finding, self.permission_fix.clone());
        }
        if let Some(absent) = self.refused_with(Errno::NOENT) {
            let fix = "In a container, start it with --device for each of those nodes";
            return problem(
                "missing_node",
                format!("There is no node for {absent}"),
                vec![fix.into()],
            );
        }
        let names: Vec<_> = self.controllers.iter().map(|(name, _)| name.as_str()).collect();
        match names[..] {
            [] => Check::ok(name, "The driver is loaded, and no controller is using it"),
            _ => Check::ok(name, format!("This user can open {}", names.join(", "))),
        }
    }

    /// The controllers whose nodes give this error, in words.
    fn refused_with(&self, errno: Errno) -> Option<String> {
        let refused = self.controllers.iter().filter(|(_, node)| {
            rustix::fs::access(node, Access::READ_OK | Access::WRITE_OK) == Err(errno)
        });
        let refused = refused.map(|(name, node)| format!("{name} ({})", node.display()));
        refused.reduce(|list, next| format!("{list}, {next}"))
    }
}
