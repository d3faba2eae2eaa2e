//! What a scenario can break. Each fault is written to the trace.

use std::net::{IpAddr, Ipv4Addr};
use std::time::Duration;

use super::World;
use crate::host::HostId;
use crate::network::{Conditions, Datagram, Segment};
use crate::trace::{Fault, Happening};

impl World {
    /// An address that belongs to no host.
    pub const OUTSIDER: IpAddr = IpAddr::V4(Ipv4Addr::new(192, 0, 2, 66));

    /// Changes how the network treats packets sent from now on.
    pub fn set_conditions(&mut self, conditions: Conditions) {
        self.note(None, Fault::Conditions(conditions));
        self.network.lock().conditions = conditions;
    }

    /// Lets nothing pass from `from` to `to`. The other direction is untouched.
    pub fn cut(&mut self, from: HostId, to: HostId) {
        self.note(Some(from), Fault::CutOffFrom(to));
        self.network.lock().cuts.insert((from, to));
    }

    /// Mends every cut.
    pub fn heal(&mut self) {
        self.note(None, Fault::Healed);
        self.network.lock().cuts.clear();
    }

    /// Mends one cut.
    pub fn mend(&mut self, from: HostId, to: HostId) {
        self.note(Some(from), Fault::Healed);
        self.network.lock().cuts.remove(&(from, to));
    }

    /// Kills the node's process. The computer closes its connections, and refuses new ones.
    pub fn kill(&mut self, host: HostId) {
        self.note(Some(host), Fault::Killed);
        self.crash(host);
    }

    /// Pulls the computer's plug. Its peers hear nothing at all.
    pub fn cut_power(&mut self, host: HostId) {
        self.note(Some(host), Fault::PowerLost);
        self.network.lock().power_off(host);
        self.crash(host);
    }

    /// Suspends the computer, or resumes it. Asleep it runs and hears nothing, but its clock counts.
    pub fn set_asleep(&mut self, host: HostId, asleep: bool) {
        self.settle();
        self.note(Some(host), Fault::Asleep(asleep));
        self.network.lock().interface(host).asleep = asleep;
    }

    /// Gives the computer another address, of either family, and tells nobody.
    pub fn move_to(&mut self, host: HostId, ip: IpAddr) {
        self.note(Some(host), Fault::MovedTo(ip));
        self.network.lock().renumber(host, ip);
    }

    /// Makes the computer drop calls, and datagrams from anywhere that it has not sent to.
    pub fn firewall(&mut self, host: HostId) {
        self.note(Some(host), Fault::Firewalled);
        self.network.lock().interface(host).firewalled = true;
    }

    /// Makes the host's saves fail, or work again.
    pub fn set_disk_full(&mut self, host: HostId, full: bool) {
        self.note(Some(host), Fault::DiskFull(full));
        self.hosts[host.0].disk.set_full(full);
    }

    /// Makes the host's clock gain, or with a negative number lose.
    pub fn set_clock_drift(&mut self, host: HostId, parts_per_million: i32) {
        self.note(Some(host), Fault::ClockDrift(parts_per_million));
        self.hosts[host.0].clock.set_drift(parts_per_million);
    }

    /// Makes the host's clock jump ahead, and its calendar back.
    pub fn step_clock(&mut self, host: HostId, jump: Duration) {
        self.note(Some(host), Fault::ClockStep(jump));
        self.hosts[host.0].clock.step(jump);
    }

    /// Sends a datagram that no node wrote. The trace has the real ones to copy from.
    pub fn inject(&mut self, datagram: Datagram) {
        self.note(None, Fault::Injected(datagram.clone()));
        self.network.lock().send(datagram);
    }

    /// Connects to the host from `from`, writes `bytes`, and never hangs up.
    pub fn call_with_junk(&mut self, from: IpAddr, host: HostId, bytes: &[u8]) {
        self.note(Some(host), Fault::JunkCall(from, bytes.into()));
        let address = self.address(host);
        let mut network = self.network.lock();
        let end = network.call(from, address);
        network.write(end.outgoing, Segment::Data(bytes.into()));
        self.junk_calls.push(end);
    }

    fn crash(&mut self, host: HostId) {
        self.runtimes[host.0].crash();
        self.hosts[host.0].reap();
    }

    pub(crate) fn note(&self, host: Option<HostId>, fault: Fault) {
        self.trace.push(host, Happening::Fault(fault));
    }
}
