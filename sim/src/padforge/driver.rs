//! The asynchronous half of a model: its sockets, its handshakes and its timer.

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
    Authenticated, Commitment, Contribution, Framed, Side, initiate, respond,
};
use padlink_link::{Fingerprint, Peer, TrustStore};
use tokio::sync::mpsc::UnboundedReceiver;
use tokio::sync::{Mutex, Semaphore};

use super::internet::Task;
use super::link::{AuthenticatedConnection, Route};
use super::{PadForge, discovery};
use crate::host::Host;
use crate::time::seconds;
use crate::trace::{Recorder, TraceEvent};

const CAPABILITIES: [u8; 2] = [1, 0];
const HANDSHAKE_DEADLINE: Duration = seconds(180);
/// Windows gives up on an address that does not answer after about this long.
const CONNECT_DEADLINE: Duration = seconds(21);
const DIALOG_DEADLINE: Duration = seconds(120);
const MAX_UNFINISHED: usize = 8;
const REKEY_DIAL: Duration = seconds(3);
const REKEY_PAUSE: Duration = seconds(1);

/// Why an attempt to link ended without a link.
pub(super) enum ConnectError {
    /// No connection, punched path or relay led to the peer.
    Unreachable,
    TimedOut,
    /// The connection broke, or the peer sent something invalid.
    Handshake,
    /// The peer is not one that this attempt could be for.
    WrongPeer,
    /// Another attempt for the same peer, nonce or channel came first, or won.
    Duplicate,
    /// The user said no, or nothing.
    Declined,
    NotSaved,
    OutOfSlots,
}

/// A request to connect over TCP.
pub(super) struct Dial {
    pub(super) address: SocketAddr,
    /// Keep trying until there is a link to this peer, and accept no other.
    pub(super) rekey_with: Option<Fingerprint>,
}

pub(super) struct Driver {
    pub(super) padforge: PadForge,
    pub(super) host: Rc<Host>,
    dialer: Box<dyn Dialer>,
    /// Bounds the incoming handshakes.
    unfinished: Semaphore,
    /// Held by the user's dial, so that the next one queues behind it.
    dial_turn: Mutex<()>,
    /// The one attempt for each peer: whether it is canonical, and how to cancel it.
    admitting: RefCell<BTreeMap<Fingerprint, (bool, AbortHandle)>>,
}

impl Driver {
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
        beacons: impl DatagramSocket,
        listener: impl Listener,
        mut to_dial: UnboundedReceiver<Dial>,
        tasks: UnboundedReceiver<Task>,
    ) {
        let padforge = &self.padforge;
        let mut receive = |from, sealed: &[u8]| padforge.receive(&Route::Udp(from), sealed);
        let calls = stream::unfold((), |()| async { Some((listener.accept().await.ok()?.0, ())) });
        let dials = stream::poll_fn(|context| to_dial.poll_recv(context));
        let timers = async {
            loop {
                before(&*self.host.clock, padforge.run_timers(), padforge.0.timers.notified())
                    .await;
            }
        };
        let has_beacons = self.host.setup.borrow().beacons;
        self.host.set_in_dns(!has_beacons);
        let discovery = async {
            if has_beacons {
                discovery::run(padforge, &self.host, beacons).await;
            }
            std::future::pending().await
        };
        select_all([
            padforge.0.stop.notified().boxed_local(),
            socket.receive_each(&mut receive).map(drop).boxed_local(),
            calls.for_each_concurrent(None, |call| self.answer(call)).boxed_local(),
            dials.for_each_concurrent(None, |dial| self.dial(dial)).boxed_local(),
            timers.boxed_local(),
            discovery.boxed_local(),
            self.run_internet(tasks).boxed_local(),
        ])
        .await;
    }

    async fn answer(&self, call: Box<dyn Stream>) {
        let Ok(_permit) = self.unfinished.try_acquire() else { return };
        let mut control = Box::new(Framed::new(call));
        self.within(HANDSHAKE_DEADLINE, async {
            let proof = self.handshake(&mut *control, Side::Responder).await?;
            self.admit(proof, control, None, None).await
        })
        .await;
    }

    pub(super) async fn handshake(
        &self,
        control: &mut dyn ControlChannel,
        role: Side,
    ) -> Result<Authenticated, ConnectError> {
        let identity = &self.host.identity;
        if role == Side::Initiator {
            return initiate(control, identity, self.hello(), || ())
                .await
                .map_err(handshake_failed);
        }
        let first = control.receive().await.map_err(handshake_failed)?;
        let commitment = Commitment::decode(&first).map_err(handshake_failed)?;
        respond(control, identity, self.hello(), commitment, || ()).await.map_err(handshake_failed)
    }

    async fn dial(&self, dial: Dial) {
        let Some(peer) = dial.rekey_with else {
            let _turn = self.dial_turn.lock().await;
            let _attempt = RecordedAttempt::begin(&self.host.recorder);
            self.within(HANDSHAKE_DEADLINE, self.dial_once(&dial)).await;
            return;
        };
        while !self.padforge.hears(peer) {
            self.within(REKEY_DIAL, self.dial_once(&dial)).await;
            self.pause(REKEY_PAUSE).await;
        }
    }

    async fn dial_once(&self, dial: &Dial) -> Result<(), ConnectError> {
        let connected = self.within(CONNECT_DEADLINE, self.dialer.dial(dial.address)).await;
        let Some(Ok(stream)) = connected else { return Err(ConnectError::Unreachable) };
        let mut control = Box::new(Framed::new(stream));
        let proof = self.handshake(&mut *control, Side::Initiator).await?;
        if dial.rekey_with.is_some_and(|peer| peer != proof.peer_key().fingerprint()) {
            return Err(ConnectError::WrongPeer);
        }
        self.admit(proof, control, Some(dial.address), None).await
    }

    /// Takes an authenticated connection on to a link. A peer has one attempt at a time, and only a
    /// canonical connection displaces another.
    pub(super) async fn admit(
        &self,
        proof: Authenticated,
        control: Box<dyn ControlChannel>,
        dialled: Option<SocketAddr>,
        route: Option<Route>,
    ) -> Result<(), ConnectError> {
        let peer = proof.peer_key().fingerprint();
        let canonical =
            (proof.side() == Side::Initiator) == (self.host.identity.fingerprint() < peer);
        if let Some((rival_is_canonical, rival)) = self.admitting.borrow().get(&peer) {
            if !rival.is_aborted() && (*rival_is_canonical || !canonical) {
                return Err(ConnectError::Duplicate);
            }
            rival.abort();
        }
        let (cancel, registration) = AbortHandle::new_pair();
        self.admitting.borrow_mut().insert(peer, (canonical, cancel.clone()));
        let _guard = AbortOnDrop(cancel);
        let _attempt = RecordedAttempt::begin(&self.host.recorder);
        let exchange = pin!(self.exchange_lists(AuthenticatedConnection {
            proof,
            control,
            dialled,
            route,
            canonical
        }));
        Abortable::new(exchange, registration).await.unwrap_or(Err(ConnectError::Duplicate))
    }

    async fn exchange_lists(
        &self,
        mut connection: AuthenticatedConnection,
    ) -> Result<(), ConnectError> {
        let key = connection.proof.peer_key();
        if !self.host.disk.load().peers.contains_key(&key.fingerprint()) {
            if !self.ask_user().await {
                return Err(ConnectError::Declined);
            }
            // The key is pinned at once, whatever the other user goes on to say.
            let mut pairings = self.host.disk.load();
            let mut peer = Peer::new(key);
            peer.rendezvous = Some(connection.proof.rendezvous().clone());
            pairings.insert(peer);
            self.host.disk.save(&pairings).await.map_err(|_| ConnectError::NotSaved)?;
            self.host.recorder.record(TraceEvent::Paired(key.fingerprint()));
        }
        let (shared, list) = self.padforge.with(|model| model.first_list());
        connection
            .control
            .send(&connection.proof.seal_list(&list))
            .await
            .map_err(handshake_failed)?;
        let sealed = connection.control.receive().await.map_err(handshake_failed)?;
        let theirs = connection.proof.open_list_payload(&sealed).map_err(handshake_failed)?;
        self.padforge.with(|model| model.link_up(connection, shared, &theirs))
    }

    async fn ask_user(&self) -> bool {
        let answer = self.host.user.get().answer().filter(|&(pause, _)| pause < DIALOG_DEADLINE);
        let (pause, approved) = answer.unwrap_or((DIALOG_DEADLINE, false));
        self.pause(pause).await;
        approved
    }

    fn hello(&self) -> Contribution {
        Contribution::new(&*self.host.entropy, self.host.identity.public_key(), CAPABILITIES.into())
    }

    /// Runs `attempt`, and fails it if it takes longer than `span`.
    pub(super) async fn attempt_within(
        &self,
        span: Duration,
        attempt: impl Future<Output = Result<(), ConnectError>>,
    ) -> Result<(), ConnectError> {
        self.within(span, attempt).await.unwrap_or(Err(ConnectError::TimedOut))
    }

    /// `None` if `work` takes longer than `span`.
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

fn handshake_failed<E>(_: E) -> ConnectError {
    ConnectError::Handshake
}

/// Shows in the trace for how long an attempt keeps later ones waiting.
struct RecordedAttempt<'a>(&'a Recorder);

impl<'a> RecordedAttempt<'a> {
    fn begin(recorder: &'a Recorder) -> Self {
        recorder.record(TraceEvent::AttemptBegan);
        Self(recorder)
    }
}

impl Drop for RecordedAttempt<'_> {
    fn drop(&mut self) {
        self.0.record(TraceEvent::AttemptEnded);
    }
}

/// Marks an attempt as over, however it ends, so that the peer's next one is let in.
struct AbortOnDrop(AbortHandle);

impl Drop for AbortOnDrop {
    fn drop(&mut self) {
        self.0.abort();
    }
}
