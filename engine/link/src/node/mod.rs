//! The node: a synchronous core behind one lock, and the tasks that move bytes to and from it.

mod admission;
mod alarm;
mod config;
mod consumer;
mod context;
mod core;
mod dialling;
mod dispatch;
mod doorway;
mod outreach;
mod owner;
mod requests;
mod status;
mod tasks;
mod waiting;
mod way_back;

use std::net::SocketAddr;
use std::sync::Arc;

use padlink_core::{Clock, DatagramSocket, Dialer, Entropy, Instant, Listener};
use parking_lot::Mutex;
use tokio::sync::Notify;

use self::core::Core;
pub use alarm::Alarm;
pub use config::{Config, Ports};
use consumer::Consumer;
pub use consumer::Feedback;
use outreach::Outreach;
pub use requests::RequestError;
pub use status::{LinkStatus, PeerStatus, RemoteDevice, SharedDevice, Status};
pub use tasks::{Check, Reach};

use crate::devices::{Desktop, Players};
use crate::discovery::Destination;
use crate::event::Prompt;
use crate::internet::Internet;
use crate::ports::{Actuator, DeviceHub, DeviceKey, PlugError};
use crate::session::{Links, Route};
use crate::trust::{Fingerprint, Identity, Pairings, TrustStore};
use crate::wire::device_list::DeviceInfo;
use crate::wire::input::InputState;

/// One computer's end of Remote Link. Clones are handles to the same node.
///
/// Nothing happens unless [`Node::run`] is being polled. Every other method may be called from any
/// thread, and does its work on that thread: when [`DeviceHub::input`] returns, the change has
/// been sealed and sent.
#[derive(Clone)]
pub struct Node(Arc<Shared>);

struct Shared {
    core: Mutex<Core>,
    identity: Identity,
    clock: Arc<dyn Clock>,
    entropy: Arc<dyn Entropy>,
    socket: Arc<dyn DatagramSocket>,
    /// The socket for beacons, and the link port that they advertise.
    beacons: Option<(Arc<dyn DatagramSocket>, u16)>,
    dialer: Box<dyn Dialer>,
    listener: Box<dyn Listener>,
    internet: Option<Internet>,
    lobby: Mutex<tasks::Lobby>,
    /// Held across a save, so that an older snapshot never lands after a newer one.
    store: tokio::sync::Mutex<Box<dyn TrustStore>>,
    /// Held while a prompt is open, so that an answer cannot be meant for another.
    prompt_turn: tokio::sync::Mutex<()>,
    signals: Arc<Signals>,
}

/// How the core wakes the tasks.
#[derive(Default)]
struct Signals {
    /// There is a dial to make or a caller to answer.
    connections: Notify,
    /// Something has happened that [`Node::when`] may be waiting for.
    changed: Notify,
    save: Notify,
    stop: Notify,
}

impl Node {
    /// A node that is ready to run, with pairing closed.
    pub fn new(identity: Identity, pairings: Pairings, config: Config, ports: Ports) -> Self {
        let signals = Arc::<Signals>::default();
        Self(Arc::new_cyclic(|node| {
            let context = context::Context {
                now: ports.clock.now(),
                links: Links::new(ports.socket.clone()),
                pairings,
                observer: ports.observer,
                signals: signals.clone(),
                unsaved: false,
                internet_allowed: false,
            };
            let players = Players::new(ports.pads, way_back::to(node.clone()));
            let consumer = Consumer::new(players, Desktop::new(ports.desktop));
            let relays = ports.internet.as_ref().map_or(&[][..], Internet::relay_names).to_vec();
            let outreach = Outreach::new(identity.public_key(), relays, ports.entropy.clone());
            let core = Core::new(config, &*ports.entropy, context, consumer, outreach);
            Shared {
                core: Mutex::new(core),
                identity,
                clock: ports.clock,
                entropy: ports.entropy,
                socket: ports.socket,
                beacons: ports.beacons,
                dialer: ports.dialer,
                listener: ports.listener,
                internet: ports.internet,
                lobby: Mutex::default(),
                store: ports.store.into(),
                prompt_turn: ().into(),
                signals,
            }
        }))
    }

    /// The fingerprint that peers know this node by.
    pub fn fingerprint(&self) -> Fingerprint {
        self.0.identity.fingerprint()
    }

    /// Lets strangers ask to pair, for [`PAIRING_WINDOW`](crate::PAIRING_WINDOW) from now.
    pub fn open_pairing(&self) {
        self.update(|core| core.doorway.gate.open(core.context.now));
    }

    /// Shows a code through [`Event::Code`](crate::Event::Code), and from now on uses the node's
    /// [`Internet`] for every peer.
    pub fn allow_internet(&self) {
        self.update(Core::allow_internet);
    }

    /// Dials until linked, and again whenever that link ends. Whoever answers may ask to pair,
    /// unless `destination` is the name of a paired peer.
    pub fn connect(&self, destination: Destination) {
        let beacons = self.0.beacons.is_some();
        self.update(|core| core.dialling.connect(&mut core.context, destination, beacons));
    }

    /// Ends a [`Node::connect`] that has not found anyone yet.
    pub fn stop_connecting(&self, destination: Destination) {
        self.update(|core| core.dialling.give_up(destination));
    }

    /// Answers an [`Event::Confirm`](crate::Event::Confirm). Returns `false` if that prompt is no
    /// longer open.
    pub fn answer(&self, prompt: &Prompt, approve: bool) -> bool {
        self.with(|core| core.doorway.answer(prompt, approve))
    }

    /// Asks [`Node::run`] to stop the motors, say goodbye, save and return.
    pub fn stop(&self) {
        self.0.signals.stop.notify_one();
    }

    /// Takes a datagram from the node's socket. Its input has been shown when this returns.
    ///
    /// With [`Node::use_alarm`], this lets a shell do the work of [`Node::run_data`] on plain
    /// threads.
    pub fn handle_datagram(&self, from: SocketAddr, datagram: &[u8]) {
        self.deliver(Route::direct(from), datagram);
    }

    /// Keeps `alarm` set from now on. Call [`Node::handle_alarm`] each time that it rings.
    pub fn use_alarm(&self, alarm: Arc<dyn Alarm>) {
        self.0.core.lock().wake_up.use_alarm(alarm);
        self.handle_alarm();
    }

    /// Does whatever is due, and sets the alarm again. An early call does no harm.
    pub fn handle_alarm(&self) {
        self.with(|core| {
            core.wake_up.clear();
            core.tick();
        });
    }

    /// Runs `work` on the core, then brings the alarm forward to any nearer deadline.
    fn with<T>(&self, work: impl FnOnce(&mut Core) -> T) -> T {
        self.with_deadline(|core| (work(core), core.deadline()))
    }

    /// As [`Node::with`], for work that other tasks may be waiting for.
    fn update<T>(&self, work: impl FnOnce(&mut Core) -> T) -> T {
        let result = self.with(work);
        self.0.signals.changed.notify_waiters();
        result
    }

    /// Waits until `look` finds something in the core.
    async fn when<T>(&self, mut look: impl FnMut(&mut Core) -> Option<T>) -> T {
        loop {
            let changed = self.0.signals.changed.notified();
            match self.with(&mut look) {
                Some(found) => return found,
                None => changed.await,
            }
        }
    }

    fn deliver(&self, from: Route, datagram: &[u8]) {
        self.with_deadline(|core| ((), core.handle_datagram(from, datagram)));
    }

    /// As [`Node::with`], for the input path: `work` says itself what deadline it has created, so
    /// the cost does not grow with the number of devices.
    fn with_deadline<T>(&self, work: impl FnOnce(&mut Core) -> (T, Instant)) -> T {
        let mut core = self.0.core.lock();
        core.context.now = self.0.clock.now();
        let (result, deadline) = work(&mut core);
        core.wake_up.no_later_than(deadline);
        result
    }
}

impl DeviceHub for Node {
    fn plug(&self, info: DeviceInfo, actuator: Box<dyn Actuator>) -> Result<DeviceKey, PlugError> {
        self.with(|core| core.plug(info, actuator))
    }

    fn input(&self, device: DeviceKey, state: &InputState) {
        self.with_deadline(|core| ((), core.owner.input(&mut core.context, device, state)));
    }

    fn unplug(&self, device: DeviceKey) {
        // The actuator is dropped here, outside the lock, in case it waits for its device.
        drop(self.with(|core| core.unplug(device)));
    }
}

/// Runs on the core when dropped, so that a cancelled task leaves nothing behind.
struct Cleanup<'a, F: Fn(&mut Core)>(&'a Node, F);

impl<F: Fn(&mut Core)> Drop for Cleanup<'_, F> {
    fn drop(&mut self) {
        self.0.update(&self.1);
    }
}
