//! Finds the evdev nodes that are controllers, at the start and whenever nodes change.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use evdev::KeyCode;
use padlink_link::wire::device_list::{DeviceInfo, device_type};
use sdl3_sys::joystick::SDL_JoystickID;

use super::device::Found;
use super::udev;
use crate::capabilities::{Capabilities, Nature};
use crate::gamepads::candidate::{Candidate, Handle};
use crate::gamepads::os::Node;
use crate::gamepads::sdl::{Guid, Sdl};
use crate::gamepads::{Class, GamepadOptions};
use crate::identity::is_padlink_address;
use crate::sysfs::{Entry, Hardware, all_evdev_nodes};

/// Between looks at a node that udev has not finished with.
const UDEV_POLL: Duration = Duration::from_millis(20);

#[derive(Default)]
pub(crate) struct Scanner {
    present: BTreeSet<Handle>,
    /// Those that have been offered, or found to be no controller. Each is judged once.
    judged: BTreeSet<Handle>,
    look_again_at: Option<Instant>,
}

/// Why a node is not offered.
enum Refusal {
    /// Nothing that can happen to it would change that.
    Final(&'static str),
    /// A later change of its permissions, or of what SDL lists, may.
    ForNow(&'static str),
    UdevIsNotDone,
}

/// Whether SDL's joystick `id` is left to the scanner, which reads it from its evdev node.
///
/// SDL speaks the protocols of some guitars and wheels, but would make gamepads of them.
pub(crate) fn is_read_without_sdl(sdl: &Sdl, id: SDL_JoystickID, options: &GamepadOptions) -> bool {
    let path = PathBuf::from(sdl.path(id));
    if path.starts_with("/dev/input") {
        return true;
    }
    let crosses_as_itself = options.class_of(&sdl.outline(id)) == Class::Controller;
    let has_evdev_node = |hardware: Hardware| hardware.evdev_nodes().next().is_some();
    crosses_as_itself && Entry::of(&path).hardware().is_some_and(has_evdev_node)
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
        self.judged.retain(|handle| self.present.contains(handle));
        self.look_again_at = None;

        let mut candidates = Vec::new();
        for (handle, path) in nodes {
            if self.judged.contains(&handle) {
                continue;
            }
            match judge(handle, &path, sdl, options) {
                Ok(candidate) => {
                    self.judged.insert(handle);
                    candidates.push(candidate);
                }
                Err(Refusal::UdevIsNotDone) => {
                    self.look_again_at = Some(Instant::now() + UDEV_POLL)
                }
                Err(refusal @ (Refusal::Final(reason) | Refusal::ForNow(reason))) => {
                    tracing::debug!("{} is not read as a controller: {reason}", path.display());
                    self.judged.extend(matches!(refusal, Refusal::Final(_)).then_some(handle));
                }
            }
        }
        Candidate::sort(&mut candidates);
        candidates
    }

    /// Has the next scan offer the device again, if it is still there.
    pub(in crate::gamepads) fn forget(&mut self, handle: Handle) {
        self.judged.remove(&handle);
    }

    /// Whether `handle` is an evdev node that the last scan did not see.
    pub(in crate::gamepads) fn has_lost(&self, handle: Handle) -> bool {
        matches!(handle, Handle::Evdev(_)) && !self.present.contains(&handle)
    }

    /// Whether a scan will fall due with nothing to announce it.
    pub(in crate::gamepads) fn is_waiting(&self) -> bool {
        self.look_again_at.is_some()
    }

    pub(in crate::gamepads) fn is_due(&self) -> bool {
        self.look_again_at.is_some_and(|at| at <= Instant::now())
    }
}

fn judge(
    handle: Handle,
    path: &Path,
    sdl: &Sdl,
    options: &GamepadOptions,
) -> Result<Candidate, Refusal> {
    let text_path = path.to_string_lossy().into_owned();
    let made_here = Refusal::Final("a padlink made it");
    let is_real = |node: &Node| !node.serial().is_some_and(|serial| is_padlink_address(&serial));
    let mut node = Node::inspect(&text_path).filter(is_real).ok_or(made_here)?;
    // Its hidraw node decides whether SDL reads it instead, and its others hold its sensors.
    let siblings = node.hardware.iter().flat_map(|it| it.hidraw_nodes().chain(it.evdev_nodes()));
    if !siblings.chain([path.to_owned()]).all(|node| udev::is_done_with(&node)) {
        return Err(Refusal::UdevIsNotDone);
    }

    let capabilities = Capabilities::of(&Entry::of(path));
    let nature = capabilities.nature(udev::calls_it_a_joystick(path));
    let sdl_id = sdl.joysticks().into_iter().find(|&id| sdl.path(id) == text_path);
    let mut info = outline(&capabilities, sdl, sdl_id);
    info.serial = node.serial().unwrap_or_default();
    let can_type = nature == Nature::Keyboard;
    // The user knows a pad by one name, which is SDL's if SDL can read it.
    let twin = sdl.driven_directly(info.vendor_id, info.product_id).first().copied();
    let mut as_asked = twin.map_or_else(|| info.clone(), |id| sdl.outline(id));
    if can_type {
        as_asked.device_type = device_type::KEYBOARD;
    }
    let class = options.chosen_class(&as_asked);
    let is_hidden = sdl_id.is_none() && is_hidden_by_sdl(&capabilities, sdl, options);
    match (nature, class) {
        (_, Some(Class::None)) => return Err(Refusal::Final("the user says that it is none")),
        // A class that is meant for a pad must not take in its touchpad or its sensors.
        (Nature::Pointer, _) if class.is_none() || !capabilities.has_first_button() => {
            return Err(Refusal::Final("it is a pointer or a sensor"));
        }
        _ if !capabilities.has_game_controls() && nature != Nature::Controller => {
            return Err(Refusal::Final("it has no controller's controls"));
        }
        (Nature::Other, None) => return Err(Refusal::Final("it has keys that no controller has")),
        (Nature::Keyboard, None) => {
            explain_keyboard(&capabilities, &info, sdl);
            return Err(Refusal::Final("it can type"));
        }
        (_, None | Some(Class::Gamepad)) if is_read_through_hidraw(&info, sdl, options) => {
            return Err(Refusal::ForNow("SDL reads it through hidraw"));
        }
        (_, None) if is_hidden => return Err(Refusal::ForNow("SDL knows it for no controller")),
        _ => {}
    }

    let listed_mapping = sdl.listed_mapping(&info.sdl_guid);
    let found = Found { path, capabilities: &capabilities, can_type, class, listed_mapping };
    let opened = found.open(&mut info, &mut node).map_err(|error| refusal_for(&error, &info))?;
    // The path may have passed to a new device, even a keyboard, since this one was judged.
    if Entry::of(path).number().map(Handle::Evdev) != Some(handle) {
        return Err(Refusal::Final("it was unplugged as it was being opened"));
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
    (info.name, info.device_type) = (capabilities.readable_name(), device_type::JOYSTICK);
    (info.vendor_id, info.product_id) = (vendor_id, product_id);
    info.sdl_guid = Guid { bus, vendor_id, product_id, version, name }.to_string();
    info
}

/// SDL leaves out the joysticks that it knows some mice and keyboards to fake, and Steam's copies.
/// It also leaves out the node of a device that it could read through hidraw, which is no verdict.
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

fn refusal_for(error: &io::Error, info: &DeviceInfo) -> Refusal {
    let has_gone = matches!(error.raw_os_error(), Some(libc::ENOENT | libc::ENODEV | libc::ENXIO));
    // A lack of permission is reported, with its remedy, once udev has had time to grant it.
    if has_gone || error.kind() == io::ErrorKind::PermissionDenied {
        return Refusal::ForNow("it cannot be opened");
    }
    tracing::warn!("cannot open {:?}: {error}", info.name);
    Refusal::Final("it cannot be opened")
}
