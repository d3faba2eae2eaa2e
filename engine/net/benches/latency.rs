//! The delay from an owner's input to the consumer's virtual pad, beside bare UDP.
//!
//! Both run over loopback with the same hops: one thread sends, and a sleeping thread wakes to
//! receive. They take turns sample by sample, so whatever else the machine does hits both alike.

use std::error::Error;
use std::io;
use std::net::{Ipv4Addr, SocketAddr, UdpSocket};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread;
use std::time::{Duration, Instant};

use padlink_link::ports::{Actuator, DeviceHub, PadFeedback, Player, VirtualPads};
use padlink_link::wire::device_list::{DeviceInfo, device_type};
use padlink_link::wire::input::{InputState, axis};
use padlink_link::wire::output::Effect;
use padlink_link::{Config, Event, Identity, Node, Observer, Pairings, Peer, TrustStore};
use padlink_net::{OsEntropy, Sockets, run_node};

const SAMPLES: u16 = 10_000;
/// Together the two send once a millisecond each, as a fast pad does.
const GAP: Duration = Duration::from_micros(500);
const FRAME_BYTES: usize = 38;
const TARGET_P50_RATIO: f64 = 2.0;

type Outcome<T> = Result<T, Box<dyn Error>>;

fn main() -> Outcome<()> {
    let (arrived, arrivals) = channel();
    let identities = [(); 2].map(|()| Identity::generate(&OsEntropy));
    let (owner, address) = start(&identities[0], &identities[1], None)?;
    let (consumer, _) = start(&identities[1], &identities[0], Some(Stopwatch(arrived.clone())))?;
    let mut info = DeviceInfo::default();
    (info.id, info.device_type) = ("bench".into(), device_type::GAMEPAD);
    let pad = owner.plug(info, Box::new(Unused))?;
    let mut state = InputState::default();
    state.buttons.set(0, true);
    owner.input(pad, &state);
    consumer.connect(address.into());
    arrivals.recv()?;

    let bare = bare_udp(arrived)?;
    let (mut padlink, mut floor) = (Vec::new(), Vec::new());
    for sample in 0..SAMPLES {
        state.axes[axis::LEFT_X] = sample;
        padlink.push(time(&arrivals, || owner.input(pad, &state))?);
        floor.push(time(&arrivals, || drop(bare.send(&[0; FRAME_BYTES])))?);
    }

    let (padlink, floor) = (percentiles_us(padlink), percentiles_us(floor));
    let ratio = [padlink[0] / floor[0], padlink[1] / floor[1]];
    println!("input to consumer, {SAMPLES} samples each    p50       p99");
    println!("padlink                            {:7.1} us {:7.1} us", padlink[0], padlink[1]);
    println!("bare UDP                           {:7.1} us {:7.1} us", floor[0], floor[1]);
    println!("ratio                              {:7.2} x  {:7.2} x", ratio[0], ratio[1]);
    let verdict = if ratio[0] <= TARGET_P50_RATIO { "met" } else { "MISSED" };
    println!("target, p50 at most {TARGET_P50_RATIO} times bare UDP: {verdict}");
    Ok(())
}

/// The sender sleeps before it collects the result, so that waking it is no part of the delay.
fn time(arrivals: &Receiver<Instant>, send: impl FnOnce()) -> Outcome<Duration> {
    let sent = Instant::now();
    send();
    thread::sleep(GAP);
    Ok(arrivals.recv_timeout(Duration::from_secs(5))? - sent)
}

fn percentiles_us(mut delays: Vec<Duration>) -> [f64; 2] {
    delays.sort_unstable();
    [50, 99].map(|percent| delays[delays.len() * percent / 100].as_secs_f64() * 1e6)
}

fn bare_udp(arrived: Sender<Instant>) -> io::Result<UdpSocket> {
    let receiver = UdpSocket::bind((Ipv4Addr::LOCALHOST, 0))?;
    let sender = UdpSocket::bind((Ipv4Addr::LOCALHOST, 0))?;
    sender.connect(receiver.local_addr()?)?;
    thread::spawn(move || {
        while receiver.recv(&mut [0; FRAME_BYTES]).is_ok() && arrived.send(Instant::now()).is_ok() {
        }
    });
    Ok(sender)
}

/// Starts a node that is already paired with `other`.
fn start(own: &Identity, other: &Identity, pads: Option<Stopwatch>) -> Outcome<(Node, SocketAddr)> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let sockets = runtime.block_on(async { Sockets::bind(Some(Ipv4Addr::LOCALHOST.into()), 0) })?;
    let address = (Ipv4Addr::LOCALHOST, sockets.port).into();
    let mut ports = sockets.into_ports(Box::new(Unused), Box::new(Unused));
    if let Some(pads) = pads {
        ports = ports.with_pads(Box::new(pads));
    }
    let mut pairings = Pairings::default();
    pairings.insert(Peer::new(other.public_key()));
    let node = Node::new(own.clone(), pairings, Config::new("bench"), ports);
    let running = node.clone();
    thread::spawn(move || runtime.block_on(run_node(&running)));
    Ok((node, address))
}

/// A virtual pad that notes when each pressed state reaches it.
struct Stopwatch(Sender<Instant>);

impl VirtualPads for Stopwatch {
    fn create(&mut self, _: Player, _: &DeviceInfo, _: Arc<dyn PadFeedback>) {}

    fn update(&mut self, _: Player, state: &InputState) {
        if state.buttons.contains(0) {
            self.0.send(Instant::now()).ok();
        }
    }

    fn destroy(&mut self, _: Player) {}
}

/// The ports that play no part in the measurement.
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
