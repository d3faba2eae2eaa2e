//! A device that SDL offers, before it is shared.

use std::io;

use padlink_link::wire::device_list::DeviceInfo;
use sdl3_sys::joystick::SDL_JoystickID;

use super::os::Node;
use super::sdl::{Joystick, Sdl};
use crate::identity::is_padlink_address;

/// The USB ids of the pads that Steam Input makes.
const STEAM_COPY: (u16, u16) = (0x28de, 0x11ff);

pub(super) struct Candidate {
    pub(super) sdl_id: SDL_JoystickID,
    pub(super) path: String,
    pub(super) node: Node,
    /// An outline, until the device is opened.
    pub(super) info: DeviceInfo,
}

impl Candidate {
    /// Those of `ids` that no padlink made. They come in order of port, so that identical pads get
    /// the same ids after a restart.
    pub(super) fn all(sdl: &Sdl, ids: &[SDL_JoystickID]) -> Vec<Self> {
        let inspect = |&id| {
            Self::inspect(sdl, id).unwrap_or_else(|error| {
                tracing::warn!("cannot open {:?}: {error}", sdl.outline(id).name);
                None
            })
        };
        let mut candidates: Vec<_> = ids.iter().filter_map(inspect).collect();
        candidates.sort_by(|a, b| a.rank().cmp(&b.rank()));
        candidates
    }

    fn inspect(sdl: &Sdl, sdl_id: SDL_JoystickID) -> io::Result<Option<Self>> {
        let path = sdl.path(sdl_id);
        let Some(node) = Node::inspect(&path)? else { return Ok(None) };
        let mut info = sdl.outline(sdl_id);
        info.serial = node.serial().unwrap_or_default();
        Ok((!is_padlink_address(&info.serial)).then_some(Self { sdl_id, path, node, info }))
    }

    fn rank(&self) -> (bool, &str) {
        (is_steam_copy(&self.info), self.node.port())
    }

    /// Whether the outline has the serial that the open device will give: a Bluetooth address.
    pub(super) fn knows_its_serial(&self) -> bool {
        self.info.serial.split(':').count() == 6
    }

    /// Opens the device, and completes `info`. Gives `None` if a padlink turns out to have made it.
    pub(super) fn open(&mut self, sdl: &Sdl) -> Option<Joystick> {
        let opened = sdl.open(self.sdl_id);
        let joystick = opened
            .inspect_err(|why| tracing::warn!("cannot open {:?}: {why}", self.info.name))
            .ok()?;
        joystick.describe(&mut self.info);
        if let Some(serial) = joystick.serial() {
            self.info.serial = serial;
        }
        (!is_padlink_address(&self.info.serial)).then_some(joystick)
    }
}

/// One way to a device, as far as it matters for choosing among several.
#[derive(Clone, Copy)]
pub(super) struct Way<'a>(pub(super) &'a Node, pub(super) &'a DeviceInfo);

impl Way<'_> {
    /// Whether `other` is a lesser way to the same pad.
    ///
    /// SDL offers a pad twice if it could open the lesser of its two nodes first. And nothing says
    /// which pad a copy by Steam stands for, so any real gamepad displaces it, unless Steam has
    /// hidden the pads that it copies.
    pub(super) fn displaces(self, other: Self) -> bool {
        let steam_hides_originals = || {
            std::env::var_os("SDL_GAMECONTROLLER_IGNORE_DEVICES").is_some_and(|it| !it.is_empty())
        };
        let is_original = self.1.has_gamepad_layout() && !is_steam_copy(self.1);
        self.0.supersedes(other.0)
            || (is_original && is_steam_copy(other.1) && !steam_hides_originals())
    }
}

fn is_steam_copy(info: &DeviceInfo) -> bool {
    (info.vendor_id, info.product_id) == STEAM_COPY
}
