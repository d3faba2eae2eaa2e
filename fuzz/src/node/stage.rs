//! The node and all around it, from start to exit.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::rc::Rc;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use padlink_core::{Clock, Instant};
use padlink_link::ports::DeviceKey;
use padlink_link::testing::Kind;
use padlink_link::{
    Config, DEFAULT_PORT, Fingerprint, Identity, Node, Pairings, Peer, Ports, Secret,
};

use super::connection::Connection;
use super::ledger::{PeerRecord, SILENCE, SharedLedger};
use super::machine::{Network, Store};
use super::script::{Id, Opening, Step, Who};
use crate::clock::ManualClock;
use crate::executor::Executor;
use crate::noise::Noise;

/// A script ends after this many alarms, so that long waits do not eat the fuzzer's time.
const MAX_ALARMS: u32 = 400;
/// For the goodbyes and the last save.
const EXIT_TIME: Duration = Duration::from_secs(4);

/// The two peers and the node, whose fingerprint lies between theirs: that decides who dials.
static IDENTITIES: LazyLock<[Identity; 3]> = LazyLock::new(|| {
    let seeds = [1, 2, 3].map(|byte| Secret::from_slice(&[byte; 32]).expect("32 bytes"));
    let mut identities = seeds.each_ref().map(Identity::from_seed);
    identities.sort_by_key(Identity::fingerprint);
    identities.swap(1, 2);
    identities
});

pub(super) struct Stage {
    pub(super) node: Node,
    pub(super) executor: Executor,
    pub(super) clock: Arc<ManualClock>,
    pub(super) entropy: Arc<Noise>,
    pub(super) network: Network,
    pub(super) ledger: SharedLedger,
    pub(super) connections: Vec<Connection>,
    /// Every datagram that the peers have sealed.
    pub(super) sealed: Vec<(Who, Kind, Vec<u8>)>,
    pub(super) plugged: BTreeMap<Id, DeviceKey>,
    alarms: u32,
    exited: Rc<Cell<bool>>,
}

impl Who {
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

impl Stage {
    pub(super) fn open(
        Opening { owner_only, near_last_sequence, redials, hello }: Opening,
    ) -> Self {
        let mut config = Config::new("node");
        (config.consume, config.auto_reconnect) = (!owner_only.0, redials);
        config.first_sequence = if near_last_sequence.0 { u32::MAX - 100 } else { 0 };

        let (ledger, mut pairings) = (SharedLedger::default(), Pairings::default());
        for who in [Who(false), Who(true)] {
            let mut peer = Peer::new(who.identity().public_key());
            (peer.last_address, peer.allow_assignments) = (Some(who.address()), true);
            pairings.insert(peer);
            ledger.lock().peers.insert(who.fingerprint(), PeerRecord::default());
        }

        let (clock, entropy) = (Arc::<ManualClock>::default(), Arc::<Noise>::default());
        let (network, socket, dialer, listener) = Network::new();
        let ports = Ports::new(
            clock.clone(),
            entropy.clone(),
            Arc::new(socket),
            Box::new(dialer),
            Box::new(listener),
            Box::new(Store),
            Box::new(ledger.clone()),
        );
        let ports = ports.with_pads(Box::new(ledger.clone()));
        let node = Node::new(IDENTITIES[2].clone(), pairings, config, ports);
        let (executor, running) = (Executor::default(), node.clone());
        let exited = Rc::<Cell<bool>>::default();
        let exit = exited.clone();
        executor.spawn(async move { exit.set(running.run().await.is_ok()) });

        let (connections, sealed, plugged, alarms) = Default::default();
        let mut stage = Self {
            node,
            executor,
            clock,
            entropy,
            network,
            ledger,
            connections,
            sealed,
            plugged,
            alarms,
            exited,
        };
        stage.perform(Step::Plug(Id(0)));
        stage.perform(Step::Connect { peer: Who(false), answers: false, hello });
        assert_eq!(stage.connections.len(), 1, "a paired peer is let in");
        stage
    }

    pub(super) fn has_run_long(&self) -> bool {
        self.alarms > MAX_ALARMS
    }

    /// The peers fall silent, and then the node exits. Nothing may be left behind.
    pub(super) fn close(mut self) {
        self.wait(SILENCE);
        self.compare_status();
        self.node.stop();
        self.wait(EXIT_TIME);
        let ledger = self.ledger.lock();
        assert!(ledger.pads.is_empty() && ledger.peers.values().all(|peer| !peer.linked));
        assert!(self.exited.get(), "the node is still running");
    }

    pub(super) fn wait(&mut self, span: Duration) {
        let until = self.clock.now() + span;
        self.settle();
        while self.clock.now() < until {
            self.jump_to(self.clock.next_alarm().min(until));
        }
    }

    pub(super) fn jump_to(&mut self, now: Instant) {
        self.alarms += 1;
        self.clock.set(now);
        self.settle();
    }

    /// Lets the node do all that it can, and judges the result.
    pub(super) fn settle(&mut self) {
        self.executor.settle();
        while let Ok((to, datagram)) = self.network.datagrams_out.try_recv() {
            let newest_first = self.connections.iter_mut().rev();
            let mut there = newest_first.filter(|it| it.peer.address().ip() == to.ip());
            assert!(there.any(|it| it.receive(&datagram)), "a reused nonce, or a stray datagram");
        }
        self.connections.iter_mut().for_each(Connection::read_control);
        self.ledger.lock().audit(self.clock.now());
    }

    /// Asking for the status also sets the node's alarm anew, which would hide a deadline that it
    /// had missed. So it is asked only at the end.
    fn compare_status(&self) {
        let remote = self.node.status().remote;
        let ledger = self.ledger.lock();
        assert_eq!(remote.len(), ledger.peers.values().flat_map(|peer| &peer.devices).count());
        for device in remote {
            let told = &ledger.peers[&device.peer].devices[&device.info.id];
            assert_eq!((&told.state, told.player), (&device.input, device.placement.player()));
        }
    }
}
