//! One computer, with everything that outlives a crash: its clock, disk, devices and user.

mod clock;
mod desktop;
mod disk;
mod outputs;
mod pads;
mod real_pad;
mod stalled_driver;
mod user;

use std::cell::{Cell, RefCell};
use std::net::SocketAddr;
use std::sync::Arc;

use padlink_core::{Entropy, Instant};
use padlink_link::ports::DeviceHub;
use padlink_link::{Config, Identity};
use parking_lot::Mutex;
use rand::{Rng, RngExt};
use rand_chacha::ChaCha8Rng;

pub(crate) use clock::HostClock;
pub(crate) use desktop::Desktop;
use disk::Disk;
pub(crate) use disk::hosts_among;
pub use outputs::PadOutputs;
use pads::GamePads;
pub(crate) use real_pad::RealPad;
pub use real_pad::gamepad;
pub(crate) use user::PromptObserver;
pub use user::User;

use crate::network::{InternetPorts, SharedNetwork, Sockets};
use crate::time::TrueTime;
use crate::trace::Recorder;

/// How a computer's node is started.
#[derive(Clone, Debug)]
pub struct Setup {
    /// The node's own settings.
    pub config: Config,
    /// It sends and hears beacons. Such a computer is not in DNS, so only its beacons reveal its
    /// name.
    pub beacons: bool,
    /// Its user asks for the internet.
    pub internet: bool,
    /// Its timers and datagrams run as they do off Linux, in [`Node::run_data`].
    pub portable: bool,
}

pub(crate) struct Host {
    pub(crate) name: String,
    pub(crate) setup: RefCell<Setup>,
    pub(crate) identity: Identity,
    pub(crate) clock: Arc<HostClock>,
    pub(crate) disk: Disk,
    pub(crate) user: Cell<User>,
    pub(crate) real_pads: RefCell<Vec<RealPad>>,
    pub(crate) game_pads: GamePads,
    pub(crate) desktop: Desktop,
    pub(crate) recorder: Recorder,
    pub(crate) entropy: Arc<SeededEntropy>,
    network: SharedNetwork,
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
            user: Cell::default(),
            real_pads: RefCell::default(),
            game_pads: GamePads::new(recorder.clone()),
            desktop: Desktop::new(recorder.clone()),
            recorder,
            entropy,
            network,
        }
    }

    pub(crate) fn bind(&self) -> Sockets {
        Sockets::bind(&self.network, self.recorder.clone())
    }

    pub(crate) fn address(&self) -> SocketAddr {
        self.network.lock().address(self.recorder.host)
    }

    pub(crate) fn internet_ports(&self) -> InternetPorts {
        InternetPorts {
            network: self.network.clone(),
            recorder: self.recorder.clone(),
            clock: self.clock.clone(),
        }
    }

    /// Sets whether other hosts can look up its name.
    pub(crate) fn set_in_dns(&self, in_dns: bool) {
        self.network.lock().interface(self.recorder.host).in_dns = in_dns;
    }

    /// Hands every pad that is plugged in to a program that has just started.
    pub(crate) fn connect_pads(&self, hub: &dyn DeviceHub) {
        for pad in self.real_pads.borrow_mut().iter_mut().filter(|pad| pad.plugged) {
            pad.offer_to(hub, &self.recorder);
        }
    }
}

pub(crate) struct SeededEntropy(Mutex<ChaCha8Rng>);

impl Entropy for SeededEntropy {
    fn fill(&self, bytes: &mut [u8]) {
        self.0.lock().fill_bytes(bytes);
    }
}
