//! Models of PadForge's releases, to stand at the other end of a link.
//!
//! A model has its own codecs, timers and link rules. It borrows from the engine only the
//! handshake, the sealing and the internet lane's formats, which golden frames pin. It has no
//! beacons, assignments or sensor demand, and its user gives each remote device the next virtual
//! controller.

mod abroad;
mod codec;
mod connections;
mod consumer;
mod game;
mod generation;
mod link;
mod owner;
mod program;
mod puzzle;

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

use abroad::{Errand, Switchboard};
use connections::{Connections, Dial};
use consumer::Controllers;
pub use generation::Generation;
use link::{Way, Wire};
use program::Program;
pub use puzzle::Puzzle;

use crate::host::Host;
use crate::network::Sockets;

/// A handle to one running PadForge.
#[derive(Clone)]
pub(crate) struct PadForge(Arc<Shared>);

struct Shared {
    program: Mutex<Program>,
    clock: Arc<dyn Clock>,
    dials: UnboundedSender<Dial>,
    switchboard: Arc<Switchboard>,
    timers: Notify,
    stop: Notify,
}

impl PadForge {
    /// Returns the handle, and the process, which ends after [`PadForge::stop`].
    pub(crate) fn start(
        generation: Generation,
        host: Rc<Host>,
    ) -> (Self, impl Future<Output = ()>) {
        let Sockets { udp, dialer, listener, .. } = host.bind();
        let (socket, (dials, to_dial)) = (Arc::new(udp), unbounded_channel());
        let (switchboard, errands) = Switchboard::new(&host, socket.clone());
        let wire = Wire {
            switchboard: switchboard.clone(),
            generation,
            now: host.clock.now(),
            recorder: host.recorder.clone(),
        };
        let padforge = Self(Arc::new_cyclic(|shared: &Weak<Shared>| {
            let shared = shared.clone();
            let controllers = Controllers::new(Box::new(host.game_pads.clone()), move |player| {
                Arc::new(GameSide { shared: shared.clone(), player })
            });
            Shared {
                program: Program::new(wire, &host.name, controllers, dials.clone()).into(),
                clock: host.clock.clone(),
                dials,
                switchboard,
                timers: Notify::new(),
                stop: Notify::new(),
            }
        }));
        let connections = Connections::new(padforge.clone(), host, dialer);
        (padforge, connections.run(socket, listener, to_dial, errands))
    }

    /// Dials once, as the Connect button does.
    pub(crate) fn connect(&self, address: SocketAddr) {
        self.0.dials.send(Dial { address, rekey_with: None }).ok();
    }

    pub(crate) fn call_code(&self, code: Code) {
        self.0.switchboard.order(Errand::Call(code));
    }

    pub(crate) fn listen_for(&self, code: Code) {
        self.0.switchboard.order(Errand::Listen(code));
    }

    pub(crate) fn path(&self, peer: Fingerprint) -> Option<Path> {
        self.0.program.lock().link(peer).map(|link| link.path())
    }

    /// Exits. The peers get no word of it, apart from the connections closing.
    pub(crate) fn stop(&self) {
        self.0.stop.notify_one();
    }

    /// Whether a datagram has come from `peer` on a link that is still up.
    pub(crate) fn hears(&self, peer: Fingerprint) -> bool {
        self.0.program.lock().hears(peer)
    }

    pub(crate) fn remote_devices(&self) -> Vec<DeviceInfo> {
        self.0.program.lock().remote_devices()
    }

    pub(crate) fn feed_back(&self, owner: Fingerprint, id: &str, feedback: Feedback<'_>) {
        self.with(|program| program.feed_back(owner, id, feedback));
    }

    fn receive(&self, from: &Way, datagram: &[u8]) {
        if !self.0.switchboard.take(from, datagram) {
            self.with(|program| program.receive(from, datagram));
        }
    }

    fn with<T>(&self, work: impl FnOnce(&mut Program) -> T) -> T {
        let mut program = self.0.program.lock();
        program.wire.now = self.0.clock.now();
        let result = work(&mut program);
        if program.deadline() < program.alarm {
            self.0.timers.notify_one();
        }
        result
    }

    /// Does what is due, and returns when to do so again.
    fn run_timers(&self) -> Instant {
        self.with(|program| {
            program.run_timers();
            program.alarm = program.deadline();
            program.alarm
        })
    }
}

impl DeviceHub for PadForge {
    fn plug(&self, info: DeviceInfo, actuator: Box<dyn Actuator>) -> Result<DeviceKey, PlugError> {
        self.with(|program| program.desk.plug(info, actuator))
    }

    fn input(&self, device: DeviceKey, state: &InputState) {
        self.0.program.lock().desk.input(device, state);
    }

    fn unplug(&self, device: DeviceKey) {
        self.0.program.lock().desk.unplug(device);
    }
}

/// The way back from one virtual controller.
struct GameSide {
    shared: Weak<Shared>,
    player: Player,
}

impl PadFeedback for GameSide {
    fn rumble(&self, command: RumbleCommand) {
        if let Some(shared) = self.shared.upgrade() {
            PadForge(shared).with(|program| program.rumble(self.player, command));
        }
    }

    /// The model's pads are Xbox pads, which games drive with commands alone.
    fn effect(&self, _: &padlink_link::wire::output::Effect) {}

    fn failed(&self, reason: &str) {
        unreachable!("a simulated pad cannot fail: {reason}");
    }
}
