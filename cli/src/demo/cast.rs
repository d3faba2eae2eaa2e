//! The demo's stand-ins for hardware, people and the disk. Each reports to one queue.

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

const PATIENCE: Duration = Duration::from_secs(10);

/// Something that a stand-in saw.
pub(super) enum Cue {
    Asked(Prompt),
    PadMade(Arc<dyn PadFeedback>),
    Shown(Box<InputState>, Instant),
    Played(Effect, Instant),
}

pub(super) struct Actor {
    pub(super) name: &'static str,
    pub(super) node: Node,
    pub(super) address: SocketAddr,
    pub(super) inbox: Inbox,
}

pub(super) struct Stage {
    stand_in: StandIn,
    cues: UnboundedReceiver<Cue>,
}

impl Stage {
    pub(super) fn new() -> Self {
        let (sender, cues) = unbounded_channel();
        Self { stand_in: StandIn(sender), cues }
    }

    /// A node on loopback with a throwaway identity.
    pub(super) fn node(&self, name: &'static str, consume: bool) -> anyhow::Result<Actor> {
        let sockets = Sockets::bind(Some(Ipv4Addr::LOCALHOST.into()), 0)?;
        let address = (Ipv4Addr::LOCALHOST, sockets.port).into();
        let inbox = sockets.inbox.clone();
        let stand_in = || Box::new(self.stand_in.clone());
        let ports = sockets.into_ports(stand_in(), stand_in()).with_pads(stand_in());
        let mut config = Config::new(name);
        config.consume = consume;
        let node = Node::new(Identity::generate(&OsEntropy), Pairings::default(), config, ports);
        Ok(Actor { name, node, address, inbox })
    }

    pub(super) fn motors(&self) -> Box<dyn Actuator> {
        Box::new(self.stand_in.clone())
    }

    /// Skips cues until `pick` takes one.
    pub(super) async fn wait<T>(&mut self, pick: impl Fn(Cue) -> Option<T>) -> anyhow::Result<T> {
        let picking = async {
            loop {
                if let Some(picked) = self.cues.recv().await.and_then(&pick) {
                    return picked;
                }
            }
        };
        let picked = tokio::time::timeout(PATIENCE, picking).await.ok();
        picked.context("the two nodes cannot hear each other. Check for a firewall on 127.0.0.1")
    }
}

#[derive(Clone)]
struct StandIn(UnboundedSender<Cue>);

impl StandIn {
    fn report(&self, cue: Cue) {
        self.0.send(cue).ok();
    }
}

impl Observer for StandIn {
    fn event(&mut self, event: Event<'_>) {
        if let Event::Confirm(prompt) = event {
            self.report(Cue::Asked(prompt.clone()));
        }
    }
}

impl VirtualPads for StandIn {
    fn create(&mut self, _: Player, _: &DeviceInfo, game: Arc<dyn PadFeedback>) {
        self.report(Cue::PadMade(game));
    }

    fn update(&mut self, _: Player, state: &InputState) {
        let at = Instant::now();
        self.report(Cue::Shown(Box::new(state.clone()), at));
    }

    fn destroy(&mut self, _: Player) {}
}

impl Actuator for StandIn {
    fn apply(&mut self, effect: &Effect) {
        self.report(Cue::Played(effect.clone(), Instant::now()));
    }
}

#[async_trait::async_trait]
impl TrustStore for StandIn {
    async fn save(&self, _: &Pairings) -> io::Result<()> {
        Ok(())
    }
}
