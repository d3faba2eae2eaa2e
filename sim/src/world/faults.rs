//! What a scenario can break. Each fault is written to the trace.

use std::net::IpAddr;
use std::time::Duration;

use super::World;
use crate::conditions::Conditions;
use crate::datagram::Datagram;
use crate::network::Segment;
use crate::topology::HostId;
use crate::trace::{FaultEvent, TraceEvent};

impl World {
    /// Changes how the network treats packets sent from now on.
    pub fn set_conditions(&mut self, conditions: Conditions) {
        self.record_fault(None, FaultEvent::Conditions(conditions));
        self.network.lock().conditions = conditions;
    }

    /// Lets nothing pass from `from` to `to`. The other direction is untouched.
    pub fn cut(&mut self, from: HostId, to: HostId) {
        self.record_fault(Some(from), FaultEvent::Partition(to));
        self.network.lock().cuts.insert((from, to));
    }

    /// Ends every partition.
    pub fn heal(&mut self) {
        self.record_fault(None, FaultEvent::Healed);
        self.network.lock().cuts.clear();
    }

    /// Ends the partition from `from` to `to`.
    pub fn end_partition(&mut self, from: HostId, to: HostId) {
        self.record_fault(Some(from), FaultEvent::Healed);
        self.network.lock().cuts.remove(&(from, to));
    }

    /// Kills the node's process. The computer closes its connections, and refuses new ones.
    pub fn kill(&mut self, host: HostId) {
        self.record_fault(Some(host), FaultEvent::Killed);
        self.processes[host.0].crash();
    }

    /// Pulls the computer's plug. Its peers hear nothing at all.
    pub fn cut_power(&mut self, host: HostId) {
        self.record_fault(Some(host), FaultEvent::PowerLost);
        self.network.lock().power_off(host);
        self.processes[host.0].crash();
    }

    /// Suspends the computer, or resumes it. Asleep it runs and hears nothing, but its clock
    /// counts.
    pub fn set_asleep(&mut self, host: HostId, asleep: bool) {
        self.settle();
        self.record_fault(Some(host), FaultEvent::Asleep(asleep));
        self.network.lock().interface(host).asleep = asleep;
    }

    /// Stops the host's process, or lets it run again. Meanwhile datagrams wait in its sockets.
    pub fn set_stalled(&mut self, host: HostId, stalled: bool) {
        self.settle();
        self.record_fault(Some(host), FaultEvent::Asleep(stalled));
        self.network.lock().set_stalled(host, stalled);
    }

    /// Loses every datagram whose IP packet would be longer, as a path that drops fragments does.
    pub fn set_mtu(&mut self, mtu_bytes: usize) {
        self.record_fault(None, FaultEvent::Mtu(mtu_bytes));
        self.network.lock().mtu_bytes = mtu_bytes;
    }

    /// Gives the computer one more address, which its system prefers to send from.
    pub fn add_second_address(&mut self, host: HostId, ip: IpAddr) {
        self.record_fault(Some(host), FaultEvent::SecondAddress(ip));
        self.network.lock().interface(host).second_ip = Some(ip);
    }

    /// Breaks the host's virtual devices and each new one, or lets new ones work again.
    pub fn set_driver_failing(&mut self, host: HostId, is_failing: bool) {
        self.record_fault(Some(host), FaultEvent::DriverFailing(is_failing));
        self.hosts[host.0].game_pads.set_failing(is_failing);
        self.hosts[host.0].desktop.set_failing(is_failing);
    }

    /// Gives the computer another address, of either family, and tells nobody.
    pub fn move_to(&mut self, host: HostId, ip: IpAddr) {
        self.record_fault(Some(host), FaultEvent::MovedTo(ip));
        self.network.lock().renumber(host, ip);
    }

    /// Makes the computer drop incoming connections, and datagrams from anywhere that it has not
    /// sent to.
    pub fn firewall(&mut self, host: HostId) {
        self.record_fault(Some(host), FaultEvent::Firewalled);
        self.network.lock().interface(host).firewalled = true;
    }

    /// Puts the computer on Wi-Fi with a beacon every 100 ms. Its radio dozes after this long with no
    /// traffic, or with `None` never.
    pub fn set_power_saving(&mut self, host: HostId, dozes_after: Option<Duration>) {
        self.network.lock().set_power_saving(host, dozes_after);
    }

    /// Restarts the host with virtual pads that show no motion, which it then declines.
    pub fn use_xbox_pads(&mut self, host: HostId) {
        self.host(host).game_pads.show_no_motion();
        self.restart_with(host, |setup| setup.config.decline_unused_motion = true);
    }

    /// Makes the host's saves fail, or work again.
    pub fn set_disk_full(&mut self, host: HostId, full: bool) {
        self.record_fault(Some(host), FaultEvent::DiskFull(full));
        self.hosts[host.0].disk.set_full(full);
    }

    /// Makes the host's clock gain, or with a negative number lose.
    pub fn set_clock_drift(&mut self, host: HostId, parts_per_million: i32) {
        self.record_fault(Some(host), FaultEvent::ClockDrift(parts_per_million));
        self.hosts[host.0].clock.set_drift(parts_per_million);
    }

    /// Makes the host's clock jump ahead, and its calendar back.
    pub fn step_clock(&mut self, host: HostId, jump: Duration) {
        self.record_fault(Some(host), FaultEvent::ClockStep(jump));
        self.hosts[host.0].clock.step(jump);
    }

    /// Sends a datagram that no node wrote. The trace has the real ones to copy from.
    pub fn inject(&mut self, datagram: Datagram) {
        self.record_fault(None, FaultEvent::Injected(datagram.clone()));
        self.network.lock().send(datagram);
    }

    /// Connects to the host from `from`, writes `bytes`, and never hangs up.
    pub fn connect_with_junk(&mut self, from: IpAddr, host: HostId, bytes: &[u8]) {
        self.record_fault(Some(host), FaultEvent::JunkConnection(from, bytes.into()));
        let address = self.address(host);
        let mut network = self.network.lock();
        let end = network.connect(from, address);
        network.write(end.outgoing, Segment::Data(bytes.into()));
        self.junk_connections.push(end);
    }

    pub(crate) fn record_fault(&self, host: Option<HostId>, fault: FaultEvent) {
        self.trace.push(host, TraceEvent::Fault(fault));
    }
}
