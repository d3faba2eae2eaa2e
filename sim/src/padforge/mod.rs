//! Models of PadForge's releases, to stand at the other end of a link.
//!
//! A model has its own codecs, timers and link rules. It borrows from the engine only the
//! handshake, the sealing, and the formats of beacons, assignments and the internet, which golden
//! frames pin. Its user gives each remote device the next virtual controller.

mod assignments;
mod codec;
mod consumer;
mod controllers;
mod discovery;
mod driver;
mod effects;
mod game;
mod generation;
mod internet;
mod link;
mod model;
mod owner;
mod sensors;

use std::net::SocketAddr;
use std::rc::Rc;
use std::sync::{Arc, Weak};

use padlink_core::{Clock, Instant};
use padlink_link::internet::Code;
use padlink_link::ports::{
    Actuator, DeviceHub, DeviceKey, PadFeedback, Player, PlugError, RumbleCommand,
};
use padlink_link::wire::device_list::DeviceInfo;
use padlink_link::wire::input::InputState;
use padlink_link::{Feedback, Fingerprint, Path};
use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};

use controllers::Controllers;
use driver::{Dial, Driver};
pub use generation::Generation;
use internet::{Demux, Task};
use link::{ModelIo, Route};
use model::Model;

use crate::host::Host;
use crate::network::Sockets;

/// A handle to one running PadForge.
#[derive(Clone)]
pub(crate) struct PadForge(Arc<Shared>);

struct Shared {
    model: Mutex<Model>,
    clock: Arc<dyn Clock>,
    dials: UnboundedSender<Dial>,
    demux: Arc<Demux>,
    /// Tells the driver that the next deadline has moved closer.
    timers: Notify,
    stop: Notify,
}

impl PadForge {
    /// Returns the handle, and the process, which ends after [`PadForge::stop`].
    pub(crate) fn start(
        generation: Generation,
        host: Rc<Host>,
    ) -> (Self, impl Future<Output = ()>) {
        let Sockets { udp, beacons, dialer, listener } = host.bind();
        let socket = Arc::new(udp);
        let (dials, to_dial) = unbounded_channel();
        let (demux, tasks) = Demux::new(generation, &host, socket.clone());
        let io = ModelIo {
            demux: demux.clone(),
            generation,
            now: host.clock.now(),
            recorder: host.recorder.clone(),
        };
        let padforge = Self(Arc::new_cyclic(|shared: &Weak<Shared>| {
            let shared = shared.clone();
            let controllers = Controllers::new(Box::new(host.game_pads.clone()), move |player| {
                Arc::new(FeedbackHandle { shared: shared.clone(), player })
            });
            Shared {
                model: Model::new(io, &host.name, controllers, dials.clone()).into(),
                clock: host.clock.clone(),
                dials,
                demux,
                timers: Notify::new(),
                stop: Notify::new(),
            }
        }));
        let driver = Driver::new(padforge.clone(), host, dialer);
        (padforge, driver.run(socket, beacons, listener, to_dial, tasks))
    }

    fn generation(&self) -> Generation {
        self.0.model.lock().io.generation
    }

    /// Dials once, as the Connect button does.
    pub(crate) fn connect(&self, address: SocketAddr) {
        self.0.dials.send(Dial { address, rekey_with: None }).ok();
    }

    pub(crate) fn call_code(&self, code: Code) {
        self.0.demux.spawn(Task::Call(code));
    }

    pub(crate) fn listen_for(&self, code: Code) {
        self.0.demux.spawn(Task::Listen(code));
    }

    pub(crate) fn path(&self, peer: Fingerprint) -> Option<Path> {
        self.0.model.lock().link(peer).map(|link| link.path())
    }

    /// Exits. The peers get no word of it, apart from the connections closing.
    pub(crate) fn stop(&self) {
        self.0.stop.notify_one();
    }

    /// Whether a datagram has come from `peer` on a link that is still up.
    pub(crate) fn hears(&self, peer: Fingerprint) -> bool {
        self.0.model.lock().hears(peer)
    }

    pub(crate) fn remote_devices(&self) -> Vec<DeviceInfo> {
        self.0.model.lock().remote_devices()
    }

    pub(crate) fn feed_back(&self, owner: Fingerprint, id: &str, feedback: Feedback<'_>) {
        self.with(|model| model.feed_back(owner, id, feedback));
    }

    /// Maps every sensor of every remote device, so that each is asked for from now on.
    pub(crate) fn use_sensors(&self) {
        self.with(|model| model.uses_sensors = true);
    }

    /// Asks `consumer` to put one of our devices on `player` as well.
    pub(crate) fn add_assignment(&self, consumer: Fingerprint, id: &str, player: Player) {
        self.with(|model| model.add_assignment(consumer, id, player));
    }

    fn receive(&self, from: &Route, datagram: &[u8]) {
        if !self.0.demux.handle(from, datagram) {
            self.with(|model| model.receive(from, datagram));
        }
    }

    /// Runs `work` on the model at the current time, and wakes the timers if it made one due
    /// sooner.
    fn with<T>(&self, work: impl FnOnce(&mut Model) -> T) -> T {
        let mut model = self.0.model.lock();
        model.io.now = self.0.clock.now();
        let result = work(&mut model);
        if model.deadline() < model.alarm {
            self.0.timers.notify_one();
        }
        result
    }

    /// Does what is due, and returns when to do so again.
    fn run_timers(&self) -> Instant {
        self.with(|model| {
            model.run_timers();
            model.alarm = model.deadline();
            model.alarm
        })
    }
}

impl DeviceHub for PadForge {
    fn plug(&self, info: DeviceInfo, actuator: Box<dyn Actuator>) -> Result<DeviceKey, PlugError> {
        self.with(|model| model.local.plug(info, actuator))
    }

    fn input(&self, device: DeviceKey, state: &InputState) {
        self.0.model.lock().local.input(device, state);
    }

    fn unplug(&self, device: DeviceKey) {
        self.0.model.lock().local.unplug(device);
    }
}

/// Takes the game's rumble for one virtual controller.
struct FeedbackHandle {
    shared: Weak<Shared>,
    player: Player,
}

impl PadFeedback for FeedbackHandle {
    fn rumble(&self, command: RumbleCommand) {
        if let Some(shared) = self.shared.upgrade() {
            PadForge(shared).with(|model| model.rumble(self.player, command));
        }
    }

    /// The model's pads are Xbox pads, which games drive with commands alone.
    fn effect(&self, _: &padlink_link::wire::output::Effect) {}

    fn failed(&self, reason: &str) {
        unreachable!("a simulated pad cannot fail: {reason}");
    }
}
