//! Two Remote Link nodes pair on loopback. A press goes one way, and rumble comes back.

use std::error::Error;
use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;

use padlink_link::ports::{Actuator, DeviceHub, PadFeedback, Player, RumbleCommand, VirtualPads};
use padlink_link::wire::device_list::{DeviceInfo, device_type};
use padlink_link::wire::input::{InputState, button};
use padlink_link::wire::output::Effect;
use padlink_link::{Config, Event, Identity, Node, Observer, Pairings, Prompt, TrustStore};
use padlink_net::{OsEntropy, Sockets, run_node};
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn Error>> {
    let (sender, mut news) = unbounded_channel();
    let host = Host(sender);
    let (den, address) = start("den", &host)?;
    let (office, _) = start("office", &host)?;

    let mut info = DeviceInfo::default();
    (info.id, info.device_type, info.rumble) = ("pad".into(), device_type::GAMEPAD, true);
    let pad = den.plug(info, Box::new(host))?;
    den.open_pairing();
    office.connect(address.into());

    let mut game = None;
    while let Some(news) = news.recv().await {
        match news {
            // A real program approves only when its user says that the other side shows this code.
            News::Asked(prompt) => {
                println!("Pairing with {}, code {}.", prompt.name, prompt.sas);
                let asked = if prompt.peer == den.fingerprint() { &office } else { &den };
                asked.answer(&prompt, true);
            }
            News::PadMade(feedback) => {
                game = Some(feedback);
                let mut state = InputState::default();
                state.buttons.set(button::SOUTH, true);
                den.input(pad, &state);
            }
            News::Pressed => {
                let Some(game) = game.take() else { continue };
                println!("office sees A pressed.");
                let (strong, weak, delay) = (u16::MAX, 0, Default::default());
                game.rumble(RumbleCommand::Upload { id: 0, strong, weak, delay, length: None });
                game.rumble(RumbleCommand::Play { id: 0, count: 1 });
            }
            News::Rumbled => break,
        }
    }
    println!("den's pad rumbles.");
    Ok(())
}

/// Runs a node with a new identity. A real program keeps the identity, and stops the node and
/// awaits it before exiting, so that the motors stop and peers are told.
fn start(name: &str, host: &Host) -> Result<(Node, SocketAddr), Box<dyn Error>> {
    let sockets = Sockets::bind(Some(Ipv4Addr::LOCALHOST.into()), 0)?;
    let (address, inbox) = (SocketAddr::new(sockets.address, sockets.port), sockets.inbox.clone());
    let port = || Box::new(host.clone());
    let ports = sockets.into_ports(port(), port()).with_pads(port());
    let identity = Identity::generate(&OsEntropy);
    let node = Node::new(identity, Pairings::default(), Config::new(name), ports);
    let running = node.clone();
    tokio::spawn(async move { run_node(&running, &inbox).await.expect("the sockets stay open") });
    Ok((node, address))
}

enum News {
    Asked(Prompt),
    PadMade(Arc<dyn PadFeedback>),
    Pressed,
    Rumbled,
}

/// Stands in for the user, the game, the motors and the disk. A port is called with the node's
/// lock held, so each only passes its news on.
#[derive(Clone)]
struct Host(UnboundedSender<News>);

impl Observer for Host {
    fn event(&mut self, event: Event<'_>) {
        if let Event::Confirm(prompt) = event {
            self.0.send(News::Asked(prompt.clone())).ok();
        }
    }
}

impl VirtualPads for Host {
    fn create(&mut self, _: Player, _: &DeviceInfo, feedback: Arc<dyn PadFeedback>) {
        self.0.send(News::PadMade(feedback)).ok();
    }

    fn update(&mut self, _: Player, state: &InputState) {
        if state.buttons.contains(button::SOUTH) {
            self.0.send(News::Pressed).ok();
        }
    }

    fn destroy(&mut self, _: Player) {}
}

impl Actuator for Host {
    fn apply(&mut self, effect: &Effect) {
        if matches!(effect, Effect::Vibration(motors) if motors.left > 0) {
            self.0.send(News::Rumbled).ok();
        }
    }
}

#[async_trait::async_trait]
impl TrustStore for Host {
    async fn save(&self, _: &Pairings) -> io::Result<()> {
        Ok(())
    }
}
