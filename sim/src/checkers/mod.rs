//! The promises, as readers of the trace. A checker never touches a node, and opens no payload.

mod bounds;
mod convergence;
mod desktop;
mod extensions;
mod forces;
mod links;
mod nonces;
mod order;
mod pads;
mod presses;
mod probes;
mod scene;
mod silence;
mod storage;
mod third_parties;
mod trust;

use std::any::Any;
use std::fmt;
use std::time::Duration;

use scene::Scene;

use crate::host::HostId;
use crate::plan::Plan;
use crate::trace::{Happening, Record};
use crate::world::World;

/// A broken promise.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Violation {
    /// Which promise.
    pub promise: &'static str,
    /// When it was found broken.
    pub at: Duration,
    /// By whom, if by one node.
    pub host: Option<HostId>,
    /// What happened.
    pub detail: String,
}

/// Follows one promise through a trace. The [`Scene`] is as it was just before each call.
trait Checker {
    /// Takes the next record.
    fn observe(&mut self, scene: &Scene, host: HostId, what: &Happening) -> Verdict;

    /// Looks for what should have happened by now.
    fn overdue(&self, _: &Scene) -> Verdict {
        Ok(())
    }
}

/// The node at fault, and what it did.
type Verdict = Result<(), (HostId, String)>;

/// Returns a verdict against `$host` unless `$holds`.
macro_rules! require {
    ($host:expr, $holds:expr, $($detail:tt)+) => {
        let holds: bool = $holds;
        if !holds {
            return Err(($host, format!($($detail)+)));
        }
    };
}
use require;

/// Every checker, and how far they have read.
pub(crate) struct Jury<'a> {
    scene: Scene<'a>,
    checkers: Vec<(&'static str, Box<dyn Checker>)>,
    read: usize,
}

impl<'a> Jury<'a> {
    pub(crate) fn new(plan: &'a Plan, world: &World) -> Self {
        let checkers: Vec<(_, Box<dyn Checker>)> = vec![
            ("P1 only paired peers", Box::<trust::Trust>::default()),
            ("P2 gamepad-only", Box::<desktop::Desktop>::default()),
            ("P3 no input invented or reordered", Box::<order::Order>::default()),
            ("P4 no input sticks", Box::<silence::Silence>::default()),
            ("P4 no force sticks", Box::<forces::Forces>::default()),
            ("P5 the game keeps its pad", Box::<pads::Pads>::default()),
            ("P6 no press is lost", Box::<presses::Presses>::default()),
            ("P7 extensions are negotiated", Box::new(extensions::Extensions)),
            ("P8 no third party", Box::new(third_parties::ThirdParties)),
            ("P9 pairings survive", Box::<storage::Storage>::default()),
            ("probes are paced", Box::<probes::Probes>::default()),
            ("nonces are unique", Box::<nonces::Nonces>::default()),
            ("a heard link stays up", Box::<links::Links>::default()),
            ("queues are bounded", Box::<bounds::Bounds>::default()),
        ];
        Self { scene: Scene::new(plan, world), checkers, read: 0 }
    }

    /// Judges the records that are new since the last call.
    pub(crate) fn read(&mut self, records: &[Record]) -> Result<(), Violation> {
        for record in &records[std::mem::replace(&mut self.read, records.len())..] {
            let Some(host) = record.host else { continue };
            let later = record.at.as_millis() > self.scene.now.as_millis();
            self.scene.now = record.at;
            for (promise, checker) in &mut self.checkers {
                let timely = if later { checker.overdue(&self.scene) } else { Ok(()) };
                let verdict = checker.observe(&self.scene, host, &record.what);
                // A model of PadForge has made no promises, but its complaints are heard.
                let counts =
                    self.scene.is_padlink(host) || matches!(record.what, Happening::Puzzled(_));
                timely
                    .and(if counts { verdict } else { Ok(()) })
                    .map_err(|charge| self.scene.violation(promise, charge))?;
            }
            self.scene.update(host, &record.what);
        }
        Ok(())
    }

    /// Whether all is as it must be once faults have stopped.
    pub(crate) fn converged(&mut self, now: Duration) -> Result<(), Violation> {
        self.scene.now = now;
        convergence::check(&self.scene).map_err(|it| self.scene.violation("P3 convergence", it))
    }
}

impl Violation {
    pub(crate) fn panic(at: Duration, payload: &(dyn Any + Send)) -> Self {
        let text = payload.downcast_ref::<String>().map(String::as_str);
        let detail = text.or(payload.downcast_ref::<&str>().copied()).unwrap_or_default().into();
        Self { promise: "no panic", at, host: None, detail }
    }
}

impl fmt::Display for Violation {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            out,
            "\"{}\" broken at {:.3} s: {}",
            self.promise,
            self.at.as_secs_f64(),
            self.detail
        )
    }
}
