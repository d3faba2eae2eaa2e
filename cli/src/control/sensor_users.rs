//! Counts what reads the raw input of peers' devices, so that their sensors are on only meanwhile.

use padlink_core::sync::Mutex;
use padlink_link::Node;

#[derive(Default)]
pub(crate) struct SensorUsers(Mutex<usize>);

/// One reader, until it is dropped.
pub(crate) struct SensorUser<'a> {
    users: &'a SensorUsers,
    node: &'a Node,
}

impl SensorUsers {
    pub(crate) fn add<'a>(&'a self, node: &'a Node) -> SensorUser<'a> {
        let mut count = self.0.lock();
        *count += 1;
        node.set_sensors_in_use(true);
        SensorUser { users: self, node }
    }
}

impl Drop for SensorUser<'_> {
    fn drop(&mut self) {
        let mut count = self.users.0.lock();
        *count -= 1;
        self.node.set_sensors_in_use(*count > 0);
    }
}
