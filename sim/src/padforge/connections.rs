//! The model's process: its sockets, its handshakes and its timer.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::pin::pin;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::{AbortHandle, Abortable, select_all};
use futures_util::{FutureExt, StreamExt, stream};
use padlink_core::{ControlChannel, DatagramSocket, Dialer, Listener, Stream, before};
use padlink_link::testing::{
    Authenticated, Commitment, Contribution, Framed, Role, initiate, respond,
};
use padlink_link::{Fingerprint, Peer, TrustStore};
use tokio::sync::mpsc::UnboundedReceiver;
use tokio::sync::{Mutex, Semaphore};

use super::PadForge;
use super::abroad::Errand;
use super::link::{Arrival, Way};
use crate::host::Host;
use crate::time::seconds;
use crate::trace::Happening;

const CAPABILITIES: [u8; 2] = [1, 0];
const HANDSHAKE_DEADLINE: Duration = seconds(180);
/// Windows gives up on an address that does not answer after about this long.
const CONNECT_DEADLINE: Duration = seconds(21);
const DIALOG_DEADLINE: Duration = seconds(120);
const MAX_UNFINISHED: usize = 8;
const REKEY_DIAL: Duration = seconds(3);
const REKEY_PAUSE: Duration = seconds(1);

pub(super) struct Dial {
    pub(super) address: SocketAddr,
    /// Keep trying until there is a link to this peer, and accept no other.
    pub(super) rekey_with: Option<Fingerprint>,
}

pub(super) struct Connections {
    pub(super) padforge: PadForge,
    pub(super) host: Rc<Host>,
    dialer: Box<dyn Dialer>,
    unfinished: Semaphore,
    /// Held by the user's dial, so that the next one queues behind it.
    dial_turn: Mutex<()>,
    /// The one attempt for each peer: whether it is canonical, and how to cancel it.
    admitting: RefCell<BTreeMap<Fingerprint, (bool, AbortHandle)>>,
}

impl Connections {
    pub(super) fn new(padforge: PadForge, host: Rc<Host>, dialer: impl Dialer + 'static) -> Self {
        Self {
            padforge,
            host,
            dialer: Box::new(dialer),
            unfinished: Semaphore::new(MAX_UNFINISHED),
            dial_turn: Mutex::new(()),
            admitting: RefCell::default(),
        }
    }

    pub(super) async fn run(
        self,
        socket: Arc<dyn DatagramSocket>,
        listener: impl Listener,
        mut to_dial: UnboundedReceiver<Dial>,
        errands: UnboundedReceiver<Errand>,
    ) {
        let padforge = &self.padforge;
        let mut receive = |from, sealed: &[u8]| padforge.receive(&Way::Udp(from), sealed);
        let calls = stream::unfold((), |()| async { Some((listener.accept().await.ok()?.0, ())) });
        let dials = stream::poll_fn(|context| to_dial.poll_recv(context));
        let timers = async {
            loop {
                before(&*self.host.clock, padforge.run_timers(), padforge.0.timers.notified())
                    .await;
            }
        };
        select_all([
            padforge.0.stop.notified().boxed_local(),
            socket.receive_each(&mut receive).map(drop).boxed_local(),
            calls.for_each_concurrent(None, |call| self.answer(call)).boxed_local(),
            dials.for_each_concurrent(None, |dial| self.dial(dial)).boxed_local(),
            timers.boxed_local(),
            self.run_abroad(errands).boxed_local(),
        ])
        .await;
    }

    async fn answer(&self, call: Box<dyn Stream>) {
        let Ok(_place) = self.unfinished.try_acquire() else { return };
        let mut control = Box::new(Framed::new(call));
        self.within(HANDSHAKE_DEADLINE, async {
            let proof = self.shake_hands(&mut *control, Role::Responder).await?;
            self.admit(proof, control, None, None).await
        })
        .await;
    }

    pub(super) async fn shake_hands(
        &self,
        control: &mut dyn ControlChannel,
        role: Role,
    ) -> Option<Authenticated> {
        if role == Role::Initiator {
            return initiate(control, &self.host.identity, self.hello(), || ()).await.ok();
        }
        let commitment = Commitment::decode(&control.receive().await.ok()?).ok()?;
        respond(control, &self.host.identity, self.hello(), commitment, || ()).await.ok()
    }

    async fn dial(&self, dial: Dial) {
        let Some(peer) = dial.rekey_with else {
            let _turn = self.dial_turn.lock().await;
            self.within(HANDSHAKE_DEADLINE, self.call(&dial)).await;
            return;
        };
        while !self.padforge.hears(peer) {
            self.within(REKEY_DIAL, self.call(&dial)).await;
            self.pause(REKEY_PAUSE).await;
        }
    }

    async fn call(&self, dial: &Dial) -> Option<()> {
        let stream = self.within(CONNECT_DEADLINE, self.dialer.dial(dial.address)).await?.ok()?;
        let mut control = Box::new(Framed::new(stream));
        let proof = self.shake_hands(&mut *control, Role::Initiator).await?;
        if dial.rekey_with.is_some_and(|peer| peer != proof.peer_key().fingerprint()) {
            return None;
        }
        self.admit(proof, control, Some(dial.address), None).await
    }

    /// Claims the peer's single place. Only a canonical connection takes it from another.
    pub(super) async fn admit(
        &self,
        proof: Authenticated,
        control: Box<dyn ControlChannel>,
        dialled: Option<SocketAddr>,
        way: Option<Way>,
    ) -> Option<()> {
        let peer = proof.peer_key().fingerprint();
        let canonical =
            (proof.role() == Role::Initiator) == (self.host.identity.fingerprint() < peer);
        if let Some((rival_is_canonical, rival)) = self.admitting.borrow().get(&peer) {
            if !rival.is_aborted() && (*rival_is_canonical || !canonical) {
                return None;
            }
            rival.abort();
        }
        let (cancel, registration) = AbortHandle::new_pair();
        self.admitting.borrow_mut().insert(peer, (canonical, cancel.clone()));
        let _place = Place(cancel);
        let exchange =
            pin!(self.exchange_lists(Arrival { proof, control, dialled, way, canonical }));
        Abortable::new(exchange, registration).await.ok()?
    }

    async fn exchange_lists(&self, mut arrival: Arrival) -> Option<()> {
        let (key, mut pairings) = (arrival.proof.peer_key(), self.host.disk.load());
        if !pairings.peers.contains_key(&key.fingerprint()) {
            self.ask_person().await.then_some(())?;
            // The key is pinned at once, whatever the other person goes on to say.
            pairings = self.host.disk.load();
            let mut peer = Peer::new(key);
            peer.rendezvous = Some(arrival.proof.rendezvous().clone());
            pairings.insert(peer);
            self.host.disk.save(&pairings).await.ok()?;
            self.host.recorder.record(Happening::Paired(key.fingerprint()));
        }
        let (offer, list) = self.padforge.with(|program| program.first_list());
        arrival.control.send(&arrival.proof.seal_list(&list)).await.ok()?;
        let theirs =
            arrival.proof.open_list_payload(&arrival.control.receive().await.ok()?).ok()?;
        self.padforge.with(|program| program.link_up(arrival, offer, &theirs))
    }

    async fn ask_person(&self) -> bool {
        let answer = self.host.person.get().answer().filter(|it| it.0 < DIALOG_DEADLINE);
        let (pause, approved) = answer.unwrap_or((DIALOG_DEADLINE, false));
        self.pause(pause).await;
        approved
    }

    fn hello(&self) -> Contribution {
        Contribution::new(&*self.host.entropy, self.host.identity.public_key(), CAPABILITIES.into())
    }

    pub(super) async fn within<T>(
        &self,
        span: Duration,
        work: impl Future<Output = T>,
    ) -> Option<T> {
        let clock = &*self.padforge.0.clock;
        before(clock, clock.now() + span, work).await
    }

    pub(super) async fn pause(&self, span: Duration) {
        self.within(span, std::future::pending::<()>()).await;
    }
}

/// Gives up a peer's place, however its attempt ends.
struct Place(AbortHandle);

impl Drop for Place {
    fn drop(&mut self) {
        self.0.abort();
    }
}
