//! One computer: what outlives a crash, and the process that runs its node.

mod activity;
mod clock;
mod data_threads;
mod desktop;
mod disk;
mod model;
mod pads;
mod person;

use std::cell::{Cell, RefCell};
use std::net::SocketAddr;
use std::pin::pin;
use std::rc::Rc;
use std::sync::Arc;

use futures_util::future::{LocalBoxFuture, select};
use padlink_core::{Clock, Entropy, Instant};
use padlink_link::{Config, DEFAULT_PORT, Identity, Node, Ports, Prompt};
use parking_lot::Mutex;
use rand::{Rng, RngExt};
use rand_chacha::ChaCha8Rng;
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};

use activity::Activity;
use clock::HostClock;
use data_threads::DataThreads;
use desktop::Desktop;
use disk::Disk;
use pads::GamePads;
pub(crate) use pads::RealPad;
pub use pads::gamepad;
pub use person::Person;
use person::Screen;

use crate::network::{SharedNetwork, Sockets, Uplink};
use crate::padforge::{Generation, PadForge};
use crate::time::TrueTime;
use crate::trace::{Deed, Happening, Recorder};

/// Names a computer to the [`World`](crate::World) that it is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct HostId(pub(crate) usize);

/// How a computer's node is started.
#[derive(Clone, Debug)]
pub struct Setup {
    /// The node's own settings.
    pub config: Config,
    /// It sends and hears beacons. Such a computer is not in DNS, so only they give its name away.
    pub beacons: bool,
    /// Its user asks for the internet.
    pub internet: bool,
    /// Its timers and datagrams run as they do off Linux, in [`Node::run_data`].
    pub portable: bool,
}

/// Makes a process, at each start.
pub(crate) type Program = Box<dyn Fn(&Host) -> LocalBoxFuture<'static, ()>>;

pub(crate) struct Host {
    pub(crate) name: String,
    pub(crate) setup: RefCell<Setup>,
    pub(crate) identity: Identity,
    pub(crate) clock: Arc<HostClock>,
    pub(crate) disk: Disk,
    pub(crate) person: Cell<Person>,
    pub(crate) real_pads: RefCell<Vec<RealPad>>,
    pub(crate) game_pads: GamePads,
    pub(crate) recorder: Recorder,
    /// The PadForge that it runs in place of a node, if any.
    pub(crate) generation: Option<Generation>,
    /// Or any other program, and whether it is running.
    pub(crate) program: Option<(Program, Cell<bool>)>,
    activity: Activity,
    pub(crate) entropy: Arc<SeededEntropy>,
    network: SharedNetwork,
    node: RefCell<Option<Node>>,
    data_threads: RefCell<Option<DataThreads>>,
    padforge: RefCell<Option<PadForge>>,
}

impl Host {
    pub(crate) fn new(
        name: &str,
        time: TrueTime,
        network: SharedNetwork,
        recorder: Recorder,
        mut rng: ChaCha8Rng,
    ) -> Self {
        let uptime = Instant::from_micros(rng.random::<u32>().into());
        let entropy = Arc::new(SeededEntropy(rng.into()));
        Self {
            name: name.to_owned(),
            setup: Setup {
                config: Config::new(name),
                beacons: false,
                internet: false,
                portable: false,
            }
            .into(),
            identity: Identity::generate(&*entropy),
            clock: Arc::new(HostClock::new(time, uptime)),
            disk: Disk::new(recorder.clone()),
            person: Cell::default(),
            real_pads: RefCell::default(),
            game_pads: GamePads::new(recorder.clone()),
            recorder,
            activity: Activity::default(),
            entropy,
            network,
            node: RefCell::default(),
            data_threads: RefCell::default(),
            padforge: RefCell::default(),
            generation: None,
            program: None,
        }
    }

    /// The node, while its process runs.
    pub(crate) fn node(&self) -> Option<Node> {
        self.node.borrow().clone()
    }

    /// Runs the part of the process that is outside its async runtime.
    pub(crate) fn run_threads(&self) {
        self.data_threads.borrow_mut().iter_mut().for_each(DataThreads::catch_up);
    }

    /// Whether the process's async runtime has work to do.
    pub(crate) fn is_runnable(&self) -> bool {
        self.activity.is_runnable() && self.is_running()
    }

    pub(crate) fn bind(&self) -> Sockets {
        Sockets::bind(&self.network, self.recorder.clone())
    }

    pub(crate) fn address(&self) -> SocketAddr {
        self.network.lock().address(self.recorder.host)
    }

    pub(crate) fn uplink(&self) -> Uplink {
        let (network, recorder) = (self.network.clone(), self.recorder.clone());
        Uplink { network, recorder, clock: self.clock.clone() }
    }

    /// Makes a node from what is on the disk, and returns its process.
    pub(crate) fn boot(self: Rc<Self>) -> impl Future<Output = turmoil::Result> {
        self.recorder.record(Happening::Started);
        let Sockets { udp, beacons, dialer, listener } = self.bind();
        let setup = self.setup.borrow().clone();
        self.network.lock().interface(self.recorder.host).in_dns = !setup.beacons;
        let (udp, (prompts, shown)) = (Arc::new(udp), unbounded_channel());
        let ports = Ports::new(
            self.clock.clone(),
            self.entropy.clone(),
            udp.clone(),
            Box::new(dialer),
            Box::new(listener),
            Box::new(self.disk.clone()),
            Box::new(Screen { recorder: self.recorder.clone(), prompts }),
        );
        let desktop = Desktop { recorder: self.recorder.clone(), ids: Default::default() };
        let mut ports = ports
            .with_pads(Box::new(self.game_pads.clone()))
            .with_desktop(Box::new(desktop))
            .with_internet(self.uplink().into_internet());
        if setup.beacons {
            ports = ports.with_beacons(Arc::new(beacons), DEFAULT_PORT);
        }
        let node = Node::new(self.identity.clone(), self.disk.load(), setup.config, ports);
        if setup.internet {
            node.allow_internet();
        }
        for pad in self.real_pads.borrow_mut().iter_mut().filter(|pad| pad.plugged) {
            pad.offer_to(&node, &self.recorder);
        }
        self.node.replace(Some(node.clone()));
        self.data_threads.replace(Some(match setup.portable {
            true => DataThreads::portable(node.clone()),
            false => DataThreads::linux(node.clone(), self.clock.clone(), udp),
        }));
        self.activity.set_runnable(true);

        async move {
            let (run, attend) = (pin!(node.run_control()), pin!(self.attend(&node, shown)));
            self.activity.watch(select(run, attend)).await;
            self.recorder.record(Happening::Exited);
            self.reap();
            Ok(())
        }
    }

    /// Clears up after the process, as a kernel would.
    pub(crate) fn reap(&self) {
        self.node.take();
        self.data_threads.take();
        self.padforge.take();
        self.program.iter().for_each(|(_, running)| running.set(false));
        self.game_pads.destroy_all();
    }

    /// The person's part: answers each prompt, as long as the node lives.
    async fn attend(&self, node: &Node, mut shown: UnboundedReceiver<Prompt>) {
        while let Some(prompt) = shown.recv().await {
            if let Some((pause, approve)) = self.person.get().answer() {
                self.clock.sleep_until(self.clock.now() + pause).await;
                self.recorder.record(Happening::Deed(Deed::Answered(prompt.clone(), approve)));
                node.answer(&prompt, approve);
            }
        }
    }
}

pub(crate) struct SeededEntropy(Mutex<ChaCha8Rng>);

impl Entropy for SeededEntropy {
    fn fill(&self, bytes: &mut [u8]) {
        self.0.lock().fill_bytes(bytes);
    }
}
