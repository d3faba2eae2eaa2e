//! Computers that run a model of PadForge, and what can be asked of either program.

use padlink_link::Feedback;
use padlink_link::ports::Player;
use padlink_link::wire::device_list::DeviceInfo;

use super::World;
use super::process::Program;
use crate::padforge::{Generation, PadForge};
use crate::topology::HostId;
use crate::trace::{Anomaly, TraceEvent};

impl World {
    /// Adds a computer that runs a model of PadForge.
    ///
    /// It takes every method that a padlink computer does, except [`World::node`], and heeds only
    /// `internet` and `beacons` in its [`Setup`](crate::Setup). On a LAN it dials once when told
    /// to, for a new beacon, and for a rekey.
    pub fn add_padforge(&mut self, name: &str, generation: Generation) -> HostId {
        self.add_computer(name, Program::PadForge(generation))
    }

    /// Adds a computer that runs a model of this PadForge generation, or with `None` padlink.
    pub fn add_host_running(&mut self, name: &str, generation: Option<Generation>) -> HostId {
        self.add_computer(name, generation.map_or(Program::Padlink, Program::PadForge))
    }

    /// Which PadForge the host runs, or `None` for padlink.
    pub fn generation(&self, host: HostId) -> Option<Generation> {
        self.processes[host.0].generation()
    }

    /// Lets strangers ask the running host to pair. PadForge always does.
    #[track_caller]
    pub fn open_pairing(&mut self, host: HostId) {
        if self.generation(host).is_none() {
            self.node(host).open_pairing();
        }
    }

    /// All that a PadForge host has received and not understood.
    pub fn anomalies(&self, host: HostId) -> Vec<Anomaly> {
        let anomalies = self.trace.select(host, |event| match event {
            TraceEvent::Anomaly(anomaly) => Some(*anomaly),
            _ => None,
        });
        anomalies.into_iter().map(|(_, anomaly)| anomaly).collect()
    }

    /// Its peers' devices, as the running host understands them.
    #[track_caller]
    pub fn remote_devices(&self, host: HostId) -> Vec<DeviceInfo> {
        match self.padforge(host) {
            Some(padforge) => padforge.remote_devices(),
            None => self.node(host).status().remote.into_iter().map(|it| it.info).collect(),
        }
    }

    /// Has the running `consumer` send something to a device of `owner`'s, if it knows the device.
    #[track_caller]
    pub fn feed_back(
        &mut self,
        consumer: HostId,
        (owner, id): (HostId, &str),
        feedback: Feedback<'_>,
    ) {
        let owner = self.fingerprint(owner);
        match self.padforge(consumer) {
            Some(padforge) => padforge.feed_back(owner, id, feedback),
            None => _ = self.node(consumer).feed_back(owner, id, feedback),
        }
    }

    /// Has something on the running host use its peers' sensors: a mapping, or `--print`.
    #[track_caller]
    pub fn use_sensors(&mut self, host: HostId) {
        match self.padforge(host) {
            Some(padforge) => padforge.use_sensors(),
            None => self.node(host).set_sensors_in_use(true),
        }
    }

    /// Has the running `owner` ask that its device, which is player 1 at `consumer`, be `player`
    /// there as well.
    #[track_caller]
    pub fn add_assignment(
        &mut self,
        (owner, id): (HostId, &str),
        consumer: HostId,
        player: Player,
    ) {
        let consumer = self.fingerprint(consumer);
        if let Some(padforge) = self.padforge(owner) {
            return padforge.add_assignment(consumer, id, player);
        }
        let node = self.node(owner);
        // A refusal shows in what the game sees.
        let players = Vec::from_iter(Player::all().take(1).chain([player]));
        self.finish(node.assign_players_at(consumer, id, &players)).ok();
    }

    /// The host's model, while that is running.
    pub(super) fn padforge(&self, host: HostId) -> Option<PadForge> {
        self.processes[host.0].padforge()
    }
}
