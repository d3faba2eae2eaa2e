//! Computers behind routers, their codes, and the services between them.

use std::net::Ipv6Addr;
use std::time::Duration;

use padlink_link::Path;
use padlink_link::internet::Code;

use super::World;
use crate::topology::{HostId, NatKind, Service};
use crate::trace::{FaultEvent, TraceEvent};

impl World {
    /// Puts the host alone behind a new router. Any mappings of an earlier one are lost.
    pub fn put_behind(&mut self, host: HostId, router: NatKind) {
        self.record_fault(Some(host), FaultEvent::BehindRouter(router));
        self.network.lock().interface(host).set_router(router);
    }

    /// Makes the host's router forward a port when asked.
    pub fn allow_port_mapping(&mut self, host: HostId) {
        self.network.lock().interface(host).router_forwards = true;
    }

    /// Gives the host a global IPv6 address too, behind a firewall.
    pub fn add_ipv6(&mut self, host: HostId) {
        let ip = Ipv6Addr::from_bits(0x2001_0db8 << 96 | (host.0 as u128 + 1));
        self.network.lock().interface(host).ipv6 = Some(ip.into());
    }

    /// Takes services down, or brings them back.
    pub fn set_services_up(&mut self, services: &[Service], up: bool) {
        for &service in services {
            self.record_fault(None, FaultEvent::Service(service, up));
            self.network.lock().set_service(service, up);
        }
    }

    /// Makes the relays hold back what they are given for `span`, and then pass it all on.
    pub fn stall_relays(&mut self, span: Duration) {
        self.record_fault(None, FaultEvent::RelaysStalled(span));
        self.network.lock().services.stalled_until = self.now() + span;
    }

    /// Makes joining a relay take `delay` longer, as it does for one on another continent.
    pub fn delay_relay_joins(&mut self, delay: Duration) {
        self.network.lock().services.relay_join_delay = delay;
    }

    /// Makes the relays read no faster than this from each client.
    pub fn limit_relays(&mut self, bytes_per_second: u32) {
        self.network.lock().services.relay_bytes_per_second = Some(bytes_per_second);
    }

    /// The last code that the host's process has shown.
    pub fn code(&self, host: HostId) -> Option<Code> {
        let records = self.trace.records();
        let on_host = records.iter().rev().filter(|record| record.host == Some(host));
        let newest_first = on_host.map(|record| &record.event);
        let mut since_start = newest_first.take_while(|event| **event != TraceEvent::Started);
        since_start.find_map(|event| match event {
            TraceEvent::Code(code) => Some(code.clone()),
            _ => None,
        })
    }

    /// Has `caller` enter a code.
    pub fn dial_code(&mut self, caller: HostId, code: &Code) {
        match self.padforge(caller) {
            Some(padforge) => padforge.call_code(code.clone()),
            None => {
                self.node(caller).connect(code.to_string().parse().expect("a code is dialable"))
            }
        }
    }

    /// Has a PadForge host wait at the relay for a code that is not its own.
    #[track_caller]
    pub fn listen_for(&mut self, host: HostId, code: &Code) {
        self.padforge(host).expect("the host runs a PadForge model").listen_for(code.clone());
    }

    /// How `host` sends to `peer`, if they are linked.
    pub fn path(&self, host: HostId, peer: HostId) -> Option<Path> {
        if let Some(padforge) = self.padforge(host) {
            return padforge.path(self.fingerprint(peer));
        }
        Some(self.peer_status(host, peer)?.link?.path)
    }
}
