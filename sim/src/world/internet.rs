//! Computers behind routers, their codes, and the services between them.

use std::net::Ipv6Addr;
use std::time::Duration;

use padlink_link::Path;
use padlink_link::internet::Code;

use super::World;
use crate::host::HostId;
use crate::network::{NatKind, Service};
use crate::trace::{Fault, Happening};

impl World {
    /// Puts the host alone behind a router, or has the one that is there forget everything.
    pub fn put_behind(&mut self, host: HostId, router: NatKind) {
        self.note(Some(host), Fault::BehindRouter(router));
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
    pub fn set_up(&mut self, services: &[Service], up: bool) {
        for &service in services {
            self.note(None, Fault::Service(service, up));
            self.network.lock().set_service(service, up);
        }
    }

    /// Makes the relays hold back what they are given for `span`, and then pass it all on.
    pub fn stall_relays(&mut self, span: Duration) {
        self.note(None, Fault::RelaysStalled(span));
        self.network.lock().services.stalled_until = self.now() + span;
    }

    /// The last code that the host's process has shown.
    pub fn code(&self, host: HostId) -> Option<Code> {
        let records = self.trace.records();
        let there = records.iter().rev().filter(|record| record.host == Some(host));
        there.map(|record| &record.what).take_while(|it| **it != Happening::Started).find_map(
            |it| match it {
                Happening::Code(code) => Some(code.clone()),
                _ => None,
            },
        )
    }

    /// Has `caller` enter a code.
    pub fn dial_code(&mut self, caller: HostId, code: &Code) {
        match self.hosts[caller.0].padforge() {
            Some(padforge) => padforge.call_code(code.clone()),
            None => {
                self.node(caller).connect(code.to_string().parse().expect("a code is dialable"))
            }
        }
    }

    /// Has a PadForge host wait at the relay for a code that is not its own.
    #[track_caller]
    pub fn listen_for(&mut self, host: HostId, code: &Code) {
        self.hosts[host.0]
            .padforge()
            .expect("only a model can be made to")
            .listen_for(code.clone());
    }

    /// How `host` sends to `peer`, if they are linked.
    pub fn path(&self, host: HostId, peer: HostId) -> Option<Path> {
        if let Some(padforge) = self.hosts[host.0].padforge() {
            return padforge.path(self.fingerprint(peer));
        }
        let (peers, key) =
            (self.hosts[host.0].node()?.status().peers, self.hosts[peer.0].identity.public_key());
        Some(peers.into_iter().find(|it| it.peer.public_key == key)?.link?.path)
    }
}
