//! A device that has been found, before it is shared.

use padlink_link::models::Fact;
use padlink_link::wire::device_list::DeviceInfo;
use sdl3_sys::joystick::SDL_JoystickID;

use super::os::{self, Node};
use super::sdl::Sdl;
use super::source::Opened;
use super::{Class, GamepadOptions, joy_cons};
use crate::identity::is_padlink_address;

/// Names a device for as long as it stays plugged in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Handle {
    Sdl(u32),
    /// The number of the kernel's input device, which is never used again.
    #[cfg_attr(not(target_os = "linux"), expect(dead_code, reason = "only Linux has evdev"))]
    Evdev(u32),
}

pub(super) struct Candidate {
    pub(super) handle: Handle,
    /// Its device node, or the two of a pair of Joy-Cons.
    pub(super) paths: Vec<String>,
    pub(super) node: Node,
    /// Until the device is opened, only its *outline*: name, type, USB ids and perhaps serial.
    pub(super) info: DeviceInfo,
    pub(super) class: Class,
    /// Present if it is open already. An evdev node is opened at once, since that changes nothing.
    pub(super) opened: Option<Opened>,
}

impl Candidate {
    /// Those of `ids` that are for SDL to read, and that no padlink made. `taken` holds the paths
    /// of the devices that are in use.
    pub(super) fn all_of_sdl(
        sdl: &Sdl,
        ids: &[SDL_JoystickID],
        options: &GamepadOptions,
        mut taken: Vec<String>,
    ) -> Vec<Self> {
        taken.extend(sdl.joysticks().into_iter().map(|id| sdl.path(id)));
        let mut candidates = Vec::new();
        for &id in ids.iter().filter(|&&id| !os::is_read_without_sdl(sdl, id, options)) {
            if let Some(candidate) = Self::inspect(sdl, id, options, &taken) {
                taken.extend_from_slice(&candidate.paths);
                candidates.push(candidate);
            }
        }
        Self::sort(&mut candidates);
        candidates
    }

    /// Puts them in order of port, so that identical pads get the same ids after a restart.
    pub(super) fn sort(candidates: &mut [Self]) {
        candidates.sort_by(|a, b| a.rank().cmp(&b.rank()));
    }

    fn inspect(
        sdl: &Sdl,
        id: SDL_JoystickID,
        options: &GamepadOptions,
        taken: &[String],
    ) -> Option<Self> {
        let mut paths = vec![sdl.path(id)];
        let mut info = sdl.outline(id);
        let node = Node::inspect(&paths[0])?;
        info.serial = node.serial().unwrap_or_default();
        if info.is(Fact::JoyConPair)
            && let Some(halves) = joy_cons::next_pair(&sdl.hid_devices(info.vendor_id), taken)
        {
            info.serial = format!("{},{}", halves[0].serial, halves[1].serial);
            paths = halves.map(|half| half.path).into();
        }
        let class = options.class_of(&info);
        let is_wanted = class != Class::None && !is_padlink_address(&info.serial);
        is_wanted.then_some(Self {
            handle: Handle::Sdl(id.0),
            paths,
            node,
            info,
            class,
            opened: None,
        })
    }

    fn rank(&self) -> (bool, &str, Handle) {
        (self.info.is(Fact::SteamVirtualPad), self.node.port(), self.handle)
    }

    /// Whether `info` already has its final serial. A Bluetooth address is known before opening.
    pub(super) fn knows_its_serial(&self) -> bool {
        self.opened.is_some() || self.info.serial.split(':').count() == 6
    }

    /// Whether opening it would set its lights, as SDL does for a pad whose protocol it speaks.
    pub(super) fn is_changed_by_opening(&self, sdl: &Sdl) -> bool {
        matches!(self.handle, Handle::Sdl(id) if sdl.drives_directly(SDL_JoystickID(id)))
    }

    /// Opens the device, and completes `info`. Gives `None` if a padlink turns out to have made it.
    pub(super) fn open(&mut self, sdl: &Sdl) -> Option<Opened> {
        let Handle::Sdl(id) = self.handle else { return self.opened.take() };
        let joystick = sdl
            .open(SDL_JoystickID(id), self.class)
            .inspect_err(|why| tracing::warn!("cannot open {:?}: {why}", self.info.name))
            .ok()?;
        if let Some(serial) = joystick.serial() {
            self.info.serial = serial;
        }
        let opened = Opened::of_sdl(joystick, (&mut self.info, self.class), &self.paths[0]);
        (!is_padlink_address(&self.info.serial)).then_some(opened)
    }

    pub(super) fn view(&self) -> BackendView<'_> {
        BackendView { node: &self.node, info: &self.info }
    }
}

/// A device as one backend presents it. The same pad can appear through hidraw, through evdev and
/// as Steam's virtual copy, and only the best of those is shared.
#[derive(Clone, Copy)]
pub(super) struct BackendView<'a> {
    pub(super) node: &'a Node,
    pub(super) info: &'a DeviceInfo,
}

impl BackendView<'_> {
    /// Whether `other` is the same device, as the kernel's driver presents it.
    pub(super) fn supersedes(self, other: Self) -> bool {
        let halves = [Fact::JoyConLeft, Fact::JoyConRight, Fact::JoyConGrip];
        let is_half = other.node.is_evdev() && halves.into_iter().any(|fact| other.info.is(fact));
        self.node.supersedes(other.node) || (self.info.is(Fact::JoyConPair) && is_half)
    }

    /// Whether `other` should not be shared while this is.
    ///
    /// Nothing says which pad a copy by Steam stands for, so any real gamepad displaces it, unless
    /// Steam has hidden the pads that it copies.
    pub(super) fn displaces(self, other: Self) -> bool {
        let is_original = self.info.has_gamepad_layout() && !self.info.is(Fact::SteamVirtualPad);
        let is_copy = other.info.is(Fact::SteamVirtualPad);
        self.supersedes(other) || (is_original && is_copy && !Sdl::is_steam_hiding_real_pads())
    }
}
