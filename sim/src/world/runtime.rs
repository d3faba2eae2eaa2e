use std::rc::Rc;
use std::time::{Duration, SystemTime};

use crate::host::Host;

const PROCESS: &str = "process";

/// Runs, crashes and restarts one host's process. Each host has a turmoil simulation to itself,
/// because a step of a shared one costs as much for an idle host as for a busy one.
pub(super) struct Runtime(turmoil::Sim<'static>);

impl Runtime {
    pub(super) fn launch(host: Rc<Host>, seed: u64) -> Self {
        let mut turmoil = turmoil::Builder::new()
            .rng_seed(seed)
            .epoch(SystemTime::UNIX_EPOCH)
            .simulation_duration(Duration::MAX)
            .build();
        turmoil.host(PROCESS, move || host.clone().launch());
        Self(turmoil)
    }

    /// Polls the process, and fails if that ended with an error or a panic.
    pub(super) fn step(&mut self) -> turmoil::Result {
        self.0.step().map(drop)
    }

    pub(super) fn crash(&mut self) {
        self.0.crash(PROCESS);
    }

    pub(super) fn restart(&mut self) {
        self.0.bounce(PROCESS);
    }
}
