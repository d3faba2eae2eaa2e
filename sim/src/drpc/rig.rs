//! A game and its controller, set up for a test to drive.

use std::cell::{Ref, RefCell};
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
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
    /// Lends its clock and sockets to each [`Client`].
    client_host: HostId,
}

/// What the controller has reported, and what the checker made of it.
#[derive(Default)]
pub(super) struct ControllerLog {
    pub(super) checker: Checker,
    pub(super) violation: Option<String>,
    updates: Vec<Update>,
    commander: Option<Commander>,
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
                sockets: host.bind(),
                game: host.address(),
                pipe_faults: faults_for_game.clone(),
            };
            async move { drop(endpoint.run(&port, drop).await) }.boxed_local()
        });
        let client_host = world.add_program("console", |_| std::future::pending().boxed_local());
        Self { world, game, pipe_faults, game_log, log: Rc::default(), client_host }
    }

    /// Starts a controller in a process of its own. All that it learns is checked.
    pub fn follow(&mut self, options: ClientOptions) -> HostId {
        let port = self.port();
        let game_log = self.game_log.clone();
        let log = self.log.clone();
        self.world.add_program("controller", move |host| {
            let mut controller =
                Controller::new(Box::new(port(host)), host.clock.clone(), options.clone());
            let game_log = game_log.clone();
            let log = log.clone();
            log.borrow_mut().commander = Some(controller.commander());
            log.borrow_mut().checker.state = None;
            Box::pin(async move {
                loop {
                    let update = controller.next().await;
                    let log = &mut *log.borrow_mut();
                    let instances = &game_log.lock().instances;
                    let result = log.checker.observe(instances, &update, controller.state());
                    log.record(result);
                    log.updates.push(update);
                }
            })
        })
    }

    /// Lets time pass until a bare connection is made. [`World::finish`] runs its requests.
    pub fn connect(&mut self, options: &ClientOptions) -> Result<Client, SessionError> {
        let client_host = self.world.host(self.client_host);
        let port = self.port()(&client_host);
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

    /// Lets up to `limit` pass, until the controller has the game's latest state. Fails if it does
    /// not, or if it was ever wrong.
    pub fn converge(&mut self, limit: Duration) -> Result<(), String> {
        let end = self.world.now() + limit;
        loop {
            self.world.run_for(millis(7));
            let log = self.log.borrow();
            if let Some(violation) = &log.violation {
                return Err(violation.clone());
            }
            if log.checker.is_current(&self.game_log.lock().instances) {
                return Ok(());
            }
            if self.world.now() >= end {
                return Err(format!("the controller has not caught up in {limit:?}"));
            }
        }
    }

    fn port(&self) -> impl Fn(&Host) -> Port + use<> {
        let game = self.world.address(self.game);
        let pipe_faults = self.pipe_faults.clone();
        move |host| Port { sockets: host.bind(), game, pipe_faults: pipe_faults.clone() }
    }
}
