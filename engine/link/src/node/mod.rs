//! The node: a public handle, a synchronous router behind one lock, and a driver for its I/O.

mod alarm;
mod browser_door;
mod builder;
mod callback_lock;
mod config;
mod core;
mod delivery;
mod dispatch;
mod driver;
mod feedback_handle;
mod linker;
mod parts;
mod router;
mod status;

use std::io;
use std::net::{IpAddr, SocketAddr};
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::{Either, select};

use self::core::Core;
pub use alarm::Alarm;
pub use browser_door::{BrowserDoor, PageConnection};
pub use builder::NodeBuilder;
pub use config::{Config, Ports};
use driver::Driver;
use status::Snapshot;
pub use status::{LinkStatus, PeerStatus, RemoteDevice, SharedDevice, Status};

use crate::actions::SharedActuator;
use crate::assignments;
use crate::consumer::{Feedback, LocalPad, Move};
use crate::discovery::Destination;
use crate::event::Prompt;
use crate::internet::InternetReport;
use crate::limits::{IDENTIFY_PULSE, IDENTIFY_PULSES};
use crate::player::Player;
use crate::ports::{Actuator, DeviceHub, DeviceKey, PlugError};
use crate::recipient::Recipient;
use crate::request_error::RequestError;
use crate::route::{Arrived, Route};
use crate::trust::{Fingerprint, Identity, Pairings, Peer};
use crate::wire::assignments::{Body, Message, Reply};
use crate::wire::device_list::DeviceInfo;
use crate::wire::input::InputState;

/// One computer's end of Remote Link. Clones are handles to the same node.
///
/// Nothing happens unless [`Node::run`] is being polled. Every other method may be called from any
/// thread, and does its work on that thread: when [`DeviceHub::input`] returns, the change has
/// been sealed and sent.
#[derive(Clone)]
pub struct Node {
    core: Arc<Core>,
    driver: Arc<Driver>,
}

impl Node {
    /// A node that is ready to run, with pairing closed. [`NodeBuilder`] has defaults for most of
    /// these.
    pub fn new(identity: Identity, pairings: Pairings, config: Config, ports: Ports) -> Self {
        let Ports { io, store, callbacks } = ports;
        let core = Core::new(identity.public_key(), pairings, config, &io, callbacks);
        let driver = Arc::new(Driver::new(core.clone(), identity, io, store));
        Self { core, driver }
    }

    /// The fingerprint that peers know this node by.
    pub fn fingerprint(&self) -> Fingerprint {
        self.driver.identity().fingerprint()
    }

    /// What the node remembers now.
    pub fn pairings(&self) -> Pairings {
        Arc::unwrap_or_clone(self.core.pairings())
    }

    /// What the node is doing now.
    pub fn status(&self) -> Status {
        self.core.read(|parts| Snapshot::take(&parts)).into()
    }

    /// Runs the node until [`Node::stop`], or until its datagram socket fails.
    ///
    /// This is [`Node::run_data`] and [`Node::run_control`] together. A shell that can spare a
    /// thread should run those apart, so that handshakes never hold up input.
    pub async fn run(&self) -> io::Result<()> {
        match select(pin!(self.run_data()), pin!(self.run_control())).await {
            Either::Left((error, control)) => {
                self.stop();
                control.await;
                Err(error)
            }
            Either::Right(_) => Ok(()),
        }
    }

    /// Receives datagrams and runs the timers. It ends only if the socket fails.
    pub async fn run_data(&self) -> io::Error {
        self.driver.run_data().await
    }

    /// Accepts, dials and saves until [`Node::stop`], and then shuts the node down.
    pub async fn run_control(&self) {
        self.driver.run_control().await;
    }

    /// Asks [`Node::run`] to stop the motors, say goodbye, save and return.
    pub fn stop(&self) {
        self.driver.stop();
    }

    /// Takes a datagram from the node's socket. Its input has been shown when this returns.
    ///
    /// With [`Node::use_alarm`], this lets a shell do the work of [`Node::run_data`] on plain
    /// threads.
    pub fn handle_datagram(&self, from: SocketAddr, datagram: &[u8]) {
        self.core.handle_datagram(Route::direct(from), datagram);
    }

    /// As [`Node::handle_datagram`], for a datagram that was sent to our address `at`. Answers to
    /// its peer then leave from that address, as a firewall in front of the peer requires.
    pub fn handle_datagram_at(&self, from: SocketAddr, at: Option<IpAddr>, datagram: &[u8]) {
        self.core.handle_datagram(Arrived { from: Route::direct(from), at }, datagram);
    }

    /// Keeps `alarm` set from now on. Call [`Node::handle_alarm`] each time that it rings.
    pub fn use_alarm(&self, alarm: Arc<dyn Alarm>) {
        self.core.use_alarm(alarm);
    }

    /// Does whatever is due, and sets the alarm again. An early call does no harm.
    pub fn handle_alarm(&self) {
        self.core.handle_alarm();
    }

    /// Changes how the node behaves, with effect at once. No link ends, and no pad leaves a game
    /// unless the change calls for that. `edit` is given a copy of the config, and may call the node.
    pub fn reconfigure(&self, edit: impl FnOnce(&mut Config)) {
        let mut config = self.core.update(|router| router.config().clone());
        edit(&mut config);
        self.core.update(|router| router.set_config(config));
    }

    /// Says which gamepads are plugged into this computer, in the order in which games find them.
    /// Each takes the first player that has no pad, and no peer's device is given that player.
    pub fn set_local_pads(&self, pads: Vec<LocalPad>) {
        self.core.update_part(|parts| {
            parts.with_consumer(|consumer, outbox, peers| {
                consumer.set_local_pads(outbox, peers, pads)
            })
        });
    }

    /// The way in for browsers that act as pads. It is closed until it is opened.
    pub fn browser_door(&self) -> BrowserDoor {
        BrowserDoor { core: self.core.clone() }
    }

    /// Lets strangers ask to pair, for [`PAIRING_WINDOW`](crate::PAIRING_WINDOW) from now.
    pub fn open_pairing(&self) {
        self.core.update_part(|parts| parts.connector.admission_mut().open_pairing(parts.now));
    }

    /// As [`Node::open_pairing`], but whoever is approved is unpaired again `guest_for` later. That
    /// is stored with the pairing, and goes by the calendar.
    pub fn open_pairing_for_guests(&self, guest_for: Duration) {
        self.core.update_part(|parts| {
            parts.connector.admission_mut().open_pairing_for_guests(parts.now, guest_for)
        });
    }

    /// How long whoever is approved now may stay, if pairing was last opened for guests.
    pub fn guest_time(&self) -> Option<Duration> {
        self.core.update_part(|parts| parts.connector.admission_mut().guest_time())
    }

    /// Ends [`Node::open_pairing`] early, and withdraws any prompt. A [`Node::connect`] goes on.
    pub fn close_pairing(&self) {
        self.core.update_part(|parts| {
            parts.connector.admission_mut().close_pairing(parts.now, parts.actions)
        });
    }

    /// Answers an [`Event::Confirm`](crate::Event::Confirm). Returns `false` if that prompt is no
    /// longer open.
    pub fn answer(&self, prompt: &Prompt, approve: bool) -> bool {
        self.core.update_part(|parts| parts.connector.admission_mut().answer(prompt, approve))
    }

    /// Shows a code through [`Event::Code`](crate::Event::Code), and from now on uses the node's
    /// [`Internet`](crate::internet::Internet) for every peer.
    pub fn allow_internet(&self) {
        self.core.update_part(|parts| {
            parts.connector.allow_internet(parts.now, parts.peers, parts.links)
        });
    }

    /// Contacts every configured server. The node must be running. `None` if it has no
    /// [`Internet`](crate::internet::Internet).
    pub async fn check_internet(&self) -> Option<InternetReport> {
        self.driver.check_internet().await
    }

    /// Dials until linked, and again whenever that link ends. Whoever answers may ask to pair,
    /// unless `destination` is the name of a paired peer.
    pub fn connect(&self, destination: Destination) {
        self.core.update_part(|parts| {
            parts.connector.connect(parts.now, destination, parts.peers, parts.links)
        });
    }

    /// As [`Node::connect`], and from now on keeps out the devices of every other peer.
    pub fn connect_only(&self, destination: Destination) {
        self.core.update_part(|parts| parts.connect_only(destination));
    }

    /// Lets back in the devices that [`Node::connect_only`] keeps out.
    pub fn admit_everyone(&self) {
        self.core.update_part(|parts| parts.change_access_rules(|rules| rules.choose_everyone()));
    }

    /// Ends a [`Node::connect`] that has not found anyone yet.
    pub fn stop_connecting(&self, destination: Destination) {
        self.core.update_part(|parts| parts.connector.stop_connecting(destination));
    }

    /// Changes a peer's name or what it is allowed, with effect at once. Its key cannot change.
    ///
    /// `edit` is given a copy of the record, and the fields that it changes are then applied. It
    /// may call the node.
    pub async fn edit_peer(
        &self,
        peer: Fingerprint,
        edit: impl FnOnce(&mut Peer),
    ) -> Result<(), RequestError> {
        let original =
            self.core.pairings().peers.get(&peer).cloned().ok_or(RequestError::NotPaired)?;
        let mut edited = original.clone();
        edit(&mut edited);
        self.core.update(|router| router.edit_peer(peer, &original, edited))?;
        Ok(self.save().await?)
    }

    /// Stops trusting a peer, and cuts its link at once.
    pub async fn revoke(&self, peer: Fingerprint) -> Result<(), RequestError> {
        self.core.update(|router| router.revoke(peer))?;
        Ok(self.save().await?)
    }

    /// Shows one of `owner`'s devices at rest, still in its place, or shows its input again. With no
    /// `id` it is all of them, and any that come later. This is not stored.
    pub fn set_muted(
        &self,
        owner: Fingerprint,
        id: Option<&str>,
        is_muted: bool,
    ) -> Result<(), RequestError> {
        self.core.update(|router| {
            router.change_access_rules(owner, |rules| rules.set_muted(owner, id, is_muted))
        })
    }

    /// Removes a peer's devices and keeps them out, or lets them back to the players that they had.
    /// It stays paired and linked. This is not stored.
    pub fn set_kicked(&self, peer: Fingerprint, is_kicked: bool) -> Result<(), RequestError> {
        self.core.update(|router| {
            router.change_access_rules(peer, |rules| rules.set_kicked(peer, is_kicked))
        })
    }

    /// Saves any change to the pairings that is not stored yet. After [`Node::run`] has returned,
    /// an error means that the change will be lost.
    pub async fn save(&self) -> io::Result<()> {
        self.driver.save_changes().await
    }

    /// Makes one of `owner`'s devices a player here, beside any other on that player, or none.
    pub async fn assign(
        &self,
        owner: Fingerprint,
        id: &str,
        player: Option<Player>,
    ) -> Result<(), RequestError> {
        self.assign_players(owner, id, player.as_slice()).await
    }

    /// As [`Node::assign`], for any number of players. The device feeds them all.
    pub async fn assign_players(
        &self,
        owner: Fingerprint,
        id: &str,
        players: &[Player],
    ) -> Result<(), RequestError> {
        self.move_device(owner, id, Move::Onto(players.iter().copied().collect())).await
    }

    /// Makes one of `owner`'s devices `player`. Any device that was takes its player in exchange,
    /// or a free one if it had none.
    pub async fn swap(
        &self,
        owner: Fingerprint,
        id: &str,
        player: Player,
    ) -> Result<(), RequestError> {
        self.move_device(owner, id, Move::Swap(player)).await
    }

    /// Gives one of our devices, or with no `id` all, to a recipient. With no `to` it is the next
    /// linked consumer in the order of pairing. Each device buzzes to say where it went. This is not
    /// stored.
    pub fn switch(
        &self,
        id: Option<&str>,
        to: Option<Recipient>,
    ) -> Result<Recipient, RequestError> {
        self.core.update(|router| router.switch(id, to))
    }

    /// Says that one of our devices, which has been unplugged, will not be back. Consumers then
    /// remove its pad at once, and do not keep it for a replug.
    pub fn withdraw(&self, id: &str) {
        self.core.update(|router| router.withdraw(id));
    }

    /// Sends an effect, sound or a demand to one of `owner`'s devices.
    pub fn feed_back(
        &self,
        owner: Fingerprint,
        id: &str,
        feedback: Feedback<'_>,
    ) -> Result<(), RequestError> {
        self.core.update_part(|parts| {
            parts.with_consumer(|consumer, outbox, _| {
                consumer.feed_back(outbox, owner, id, feedback)
            })
        })
    }

    /// When a person last used one of this computer's devices, on the node's clock. Noise from
    /// sensors and worn sticks does not count.
    pub fn last_played(&self) -> Option<padlink_core::Instant> {
        self.core.read(|parts| parts.owner.last_played())
    }

    /// Says whether the observer uses the data of NFC readers, Ring-Cons, cameras and MIDI inputs.
    /// While it does, their owners are asked to keep them on, and no device's motion is
    /// [declined](Config::decline_unused_motion). A [`Feedback::Demand`] overrules this for its
    /// sensor.
    pub fn set_sensors_in_use(&self, are_in_use: bool) {
        self.core.update_part(|parts| {
            parts.with_consumer(|consumer, outbox, _| {
                consumer.set_sensors_in_use(outbox, are_in_use)
            })
        });
    }

    /// Buzzes a device a few times, so that a person can tell which it is. For one of ours,
    /// `owner` is [`Node::fingerprint`].
    pub async fn identify(&self, owner: Fingerprint, id: &str) -> Result<(), RequestError> {
        for _ in 0..IDENTIFY_PULSES {
            let buzz = Buzz::start(self, owner, id)?;
            self.driver.sleep(IDENTIFY_PULSE).await;
            drop(buzz);
            self.driver.sleep(IDENTIFY_PULSE).await;
        }
        Ok(())
    }

    /// Asks `consumer` which of its players one of our devices feeds.
    pub async fn assignments_at(
        &self,
        consumer: Fingerprint,
        id: &str,
    ) -> Result<Reply, RequestError> {
        self.ask(consumer, id, Body::Query).await
    }

    /// Asks `consumer` to make one of our devices `player` and no other, or none.
    pub async fn assign_at(
        &self,
        consumer: Fingerprint,
        id: &str,
        player: Option<Player>,
    ) -> Result<Reply, RequestError> {
        self.assign_players_at(consumer, id, player.as_slice()).await
    }

    /// As [`Node::assign_at`], for any number of players. A consumer that allows only one at a time
    /// keeps the highest, as its reply shows.
    pub async fn assign_players_at(
        &self,
        consumer: Fingerprint,
        id: &str,
        players: &[Player],
    ) -> Result<Reply, RequestError> {
        let players = players.iter().copied().collect();
        assignments::assign(|body| self.ask(consumer, id, body), players).await
    }

    async fn move_device(
        &self,
        owner: Fingerprint,
        id: &str,
        to: Move,
    ) -> Result<(), RequestError> {
        self.core.update_part(|parts| {
            parts.with_consumer(|consumer, outbox, peers| {
                consumer.move_device(outbox, peers, (owner, id), to)
            })
        })?;
        Ok(self.save().await?)
    }

    async fn ask(&self, peer: Fingerprint, id: &str, body: Body) -> Result<Reply, RequestError> {
        let request = Message { request_id: self.driver.random(), device_id: id.to_owned(), body };
        self.core.update_part(|parts| parts.requests.start(parts.now, peer, request))?.await
    }

    fn set_buzz(&self, owner: Fingerprint, id: &str, on: bool) -> Result<(), RequestError> {
        let is_ours = owner == self.fingerprint();
        self.core.update_part(|parts| {
            if is_ours {
                parts.with_owner(|ours, outbox| ours.buzz(outbox, id, on))
            } else {
                parts.with_consumer(|consumer, outbox, _| consumer.buzz(outbox, owner, id, on))
            }
        })
    }
}

impl DeviceHub for Node {
    fn plug(&self, info: DeviceInfo, actuator: Box<dyn Actuator>) -> Result<DeviceKey, PlugError> {
        // A copy stays here, so that a refused actuator is dropped outside the lock.
        let actuator = SharedActuator::new(actuator);
        self.core.update(|router| router.plug(info, actuator.clone()))
    }

    fn input(&self, device: DeviceKey, state: &InputState) {
        self.core.input(device, state);
    }

    fn unplug(&self, device: DeviceKey) {
        // The actuator is dropped here, outside the lock, in case it waits for its device.
        drop(self.core.update(|router| router.unplug(device)));
    }
}

/// One pulse of [`Node::identify`]. It ends when this is dropped, so a cancelled call leaves no
/// motor running.
struct Buzz<'a> {
    node: &'a Node,
    owner: Fingerprint,
    id: &'a str,
}

impl<'a> Buzz<'a> {
    fn start(node: &'a Node, owner: Fingerprint, id: &'a str) -> Result<Self, RequestError> {
        node.set_buzz(owner, id, true)?;
        Ok(Self { node, owner, id })
    }
}

impl Drop for Buzz<'_> {
    fn drop(&mut self) {
        // It fails only if the device has gone, and its motors have stopped with it.
        self.node.set_buzz(self.owner, self.id, false).ok();
    }
}
