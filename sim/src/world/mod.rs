//! The world as a scenario sees it: its computers, and the passing of time.

mod activity;
mod copies;
mod data_threads;
mod devices;
mod faults;
mod internet;
mod padforge;
mod process;

use std::net::SocketAddr;
use std::pin::pin;
use std::rc::Rc;
use std::sync::Arc;
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use padlink_link::{Fingerprint, Node, Pairings, PeerStatus};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

pub use devices::PadId;
use process::{MainTask, Process, Program};

use crate::host::{Host, Setup, User, hosts_among};
use crate::network::{Network, SharedNetwork, StreamEnd};
use crate::time::{TrueTime, seconds};
use crate::topology::HostId;
use crate::trace::{NodeSnapshot, Recorder, Trace, TraceEvent};

/// Longer than any request or handshake takes.
const FINISH_LIMIT: Duration = seconds(200);

/// Some computers on one network. Time stands still, except in the methods that say otherwise.
///
/// A method panics if the scenario asks for the impossible, or if a node panics.
pub struct World {
    seed: u64,
    rng: ChaCha8Rng,
    time: TrueTime,
    trace: Trace,
    network: SharedNetwork,
    hosts: Vec<Rc<Host>>,
    /// Held so that these connections stay open.
    junk_connections: Vec<StreamEnd>,
    /// One for each host.
    processes: Vec<Process>,
}

impl World {
    /// An empty world with a [flawless network](crate::Conditions::WIRED).
    pub fn new(seed: u64) -> Self {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let time = TrueTime::default();
        let trace = Trace::new(time.clone());
        let network = Network::new(time.clone(), trace.clone(), ChaCha8Rng::from_rng(&mut rng));
        let network = Arc::new(network.into());
        Self {
            seed,
            rng,
            time,
            trace,
            network,
            hosts: Vec::new(),
            junk_connections: Vec::new(),
            processes: Vec::new(),
        }
    }

    /// Adds a computer with a new identity, and starts its node with pairing closed. Every second
    /// one is [portable](Setup::portable).
    pub fn add_host(&mut self, name: &str) -> HostId {
        self.add_computer(name, Program::Padlink)
    }

    /// Adds a computer that runs `program` in place of a node.
    pub(crate) fn add_program(
        &mut self,
        name: &str,
        program: impl Fn(&Host) -> MainTask + 'static,
    ) -> HostId {
        self.add_computer(name, Program::Other(Box::new(program)))
    }

    fn add_computer(&mut self, name: &str, program: Program) -> HostId {
        let host = self.new_host(name);
        self.switch_on(host, program)
    }

    fn new_host(&mut self, name: &str) -> Host {
        let id = self.network.lock().attach(name);
        let recorder = Recorder { trace: self.trace.clone(), host: id };
        let rng = self.fork_rng();
        let mut host = Host::new(name, self.time.clone(), self.network.clone(), recorder, rng);
        host.setup.get_mut().portable = (self.seed ^ id.0 as u64) & 1 == 1;
        host
    }

    fn switch_on(&mut self, host: Host, program: Program) -> HostId {
        let id = host.recorder.host;
        let host = Rc::new(host);
        self.hosts.push(host.clone());
        self.processes.push(Process::spawn(host, program, self.seed));
        id
    }

    /// A generator drawn from the seed, for a scenario's own choices.
    pub fn fork_rng(&mut self) -> ChaCha8Rng {
        ChaCha8Rng::from_rng(&mut self.rng)
    }

    /// The true time since the world began.
    pub fn now(&self) -> Duration {
        self.time.now()
    }

    /// All that has happened.
    pub fn trace(&self) -> &Trace {
        &self.trace
    }

    /// Lets `span` pass.
    pub fn run_for(&mut self, span: Duration) {
        let end = self.now() + span;
        self.settle();
        while self.step_toward(end) {}
    }

    /// Lets time pass until `condition` holds, and returns how long that took.
    #[track_caller]
    pub fn run_until(&mut self, limit: Duration, condition: impl Fn(&Self) -> bool) -> Duration {
        let start = self.now();
        self.settle();
        while !condition(self) {
            assert!(self.step_toward(start + limit), "seed {}: not within {limit:?}", self.seed);
        }
        self.now() - start
    }

    /// Lets time pass until `work`, such as a request to a node, is done.
    #[track_caller]
    pub fn finish<T>(&mut self, work: impl Future<Output = T>) -> T {
        let mut work = pin!(work);
        let end = self.now() + FINISH_LIMIT;
        loop {
            let poll = work.as_mut().poll(&mut Context::from_waker(Waker::noop()));
            self.settle();
            if let Poll::Ready(result) = poll {
                return result;
            }
            // What has just run may have been all that the work was waiting for.
            if let Poll::Ready(result) = work.as_mut().poll(&mut Context::from_waker(Waker::noop()))
            {
                return result;
            }
            assert!(self.step_toward(end), "seed {}: not within {FINISH_LIMIT:?}", self.seed);
        }
    }

    /// The host's running node. Do not keep it past a crash, or its sockets stay open.
    #[track_caller]
    pub fn node(&self, host: HostId) -> Node {
        self.running_node(host).expect("the host's node is running")
    }

    pub(crate) fn running_node(&self, host: HostId) -> Option<Node> {
        self.processes[host.0].node()
    }

    pub(crate) fn is_running(&self, host: HostId) -> bool {
        self.processes[host.0].is_running()
    }

    /// What peers know the host by.
    pub fn fingerprint(&self, host: HostId) -> Fingerprint {
        self.hosts[host.0].identity.fingerprint()
    }

    pub(crate) fn fingerprints(&self) -> Vec<Fingerprint> {
        self.hosts.iter().map(|host| host.identity.fingerprint()).collect()
    }

    /// Where the host listens.
    pub fn address(&self, host: HostId) -> SocketAddr {
        self.network.lock().address(host)
    }

    /// Whether a connection to `address` would reach the host.
    pub(crate) fn accepts_at(&self, host: HostId, address: SocketAddr) -> bool {
        self.network.lock().accepts_at(host, address)
    }

    /// What is on the host's disk.
    pub fn stored(&self, host: HostId) -> Pairings {
        self.hosts[host.0].disk.load()
    }

    /// Changes how the host's user answers later prompts.
    pub fn set_user(&mut self, host: HostId, user: User) {
        self.hosts[host.0].user.set(user);
    }

    /// Has `caller` dial `callee` by name.
    pub fn dial(&mut self, caller: HostId, callee: HostId) {
        if let Some(padforge) = self.padforge(caller) {
            return padforge.connect(self.address(callee));
        }
        self.node(caller).connect(self.name(callee).parse().expect("a host's name is dialable"));
    }

    /// Opens pairing on `callee`, has `caller` dial it, and lets time pass until they are linked.
    #[track_caller]
    pub fn pair(&mut self, caller: HostId, callee: HostId) {
        self.open_pairing(callee);
        self.dial(caller, callee);
        self.run_until(seconds(30), |world| world.are_linked(caller, callee));
    }

    /// Whether both nodes are running, and each has heard the other on a link that is still up.
    pub fn are_linked(&self, one: HostId, other: HostId) -> bool {
        let hears = |host: HostId, peer: HostId| {
            if let Some(padforge) = self.padforge(host) {
                return padforge.hears(self.fingerprint(peer));
            }
            let link = self.peer_status(host, peer).and_then(|status| status.link);
            link.is_some_and(|link| link.heard)
        };
        hears(one, other) && hears(other, one)
    }

    /// Asks the host's node to exit, as Ctrl-C does, and lets time pass until it has.
    #[track_caller]
    pub fn stop(&mut self, host: HostId) {
        match self.padforge(host) {
            Some(padforge) => padforge.stop(),
            None => self.node(host).stop(),
        }
        self.run_until(seconds(5), |world| !world.is_running(host));
    }

    /// Starts the node of a host that was stopped, killed or without power.
    #[track_caller]
    pub fn start(&mut self, host: HostId) {
        assert!(!self.is_running(host), "{} is running already", self.name(host));
        self.processes[host.0].restart();
    }

    /// Kills the host's node, and starts it again with a changed set-up.
    pub fn restart_with(&mut self, host: HostId, change: impl FnOnce(&mut Setup)) {
        self.kill(host);
        change(&mut self.hosts[host.0].setup.borrow_mut());
        self.start(host);
    }

    /// Records what each running node holds.
    pub(crate) fn record_snapshots(&self) {
        for (host, process) in self.hosts.iter().zip(&self.processes) {
            let Some(node) = process.node() else { continue };
            let pairings = node.pairings();
            let peers = node.status().peers.into_iter();
            let links = pairings.peers.keys().zip(peers);
            host.recorder.record(TraceEvent::Snapshot(NodeSnapshot {
                links: links
                    .filter_map(|(&peer, status)| Some((peer, status.link?.padlink)))
                    .collect(),
                trusted: hosts_among(&pairings),
                seats: pairings.seats.len(),
                connections: self.network.lock().connections_of(host.recorder.host),
                timers: host.clock.sleepers(),
            }));
        }
    }

    pub(crate) fn host(&self, host: HostId) -> Rc<Host> {
        self.hosts[host.0].clone()
    }

    /// What the running node of `host` reports about `peer`.
    fn peer_status(&self, host: HostId, peer: HostId) -> Option<PeerStatus> {
        let key = self.hosts[peer.0].identity.public_key();
        let peers = self.running_node(host)?.status().peers;
        peers.into_iter().find(|status| status.peer.public_key == key)
    }

    fn awake(&self) -> impl Iterator<Item = &Rc<Host>> {
        self.hosts.iter().filter(|host| !self.network.lock().interface(host.recorder.host).asleep)
    }

    fn name(&self, host: HostId) -> String {
        self.hosts[host.0].name.clone()
    }

    /// Jumps to the next arrival or alarm, or to `end` if that is sooner. Returns `false` at `end`.
    fn step_toward(&mut self, end: Duration) -> bool {
        if self.now() >= end {
            return false;
        }
        let alarms = self.awake().filter_map(|host| host.clock.next_alarm());
        let arrival = self.network.lock().next_arrival();
        self.time.advance_to(alarms.chain(arrival).fold(end, Duration::min));
        self.network.lock().deliver_due();
        self.awake().for_each(|host| host.clock.wake_due());
        self.settle();
        true
    }

    /// Runs the processes until all are waiting for something.
    fn settle(&mut self) {
        loop {
            self.processes.iter().for_each(Process::run_threads);
            if !self.processes.iter().any(Process::is_runnable) {
                return;
            }
            for (host, process) in self.hosts.iter().zip(&mut self.processes) {
                if process.is_runnable()
                    && let Err(error) = process.step()
                {
                    panic!(
                        "seed {}: {} failed at {:?}: {error}",
                        self.seed,
                        host.name,
                        self.time.now()
                    );
                }
            }
        }
    }
}
