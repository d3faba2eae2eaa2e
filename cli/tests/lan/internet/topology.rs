//! A small internet, and the networks behind its routers.

use super::servers::{self, Relay, Servers};
use crate::computer::{Computer, Switch};

pub struct Topology {
    pub servers: Servers,
    wan: Switch,
}

#[derive(Clone, Copy)]
pub enum Nat {
    /// Port-restricted.
    Cone,
    /// With random ports.
    Symmetric,
}

/// A router and the LAN behind it.
pub struct Site {
    pub router: Computer,
    pub public: String,
    /// The router's address on the LAN.
    pub gateway: String,
    number: u8,
    lan: Switch,
}

impl Topology {
    pub fn new(relay: Relay) -> Self {
        let wan = Switch::new("wan");
        Self { servers: Servers::start(&wan, relay), wan }
    }

    /// `number` is from 1 to 3.
    pub fn site(&self, number: u8, nat: Nat) -> Site {
        let public = format!("203.0.113.{number}0");
        let gateway = format!("192.168.{number}.1");
        let name = ["router1", "router2", "router3"][usize::from(number) - 1];
        let router = self.wan.computer(name, &format!("{public}/24"));
        let lan = Switch::new("lan");
        lan.connect(&router, &format!("{gateway}/24"));
        router.run(&format!("ip route add default via {}", servers::ADDRESS));
        router.run_inside(|| std::fs::write("/proc/sys/net/ipv4/ip_forward", "1")).unwrap();
        let ports = if matches!(nat, Nat::Symmetric) { "fully-random" } else { "" };
        // Without the input chain, an early probe would take the port that the answer needs.
        router.run(&format!(
            "nft table ip router {{ \
               chain arrive {{ type nat hook prerouting priority -100 ; }} ; \
               chain leave {{ type nat hook postrouting priority 100 ; oifname wan masquerade {ports} ; }} ; \
               chain pass {{ type filter hook forward priority 0 ; }} ; \
               chain own {{ type filter hook input priority 0 ; iifname wan drop ; }} ; \
             }}"
        ));
        Site { router, public, gateway, number, lan }
    }

    /// A new computer at `site`, whose settings name only the test's servers.
    pub fn computer(&self, name: &'static str, site: &Site, host: u8) -> Computer {
        let computer = Computer::new(name);
        computer.write_settings(&self.servers.settings());
        site.attach(&computer, host);
        computer
    }
}

impl Site {
    pub fn attach(&self, computer: &Computer, host: u8) {
        self.lan.connect(computer, &format!("192.168.{}.{host}/24", self.number));
        computer.run(&format!("ip route add default via {}", self.gateway));
    }

    /// Drops everything between here and `other`, until [`Self::restore`].
    pub fn block(&self, other: &Self) {
        for end in ["saddr", "daddr"] {
            self.router.run(&format!("nft add rule ip router pass ip {end} {} drop", other.public));
        }
    }

    pub fn restore(&self) {
        self.router.run("nft flush chain ip router pass");
    }
}
