//! The node's one lock, and what follows each time that it is taken.
//!
//! Every change goes through [`Core::enter`]. That lets the router settle and, once the lock is
//! released, sets the alarm, makes the callbacks and wakes the driver. So no caller has to
//! remember any of those.

use std::net::SocketAddr;
use std::sync::Arc;

use padlink_core::Clock;
use padlink_core::sync::Mutex;
use tokio::sync::Notify;

use super::alarm::{Alarm, WakeUp};
use super::config::{CallbackPorts, Config, IoPorts};
use super::delivery::Delivery;
use super::parts::Parts;
use super::router::{FollowUp, Router};
use crate::actions::{Callbacks, Job, PadId};
use crate::browser::{PageMessage, VisitId};
use crate::ports::DeviceKey;
use crate::route::Arrived;
use crate::trust::{Pairings, PublicKey};
use crate::wire::input::InputState;

pub(super) struct Core {
    router: Mutex<Router>,
    wake_up: WakeUp,
    clock: Arc<dyn Clock>,
    delivery: Delivery,
    driver_has_work: Notify,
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
            router: Mutex::new(router),
            wake_up: WakeUp::default(),
            clock: io.clock.clone(),
            delivery: Delivery::new(callbacks, core.clone()),
            driver_has_work: Notify::new(),
        })
    }

    /// Changes the router.
    pub(super) fn update<T>(&self, work: impl FnOnce(&mut Router) -> T) -> T {
        self.enter(|router| (work(router), FollowUp::Settle))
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
        self.enter(|router| (look(router.parts()), FollowUp::NOTHING))
    }

    pub(super) fn pairings(&self) -> Arc<Pairings> {
        self.read(|parts| parts.peers.pairings().clone())
    }

    /// The owner's input path. It does not settle, so its cost does not grow with the node's size.
    pub(super) fn input(&self, device: DeviceKey, state: &InputState) {
        self.enter(|router| {
            let deadline =
                router.parts().with_owner(|owner, outbox| owner.input(outbox, device, state));
            ((), FollowUp::WakeBy(deadline))
        });
    }

    /// Takes a game's sound. It comes up to 1,000 times a second, so it does not settle either.
    pub(super) fn haptics(&self, pad: PadId, pcm: &[u8]) {
        self.enter(|router| {
            let deadline = router.parts().with_consumer(|consumer, outbox, _| {
                consumer.game().handle_haptics(outbox, pad, pcm);
                consumer.deadline()
            });
            ((), FollowUp::WakeBy(deadline))
        });
    }

    /// The consumer's input path, and the way in for every other datagram.
    pub(super) fn handle_datagram(&self, arrived: impl Into<Arrived>, datagram: &[u8]) {
        self.enter(|router| ((), router.handle_datagram(arrived.into(), datagram)));
    }

    /// A browser's input path, and the way in for all else that its page says.
    pub(super) fn handle_page_message(&self, visit: VisitId, message: PageMessage) {
        self.enter(|router| ((), router.handle_page_message(visit, message)));
    }

    pub(super) fn use_alarm(&self, alarm: Arc<dyn Alarm>) {
        self.wake_up.use_alarm(alarm);
        self.handle_alarm();
    }

    pub(super) fn handle_alarm(&self) {
        self.wake_up.clear();
        self.update(Router::tick);
    }

    /// Takes a datagram from the beacon port.
    pub(super) fn handle_beacon(&self, from: SocketAddr, datagram: &[u8]) {
        self.enter(|router| ((), router.handle_beacon(from, datagram)));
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
        self.router.lock().actions().take_jobs()
    }

    /// Holds the lock only while `work` takes something from the queued callbacks.
    pub(super) fn with_callbacks<T>(&self, work: impl FnOnce(&mut Callbacks) -> T) -> T {
        work(self.router.lock().actions().callbacks())
    }

    /// Makes the last callbacks, and drops the ports for virtual devices.
    pub(super) fn close_ports(&self) {
        self.delivery.close(self);
    }

    fn enter<T>(&self, work: impl FnOnce(&mut Router) -> (T, FollowUp)) -> T {
        let mut router = self.router.lock();
        router.set_time(self.clock.now());
        let callbacks_before = router.actions().callbacks().total_pushed();

        let (result, follow_up) = work(&mut router);
        let deadline = match follow_up {
            FollowUp::WakeBy(deadline) => deadline,
            FollowUp::Settle => router.settle(self.clock.unix_time()),
        };

        let Parts { links, actions, .. } = router.parts();
        let has_callbacks = actions.callbacks().total_pushed() != callbacks_before;
        let urgent_calls = actions.callbacks().device_calls_before_next_event();
        let event_limit = actions.callbacks().events_pushed();
        let has_jobs = actions.has_jobs();
        let refusals = actions.take_refusals();
        let send_failure = links.transports().take_failure();
        drop(router);

        // Setting the alarm can take a system call, so a press is shown first. An observer can be
        // slow, so it comes after.
        if has_callbacks {
            self.delivery.call_devices(self, urgent_calls);
        }
        self.wake_up.no_later_than(deadline);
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
