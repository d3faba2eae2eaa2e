//! One checker for each promise. A checker only reads the trace: it never touches a node, and
//! decrypts no payload.

mod access;
mod amounts;
mod bounds;
mod clones;
mod convergence;
mod copies;
mod desktop;
mod expiry;
mod extensions;
mod forces;
mod haptics;
mod holds;
mod links;
mod motors;
mod moves;
mod nonces;
mod obligations;
mod order;
mod pads;
mod players;
mod presses;
mod probes;
mod rekeys;
mod silence;
mod stops;
mod storage;
mod streams;
mod third_parties;
mod torque;
mod trust;
mod view;

use std::any::Any;
use std::fmt;
use std::time::Duration;

use motors::Motors;
pub use obligations::Judged;
use obligations::Obligation;
use padlink_link::wire::input::axis;
use view::WorldView;

use crate::plan::Plan;
use crate::trace::{Record, TraceEvent};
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

/// Follows one promise through a trace. The [`WorldView`] is as it was just before each call.
trait Checker {
    /// Takes the next record.
    fn observe(&mut self, view: &WorldView, host: HostId, event: &TraceEvent) -> CheckResult;

    /// Looks for what should have happened by now.
    fn overdue(&self, _: &WorldView) -> CheckResult {
        Ok(())
    }
}

/// The error names the node at fault, and what it did.
type CheckResult = Result<(), (HostId, String)>;

/// Returns an error that blames `$host`, unless `$holds`.
macro_rules! require {
    ($host:expr, $holds:expr, $($detail:tt)+) => {
        let holds: bool = $holds;
        if !holds {
            return Err(($host, format!($($detail)+)));
        }
    };
}
use require;

use crate::topology::HostId;

/// Every checker, and how far they have read.
pub(crate) struct Checkers<'a> {
    view: WorldView<'a>,
    checkers: Vec<(&'static str, Box<dyn Checker>)>,
    motors: Motors,
    read: usize,
}

impl<'a> Checkers<'a> {
    pub(crate) fn new(plan: &'a Plan, world: &World) -> Self {
        let presses = |controls| Box::new(presses::Presses::new(plan, controls));
        let checkers: Vec<(_, Box<dyn Checker>)> = vec![
            ("P1 only paired peers", Box::<trust::Trust>::default()),
            ("P2 gamepad-only", Box::<desktop::Desktop>::default()),
            ("P3 no input invented or reordered", Box::<order::Order>::default()),
            ("P3 no input invented or reordered", Box::<amounts::Amounts>::default()),
            ("P4 no input sticks", Box::<silence::Silence>::default()),
            ("P4 a held control stays held", Box::<holds::Holds>::default()),
            ("P4 a held control stays held", Box::new(rekeys::Rekeys::new(plan))),
            ("P4 no force sticks", Box::new(forces::Forces)),
            ("P4 no force sticks", Box::<stops::Stops>::default()),
            ("P5 the game keeps its pad", Box::<pads::Pads>::default()),
            ("P5 a player is what it is shown as", Box::new(players::Players)),
            ("P6 no press is lost", presses(presses::Controls::ButtonsAndHats)),
            ("P6 no left pull is lost", presses(presses::Controls::Trigger(axis::LEFT_TRIGGER))),
            ("P6 no right pull is lost", presses(presses::Controls::Trigger(axis::RIGHT_TRIGGER))),
            ("P7 extensions are negotiated", Box::new(extensions::Extensions)),
            ("P8 no third party", Box::new(third_parties::ThirdParties)),
            ("P9 pairings survive", Box::<storage::Storage>::default()),
            ("P10 a controller arrives whole", Box::new(copies::Copies)),
            ("P11 nobody gets hurt", Box::<torque::Torque>::default()),
            ("haptics are played as they were made", Box::<haptics::Haptics>::default()),
            ("a muted device is at rest", Box::new(access::Mutes)),
            ("a kicked peer stays out", Box::new(access::Kicks)),
            ("a guest leaves on time", Box::<expiry::Expiry>::default()),
            ("a link follows a move", Box::new(moves::Moves::new(plan))),
            ("a clone takes no link", Box::<clones::Clones>::default()),
            ("probes are paced", Box::<probes::Probes>::default()),
            ("nonces are unique", Box::<nonces::Nonces>::default()),
            ("a heard link stays up", Box::<links::Links>::default()),
            ("queues are bounded", Box::<bounds::Bounds>::default()),
        ];
        Self { view: WorldView::new(plan, world), checkers, motors: Motors::default(), read: 0 }
    }

    /// Checks the records that are new since the last call.
    pub(crate) fn read(&mut self, records: &[Record]) -> Result<(), Violation> {
        let unread = &records[self.read..];
        self.read = records.len();
        self.view.streams.look_ahead(unread);
        unread.iter().try_for_each(|record| self.check(record))
    }

    /// Whether all is as it must be once faults have stopped, as far as it concerns these pairs.
    pub(crate) fn converged(
        &mut self,
        now: Duration,
        pairs: &[(HostId, HostId)],
    ) -> Result<(), Violation> {
        self.view.now = now;
        let judged_before = self.judged();
        let result = convergence::check(&self.view, pairs)
            .and_then(|()| self.motors.check_still(&self.view));
        // This is asked again and again, and only the last answer counts.
        if result.is_err() || pairs != self.view.plan.pairs {
            self.view.judged.replace(judged_before);
        }
        result.map_err(|failure| Violation::new(&self.view, "P3 convergence", failure))
    }

    /// Whether the host has a prompt open or, if it is a PadForge, an attempt to link under way.
    pub(crate) fn is_occupied(&self, host: HostId) -> bool {
        let process = self.view.process(host);
        process.is_prompting || process.attempts > 0
    }

    /// The obligations that have been judged so far.
    pub(crate) fn judged(&self) -> Judged {
        self.view.judged.borrow().clone()
    }

    fn check(&mut self, record: &Record) -> Result<(), Violation> {
        let Some(host) = record.host.filter(|_| self.view.is_about_plan(record)) else {
            return Ok(());
        };
        // Deadlines are checked at most once a millisecond.
        let time_passed = record.at.as_millis() > self.view.now.as_millis();
        self.view.now = record.at;
        // The promises do not bind a PadForge model, but an anomaly there is padlink's doing.
        let binding = self.view.is_padlink(host) || matches!(record.event, TraceEvent::Anomaly(_));
        for (promise, checker) in &mut self.checkers {
            let violation = |failure| Violation::new(&self.view, promise, failure);
            if time_passed {
                checker.overdue(&self.view).map_err(violation)?;
            }
            let result = checker.observe(&self.view, host, &record.event);
            if binding {
                result.map_err(violation)?;
            }
        }
        self.motors.observe(&self.view, host, &record.event);
        self.view.update(host, &record.event);
        Ok(())
    }
}

impl Violation {
    fn new(view: &WorldView, promise: &'static str, (host, detail): (HostId, String)) -> Self {
        let detail = format!("{} {detail}", view.name(host));
        Self { promise, at: view.now, host: Some(host), detail }
    }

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
