//! Finds no pads, on a system where there are no virtual ones to number after them.

use padlink_link::LocalPad;

#[derive(Default)]
pub(super) struct Finder(());

impl Finder {
    pub(super) fn find(&mut self) -> Vec<LocalPad> {
        Vec::new()
    }
}
