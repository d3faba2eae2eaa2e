//! The tasks of the internet lane.

mod calling;
mod channel;
mod check;
mod hosting;
mod meeting;
mod presence;
mod relay;
mod survey;

use std::collections::BTreeMap;
use std::future::pending;
use std::pin::pin;
use std::sync::Arc;

use futures_util::StreamExt;
use futures_util::future::{AbortHandle, abortable, select};
use futures_util::stream::FuturesUnordered;
use padlink_core::DatagramSocket;

pub(super) use channel::DatagramChannel;
pub use check::{Check, Reach};

use crate::internet::Internet;
use crate::node::core::Core;
use crate::node::outreach::Duty;
use crate::node::{Cleanup, Node};
use crate::session::{CarrierId, Route};

impl Node {
    /// Keeps one task running for each duty that the core has.
    pub(super) async fn keep_duties(&self) {
        let Some(internet) = &self.0.internet else { return };
        let (mut running, mut tasks) =
            (BTreeMap::<Duty, AbortHandle>::new(), FuturesUnordered::new());
        loop {
            let changed = pin!(self.0.signals.changed.notified());
            let duties = self.with(Core::duties);
            let ended = running.extract_if(.., |duty, _| !duties.contains(duty));
            ended.for_each(|(_, handle)| handle.abort());
            for duty in duties {
                running.entry(duty.clone()).or_insert_with(|| {
                    let (task, handle) = abortable(self.perform(internet, duty));
                    tasks.push(task);
                    handle
                });
            }
            let work = pin!(async {
                tasks.by_ref().count().await;
                pending::<()>().await;
            });
            select(work, changed).await;
        }
    }

    async fn perform(&self, internet: &Internet, duty: Duty) {
        match duty {
            Duty::Survey => self.survey(internet).await,
            Duty::MapPort { .. } => self.keep_port_mapped(internet).await,
            Duty::MintCodes => self.mint_codes().await,
            Duty::WatchForCalls(code) => self.watch_for_calls(internet, &code).await,
            Duty::PublishPresence(peer) => self.publish_presence(internet, peer).await,
            Duty::KeepLine { id, .. } => self.keep_line(internet, id).await,
            Duty::ProbeFrom { spare, nonce, target } => {
                let Ok(socket) = internet.surroundings.open_socket() else { return };
                self.with(|core| core.outreach.punches.add_guess(nonce, Route::Udp(spare, target)));
                self.serve_socket(spare, socket).await;
            }
        }
    }

    /// Sends and receives through one more socket, until this is dropped.
    async fn serve_socket(&self, id: CarrierId, socket: Arc<dyn DatagramSocket>) {
        self.with(|core| core.context.links.carriers.sockets.insert(id, socket.clone()));
        let _closed = Cleanup(self, |core| drop(core.context.links.carriers.sockets.remove(&id)));
        socket
            .receive_each(&mut |from, datagram| self.deliver(Route::Udp(id, from), datagram))
            .await;
    }

    fn unix_s(&self) -> i64 {
        self.0.clock.unix_time().as_secs().cast_signed()
    }
}
