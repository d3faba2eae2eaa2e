//! A game and its controller, set up for a test to drive.

use std::cell::{Ref, RefCell};
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::join;
use padlink_core::LocalDialer;
use padlink_drpc::model::{ClientSnapshot, CommandKind};
use padlink_drpc::{
    Client, ClientOptions, Commander, Controller, Endpoint, EndpointOptions, SessionError, Update,
};
use parking_lot::Mutex;

use super::GameFaults;
use super::checker::{CheckResult, Checker};
use super::game::{GameLog, RecordedGame};
use super::pipe::{PipeFaults, Port};
use crate::host::Host;
use crate::time::millis;
use crate::topology::HostId;
use crate::world::World;

/// A game with its endpoint, to connect to. Each start of it has the next process id, from 0.
pub struct Rig {
    /// Where they run.
    pub world: World,
    /// The game's process.
    pub game: HostId,
    pub(super) pipe_faults: Arc<Mutex<PipeFaults>>,
    pub(super) game_log: Arc<Mutex<GameLog>>,
    pub(super) log: Rc<RefCell<ControllerLog>>,
    /// That of the controller that shares the first one's connection, if there is one.
    pub(super) guest_log: Option<Rc<RefCell<ControllerLog>>>,
    /// Lends its clock and sockets to each [`Client`].
    client_host: HostId,
}

/// What the controller has reported, and what the checker made of it.
#[derive(Default)]
pub(super) struct ControllerLog {
    pub(super) checker: Checker,
    pub(super) violation: Option<String>,
    pub(super) updates: Vec<Update>,
    pub(super) commander: Option<Commander>,
}

impl ControllerLog {
    /// Keeps the first violation.
    pub(super) fn record(&mut self, result: CheckResult) {
        if self.violation.is_none() {
            self.violation = result.err();
        }
    }
}

impl Rig {
    /// Starts the game.
    pub fn new(seed: u64, options: EndpointOptions) -> Self {
        let mut world = World::new(seed);
        let reached = Default::default();
        let rng = world.fork_rng();
        let pipe_faults =
            Arc::new(Mutex::new(PipeFaults { splitting: false, tearing: false, reached, rng }));
        let game_log = Arc::<Mutex<GameLog>>::default();
        let faults_for_game = pipe_faults.clone();
        let log_for_game = game_log.clone();
        let game = world.add_program("game", move |host| {
            let starts = log_for_game.lock().instances.len();
            let mut options = options.clone();
            options.process_id = starts.try_into().expect("the game restarts only a few times");
            let recorded = RecordedGame::new(log_for_game.clone(), &options);
            let endpoint = Endpoint::new(recorded, host.clock.clone(), &*host.entropy, &options);
            let port = Port {
                sockets: host.bind().into(),
                far_end: host.address(),
                pipe_faults: faults_for_game.clone(),
            };
            async move { drop(endpoint.run(&port, drop).await) }.boxed_local()
        });
        let client_host = world.add_program("console", |_| std::future::pending().boxed_local());
        Self {
            world,
            game,
            pipe_faults,
            game_log,
            log: Rc::default(),
            guest_log: None,
            client_host,
        }
    }

    /// Starts a controller in a process of its own, with a proxy. All that it learns is checked.
    pub fn follow(&mut self, options: ClientOptions) -> HostId {
        self.start_controller("controller", self.game, options, self.log.clone())
    }

    /// Starts a second controller, which reaches the game through the proxy of the one on `host`.
    pub fn follow_as_guest(&mut self, host: HostId) -> HostId {
        let log = Rc::<RefCell<ControllerLog>>::default();
        log.borrow_mut().checker.is_guest = true;
        self.guest_log = Some(log.clone());
        self.start_controller("guest", host, ClientOptions::default(), log)
    }

    fn start_controller(
        &mut self,
        name: &str,
        far_end: HostId,
        mut options: ClientOptions,
        log: Rc<RefCell<ControllerLog>>,
    ) -> HostId {
        // The checker compares each event with the game's own, byte for byte.
        options.attributed_messages = true;
        let port = self.port(far_end);
        let game_log = self.game_log.clone();
        self.world.add_program(name, move |host| {
            let port = port(host);
            let mut controller =
                Controller::new(Box::new(port.clone()), host.clock.clone(), options.clone());
            let proxy = controller.proxy();
            let game_log = game_log.clone();
            let log = log.clone();
            log.borrow_mut().commander = Some(controller.commander());
            log.borrow_mut().checker.state = None;
            let follow = async move {
                loop {
                    let update = controller.next().await;
                    let log = &mut *log.borrow_mut();
                    let instances = &game_log.lock().instances;
                    let result = log.checker.observe(instances, &update, controller.state());
                    log.record(result);
                    log.updates.push(update);
                }
            };
            async move { drop(join(follow, proxy.run(&port)).await) }.boxed_local()
        })
    }

    /// Lets time pass until a bare connection is made. [`World::finish`] runs its requests.
    pub fn connect(&mut self, options: &ClientOptions) -> Result<Client, SessionError> {
        self.connect_to(self.game, options)
    }

    /// The same, to the game or to the proxy of the controller on `far_end`.
    pub fn connect_to(
        &mut self,
        far_end: HostId,
        options: &ClientOptions,
    ) -> Result<Client, SessionError> {
        let client_host = self.world.host(self.client_host);
        let port = self.port(far_end)(&client_host);
        let clock = client_host.clock.clone();
        self.world.finish(async { Client::connect(port.dial().await?, clock, options).await })
    }

    /// Changes how the game misbehaves.
    pub fn set_game_faults(&mut self, game_faults: GameFaults) {
        self.game_log.lock().game_faults = game_faults;
    }

    /// The commands that the game has started since it last started itself.
    pub fn started(&self) -> Vec<CommandKind> {
        let instances = &self.game_log.lock().instances;
        instances
            .last()
            .iter()
            .flat_map(|instance| &instance.started)
            .map(|(_, kind)| kind.clone())
            .collect()
    }

    /// The handle that sends commands through the controller.
    pub fn commander(&self) -> Commander {
        self.log.borrow().commander.clone().expect("a controller follows the game")
    }

    /// All that the controller has reported.
    pub fn updates(&self) -> Ref<'_, [Update]> {
        Ref::map(self.log.borrow(), |log| &log.updates[..])
    }

    /// The controller's state.
    pub fn state(&self) -> Option<ClientSnapshot> {
        self.log.borrow().checker.state.clone()
    }

    /// Lets up to `limit` pass, until each controller has the game's latest state. Fails if it does
    /// not, or if it was ever wrong.
    pub fn converge(&mut self, limit: Duration) -> Result<(), String> {
        let end = self.world.now() + limit;
        loop {
            self.world.run_for(millis(7));
            if let Some(violation) = self.logs().find_map(|log| log.borrow().violation.clone()) {
                return Err(violation);
            }
            let instances = &self.game_log.lock().instances;
            if self.logs().all(|log| log.borrow().checker.is_current(instances)) {
                return Ok(());
            }
            if self.world.now() >= end {
                return Err(format!("the controller has not caught up in {limit:?}"));
            }
        }
    }

    pub(super) fn logs(&self) -> impl Iterator<Item = &Rc<RefCell<ControllerLog>>> {
        [&self.log].into_iter().chain(&self.guest_log)
    }

    fn port(&self, far_end: HostId) -> impl Fn(&Host) -> Port + use<> {
        let far_end = self.world.address(far_end);
        let pipe_faults = self.pipe_faults.clone();
        move |host| Port { sockets: host.bind().into(), far_end, pipe_faults: pipe_faults.clone() }
    }
}
