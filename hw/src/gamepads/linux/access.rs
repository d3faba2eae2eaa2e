//! Finds the pads, and the parts of pads, that this user may not open.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use padlink_link::models::Fact;
use rustix::fs::Access;
use rustix::io::Errno;

use super::sysfs_controls::SysfsControl;
use super::{Node, SysfsControls};
use crate::capabilities::Capabilities;
use crate::permissions::{JOIN_INPUT_GROUP, NO_SWITCH_2_DRIVER, SONY_RULE, how_to_install};
use crate::sysfs::{Entry, Hardware, all_evdev_nodes};

const INSTALL_RULES: &str = "Run `padlink doctor --fix`, and plug it in again.";

/// The pads that have been reported, so that each is reported once while it stays.
#[derive(Default)]
pub(super) struct DeniedPads(BTreeSet<PathBuf>);

impl DeniedPads {
    pub(super) fn warn_of_new<'a>(&mut self, open: impl Iterator<Item = &'a Node>) {
        let open: Vec<_> = open.filter_map(|node| node.hardware.as_ref()).collect();
        let mut denied = BTreeSet::new();
        for path in all_evdev_nodes() {
            let entry = Entry::of(&path);
            if !is_denied(&path, Access::READ_OK) || !Capabilities::of(&entry).is_controller() {
                continue;
            }
            let is_ours = entry.is_made_by_padlink();
            if is_ours || entry.hardware().is_some_and(|hardware| open.contains(&&hardware)) {
                continue;
            }
            if !self.0.contains(&path) {
                // The system's own rules open only what has buttons.
                let remedy = if entry.bits("capabilities/key").is_empty() {
                    INSTALL_RULES.into()
                } else {
                    format!("Run `{JOIN_INPUT_GROUP}` and log in again.")
                };
                tracing::warn!(
                    "{:?} is not shared: this user has no permission to open {}. \
                     {remedy}",
                    entry.attribute("name").unwrap_or_default(),
                    path.display(),
                );
            }
            denied.insert(path);
        }
        self.0 = denied;
    }
}

/// Warns of what the pad that is read at `node` is shared without.
pub(super) fn warn_of_lost_features(name: &str, node: &Path, hardware: Option<&Hardware>) {
    let warn = |features: &str, path: &Path, fix: &str| {
        let path = path.display();
        tracing::warn!(
            "{name:?} is shared without its {features}: this user has no permission to open \
             {path}. {fix}"
        );
    };
    let join_group = format!("Run `{JOIN_INPUT_GROUP}` and log in again.");
    let entry = Entry::of(node);
    let both_ways = Access::READ_OK | Access::WRITE_OK;
    if entry.attribute("capabilities/ff").is_some_and(|it| it != "0") && is_denied(node, both_ways)
    {
        warn("rumble and forces", node, &join_group);
    }
    let Some(hardware) = hardware.filter(|_| !entry.is_hidraw) else { return };
    if let Some(path) = hardware.motion_node().filter(|path| is_denied(path, Access::READ_OK)) {
        warn("motion sensors", &path, &join_group);
    }

    let (vendor_id, product_id) = hardware.usb_ids().unwrap_or_default();
    let is = |fact: Fact| fact.holds_for(vendor_id, product_id);
    if is(Fact::Switch2) {
        return tracing::warn!("{name:?} is not supported. {NO_SWITCH_2_DRIVER}.");
    }
    let hidraw = hardware.hidraw_nodes().next();
    let controls = SysfsControls::of(hardware, false);
    let mut files: Vec<_> = controls.iter().flat_map(SysfsControls::files).collect();
    let has_range = files
        .iter()
        .any(|file| file.0 == SysfsControl::Range && !is_denied(file.1, Access::WRITE_OK));
    let needs_hidraw = if is(Fact::Sony) {
        Some(("touchpad, battery level, lights and trigger effects", how_to_install(SONY_RULE)))
    } else if is(Fact::Nintendo) {
        Some(("haptic tones, battery level and lights", INSTALL_RULES.into()))
    } else if is(Fact::Valve) {
        Some(("touchpads and motion sensors", INSTALL_RULES.into()))
    } else if is(Fact::EightBitDoProtocol) {
        Some(("motion sensors, rumble and any paddles", INSTALL_RULES.into()))
    } else if is(Fact::LogitechRange) && !has_range {
        Some(("rotation range and rev lights", INSTALL_RULES.into()))
    } else {
        None
    };
    if let Some(((features, fix), path)) = needs_hidraw.zip(hidraw) {
        // With hidraw, the driver's own controls are not needed.
        if is_denied(&path, both_ways) {
            warn(features, &path, &fix);
        }
        return;
    }
    files.retain(|(_, path)| is_denied(path, Access::WRITE_OK));
    files.sort_by_key(|(control, _)| control.feature());
    files.dedup_by_key(|(control, _)| control.feature());
    files.into_iter().for_each(|(control, path)| warn(control.feature(), path, INSTALL_RULES));
}

fn is_denied(path: &Path, access: Access) -> bool {
    matches!(rustix::fs::access(path, access), Err(Errno::ACCESS | Errno::PERM))
}
