//! Computers that run a model of PadForge, and what can be asked of either program.

use padlink_link::Feedback;
use padlink_link::wire::device_list::DeviceInfo;

use super::World;
use crate::host::HostId;
use crate::padforge::{Generation, Puzzle};
use crate::trace::Happening;

impl World {
    /// Adds a computer that runs a model of PadForge.
    ///
    /// It takes every method that a padlink computer does, except [`World::node`], and heeds only
    /// [`Setup::internet`](crate::Setup). On a LAN it dials once when told to, and for a rekey.
    pub fn add_padforge(&mut self, name: &str, generation: Generation) -> HostId {
        self.add_computer(name, |host| host.generation = Some(generation))
    }

    /// Which PadForge the host runs, or `None` for padlink.
    pub fn generation(&self, host: HostId) -> Option<Generation> {
        self.hosts[host.0].generation
    }

    /// Lets strangers ask the running host to pair. PadForge always does.
    #[track_caller]
    pub fn open_pairing(&mut self, host: HostId) {
        if self.generation(host).is_none() {
            self.node(host).open_pairing();
        }
    }

    /// All that a PadForge host has received and not understood.
    pub fn puzzles(&self, host: HostId) -> Vec<Puzzle> {
        let puzzles = self.trace.select(host, |what| match what {
            Happening::Puzzled(puzzle) => Some(*puzzle),
            _ => None,
        });
        puzzles.into_iter().map(|(_, puzzle)| puzzle).collect()
    }

    /// Its peers' devices, as the running host understands them.
    #[track_caller]
    pub fn remote_devices(&self, host: HostId) -> Vec<DeviceInfo> {
        match self.hosts[host.0].padforge() {
            Some(padforge) => padforge.remote_devices(),
            None => self.node(host).status().remote.into_iter().map(|it| it.info).collect(),
        }
    }

    /// Has the running `consumer` send something to a device of `owner`'s, if it knows the device.
    #[track_caller]
    pub fn feed_back(&mut self, consumer: HostId, (owner, id): (HostId, &str), what: Feedback<'_>) {
        let owner = self.fingerprint(owner);
        match self.hosts[consumer.0].padforge() {
            Some(padforge) => padforge.feed_back(owner, id, what),
            None => _ = self.node(consumer).feed_back(owner, id, what),
        }
    }
}
