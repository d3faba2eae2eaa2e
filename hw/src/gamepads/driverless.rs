//! `Driver` for Windows and macOS, where nothing is known of a device but SDL's path to it.

use super::Exclusivity;
use super::os::Node;
use padlink_link::render::Setting;

pub(super) struct Driver {
    paths: Vec<String>,
}

impl Driver {
    pub(super) fn of(paths: &[String]) -> Self {
        Self { paths: paths.to_vec() }
    }

    pub(super) fn hid_paths(&self) -> Vec<String> {
        self.paths.clone()
    }

    pub(super) fn controls(&self) -> Option<SysfsControls> {
        None
    }

    pub(super) fn has_motion_node(&self) -> bool {
        false
    }

    pub(super) fn listen(&self, _node: &mut Node) {}

    pub(super) fn claim(&mut self, _node: &Node) -> Exclusivity {
        Exclusivity::Failed("only Linux lets a program hide a device from the others".into())
    }

    pub(super) fn release(&mut self) {}
}

pub(super) enum SysfsControls {}

impl SysfsControls {
    pub(super) fn set(&self, _setting: Setting) -> bool {
        match *self {}
    }
}
