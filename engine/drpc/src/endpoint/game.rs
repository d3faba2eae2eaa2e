//! The trait that a game implements to be served by an endpoint.

use padlink_core::Instant;

use crate::model::{
    ClientSnapshot, CommandFailure, CommandKind, LegendMark, PlayerProfile, RouteRefusal,
    SnapshotUnavailableReason, StateUpdate, WhoList, WorldObject,
};

/// What an [`Endpoint`](crate::Endpoint) serves. Every change to the state that
/// [`Game::snapshot`] shows must be reported, in the call that makes it.
pub trait Game: Send {
    /// Runs one turn of the main loop.
    fn tick(&mut self, now: Instant, reports: &mut Reports);

    /// Starts a command. With `None` it stays accepted until it is [finished](Reports::finish) or
    /// times out. A cast that is not finished counts as executed after half a second.
    fn execute(
        &mut self,
        command_id: u32,
        command: &CommandKind,
        reports: &mut Reports,
    ) -> Option<Outcome>;

    /// The current state. The endpoint fills in the counters and times. Return `CaptureTimedOut` if
    /// there is none in this tick, as during a change of map: the endpoint retries for a second.
    fn snapshot(&self) -> Result<ClientSnapshot, SnapshotUnavailableReason>;

    /// Whether the main loop is hooked. If not, snapshots and commands are unavailable.
    fn is_hooked(&self) -> bool {
        true
    }
}

/// How a command ended.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outcome {
    /// The command was carried out.
    Executed,
    /// The command failed, for this reason.
    Failed(CommandFailure),
    /// The answer to `Who`.
    Who(WhoList),
    /// The answer to `Legend`.
    Legend(Vec<LegendMark>),
    /// The answer to `InspectPlayer`.
    Player(WorldObject, Box<PlayerProfile>),
    /// An exact route does not start where the character is.
    RouteRefused(RouteRefusal),
}

/// The updates and command outcomes that a game reports in one tick.
#[derive(Debug, Default)]
pub struct Reports {
    pub(super) updates: Vec<StateUpdate>,
    pub(super) outcomes: Vec<(u32, Outcome)>,
}

impl Reports {
    /// Makes an event of `update`.
    pub fn emit(&mut self, update: StateUpdate) {
        self.updates.push(update);
    }

    /// Ends a command that was started earlier, unless it has been cancelled or has timed out.
    pub fn finish(&mut self, command_id: u32, outcome: Outcome) {
        self.outcomes.push((command_id, outcome));
    }

    /// What has been emitted in this tick so far. Unstable.
    #[cfg(feature = "testing")]
    pub fn updates(&self) -> &[StateUpdate] {
        &self.updates
    }
}
