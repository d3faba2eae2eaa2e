//! Finds the evdev nodes that are controllers, at the start and whenever nodes change.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use evdev::KeyCode;
use padlink_link::wire::device_list::{DeviceInfo, device_type};
use sdl3_sys::joystick::SDL_JoystickID;

use super::device::EvdevController;
use crate::bus::link_type_of;
use crate::capabilities::{Capabilities, NodeKind};
use crate::gamepads::candidate::{Candidate, Handle};
use crate::gamepads::os::Node;
use crate::gamepads::sdl::{Guid, Sdl};
use crate::gamepads::{Class, GamepadOptions};
use crate::identity::is_padlink_address;
use crate::sysfs::{Entry, Hardware, all_evdev_nodes};
use crate::udev;

/// Between checks of a node that udev has not finished with.
const UDEV_POLL: Duration = Duration::from_millis(20);

#[derive(Default)]
pub(crate) struct Scanner {
    present: BTreeSet<Handle>,
    /// Those that have been offered, or found to be no controller. Each is inspected once.
    inspected: BTreeSet<Handle>,
    rescan_at: Option<Instant>,
}

/// Why a node is not offered.
enum SkipReason {
    /// The node will never be shared.
    Permanent(&'static str),
    /// It may be shared after a change of its permissions, or of what SDL lists.
    Temporary(&'static str),
    UdevPending,
}

/// Whether SDL's joystick `id` is left to the scanner, which reads it from its evdev node.
///
/// SDL speaks the protocols of some guitars and wheels, but would make gamepads of them.
pub(crate) fn is_read_without_sdl(sdl: &Sdl, id: SDL_JoystickID, options: &GamepadOptions) -> bool {
    let path = PathBuf::from(sdl.path(id));
    if path.starts_with("/dev/input") {
        return true;
    }
    let is_unmapped = options.class_of(&sdl.outline(id)) == Class::Controller;
    let has_evdev_node = |hardware: Hardware| hardware.evdev_nodes().next().is_some();
    is_unmapped && Entry::of(&path).hardware().is_some_and(has_evdev_node)
}

impl Scanner {
    /// The controllers that have not been offered before.
    pub(in crate::gamepads) fn scan(
        &mut self,
        sdl: &Sdl,
        options: &GamepadOptions,
    ) -> Vec<Candidate> {
        let numbered = |path: PathBuf| Some((Handle::Evdev(Entry::of(&path).number()?), path));
        let nodes: Vec<_> = all_evdev_nodes().filter_map(numbered).collect();
        self.present = nodes.iter().map(|(handle, _)| *handle).collect();
        self.inspected.retain(|handle| self.present.contains(handle));
        self.rescan_at = None;

        let mut candidates = Vec::new();
        for (handle, path) in nodes {
            if self.inspected.contains(&handle) {
                continue;
            }
            match inspect(handle, &path, sdl, options) {
                Ok(candidate) => {
                    self.inspected.insert(handle);
                    candidates.push(candidate);
                }
                Err(SkipReason::UdevPending) => self.rescan_at = Some(Instant::now() + UDEV_POLL),
                Err(refusal @ (SkipReason::Permanent(reason) | SkipReason::Temporary(reason))) => {
                    tracing::debug!("{} is not read as a controller: {reason}", path.display());
                    self.inspected
                        .extend(matches!(refusal, SkipReason::Permanent(_)).then_some(handle));
                }
            }
        }
        Candidate::sort(&mut candidates);
        candidates
    }

    /// Has the next scan offer the device again, if it is still there.
    pub(in crate::gamepads) fn forget(&mut self, handle: Handle) {
        self.inspected.remove(&handle);
    }

    /// Whether `handle` is an evdev node that the last scan did not see.
    pub(in crate::gamepads) fn has_lost(&self, handle: Handle) -> bool {
        matches!(handle, Handle::Evdev(_)) && !self.present.contains(&handle)
    }

    /// Whether a timed rescan is pending.
    pub(in crate::gamepads) fn is_waiting(&self) -> bool {
        self.rescan_at.is_some()
    }

    pub(in crate::gamepads) fn is_due(&self) -> bool {
        self.rescan_at.is_some_and(|at| at <= Instant::now())
    }
}

fn inspect(
    handle: Handle,
    path: &Path,
    sdl: &Sdl,
    options: &GamepadOptions,
) -> Result<Candidate, SkipReason> {
    let text_path = path.to_string_lossy().into_owned();
    let made_here = SkipReason::Permanent("a padlink made it");
    let is_real = |node: &Node| !node.serial().is_some_and(|serial| is_padlink_address(&serial));
    let mut node = Node::inspect(&text_path).filter(is_real).ok_or(made_here)?;
    // Its hidraw node decides whether SDL reads it instead, and its others hold its sensors.
    let siblings = node.hardware.iter().flat_map(|it| it.hidraw_nodes().chain(it.evdev_nodes()));
    if !siblings.chain([path.to_owned()]).all(|node| udev::is_done_with(&node)) {
        return Err(SkipReason::UdevPending);
    }

    let capabilities = Capabilities::of(&Entry::of(path));
    let node_kind = capabilities.node_kind(udev::calls_it_a_joystick(path));
    let sdl_id = sdl.joysticks().into_iter().find(|&id| sdl.path(id) == text_path);
    let mut info = outline(&capabilities, sdl, sdl_id);
    info.serial = node.serial().unwrap_or_default();
    let can_type = node_kind == NodeKind::Keyboard;
    // The user knows a pad by one name, which is SDL's if SDL can read it.
    let twin = sdl.driven_directly(info.vendor_id, info.product_id).first().copied();
    let mut as_asked = twin.map_or_else(|| info.clone(), |id| sdl.outline(id));
    if can_type {
        as_asked.device_type = device_type::KEYBOARD;
    }
    let class = options.chosen_class(&as_asked);
    let is_hidden = sdl_id.is_none() && is_hidden_by_sdl(&capabilities, sdl, options);
    match (node_kind, class) {
        (_, Some(Class::None)) => {
            return Err(SkipReason::Permanent("the user says that it is none"));
        }
        // The user's `--class` for a pad must not apply to its touchpad or its sensors.
        (NodeKind::Pointer, _) if class.is_none() || !capabilities.has_first_button() => {
            return Err(SkipReason::Permanent("it is a pointer or a sensor"));
        }
        _ if !capabilities.has_game_controls() && node_kind != NodeKind::Controller => {
            return Err(SkipReason::Permanent("it has no controller's controls"));
        }
        (NodeKind::Other, None) => {
            return Err(SkipReason::Permanent("it has keys that no controller has"));
        }
        (NodeKind::Keyboard, None) => {
            explain_keyboard(&capabilities, &info, sdl);
            return Err(SkipReason::Permanent("it can type"));
        }
        (_, None | Some(Class::Gamepad)) if is_read_through_hidraw(&info, sdl, options) => {
            return Err(SkipReason::Temporary("SDL reads it through hidraw"));
        }
        (_, None) if is_hidden => {
            return Err(SkipReason::Temporary("SDL knows it for no controller"));
        }
        _ => {}
    }

    let listed_mapping = sdl.listed_mapping(&info.sdl_guid);
    let found =
        EvdevController { path, capabilities: &capabilities, can_type, class, listed_mapping };
    let opened =
        found.open(&mut info, &mut node).map_err(|error| skip_reason_for(&error, &info))?;
    // The path may have passed to a new device, even a keyboard, since this one was inspected.
    if Entry::of(path).number().map(Handle::Evdev) != Some(handle) {
        return Err(SkipReason::Permanent("it was unplugged as it was being opened"));
    }
    let class = if info.has_gamepad_layout() { Class::Gamepad } else { Class::Controller };
    Ok(Candidate { handle, paths: vec![text_path], node, info, class, opened: Some(opened) })
}

/// SDL's name and type are taken only for a device with a stick. It may or may not list any other,
/// depending on how soon it looked.
fn outline(capabilities: &Capabilities, sdl: &Sdl, sdl_id: Option<SDL_JoystickID>) -> DeviceInfo {
    if let Some(id) = sdl_id.filter(|_| capabilities.has_stick()) {
        return sdl.outline(id);
    }
    let Capabilities { bus, vendor_id, product_id, version, ref name, .. } = *capabilities;
    let mut info = DeviceInfo::default();
    info.name = capabilities.readable_name();
    info.device_type = device_type::JOYSTICK;
    info.vendor_id = vendor_id;
    info.product_id = product_id;
    info.sdl_guid = Guid { bus, vendor_id, product_id, version, name }.to_string();
    info.link_type = link_type_of(bus);
    info
}

/// SDL leaves out the joysticks that it knows some mice and keyboards to fake, and Steam's copies.
/// It also leaves out the node of a device that it could read through hidraw, which proves nothing.
fn is_hidden_by_sdl(node: &Capabilities, sdl: &Sdl, options: &GamepadOptions) -> bool {
    let is_left_to_us = |id| is_read_without_sdl(sdl, id, options);
    let twins = sdl.driven_directly(node.vendor_id, node.product_id);
    node.is_plain_joystick() && !twins.into_iter().any(is_left_to_us)
}

fn is_read_through_hidraw(info: &DeviceInfo, sdl: &Sdl, options: &GamepadOptions) -> bool {
    let twins = sdl.driven_directly(info.vendor_id, info.product_id);
    twins.into_iter().any(|id| !is_read_without_sdl(sdl, id, options))
}

/// Some gamepads have a keyboard in the same node, and their users will wonder.
fn explain_keyboard(node: &Capabilities, info: &DeviceInfo, sdl: &Sdl) {
    let is_gamepad_too = node.has_stick() && node.has_key(KeyCode::BTN_SOUTH);
    if is_gamepad_too && sdl.driven_directly(node.vendor_id, node.product_id).is_empty() {
        let ids = format!("{:04x}:{:04x}", node.vendor_id, node.product_id);
        tracing::warn!(
            "{:?} is not shared, as it can also type. To share it without its keyboard, add \
             --device {ids} --class {ids}=gamepad.",
            info.name
        );
    }
}

fn skip_reason_for(error: &io::Error, info: &DeviceInfo) -> SkipReason {
    let has_gone = matches!(error.raw_os_error(), Some(libc::ENOENT | libc::ENODEV | libc::ENXIO));
    // A lack of permission is reported, with its remedy, once udev has had time to grant it.
    if has_gone || error.kind() == io::ErrorKind::PermissionDenied {
        return SkipReason::Temporary("it cannot be opened");
    }
    tracing::warn!("cannot open {:?}: {error}", info.name);
    SkipReason::Permanent("it cannot be opened")
}
