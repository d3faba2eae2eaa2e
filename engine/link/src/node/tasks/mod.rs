//! The async half of a node. It moves bytes and keeps time, and leaves decisions to the core.

mod beacons;
mod inbound;
mod internet;
mod lobby;
mod outbound;
mod saving;

use std::io;
use std::pin::pin;
use std::sync::Arc;

use futures_util::future::{BoxFuture, Either, select};
use futures_util::stream::FuturesUnordered;
use futures_util::{FutureExt, StreamExt, stream};
use padlink_core::before;

use super::Node;
use super::alarm::TaskAlarm;
use super::waiting::first;
use crate::limits::{ACCEPT_PAUSE, FAREWELL_COPIES, FAREWELL_GAP, FAREWELL_TIMEOUT};
pub use internet::{Check, Reach};
pub(super) use lobby::Lobby;

type Tasks<'a> = FuturesUnordered<BoxFuture<'a, ()>>;

impl Node {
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
        let alarm = Arc::new(TaskAlarm::default());
        self.use_alarm(alarm.clone());
        let timers = async {
            loop {
                alarm.rung(&*self.0.clock).await;
                self.handle_alarm();
            }
        };
        let mut deliver = |from, datagram: &[u8]| self.handle_datagram(from, datagram);
        // Timers come first, so that a flood of datagrams cannot starve them.
        first(timers, self.0.socket.receive_each(&mut deliver)).await
    }

    /// Accepts, dials and saves until [`Node::stop`], and then winds the node down.
    pub async fn run_control(&self) {
        let mut tasks = Tasks::new();
        tasks.push(self.save_changes().boxed());
        tasks.push(self.exchange_beacons().boxed());
        tasks.push(self.keep_duties().boxed());

        let accepted = stream::repeat(()).then(|()| async {
            loop {
                match self.0.listener.accept().await {
                    Ok((stream, address)) => return vec![self.answer_stream(stream, address)],
                    Err(error) => tracing::debug!(%error, "a connection was not accepted"),
                }
                self.sleep(ACCEPT_PAUSE).await;
            }
        });
        let ordered = stream::repeat(()).then(|()| async {
            self.0.signals.connections.notified().await;
            let (orders, callers) = self.with(|core| {
                (core.dialling.take_orders(), std::mem::take(&mut core.outreach.callers))
            });
            let dials = orders.into_iter().map(|order| self.dial(order).boxed());
            dials.chain(callers.into_iter().map(|caller| self.answer_caller(caller))).collect()
        });
        let arrivals = stream::select(accepted, ordered).take_until(self.0.signals.stop.notified());
        let mut arrivals = pin!(arrivals);
        // Tasks come first, so that a flood of callers cannot starve those already let in.
        loop {
            match select(tasks.next(), arrivals.next()).await {
                Either::Left(_) => {}
                Either::Right((Some(new), _)) => tasks.extend(new),
                Either::Right((None, _)) => break,
            }
        }
        self.wind_down(tasks).await;
    }

    async fn wind_down(&self, tasks: Tasks<'_>) {
        let clock = &*self.0.clock;
        // Only a stop that arrives ends a PadForge owner's rumble, so the last ones are repeated.
        for _ in 0..FAREWELL_COPIES {
            if self.with(|core| core.consumer.stop_forces(&mut core.context, None)) {
                self.sleep(FAREWELL_GAP).await;
            }
        }
        drop(self.with(|core| {
            core.stop();
            (core.consumer.players.shut_down(), core.consumer.desktop.shut_down())
        }));
        let last_save = async {
            self.sleep(FAREWELL_GAP).await;
            self.save_now().await.ok();
        };
        // The tasks run meanwhile, to send their goodbyes and finish any save under way.
        let deadline = clock.now() + FAREWELL_TIMEOUT;
        before(clock, deadline, select(tasks.count(), pin!(last_save))).await;
    }
}
