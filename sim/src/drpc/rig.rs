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

use super::Mood;
use super::audit::{Audit, Finding};
use super::pipe::{Plumbing, Port};
use super::witness::{Testimony, Witness};
use crate::host::Host;
use crate::{HostId, World, millis};

/// A game with its endpoint, to connect to. Each start of it has the next process id, from 0.
pub struct Rig {
    /// Where they run.
    pub world: World,
    /// The game's process.
    pub game: HostId,
    pub(super) plumbing: Arc<Mutex<Plumbing>>,
    pub(super) testimony: Arc<Mutex<Testimony>>,
    pub(super) log: Rc<RefCell<Log>>,
    /// Lends its clock and sockets to each [`Client`].
    console: HostId,
}

#[derive(Default)]
pub(super) struct Log {
    pub(super) audit: Audit,
    pub(super) violation: Option<String>,
    updates: Vec<Update>,
    commander: Option<Commander>,
}

impl Log {
    pub(super) fn keep(&mut self, finding: Finding) {
        self.violation = self.violation.take().or(finding.err());
    }
}

impl Rig {
    /// Starts the game.
    pub fn new(seed: u64, options: EndpointOptions) -> Self {
        let mut world = World::new(seed);
        let (reached, rng) = (Default::default(), world.fork_rng());
        let plumbing =
            Arc::new(Mutex::new(Plumbing { splitting: false, tearing: false, reached, rng }));
        let testimony = Arc::<Mutex<Testimony>>::default();
        let shared = (plumbing.clone(), testimony.clone());
        let game = world.add_program("game", move |host| {
            let ((plumbing, testimony), mut options) = (shared.clone(), options.clone());
            options.process_id = testimony.lock().lives.len().try_into().expect("it has few lives");
            let witness = Witness::new(testimony, &options);
            let endpoint = Endpoint::new(witness, host.clock.clone(), &*host.entropy, &options);
            let port = Port { sockets: host.bind(), game: host.address(), plumbing };
            async move { drop(endpoint.run(&port, drop).await) }.boxed_local()
        });
        let console = world.add_program("console", |_| std::future::pending().boxed_local());
        Self { world, game, plumbing, testimony, log: Rc::default(), console }
    }

    /// Starts a controller in a process of its own. All that it learns is checked.
    pub fn follow(&mut self, options: ClientOptions) -> HostId {
        let (port, testimony, log) = (self.port(), self.testimony.clone(), self.log.clone());
        self.world.add_program("controller", move |host| {
            let mut controller =
                Controller::new(Box::new(port(host)), host.clock.clone(), options.clone());
            let (testimony, log) = (testimony.clone(), log.clone());
            log.borrow_mut().commander = Some(controller.commander());
            log.borrow_mut().audit.state = None;
            Box::pin(async move {
                loop {
                    let update = controller.next().await;
                    let (log, lives) = (&mut *log.borrow_mut(), &testimony.lock().lives);
                    let finding = log.audit.observe(lives, &update, controller.state());
                    log.keep(finding);
                    log.updates.push(update);
                }
            })
        })
    }

    /// Lets time pass until a bare connection is made. [`World::finish`] runs its requests.
    pub fn connect(&mut self, options: &ClientOptions) -> Result<Client, SessionError> {
        let console = self.world.host(self.console);
        let (port, clock) = (self.port()(&console), console.clock.clone());
        self.world.finish(async { Client::connect(port.dial().await?, clock, options).await })
    }

    /// Changes how the game misbehaves.
    pub fn set_mood(&mut self, mood: Mood) {
        self.testimony.lock().mood = mood;
    }

    /// The commands that the game has started since it last started itself.
    pub fn started(&self) -> Vec<CommandKind> {
        let lives = &self.testimony.lock().lives;
        lives.last().iter().flat_map(|life| &life.started).map(|(_, kind)| kind.clone()).collect()
    }

    /// The controller's way to send commands.
    pub fn commander(&self) -> Commander {
        self.log.borrow().commander.clone().expect("a controller follows the game")
    }

    /// All that the controller has reported.
    pub fn updates(&self) -> Ref<'_, [Update]> {
        Ref::map(self.log.borrow(), |log| &log.updates[..])
    }

    /// The controller's state.
    pub fn state(&self) -> Option<ClientSnapshot> {
        self.log.borrow().audit.state.clone()
    }

    /// Lets up to `limit` pass, until the controller has the game's latest state. Fails if it does
    /// not, or if it was ever wrong.
    pub fn converge(&mut self, limit: Duration) -> Result<(), String> {
        let end = self.world.now() + limit;
        loop {
            self.world.run_for(millis(7));
            let log = self.log.borrow();
            log.violation.clone().map_or(Ok(()), Err)?;
            if log.audit.is_current(&self.testimony.lock().lives) {
                return Ok(());
            } else if self.world.now() >= end {
                return Err(format!("the controller has not caught up in {limit:?}"));
            }
        }
    }

    fn port(&self) -> impl Fn(&Host) -> Port + use<> {
        let (game, plumbing) = (self.world.address(self.game), self.plumbing.clone());
        move |host| Port { sockets: host.bind(), game, plumbing: plumbing.clone() }
    }
}
