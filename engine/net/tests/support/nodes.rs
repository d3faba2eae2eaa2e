//! Nodes that are already paired, and stand-ins for their hardware and disks.

use std::io;
use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;

use anyhow::Result;
use padlink_core::Clock;
use padlink_link::ports::{Actuator, DeviceHub, DeviceKey, PadFeedback, Player, VirtualPads};
use padlink_link::wire::device_list::{DeviceInfo, device_type};
use padlink_link::wire::input::InputState;
use padlink_link::wire::output::Effect;
use padlink_link::{Config, Event, Identity, Node, Observer, Pairings, Peer, Ports, TrustStore};
use padlink_net::{OsEntropy, Sockets, SystemClock};
use tokio::runtime::Runtime;

/// A node before it is put together, while any of its ports can be replaced.
pub struct Parts {
    pub identity: Identity,
    pub address: SocketAddr,
    pub sockets: Sockets,
    pub clock: Arc<dyn Clock>,
    pub observer: Box<dyn Observer>,
    pub pads: Box<dyn VirtualPads>,
    pairings: Pairings,
}

impl Parts {
    pub fn bind(runtime: &Runtime, ip: IpAddr) -> Result<Self> {
        let sockets = runtime.block_on(async { Sockets::bind(Some(ip), 0) })?;
        Ok(Self {
            identity: Identity::generate(&OsEntropy),
            address: (ip, sockets.port).into(),
            sockets,
            clock: Arc::new(SystemClock),
            observer: Box::new(Unused),
            pads: Box::new(PadCallback(|_: &InputState| ())),
            pairings: Pairings::default(),
        })
    }

    pub fn pair_with(&mut self, other: &mut Self) {
        self.pairings.insert(Peer::new(other.identity.public_key()));
        other.pairings.insert(Peer::new(self.identity.public_key()));
    }

    pub fn assemble(self) -> Node {
        let Sockets { datagrams, dialer, listener, .. } = self.sockets;
        let entropy = Arc::new(OsEntropy);
        let store = Box::new(Unused);
        let ports =
            Ports::new(self.clock, entropy, datagrams, dialer, listener, store, self.observer);
        Node::new(self.identity, self.pairings, Config::new("node"), ports.with_pads(self.pads))
    }
}

/// Shares a gamepad that has no motors.
pub fn plug(owner: &Node, id: impl ToString) -> Result<DeviceKey> {
    let mut info = DeviceInfo::default();
    info.id = id.to_string();
    info.device_type = device_type::GAMEPAD;
    Ok(owner.plug(info, Box::new(Unused))?)
}

/// Virtual pads that pass each state to a function.
pub struct PadCallback<F>(pub F);

impl<F: FnMut(&InputState) + Send> VirtualPads for PadCallback<F> {
    fn create(&mut self, _: Player, _: &DeviceInfo, _: Arc<dyn PadFeedback>) {}

    fn update(&mut self, _: Player, state: &InputState) {
        self.0(state);
    }

    fn destroy(&mut self, _: Player) {}
}

/// The ports that play no part.
struct Unused;

impl Actuator for Unused {
    fn apply(&mut self, _: &Effect) {}
}

impl Observer for Unused {
    fn event(&mut self, _: Event<'_>) {}
}

#[async_trait::async_trait]
impl TrustStore for Unused {
    async fn save(&self, _: &Pairings) -> io::Result<()> {
        Ok(())
    }
}
