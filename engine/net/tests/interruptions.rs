//! A request that is abandoned half-way, or a port that panics, leaves nothing stuck.
#![cfg(feature = "link")]

use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use padlink_link::ports::{Actuator, DeviceHub, DeviceKey};
use padlink_link::wire::device_list::{DeviceInfo, device_type};
use padlink_link::wire::input::{InputState, button};
use padlink_link::wire::output::Effect;
use padlink_link::{Config, Event, Identity, Node, Observer, Pairings, Peer, TrustStore};
use padlink_net::{Inbox, OsEntropy, Sockets, run_node};
use parking_lot::Mutex;

const PATIENCE: Duration = Duration::from_secs(20);

#[tokio::test]
async fn an_abandoned_identify_stops_its_buzz() {
    let (owner, consumer, _) = pair(Arc::default());
    let story = async {
        until(|| !consumer.node.status().remote.is_empty()).await;
        abandon(consumer.node.identify(owner.node.fingerprint(), "pad")).await;
        assert_eq!(consumer.node.status().remote[0].playing.motors, [0, 0]);
    };
    owner.during(consumer.during(story)).await;
}

#[tokio::test]
async fn an_abandoned_revocation_is_still_saved() {
    let faults = Arc::new(Faults { save_hangs: true.into(), ..Faults::default() });
    let (owner, consumer, _) = pair(faults.clone());
    abandon(consumer.node.revoke(owner.node.fingerprint())).await;
    consumer.during(until(|| *faults.saved.lock() == Some(Pairings::default()))).await;
}

#[tokio::test]
#[should_panic = "the observer broke"]
async fn a_panic_on_the_input_path_ends_the_node() {
    let (owner, consumer, pad) =
        pair(Arc::new(Faults { input_panics: true.into(), ..Faults::default() }));
    let mut pressed = InputState::default();
    pressed.buttons.set(button::SOUTH, true);
    owner.node.input(pad, &pressed);
    owner.during(consumer.during(std::future::pending())).await;
}

struct Computer {
    node: Node,
    inbox: Inbox,
    address: SocketAddr,
}

impl Computer {
    fn new(identity: &Identity, peer: &Identity, faults: Arc<Faults>) -> Self {
        let sockets = Sockets::bind(Some(Ipv4Addr::LOCALHOST.into()), 0).expect("loopback binds");
        let inbox = sockets.inbox.clone();
        let address = (sockets.address, sockets.port).into();
        let ports = sockets.into_ports(Box::new(Port(faults.clone())), Box::new(Port(faults)));
        let mut pairings = Pairings::default();
        pairings.insert(Peer::new(peer.public_key()));
        let node = Node::new(identity.clone(), pairings, Config::new("node"), ports);
        Self { node, inbox, address }
    }

    async fn during(&self, story: impl Future<Output = ()>) {
        tokio::select! {
            ended = run_node(&self.node, &self.inbox) => panic!("the node ended: {ended:?}"),
            told = tokio::time::timeout(PATIENCE, story) => told.expect("it never happened"),
        }
    }
}

/// An owner, a consumer that has `faults` and will dial it, and the owner's pad.
fn pair(faults: Arc<Faults>) -> (Computer, Computer, DeviceKey) {
    let [ours, theirs] = [(); 2].map(|()| Identity::generate(&OsEntropy));
    let owner = Computer::new(&theirs, &ours, Arc::default());
    let consumer = Computer::new(&ours, &theirs, faults);
    consumer.node.connect(owner.address.into());
    let mut info = DeviceInfo::default();
    info.id = "pad".into();
    info.device_type = device_type::GAMEPAD;
    let pad = owner.node.plug(info, Box::new(Port(Arc::default()))).expect("it is the first");
    (owner, consumer, pad)
}

/// Runs `request` up to its first wait, and drops it there.
async fn abandon(request: impl Future) {
    tokio::select! {
        biased;
        _ = request => panic!("it never waited"),
        () = std::future::ready(()) => {}
    }
}

async fn until(holds: impl Fn() -> bool) {
    while !holds() {
        tokio::time::sleep(Duration::from_millis(5)).await;
    }
}

/// Each fault happens once.
#[derive(Default)]
struct Faults {
    save_hangs: AtomicBool,
    input_panics: AtomicBool,
    saved: Mutex<Option<Pairings>>,
}

struct Port(Arc<Faults>);

#[async_trait::async_trait]
impl TrustStore for Port {
    async fn save(&self, pairings: &Pairings) -> io::Result<()> {
        if self.0.save_hangs.swap(false, Relaxed) {
            std::future::pending::<()>().await;
        }
        *self.0.saved.lock() = Some(pairings.clone());
        Ok(())
    }
}

impl Observer for Port {
    fn event(&mut self, event: Event<'_>) {
        if matches!(event, Event::Input { .. }) && self.0.input_panics.swap(false, Relaxed) {
            panic!("the observer broke");
        }
    }
}

impl Actuator for Port {
    fn apply(&mut self, _: &Effect) {}
}
