//! The async half of a node. It moves bytes and keeps time, and leaves every decision to the router.

mod check;
mod connection;
mod internet;
mod storage;

use std::future::pending;
use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::{BoxFuture, Either, select};
use futures_util::stream::FuturesUnordered;
use futures_util::{FutureExt, StreamExt};
use padlink_core::{Clock, before};
use tokio::sync::Notify;

use super::alarm::TaskAlarm;
use super::config::IoPorts;
use super::core::Core;
use super::router::Router;
use crate::actions::Job;
use crate::internet::InternetReport;
use crate::limits::{
    ACCEPT_PAUSE, CONNECT_TIMEOUT, GOODBYE_COPIES, GOODBYE_GAP, RESOLVE_TIMEOUT, SHUTDOWN_TIMEOUT,
};
use crate::route::{Arrived, Route};
use crate::trust::{Identity, TrustStore};
use crate::wire::beacon;
use connection::ConnectionIo;
use internet::InternetIo;
use storage::Storage;

pub(super) struct Driver {
    core: Arc<Core>,
    identity: Identity,
    ports: IoPorts,
    storage: Storage,
    stop_requested: Notify,
}

type Tasks<'a> = FuturesUnordered<BoxFuture<'a, ()>>;

impl Driver {
    pub(super) fn new(
        core: Arc<Core>,
        identity: Identity,
        ports: IoPorts,
        store: Box<dyn TrustStore>,
    ) -> Self {
        Self { core, identity, ports, storage: Storage::new(store), stop_requested: Notify::new() }
    }

    pub(super) fn identity(&self) -> &Identity {
        &self.identity
    }

    pub(super) fn random<const N: usize>(&self) -> [u8; N] {
        let mut bytes = [0; N];
        self.ports.entropy.fill(&mut bytes);
        bytes
    }

    pub(super) async fn sleep(&self, span: Duration) {
        self.clock().sleep_until(self.clock().now() + span).await;
    }

    pub(super) async fn save_changes(&self) -> io::Result<()> {
        self.storage.save_changes(&self.core).await
    }

    pub(super) async fn check_internet(&self) -> Option<InternetReport> {
        Some(check::check_internet(self.internet()?).await)
    }

    pub(super) fn stop(&self) {
        self.stop_requested.notify_one();
    }

    /// Runs the timers and reads the main socket, until that fails.
    pub(super) async fn run_data(&self) -> io::Error {
        let alarm = Arc::new(TaskAlarm::default());
        self.core.use_alarm(alarm.clone());
        let timers = async {
            loop {
                alarm.rung(self.clock()).await;
                self.core.handle_alarm();
            }
        };
        let mut deliver = |from, at, datagram: &[u8]| {
            self.core.handle_datagram(Arrived { from: Route::direct(from), at }, datagram)
        };
        // Timers come first, so that a flood of datagrams cannot starve them.
        first(timers, self.ports.socket.receive_each_at(&mut deliver)).await
    }

    /// Does the router's jobs and takes callers until it is stopped, and then shuts down.
    pub(super) async fn run_control(&self) {
        self.core.settle();
        let mut tasks = Tasks::new();
        tasks.push(self.receive_beacons().boxed());
        let mut accepting = self.accept_one().boxed();
        let mut stop_requested = pin!(self.stop_requested.notified());
        loop {
            // Callers come last, so that a flood of them cannot starve those already let in.
            let running = run_all(&mut tasks);
            let new_work = select(self.core.next_jobs().boxed(), &mut accepting);
            match first(running, select(&mut stop_requested, new_work)).await {
                Either::Left(_) => break,
                Either::Right((Either::Left((jobs, _)), _)) => {
                    tasks.extend(jobs.into_iter().map(|job| self.run_job(job).boxed()));
                }
                Either::Right((Either::Right(_), _)) => accepting = self.accept_one().boxed(),
            }
        }
        first(self.finish(tasks), self.shut_down()).await;
    }

    /// Keeps the tasks going while the node shuts down, so that they send their goodbyes. The only
    /// new job that is still done is saving a pairing, which the other side may have saved already.
    async fn finish<'a>(&'a self, mut tasks: Tasks<'a>) {
        loop {
            let jobs = first(run_all(&mut tasks), self.core.next_jobs()).await;
            let saves = jobs.into_iter().filter(|job| matches!(job, Job::SaveNewPeer(..)));
            tasks.extend(saves.map(|job| self.run_job(job).boxed()));
        }
    }

    async fn accept_one(&self) {
        match self.ports.listener.accept().await {
            Ok((stream, from)) => {
                self.core.update_part(|parts| parts.handle_accepted(stream, from))
            }
            Err(error) => {
                tracing::debug!(%error, "a connection was not accepted");
                self.sleep(ACCEPT_PAUSE).await;
            }
        }
    }

    async fn receive_beacons(&self) {
        let Some(beacons) = &self.ports.beacons else { return };
        let mut deliver = |from, datagram: &[u8]| self.core.handle_beacon(from, datagram);
        let error = beacons.socket.receive_each(&mut deliver).await;
        self.core.update_part(|parts| parts.handle_beacon_failure(error));
    }

    /// Does one job, and has the router take its result.
    async fn run_job(&self, job: Job) {
        let clock = self.clock();
        let dialer = &self.ports.dialer;
        match job {
            Job::Resolve { host, port, reply } => {
                reply
                    .send_result_of(within(clock, RESOLVE_TIMEOUT, dialer.resolve(&host, port)))
                    .await;
            }
            Job::Dial(address, reply) => {
                reply.send_result_of(within(clock, CONNECT_TIMEOUT, dialer.dial(address))).await
            }
            Job::Handshake(job) => self.connections().run(job).await,
            Job::SendBeacon(beacon, reply) => reply.send(self.send_beacon(&beacon)),
            Job::SaveChanges(reply) => reply.send(self.save_changes().await),
            Job::SaveNewPeer(record, reply) => {
                self.storage.save_new_peer(&self.core, clock, *record, reply).await
            }
            Job::Internet(job) => {
                // Without the ports the job is dropped, which its starter sees as an error.
                if let Some(internet) = self.internet() {
                    internet.run(job).await;
                }
            }
        }
        self.core.settle();
    }

    fn send_beacon(&self, datagram: &[u8]) -> io::Result<()> {
        let beacons = self.ports.beacons.as_ref().ok_or(io::ErrorKind::NotConnected)?;
        beacons.socket.send_to(datagram, SocketAddr::from((Ipv4Addr::BROADCAST, beacon::PORT)))
    }

    async fn shut_down(&self) {
        // Only a stop that arrives ends a PadForge owner's rumble, so the last ones are repeated.
        for _ in 0..GOODBYE_COPIES {
            if self.core.update_part(|parts| parts.stop_forces()) {
                self.sleep(GOODBYE_GAP).await;
            }
        }
        self.core.update(Router::stop);
        self.core.close_ports();

        let last_save = async {
            self.sleep(GOODBYE_GAP).await;
            self.save_changes().await
        };
        if let Err(error) = within(self.clock(), SHUTDOWN_TIMEOUT, last_save).await {
            tracing::debug!(%error, "the last save failed");
        }
        if let Some(internet) = &self.ports.internet {
            let give_up_at = self.clock().now() + SHUTDOWN_TIMEOUT;
            before(self.clock(), give_up_at, internet.local_network.release_port()).await;
        }
    }

    fn clock(&self) -> &dyn Clock {
        &*self.ports.clock
    }

    fn connections(&self) -> ConnectionIo<'_> {
        ConnectionIo {
            core: &self.core,
            identity: &self.identity,
            clock: self.clock(),
            entropy: &*self.ports.entropy,
        }
    }

    fn internet(&self) -> Option<InternetIo<'_>> {
        Some(InternetIo {
            core: &self.core,
            ports: self.ports.internet.as_ref()?,
            identity: &self.identity,
            clock: self.clock(),
            entropy: &*self.ports.entropy,
        })
    }
}

/// Polls every task. It never completes.
async fn run_all<T>(tasks: &mut Tasks<'_>) -> T {
    while tasks.next().await.is_some() {}
    pending().await
}

/// The result of whichever ends first. A tie goes to `one`, so that nothing is left to chance.
async fn first<T>(one: impl Future<Output = T>, other: impl Future<Output = T>) -> T {
    select(pin!(one), pin!(other)).await.factor_first().0
}

/// The result of `work`, or a time-out if it takes longer than `limit`.
async fn within<T, E: From<io::Error>>(
    clock: &dyn Clock,
    limit: Duration,
    work: impl Future<Output = Result<T, E>>,
) -> Result<T, E> {
    let result = before(clock, clock.now() + limit, work).await;
    result.unwrap_or_else(|| Err(io::Error::new(io::ErrorKind::TimedOut, "no answer").into()))
}
