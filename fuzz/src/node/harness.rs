//! Starts the node on in-memory ports, advances its time, and checks its exit.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::rc::Rc;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use padlink_core::{Clock, Instant};
use padlink_link::ports::DeviceKey;
use padlink_link::testing::MessageKind;
use padlink_link::{
    Config, DEFAULT_PORT, Fingerprint, Identity, Node, Pairings, Peer, Ports, Secret,
};

use super::checker::{PeerRecord, SILENCE, SharedChecker};
use super::connection::Connection;
use super::ports::{Network, Store};
use super::script::{DeviceIndex, PeerIndex, PeerOffer, Setup, Step};
use crate::clock::ManualClock;
use crate::entropy::FixedEntropy;
use crate::executor::Executor;

/// A script ends after this many clock steps, so that long waits do not slow the fuzzer.
const MAX_CLOCK_STEPS: u32 = 400;
/// The time allowed for the goodbyes and the last save.
const EXIT_TIME: Duration = Duration::from_secs(4);

/// The two peers and the node, whose fingerprint lies between theirs: that decides who dials.
static IDENTITIES: LazyLock<[Identity; 3]> = LazyLock::new(|| {
    let seeds = [1, 2, 3].map(|byte| Secret::from_slice(&[byte; 32]).expect("32 bytes"));
    let mut identities = seeds.each_ref().map(Identity::from_seed);
    identities.sort_by_key(Identity::fingerprint);
    identities.swap(1, 2);
    identities
});

pub(super) struct Harness {
    pub(super) node: Node,
    pub(super) executor: Executor,
    pub(super) clock: Arc<ManualClock>,
    pub(super) entropy: Arc<FixedEntropy>,
    pub(super) network: Network,
    pub(super) checker: SharedChecker,
    pub(super) connections: Vec<Connection>,
    /// Every datagram that the peers have sealed.
    pub(super) sealed: Vec<(PeerIndex, MessageKind, Vec<u8>)>,
    pub(super) plugged: BTreeMap<DeviceIndex, DeviceKey>,
    clock_steps: u32,
    exited: Rc<Cell<bool>>,
}

impl PeerIndex {
    pub(super) fn identity(self) -> &'static Identity {
        &IDENTITIES[usize::from(self.0)]
    }

    pub(super) fn fingerprint(self) -> Fingerprint {
        self.identity().fingerprint()
    }

    pub(super) fn address(self) -> SocketAddr {
        ([192, 0, 2, 1 + u8::from(self.0)], DEFAULT_PORT).into()
    }
}

impl Harness {
    pub(super) fn open(Setup { owner_only, near_last_sequence, redials, offer }: Setup) -> Self {
        let mut config = Config::new("node");
        config.consume = !owner_only.0;
        config.auto_reconnect = redials;
        config.first_sequence = if near_last_sequence.0 { u32::MAX - 100 } else { 0 };

        let checker = SharedChecker::default();
        let mut pairings = Pairings::default();
        for index in [PeerIndex(false), PeerIndex(true)] {
            let mut peer = Peer::new(index.identity().public_key());
            peer.last_address = Some(index.address());
            peer.allow_assignments = true;
            pairings.insert(peer);
            checker.lock().peers.insert(index.fingerprint(), PeerRecord::default());
        }

        let clock = Arc::<ManualClock>::default();
        let entropy = Arc::<FixedEntropy>::default();
        let (network, socket, dialer, listener) = Network::new();
        let ports = Ports::new(
            clock.clone(),
            entropy.clone(),
            Arc::new(socket),
            Box::new(dialer),
            Box::new(listener),
            Box::new(Store),
            Box::new(checker.clone()),
        );
        let ports = ports.with_pads(Box::new(checker.clone()));
        let node = Node::new(IDENTITIES[2].clone(), pairings, config, ports);
        let executor = Executor::default();
        let running = node.clone();
        let exited = Rc::<Cell<bool>>::default();
        let exit = exited.clone();
        executor.spawn(async move { exit.set(running.run().await.is_ok()) });

        let mut harness = Self {
            node,
            executor,
            clock,
            entropy,
            network,
            checker,
            connections: Vec::new(),
            sealed: Vec::new(),
            plugged: BTreeMap::new(),
            clock_steps: 0,
            exited,
        };
        harness.perform(Step::Plug(DeviceIndex(0)));
        let offer = PeerOffer { preamble: None, ..offer };
        harness.perform(Step::Connect { peer: PeerIndex(false), answers: false, offer });
        assert_eq!(harness.connections.len(), 1, "a paired peer is admitted");
        harness
    }

    pub(super) fn has_run_too_long(&self) -> bool {
        self.clock_steps > MAX_CLOCK_STEPS
    }

    /// The peers fall silent, and then the node exits. Nothing may be left behind.
    pub(super) fn close(mut self) {
        self.wait(SILENCE);
        self.compare_status();
        self.node.stop();
        self.wait(EXIT_TIME);
        let checker = self.checker.lock();
        assert!(checker.pads.is_empty() && checker.peers.values().all(|peer| !peer.linked));
        assert!(self.exited.get(), "the node is still running");
    }

    pub(super) fn wait(&mut self, span: Duration) {
        let until = self.clock.now() + span;
        self.run_until_idle();
        while self.clock.now() < until {
            self.jump_to(self.clock.next_deadline().min(until));
        }
    }

    pub(super) fn jump_to(&mut self, now: Instant) {
        self.clock_steps += 1;
        self.clock.set(now);
        self.run_until_idle();
    }

    /// Runs the node until it is idle, and checks what it sent and showed.
    pub(super) fn run_until_idle(&mut self) {
        self.executor.run_until_idle();
        while let Ok((to, datagram)) = self.network.datagrams_out.try_recv() {
            let newest_first = self.connections.iter_mut().rev();
            let mut candidates =
                newest_first.filter(|connection| connection.peer.address().ip() == to.ip());
            assert!(
                candidates.any(|connection| connection.receive(&datagram)),
                "a reused nonce, or a stray datagram"
            );
        }
        self.connections.iter_mut().for_each(Connection::read_control);
        self.checker.lock().check(self.clock.now());
    }

    /// Asking for the status also re-arms the node's timer, which would hide a deadline that it
    /// had missed. So it is asked only at the end.
    fn compare_status(&self) {
        let remote = self.node.status().remote;
        let checker = self.checker.lock();
        assert_eq!(remote.len(), checker.peers.values().flat_map(|peer| &peer.devices).count());
        for device in remote {
            let recorded = &checker.peers[&device.peer].devices[&device.info.id];
            assert_eq!(
                (&recorded.state, recorded.player),
                (&device.input, device.placement.player())
            );
        }
    }
}
