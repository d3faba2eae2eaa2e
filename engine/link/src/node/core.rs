//! The node's one lock, and what follows each time that it is taken.
//!
//! Every change goes through [`Core::enter`]. That lets the router settle, sets the alarm, and,
//! once the lock is released, wakes the driver and makes the callbacks. So no caller has to
//! remember any of those.

use std::net::SocketAddr;
use std::sync::Arc;

use padlink_core::Clock;
use parking_lot::Mutex;
use tokio::sync::Notify;

use super::alarm::{Alarm, WakeUp};
use super::config::{CallbackPorts, Config, IoPorts};
use super::delivery::Delivery;
use super::parts::Parts;
use super::router::{FollowUp, Router};
use crate::actions::{Callbacks, Job};
use crate::ports::DeviceKey;
use crate::route::Route;
use crate::trust::{Pairings, PublicKey};
use crate::wire::input::InputState;

pub(super) struct Core {
    locked: Mutex<Locked>,
    clock: Arc<dyn Clock>,
    delivery: Delivery,
    driver_has_work: Notify,
}

struct Locked {
    router: Router,
    wake_up: WakeUp,
}

impl Core {
    pub(super) fn new(
        our_key: PublicKey,
        pairings: Pairings,
        config: Config,
        io: &IoPorts,
        callbacks: CallbackPorts,
    ) -> Arc<Self> {
        let router = super::builder::assemble_router(our_key, pairings, config, io, &callbacks);
        Arc::new_cyclic(|core| Self {
            locked: Mutex::new(Locked { router, wake_up: WakeUp::default() }),
            clock: io.clock.clone(),
            delivery: Delivery::new(callbacks, core.clone()),
            driver_has_work: Notify::new(),
        })
    }

    /// Changes the router.
    pub(super) fn update<T>(&self, work: impl FnOnce(&mut Router) -> T) -> T {
        self.enter(|locked| (work(&mut locked.router), FollowUp::Settle))
    }

    /// Changes one part of the router.
    pub(super) fn update_part<T>(&self, work: impl FnOnce(Parts<'_>) -> T) -> T {
        self.update(|router| work(router.parts()))
    }

    /// Lets the router take the results of the jobs that have ended.
    pub(super) fn settle(&self) {
        self.update(|_| ());
    }

    /// Looks at the router's parts, and changes nothing.
    pub(super) fn read<T>(&self, look: impl FnOnce(Parts<'_>) -> T) -> T {
        self.enter(|locked| (look(locked.router.parts()), FollowUp::NOTHING))
    }

    pub(super) fn pairings(&self) -> Arc<Pairings> {
        self.read(|parts| parts.peers.pairings().clone())
    }

    /// The owner's input path. It does not settle, so its cost does not grow with the node's size.
    pub(super) fn input(&self, device: DeviceKey, state: &InputState) {
        self.enter(|locked| {
            let deadline = locked
                .router
                .parts()
                .with_owner(|owner, outbox| owner.input(outbox, device, state));
            ((), FollowUp::WakeBy(deadline))
        });
    }

    /// The consumer's input path, and the way in for every other datagram.
    pub(super) fn handle_datagram(&self, from: Route, datagram: &[u8]) {
        self.enter(|locked| ((), locked.router.handle_datagram(from, datagram)));
    }

    pub(super) fn use_alarm(&self, alarm: Arc<dyn Alarm>) {
        self.locked.lock().wake_up.use_alarm(alarm);
        self.handle_alarm();
    }

    pub(super) fn handle_alarm(&self) {
        self.enter(|locked| {
            locked.wake_up.clear();
            locked.router.tick();
            ((), FollowUp::Settle)
        });
    }

    /// Takes a datagram from the beacon port.
    pub(super) fn handle_beacon(&self, from: SocketAddr, datagram: &[u8]) {
        self.enter(|locked| ((), locked.router.handle_beacon(from, datagram)));
    }

    pub(super) fn wake_driver(&self) {
        self.driver_has_work.notify_one();
    }

    /// Waits until the driver is needed. Then it delivers any events that were left over, and takes
    /// the jobs that the router has started.
    pub(super) async fn next_jobs(&self) -> Vec<Job> {
        self.driver_has_work.notified().await;
        let event_limit = self.with_callbacks(|callbacks| callbacks.events_pushed());
        self.delivery.deliver(self, event_limit);
        self.locked.lock().router.actions().take_jobs()
    }

    /// Holds the lock only while `work` takes something from the queued callbacks.
    pub(super) fn with_callbacks<T>(&self, work: impl FnOnce(&mut Callbacks) -> T) -> T {
        work(self.locked.lock().router.actions().callbacks())
    }

    /// Makes the last callbacks, and drops the ports for virtual devices.
    pub(super) fn close_ports(&self) {
        self.delivery.close(self);
    }

    fn enter<T>(&self, work: impl FnOnce(&mut Locked) -> (T, FollowUp)) -> T {
        let mut locked = self.locked.lock();
        locked.router.set_time(self.clock.now());
        let callbacks_before = locked.router.actions().callbacks().total_pushed();

        let (result, follow_up) = work(&mut locked);
        let deadline = match follow_up {
            FollowUp::WakeBy(deadline) => deadline,
            FollowUp::Settle => locked.router.settle(self.clock.unix_time()),
        };
        locked.wake_up.no_later_than(deadline);

        let Parts { links, actions, .. } = locked.router.parts();
        let has_callbacks = actions.callbacks().total_pushed() != callbacks_before;
        let event_limit = actions.callbacks().events_pushed();
        let has_jobs = actions.has_jobs();
        let refusals = actions.take_refusals();
        let send_failure = links.transports().take_failure();
        drop(locked);

        if has_callbacks {
            self.delivery.deliver(self, event_limit);
        }
        if has_jobs {
            self.wake_driver();
        }
        for (from, reason) in refusals {
            tracing::debug!("ignored something from {from}: {reason}");
        }
        if let Some((to, error)) = send_failure {
            tracing::debug!(%to, %error, "a datagram was not sent");
        }
        result
    }
}
