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
    /// times out. A cast that is left so counts as executed after half a second.
    fn execute(
        &mut self,
        command_id: u32,
        command: &CommandKind,
        reports: &mut Reports,
    ) -> Option<Outcome>;

    /// The state now. The endpoint fills in the counters and times. `CaptureTimedOut` means not in
    /// this tick, as during a change of map, and is tried again for a second.
    fn snapshot(&self) -> Result<ClientSnapshot, SnapshotUnavailableReason>;

    /// Whether the main loop can be reached at all.
    fn is_hooked(&self) -> bool {
        true
    }
}

/// How a command ended.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outcome {
    /// It was done.
    Executed,
    /// It was not.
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

/// What a game has to tell its endpoint.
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
