//! Owns every state machine, and passes each message and event to the one that it concerns.
//!
//! It is synchronous, and does no I/O except to send datagrams, which never waits.

use std::net::SocketAddr;
use std::time::Duration;

use padlink_core::Instant;

use super::config::Config;
use super::dispatch::{Dispatched, dispatch};
use super::linker::Linker;
use super::parts::Parts;
use crate::actions::{Actions, SharedActuator};
use crate::assignments::PendingRequests;
use crate::browser::{Browsers, Handled, Host, PageMessage, VisitId};
use crate::connect::Connector;
use crate::consumer::{AccessRules, Consumer};
use crate::event::{OwnedEvent, OwnedProblem, UnlinkReason};
use crate::links::{Arrival, LinkTimeout, Links};
use crate::outbox::Outbox;
use crate::owner::Owner;
use crate::pacing::earliest;
use crate::peers::PeerStore;
use crate::ports::{DeviceKey, PlugError};
use crate::recipient::Recipient;
use crate::refusal::Refusal;
use crate::request_error::RequestError;
use crate::route::{Arrived, Route};
use crate::session::GoodbyeReason;
use crate::traversal::{Time, Traversal};
use crate::trust::{Fingerprint, Peer};
use crate::wire::device_list::DeviceInfo;

/// Borrows the parts of the router that make an [`Outbox`], and leaves the rest free.
macro_rules! outbox {
    ($router:ident) => {
        &mut Outbox::new($router.now, &mut $router.links, &mut $router.actions)
    };
}

pub(super) struct Router {
    config: Config,
    /// Read once each time the lock is taken.
    now: Instant,
    /// The calendar, as it was when the router last settled at that time.
    calendar: Time,
    peers: PeerStore,
    links: Links,
    owner: Owner,
    consumer: Consumer,
    connector: Connector,
    traversal: Traversal,
    browsers: Browsers,
    requests: PendingRequests,
    actions: Actions,
    /// Reused for every message opened.
    plaintext: Vec<u8>,
    is_stopped: bool,
}

/// What has to follow a datagram.
pub(super) enum FollowUp {
    /// It was input, haptics or junk. Nothing else has changed, except that this deadline may be new.
    WakeBy(Instant),
    /// Call [`Router::settle`].
    Settle,
}

impl FollowUp {
    pub(super) const NOTHING: Self = Self::WakeBy(Instant::NEVER);
}

impl Router {
    pub(super) fn new(
        config: Config,
        peers: PeerStore,
        links: Links,
        (owner, consumer): (Owner, Consumer),
        connector: Connector,
        traversal: Traversal,
        browsers: Browsers,
    ) -> Self {
        Self {
            owner,
            config,
            now: Instant::default(),
            calendar: Time { now: Instant::default(), unix: Duration::ZERO },
            peers,
            links,
            consumer,
            connector,
            traversal,
            browsers,
            requests: PendingRequests::default(),
            actions: Actions::default(),
            plaintext: Vec::new(),
            is_stopped: false,
        }
    }

    pub(super) fn set_time(&mut self, now: Instant) {
        self.now = now;
    }

    pub(super) fn actions(&mut self) -> &mut Actions {
        &mut self.actions
    }

    /// Lends out the parts, for a request that concerns one of them alone.
    pub(super) fn parts(&mut self) -> Parts<'_> {
        Parts {
            now: self.now,
            peers: &mut self.peers,
            links: &mut self.links,
            owner: &mut self.owner,
            consumer: &mut self.consumer,
            connector: &mut self.connector,
            traversal: &mut self.traversal,
            browsers: &mut self.browsers,
            requests: &mut self.requests,
            actions: &mut self.actions,
        }
    }

    /// Lets every part react to whatever has changed, until none has anything left to pass on.
    /// Returns when the next timer is due.
    ///
    /// The parts work from the present state, not from notifications, so no change can be missed.
    pub(super) fn settle(&mut self, unix_time: Duration) -> Instant {
        self.calendar = Time { now: self.now, unix: unix_time };
        while self.route_one_event(unix_time) {}
        self.parts().admit_chosen_peer();
        self.with_browsers(|browsers, host| browsers.send_news(host));
        self.peers.poll(self.now, &mut self.actions);
        for (route, datagram) in self.actions.take_datagrams() {
            self.links.transports().send(route, &datagram);
        }
        earliest([
            self.owner.deadline(),
            self.consumer.deadline(),
            self.links.deadline(),
            self.connector.deadline(),
            self.traversal.deadline(),
            self.browsers.deadline(),
            self.requests.deadline(),
            self.peers.deadline(),
            self.peers.guest_deadline(self.now, unix_time),
        ])
    }

    /// Runs the timers of the links and the devices. Those of the other parts run as they settle.
    pub(super) fn tick(&mut self) {
        for (peer, timeout) in self.links.tick(self.now) {
            match timeout {
                LinkTimeout::Idle => self.linker().end_link(peer, UnlinkReason::Timeout, None),
                LinkTimeout::RekeyDue => self.linker().request_rekey(peer),
                LinkTimeout::RekeyFailed => {
                    self.linker().end_link(peer, UnlinkReason::Rekey, Some(GoodbyeReason::Rekeying))
                }
                LinkTimeout::NoDatagrams => {
                    let name = self.peers.label(peer);
                    self.actions.report(OwnedProblem::NoDatagrams { peer, name });
                }
            }
        }
        let has_switched = self.owner.follow_chords(outbox!(self), &self.peers);
        if self.owner.poll_rests(self.now) || has_switched {
            self.linker().publish_to_all();
        }
        self.owner.tick(outbox!(self));
        self.consumer.tick(outbox!(self), &mut self.peers);
        self.requests.tick(outbox!(self));
    }

    pub(super) fn handle_datagram(&mut self, arrived: Arrived, datagram: &[u8]) -> FollowUp {
        let from = arrived.from;
        let result = if Traversal::is_unsealed(datagram) {
            self.handle_unsealed(from, datagram).map(|()| FollowUp::Settle)
        } else {
            let mut plaintext = std::mem::take(&mut self.plaintext);
            let arrival = self.links.receive(self.now, arrived, datagram, &mut plaintext);
            let result = arrival.map(|arrival| self.handle_arrival(from, &arrival));
            self.plaintext = plaintext;
            result
        };
        result.unwrap_or_else(|refusal| {
            self.actions.log_refusal(self.now, from, refusal);
            FollowUp::NOTHING
        })
    }

    pub(super) fn handle_beacon(&mut self, from: SocketAddr, datagram: &[u8]) -> FollowUp {
        let is_new = self.connector.handle_beacon(
            self.now,
            from,
            datagram,
            &self.peers,
            &mut self.links,
            &mut self.actions,
        );
        if is_new { FollowUp::Settle } else { FollowUp::NOTHING }
    }

    pub(super) fn handle_page_message(&mut self, visit: VisitId, message: PageMessage) -> FollowUp {
        match self.with_browsers(|browsers, host| browsers.handle_message(host, visit, message)) {
            Handled::Input { deadline } => FollowUp::WakeBy(deadline.min(self.peers.deadline())),
            Handled::Other => FollowUp::Settle,
        }
    }

    pub(super) fn plug(
        &mut self,
        info: DeviceInfo,
        actuator: SharedActuator,
    ) -> Result<DeviceKey, PlugError> {
        let key = self.owner.plug(info, actuator)?;
        self.linker().publish_to_all();
        Ok(key)
    }

    pub(super) fn unplug(&mut self, key: DeviceKey) -> Option<SharedActuator> {
        let actuator = self.owner.unplug(outbox!(self), key)?;
        self.linker().publish_to_all();
        Some(actuator)
    }

    pub(super) fn withdraw(&mut self, id: &str) {
        self.owner.withdraw(id);
        self.linker().publish_to_all();
    }

    pub(super) fn switch(
        &mut self,
        id: Option<&str>,
        to: Option<Recipient>,
    ) -> Result<Recipient, RequestError> {
        let recipient = self.owner.switch(outbox!(self), &self.peers, id, to)?;
        self.linker().publish_to_all();
        Ok(recipient)
    }

    pub(super) fn config(&self) -> &Config {
        &self.config
    }

    pub(super) fn set_config(&mut self, config: Config) {
        let old = std::mem::replace(&mut self.config, config);
        if !self.is_stopped {
            self.linker().follow_config(&old);
        }
    }

    /// Applies what the user changed in a copy of a peer's record.
    pub(super) fn edit_peer(
        &mut self,
        peer: Fingerprint,
        original: &Peer,
        edited: Peer,
    ) -> Result<(), RequestError> {
        if !self.peers.is_paired(peer) {
            return Err(RequestError::NotPaired);
        }
        self.peers.merge_edits(peer, original, edited);
        if self.links.is_linked(peer) {
            self.consumer.reconcile(outbox!(self), &mut self.peers, peer);
            self.linker().note_consumed_devices(peer);
            self.linker().publish(peer);
        } else if original.is_browser {
            self.consumer.reconcile(outbox!(self), &mut self.peers, peer);
        } else {
            self.connector.handle_peer_edited(self.now, peer, &self.peers);
        }
        Ok(())
    }

    pub(super) fn revoke(&mut self, peer: Fingerprint) -> Result<(), RequestError> {
        if !self.peers.is_paired(peer) {
            return Err(RequestError::NotPaired);
        }
        self.linker().unpair(peer);
        Ok(())
    }

    /// Changes what one peer may do here until the node stops.
    pub(super) fn change_access_rules(
        &mut self,
        peer: Fingerprint,
        change: impl FnOnce(&mut AccessRules),
    ) -> Result<(), RequestError> {
        if !self.config.consume && !self.peers.is_browser(peer) {
            return Err(RequestError::NotConsuming);
        }
        if !self.peers.is_paired(peer) {
            return Err(RequestError::NotPaired);
        }
        self.parts().change_access_rules(change);
        Ok(())
    }

    /// Ends every link, removes every virtual device, and admits nobody else.
    pub(super) fn stop(&mut self) {
        self.is_stopped = true;
        self.connector.admission_mut().abandon_for_exit();
        self.browsers.close();
        self.with_browsers(Browsers::poll);
        for peer in self.links.peers().collect::<Vec<_>>() {
            self.linker().end_link(peer, UnlinkReason::Stopping, Some(GoodbyeReason::Stopping));
        }
        self.consumer.remove_pads(outbox!(self));
    }

    fn unix_time(&self) -> Duration {
        self.calendar.unix + (self.now - self.calendar.now)
    }

    /// Lends the other parts to the browsers, and tells the peers if that changes our devices.
    fn with_browsers<T>(&mut self, work: impl FnOnce(&mut Browsers, &mut Host) -> T) -> T {
        let mut host = Host {
            now: self.now,
            unix_time: self.unix_time(),
            name: &self.config.name,
            consumes: self.config.consume,
            makes_pads: self.config.consume && self.config.make_pads,
            peers: &mut self.peers,
            links: &mut self.links,
            owner: &mut self.owner,
            consumer: &mut self.consumer,
            prompts: self.connector.admission_mut().browser_prompts(),
            actions: &mut self.actions,
            must_publish: false,
        };
        let result = work(&mut self.browsers, &mut host);
        if host.must_publish {
            self.linker().publish_to_all();
        }
        result
    }

    fn linker(&mut self) -> Linker<'_> {
        Linker {
            now: self.now,
            unix_time: self.unix_time(),
            is_stopped: self.is_stopped,
            config: &self.config,
            peers: &mut self.peers,
            links: &mut self.links,
            owner: &mut self.owner,
            consumer: &mut self.consumer,
            connector: &mut self.connector,
            traversal: &mut self.traversal,
            actions: &mut self.actions,
        }
    }

    /// Polls the parts in turn, and passes on the first event. Returns whether there was one.
    fn route_one_event(&mut self, unix_time: Duration) -> bool {
        let now = self.now;
        // First, so that a guest whose time ran out while the node was stopped never gets in.
        if let Some(peer) = self.peers.expired_guest(unix_time) {
            self.actions.emit(OwnedEvent::GuestExpired { peer, name: self.peers.label(peer) });
            self.linker().unpair(peer);
            return true;
        }

        if let Some((peer, reason)) = self.links.poll(now, &mut self.actions) {
            self.linker().end_link(peer, reason, None);
            return true;
        }

        // Before the connector, which shows and withdraws their prompts.
        self.with_browsers(Browsers::poll);

        let open_offer = |peer, sharing: &_, theirs| self.owner.open_offer(peer, sharing, theirs);
        if let Some(admitted) = self.connector.poll(
            now,
            &open_offer,
            &mut self.peers,
            &mut self.links,
            &mut self.actions,
        ) {
            self.linker().start_link(*admitted);
            return true;
        }

        let internet_use = self.connector.internet_use(now, &self.peers);
        let time = Time { now, unix: unix_time };
        if let Some(event) = self.traversal.poll(
            time,
            &internet_use,
            &self.peers,
            &mut self.links,
            &mut self.actions,
        ) {
            self.connector.handle_traversal(now, event, &mut self.actions);
            return true;
        }
        false
    }

    fn handle_unsealed(&mut self, from: Route, datagram: &[u8]) -> Result<(), Refusal> {
        let internet_use = || self.connector.internet_use(self.now, &self.peers);
        self.traversal.handle_datagram(
            self.now,
            from,
            datagram,
            internet_use,
            &self.peers,
            &mut self.links,
            &mut self.actions,
        )
    }

    fn handle_arrival(&mut self, from: Route, arrival: &Arrival<'_>) -> FollowUp {
        let Arrival { peer, ref opened, is_first, has_moved } = *arrival;
        if has_moved {
            self.handle_move(peer, from);
        }
        if is_first {
            self.handle_first_datagram(peer);
        }
        match dispatch(self.parts(), peer, from, opened) {
            Ok(Dispatched::Input { deadline } | Dispatched::Haptics { deadline }) if !has_moved => {
                // A device that comes back may be given a new seat, which must be saved.
                return FollowUp::WakeBy(deadline.min(self.peers.deadline()));
            }
            Ok(Dispatched::Input { .. } | Dispatched::Haptics { .. } | Dispatched::Other) => {}
            Ok(Dispatched::DeviceList) => self.linker().note_consumed_devices(peer),
            Ok(Dispatched::Goodbye(reason)) => self.linker().end_link(peer, reason.into(), None),
            Err(refusal) => {
                self.actions.log_refusal(self.now, from, refusal);
                if !has_moved {
                    return FollowUp::NOTHING;
                }
            }
        }
        FollowUp::Settle
    }

    fn handle_move(&mut self, peer: Fingerprint, from: Route) {
        let is_dialable = self
            .links
            .get(peer)
            .is_some_and(|link| link.params().origin.transport.has_dialable_address());
        if let Some(address) = from.address().filter(|_| is_dialable) {
            self.peers.set_last_address(peer, address);
            self.connector.handle_peer_address(
                self.now,
                peer,
                address,
                &self.peers,
                &self.links,
                &mut self.actions,
            );
        }
    }

    fn handle_first_datagram(&mut self, peer: Fingerprint) {
        // Whatever was sent before now may have overtaken the peer's end of the handshake.
        self.links.send_keepalive(self.now, peer);
        self.owner.forget_effect_order(peer);
        self.linker().publish(peer);
        self.linker().activate_link(peer);
        if !self.links.capabilities(peer).owner_only {
            self.actions.emit(OwnedEvent::Serving { peer });
        }
    }
}
