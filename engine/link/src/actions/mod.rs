//! What the state machines ask for. They do no I/O and call no port: they add to [`Actions`], and
//! the node carries that out.

mod callbacks;
mod connection;
mod job;
mod pending;
mod state_pool;

use std::sync::Arc;

use padlink_core::Instant;
use tracing::level_filters::LevelFilter;

pub(crate) use callbacks::{Callbacks, DeviceCall, PadId, SharedActuator};
pub(crate) use connection::{ChannelEnd, ChannelQueues, Connection, ConnectionQueues, Received};
pub(crate) use job::{
    CompletedHandshake, ControlStream, DhtPut, HandshakeJob, InternetJob, Job, TransportHandle,
    TransportJob, TransportKind, TransportState,
};
pub(crate) use pending::{Pending, Reply, ScheduledJob, pending};
use state_pool::StatePool;

use crate::event::{OwnedEvent, OwnedProblem};
use crate::limits::{REFUSAL_LOG_BURST, REFUSAL_LOG_REFILL};
use crate::pacing::TokenBucket;
use crate::refusal::Refusal;
use crate::route::{Route, TransportId};
use crate::wire::input::InputState;

/// Everything that has been asked for and not yet done.
pub(crate) struct Actions {
    callbacks: Callbacks,
    states: StatePool,
    /// Unsealed datagrams. Sealed ones are sent at once, by `Links`.
    datagrams: Vec<(Route, Vec<u8>)>,
    jobs: Vec<Job>,
    last_transport: TransportId,
    refusals: Vec<(Route, Refusal)>,
    /// Keeps a flood of junk from becoming a flood of log lines.
    refusal_limit: TokenBucket,
}

impl Default for Actions {
    fn default() -> Self {
        Self {
            callbacks: Callbacks::default(),
            states: StatePool::default(),
            datagrams: Vec::new(),
            jobs: Vec::new(),
            last_transport: TransportId::MAIN,
            refusals: Vec::new(),
            refusal_limit: TokenBucket::new(REFUSAL_LOG_BURST, REFUSAL_LOG_REFILL),
        }
    }
}

impl Actions {
    /// Tells the observer.
    pub(crate) fn emit(&mut self, event: OwnedEvent) {
        self.callbacks.push_event(event);
    }

    pub(crate) fn report(&mut self, problem: OwnedProblem) {
        self.emit(OwnedEvent::Problem(problem));
    }

    /// Calls a real or virtual device.
    pub(crate) fn call_device(&mut self, call: DeviceCall) {
        self.callbacks.push_device_call(call);
    }

    /// A copy of `state` to put in events and device calls.
    pub(crate) fn share(&mut self, state: &InputState) -> Arc<InputState> {
        self.states.share(state)
    }

    /// Lets a state be changed that queued callbacks may still hold.
    pub(crate) fn make_mut<'a>(&mut self, state: &'a mut Arc<InputState>) -> &'a mut InputState {
        self.states.make_mut(state)
    }

    /// Sends a datagram as it is.
    pub(crate) fn send_unsealed(&mut self, to: Route, datagram: Vec<u8>) {
        self.datagrams.push((to, datagram));
    }

    /// Starts a job, which is cancelled if the result is dropped.
    pub(crate) fn start<T, E, J: Into<Job>>(
        &mut self,
        job: impl FnOnce(Reply<T, E>) -> J,
    ) -> Pending<T, E> {
        let (reply, result) = pending();
        self.jobs.push(job(reply).into());
        result
    }

    /// An id that no transport has had.
    pub(crate) fn new_transport_id(&mut self) -> TransportId {
        self.last_transport = self.last_transport.next();
        self.last_transport
    }

    /// Logs why something that came `from` there was ignored.
    pub(crate) fn log_refusal(&mut self, now: Instant, from: Route, reason: Refusal) {
        if is_logged() && self.refusal_limit.take(now) {
            self.refusals.push((from, reason));
        }
    }

    pub(crate) fn callbacks(&mut self) -> &mut Callbacks {
        &mut self.callbacks
    }

    pub(crate) fn take_datagrams(&mut self) -> Vec<(Route, Vec<u8>)> {
        std::mem::take(&mut self.datagrams)
    }

    pub(crate) fn has_jobs(&self) -> bool {
        !self.jobs.is_empty()
    }

    pub(crate) fn take_jobs(&mut self) -> Vec<Job> {
        std::mem::take(&mut self.jobs)
    }

    pub(crate) fn take_refusals(&mut self) -> Vec<(Route, Refusal)> {
        std::mem::take(&mut self.refusals)
    }

    #[cfg(test)]
    pub(crate) fn take_events(&mut self) -> Vec<OwnedEvent> {
        std::iter::from_fn(|| self.callbacks.pop_event(u64::MAX))
            .map(|queued| queued.event)
            .collect()
    }
}

/// Whether anyone reads refusals. If not, junk datagrams cost no allocation.
fn is_logged() -> bool {
    cfg!(test) || LevelFilter::current() >= LevelFilter::DEBUG
}
