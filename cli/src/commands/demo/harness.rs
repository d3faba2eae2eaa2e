//! The demo's nodes. Fakes replace the hardware and the disk, and report what they see to one
//! queue.

use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Context;
use padlink_link::ports::{Actuator, PadFeedback, Player, VirtualPads};
use padlink_link::wire::device_list::DeviceInfo;
use padlink_link::wire::input::InputState;
use padlink_link::wire::output::Effect;
use padlink_link::{Config, Event, Identity, Node, Observer, Pairings, Prompt, TrustStore};
use padlink_net::{Inbox, OsEntropy, Sockets};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

const TIMEOUT: Duration = Duration::from_secs(10);

/// Something that a fake port saw.
pub(super) enum Observation {
    Prompt(Prompt),
    PadCreated(Arc<dyn PadFeedback>),
    Input(Box<InputState>, Instant),
    Effect(Effect, Instant),
}

pub(super) struct DemoNode {
    pub(super) name: &'static str,
    pub(super) node: Node,
    pub(super) address: SocketAddr,
    pub(super) inbox: Inbox,
}

pub(super) struct Harness {
    fake_ports: FakePorts,
    observations: UnboundedReceiver<Observation>,
}

impl Harness {
    pub(super) fn new() -> Self {
        let (sender, observations) = unbounded_channel();
        Self { fake_ports: FakePorts(sender), observations }
    }

    /// A node on loopback with a throwaway identity.
    pub(super) fn node(&self, name: &'static str, consume: bool) -> anyhow::Result<DemoNode> {
        let sockets = Sockets::bind(Some(Ipv4Addr::LOCALHOST.into()), 0)?;
        let address = (Ipv4Addr::LOCALHOST, sockets.port).into();
        let inbox = sockets.inbox.clone();
        let fake_ports = || Box::new(self.fake_ports.clone());
        let ports = sockets.into_ports(fake_ports(), fake_ports()).with_pads(fake_ports());
        let mut config = Config::new(name);
        config.consume = consume;
        let node = Node::new(Identity::generate(&OsEntropy), Pairings::default(), config, ports);
        Ok(DemoNode { name, node, address, inbox })
    }

    pub(super) fn motors(&self) -> Box<dyn Actuator> {
        Box::new(self.fake_ports.clone())
    }

    /// Discards observations until `pick` accepts one.
    pub(super) async fn wait_for<T>(
        &mut self,
        pick: impl Fn(Observation) -> Option<T>,
    ) -> anyhow::Result<T> {
        let picking = async {
            loop {
                if let Some(picked) = self.observations.recv().await.and_then(&pick) {
                    return picked;
                }
            }
        };
        let picked = tokio::time::timeout(TIMEOUT, picking).await.ok();
        picked.context("the two nodes cannot hear each other. Check for a firewall on 127.0.0.1")
    }
}

#[derive(Clone)]
struct FakePorts(UnboundedSender<Observation>);

impl FakePorts {
    fn report(&self, observation: Observation) {
        self.0.send(observation).ok();
    }
}

impl Observer for FakePorts {
    fn event(&mut self, event: Event<'_>) {
        if let Event::Confirm(prompt) = event {
            self.report(Observation::Prompt(prompt.clone()));
        }
    }
}

impl VirtualPads for FakePorts {
    fn create(&mut self, _: Player, _: &DeviceInfo, game: Arc<dyn PadFeedback>) {
        self.report(Observation::PadCreated(game));
    }

    fn update(&mut self, _: Player, state: &InputState) {
        let at = Instant::now();
        self.report(Observation::Input(Box::new(state.clone()), at));
    }

    fn destroy(&mut self, _: Player) {}
}

impl Actuator for FakePorts {
    fn apply(&mut self, effect: &Effect) {
        self.report(Observation::Effect(effect.clone(), Instant::now()));
    }
}

#[async_trait::async_trait]
impl TrustStore for FakePorts {
    async fn save(&self, _: &Pairings) -> io::Result<()> {
        Ok(())
    }
}
