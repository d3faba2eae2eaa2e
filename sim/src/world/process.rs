//! The process that a host runs: padlink, a model of PadForge, or any other program.

use std::cell::RefCell;
use std::pin::pin;
use std::rc::Rc;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use futures_util::FutureExt;
use futures_util::future::{LocalBoxFuture, select};
use padlink_core::Clock;
use padlink_link::ports::DeviceHub;
use padlink_link::{DEFAULT_PORT, Node, Ports, Prompt};
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};

use super::activity::Activity;
use super::data_threads::DataThreads;
use crate::host::{Host, PromptObserver};
use crate::network::Sockets;
use crate::padforge::{Generation, PadForge};
use crate::trace::{TraceEvent, UserAction};

const TURMOIL_HOST: &str = "process";

/// The async part of a program. The process exits when it ends.
pub(crate) type MainTask = LocalBoxFuture<'static, ()>;

/// What is installed on a host.
pub(super) enum Program {
    Padlink,
    PadForge(Generation),
    /// The function is called at each start.
    Other(Box<dyn Fn(&Host) -> MainTask>),
}

/// The handles to a program that is running.
enum Running {
    Padlink { node: Node, data_threads: DataThreads },
    PadForge(PadForge),
    Other,
}

/// Runs, crashes and restarts one host's program.
pub(super) struct Process {
    state: Rc<State>,
    /// Each host has a turmoil simulation to itself, because a step of a shared one costs as much
    /// for an idle host as for a busy one.
    turmoil: turmoil::Sim<'static>,
}

/// The part of a [`Process`] that its own task shares.
struct State {
    host: Rc<Host>,
    program: Program,
    running: RefCell<Option<Running>>,
    activity: Activity,
}

impl Process {
    pub(super) fn spawn(host: Rc<Host>, program: Program, seed: u64) -> Self {
        let state = Rc::new(State {
            host,
            program,
            running: RefCell::default(),
            activity: Activity::default(),
        });
        let mut turmoil = turmoil::Builder::new()
            .rng_seed(seed)
            .epoch(SystemTime::UNIX_EPOCH)
            .simulation_duration(Duration::MAX)
            .build();
        let shared = state.clone();
        turmoil.host(TURMOIL_HOST, move || shared.clone().start());
        Self { state, turmoil }
    }

    pub(super) fn crash(&mut self) {
        self.turmoil.crash(TURMOIL_HOST);
        self.state.clean_up();
    }

    pub(super) fn restart(&mut self) {
        self.turmoil.bounce(TURMOIL_HOST);
    }

    /// Polls the main task, and fails if that ended with an error or a panic.
    pub(super) fn step(&mut self) -> turmoil::Result {
        self.turmoil.step().map(drop)
    }

    /// Runs the part of the process that is outside its async runtime.
    pub(super) fn run_threads(&self) {
        if let Some(Running::Padlink { data_threads, .. }) = &mut *self.state.running.borrow_mut() {
            data_threads.catch_up();
        }
    }

    pub(super) fn is_running(&self) -> bool {
        self.state.running.borrow().is_some()
    }

    /// Whether the main task has work to do.
    pub(super) fn is_runnable(&self) -> bool {
        self.state.activity.is_runnable() && self.is_running()
    }

    /// Which PadForge is installed, if any.
    pub(super) fn generation(&self) -> Option<Generation> {
        match self.state.program {
            Program::PadForge(generation) => Some(generation),
            _ => None,
        }
    }

    /// The node, while padlink runs.
    pub(super) fn node(&self) -> Option<Node> {
        match &*self.state.running.borrow() {
            Some(Running::Padlink { node, .. }) => Some(node.clone()),
            _ => None,
        }
    }

    /// The model, while it runs.
    pub(super) fn padforge(&self) -> Option<PadForge> {
        match &*self.state.running.borrow() {
            Some(Running::PadForge(padforge)) => Some(padforge.clone()),
            _ => None,
        }
    }

    /// Where pads are plugged in, while padlink or a model runs.
    pub(super) fn device_hub(&self) -> Option<Box<dyn DeviceHub>> {
        match self.node() {
            Some(node) => Some(Box::new(node)),
            None => Some(Box::new(self.padforge()?)),
        }
    }
}

impl State {
    fn start(self: Rc<Self>) -> impl Future<Output = turmoil::Result> {
        self.host.recorder.record(TraceEvent::Started);
        let (running, main_task) = match &self.program {
            Program::Padlink => start_padlink(self.host.clone()),
            Program::PadForge(generation) => {
                let (padforge, main_task) = PadForge::start(*generation, self.host.clone());
                self.host.connect_pads(&padforge);
                (Running::PadForge(padforge), main_task.boxed_local())
            }
            Program::Other(start) => (Running::Other, start(&self.host)),
        };
        self.running.replace(Some(running));
        self.activity.set_runnable(true);
        async move {
            self.activity.watch(main_task).await;
            self.host.recorder.record(TraceEvent::Exited);
            self.clean_up();
            Ok(())
        }
    }

    /// Releases what the process held, as a kernel would.
    fn clean_up(&self) {
        self.running.take();
        self.host.game_pads.destroy_all();
        self.host.desktop.destroy_all();
    }
}

/// Makes a node from what is on the host's disk.
fn start_padlink(host: Rc<Host>) -> (Running, MainTask) {
    let Sockets { udp, beacons, dialer, listener } = host.bind();
    let udp = Arc::new(udp);
    let setup = host.setup.borrow().clone();
    host.set_in_dns(!setup.beacons);

    let (prompts, shown) = unbounded_channel();
    let mut ports = Ports::new(
        host.clock.clone(),
        host.entropy.clone(),
        udp.clone(),
        Box::new(dialer),
        Box::new(listener),
        Box::new(host.disk.clone()),
        Box::new(PromptObserver { recorder: host.recorder.clone(), prompts }),
    )
    .with_pads(Box::new(host.game_pads.clone()))
    .with_desktop(Box::new(host.desktop.clone()))
    .with_internet(host.internet_ports().into_internet());
    if setup.beacons {
        ports = ports.with_beacons(Arc::new(beacons), DEFAULT_PORT);
    }

    let node = Node::new(host.identity.clone(), host.disk.load(), setup.config, ports);
    if setup.internet {
        node.allow_internet();
    }
    host.connect_pads(&node);
    let data_threads = if setup.portable {
        DataThreads::portable(node.clone())
    } else {
        DataThreads::linux(node.clone(), host.clock.clone(), udp)
    };
    let running = Running::Padlink { node: node.clone(), data_threads };
    let main_task = async move {
        select(pin!(node.run_control()), pin!(answer_prompts(&host, &node, shown))).await;
    };
    (running, main_task.boxed_local())
}

/// Acts as the host's user, for as long as the node lives.
async fn answer_prompts(host: &Host, node: &Node, mut shown: UnboundedReceiver<Prompt>) {
    while let Some(prompt) = shown.recv().await {
        if let Some((pause, approve)) = host.user.get().answer() {
            host.clock.sleep_until(host.clock.now() + pause).await;
            host.recorder.record(TraceEvent::User(UserAction::Answered(prompt.clone(), approve)));
            node.answer(&prompt, approve);
        }
    }
}
