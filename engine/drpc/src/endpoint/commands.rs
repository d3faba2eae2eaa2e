//! The bounded table of commands: their order, deadlines and retention.

use std::time::Duration;

use padlink_core::Instant;

use super::Outcome;
use super::timing::micros;
use crate::Version;
use crate::counter::{next, tick_ms};
use crate::limits::{CAST_REJECTION_WINDOW, COMMAND_RETENTION, COMMAND_SLOTS, RESULT_REUSE_WINDOW};
use crate::model::{CommandFailure, CommandKind, CommandResult, CommandState, CommandStatus};

/// The game has one thread that runs commands.
const MAIN_THREAD_ID: u32 = 1;

/// The pending and finished commands, in order of submission.
pub(super) struct Commands {
    held: Vec<Command>,
    last_id: u32,
    /// As in the DLL from version 1.10, giving up a `Look` that has started ends all later ones.
    has_fragile_looks: bool,
    is_look_disabled: bool,
}

struct Command {
    id: u32,
    kind: CommandKind,
    enqueued: Instant,
    deadline: Instant,
    started: Option<Instant>,
    ended: Option<(Instant, End)>,
}

enum End {
    Outcome(Outcome),
    Cancelled,
    TimedOut,
}

impl Commands {
    /// `newest` is the newest version that the endpoint offers, and so that of the DLL it stands for.
    pub(super) fn new(last_id: u32, newest: Version) -> Self {
        let has_fragile_looks = newest >= Version::V1_10;
        Self { held: Vec::new(), last_id, has_fragile_looks, is_look_disabled: false }
    }

    /// The command's id, or `None` if every slot holds one that is pending.
    pub(super) fn submit(
        &mut self,
        now: Instant,
        kind: CommandKind,
        timeout: Duration,
    ) -> Option<u32> {
        self.expire(now);
        self.held.retain(|held| held.ended_at().is_none_or(|at| now - at < COMMAND_RETENTION));
        if let Some(same) = self.held.iter().find(|held| held.kind == kind && held.is_reusable(now))
        {
            return Some(same.id);
        }
        if self.held.len() == COMMAND_SLOTS {
            let indexed = self.held.iter().enumerate();
            let finished = indexed.filter_map(|(index, held)| Some((held.ended_at()?, index)));
            let (_, oldest) = finished.min()?;
            self.held.remove(oldest);
        }
        self.last_id = next(self.last_id);
        while self.get(self.last_id).is_some() {
            self.last_id = next(self.last_id);
        }
        let id = self.last_id;
        let deadline = now + timeout;
        self.held.push(Command { id, kind, enqueued: now, deadline, started: None, ended: None });
        Some(id)
    }

    /// Starts the command that has waited longest.
    pub(super) fn start_next(&mut self, now: Instant) -> Option<(u32, CommandKind)> {
        self.expire(now);
        let is_queued = |held: &Command| held.started.is_none() && held.ended.is_none();
        let index = self.held.iter().position(is_queued)?;
        if self.held[index].is_cast() {
            // A new cast completes any earlier one that could still have been rejected.
            for earlier in &mut self.held {
                if earlier.is_cast() && earlier.started.is_some() {
                    earlier.end(now, End::Outcome(Outcome::Executed));
                }
            }
        }
        let is_look_under_way = self.held.iter().any(Command::is_look_under_way);
        let command = &mut self.held[index];
        command.started = Some(now);
        if command.kind.is_look() && (is_look_under_way || self.is_look_disabled) {
            command.end(now, End::Outcome(Outcome::Failed(CommandFailure::Rejected)));
            return None;
        }
        Some((command.id, command.kind.clone()))
    }

    pub(super) fn finish(&mut self, now: Instant, id: u32, outcome: Outcome) {
        if let Some(command) = self.get(id) {
            command.end(now, End::Outcome(outcome));
        }
    }

    pub(super) fn cancel(&mut self, now: Instant, id: u32) -> CommandResult {
        self.expire(now);
        let Some(command) = self.get(id) else { return CommandResult::NotFound };
        command.end(now, End::Cancelled);
        CommandResult::Status { status: command.status() }
    }

    pub(super) fn query(&mut self, now: Instant, id: u32) -> CommandResult {
        self.expire(now);
        let Some(command) = self.get(id) else { return CommandResult::NotFound };
        let status = command.status();
        let Some((_, End::Outcome(outcome))) = &command.ended else {
            return CommandResult::Status { status };
        };
        match outcome.clone() {
            Outcome::Executed | Outcome::Failed(_) => CommandResult::Status { status },
            Outcome::Who(list) => CommandResult::Who { status, list },
            Outcome::Legend(marks) => CommandResult::Legend { status, marks },
            Outcome::Player(player, profile) => {
                CommandResult::Player { status, player, profile: *profile }
            }
            Outcome::RouteRefused(refusal) => {
                CommandResult::ExactRouteInvalidState { status, refusal }
            }
        }
    }

    /// Times out overdue commands, and completes casts that were not rejected in time.
    fn expire(&mut self, now: Instant) {
        for command in &mut self.held {
            let completes =
                command.started.filter(|_| command.is_cast()).map(|at| at + CAST_REJECTION_WINDOW);
            match completes.filter(|&at| at <= command.deadline) {
                Some(at) if now >= at => command.end(at, End::Outcome(Outcome::Executed)),
                None if now >= command.deadline => command.end(command.deadline, End::TimedOut),
                _ => {}
            }
        }
        self.is_look_disabled |=
            self.has_fragile_looks && self.held.iter().any(Command::is_abandoned_look);
    }

    fn get(&mut self, id: u32) -> Option<&mut Command> {
        self.held.iter_mut().find(|command| command.id == id)
    }
}

impl Command {
    fn is_cast(&self) -> bool {
        matches!(self.kind, CommandKind::CastSpell { .. })
    }

    fn is_look_under_way(&self) -> bool {
        self.kind.is_look() && self.started.is_some() && self.ended.is_none()
    }

    fn is_abandoned_look(&self) -> bool {
        let was_given_up = matches!(self.ended, Some((_, End::Cancelled | End::TimedOut)));
        self.kind.is_look() && self.started.is_some() && was_given_up
    }

    fn ended_at(&self) -> Option<Instant> {
        self.ended.as_ref().map(|(at, _)| *at)
    }

    /// Does nothing if the command has already ended.
    fn end(&mut self, at: Instant, end: End) {
        self.ended.get_or_insert((at, end));
    }

    /// Whether an equal command can share this one's result. That holds for a query to the game's
    /// server that is still pending, or was answered within [`RESULT_REUSE_WINDOW`].
    fn is_reusable(&self, now: Instant) -> bool {
        let fresh =
            |at| self.status().state == CommandState::Executed && now - at <= RESULT_REUSE_WINDOW;
        matches!(
            self.kind,
            CommandKind::Who | CommandKind::Legend | CommandKind::InspectPlayer { .. }
        ) && self.ended_at().is_none_or(fresh)
    }

    fn status(&self) -> CommandStatus {
        let (state, failure) = match self.ended.as_ref().map(|(_, end)| end) {
            None => (CommandState::Accepted, None),
            Some(End::Cancelled) => (CommandState::Cancelled, None),
            Some(End::TimedOut) => (CommandState::TimedOut, None),
            Some(End::Outcome(Outcome::Failed(failure))) => (CommandState::Failed, Some(*failure)),
            Some(End::Outcome(Outcome::RouteRefused(_))) => {
                (CommandState::Failed, Some(CommandFailure::InvalidState))
            }
            Some(End::Outcome(_)) => (CommandState::Executed, None),
        };
        let started = self
            .started
            .filter(|_| !matches!(state, CommandState::Cancelled | CommandState::TimedOut));
        let span = started.zip(self.ended_at()).map(|(start, end)| end - start);
        CommandStatus {
            command_id: self.id,
            kind: self.kind.clone(),
            state,
            enqueued_tick_ms: tick_ms(self.enqueued),
            deadline_tick_ms: tick_ms(self.deadline),
            started_tick_ms: started.map(tick_ms),
            completed_tick_ms: self.ended_at().map(tick_ms),
            execution_us: span.map(micros),
            main_thread_id: started.map(|_| MAIN_THREAD_ID),
            failure,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::CommandState::{Accepted, Cancelled, Executed, Failed, TimedOut};
    use super::*;
    use crate::model::{LookTarget, SpellArguments};

    const SECOND: Duration = Duration::from_secs(1);
    const CAST: CommandKind = CommandKind::CastSpell { slot: 1, arguments: SpellArguments::None };

    fn at(ms: u64) -> Instant {
        Instant::from_micros(ms * 1000)
    }

    fn state(commands: &mut Commands, ms: u64, id: u32) -> Option<CommandState> {
        commands.query(at(ms), id).status().map(|status| status.state)
    }

    #[test]
    fn a_full_table_is_busy_until_one_ends_and_then_forgets_that_one() {
        let mut commands = Commands::new(u32::MAX - 1, Version::NEWEST);
        let ids: Vec<_> =
            (0..65).map(|_| commands.submit(at(0), CommandKind::Assail, SECOND)).collect();
        assert_eq!((&ids[..2], ids[64]), (&[Some(u32::MAX), Some(1)][..], None));

        commands.cancel(at(1), 9);
        commands.cancel(at(2), 5);
        assert_eq!(commands.submit(at(3), CommandKind::Assail, SECOND), Some(64));
        assert_eq!([9, 5].map(|id| state(&mut commands, 3, id)), [None, Some(Cancelled)]);
    }

    #[test]
    fn a_late_command_never_starts_and_is_kept_for_thirty_seconds_with_its_first_end() {
        let mut commands = Commands::new(0, Version::NEWEST);
        commands.submit(at(0), CommandKind::Assail, SECOND);
        assert_eq!(commands.start_next(at(1000)), None);
        let status = commands.cancel(at(2000), 1).status().cloned().unwrap();
        assert_eq!((status.state, status.completed_tick_ms), (TimedOut, Some(1000)));

        for (ms, expected) in [(30_999, Some(TimedOut)), (31_000, None)] {
            commands.submit(at(ms), CommandKind::Assail, SECOND);
            assert_eq!(state(&mut commands, ms, 1), expected);
        }
    }

    #[test]
    fn an_equal_query_shares_a_command_until_its_answer_is_a_second_old() {
        let mut commands = Commands::new(0, Version::NEWEST);
        let ids = [0, 10].map(|ms| commands.submit(at(ms), CommandKind::Legend, SECOND));
        commands.start_next(at(20));
        commands.finish(at(50), 1, Outcome::Legend(Vec::new()));
        assert!(matches!(commands.query(at(50), 1), CommandResult::Legend { .. }));
        let later = [1050, 1051].map(|ms| commands.submit(at(ms), CommandKind::Legend, SECOND));
        assert_eq!([ids, later], [[Some(1); 2], [Some(1), Some(2)]]);
    }

    #[test]
    fn a_cast_completes_after_half_a_second_or_at_the_next_unless_it_is_rejected() {
        let mut commands = Commands::new(0, Version::NEWEST);
        (0..3).for_each(|_| _ = commands.submit(at(0), CAST, SECOND));
        commands.start_next(at(0));
        commands.finish(at(5), 1, Outcome::Failed(CommandFailure::Resist));
        commands.start_next(at(10));
        commands.start_next(at(20));
        assert_eq!(
            [1, 2, 3].map(|id| state(&mut commands, 519, id)),
            [Failed, Executed, Accepted].map(Some)
        );
        assert_eq!(state(&mut commands, 520, 3), Some(Executed));
    }

    #[test]
    fn from_1_10_a_look_that_is_given_up_once_it_has_started_is_the_last() {
        let look = || CommandKind::Look { target: LookTarget::Ahead };
        for (version, has_started, next_starts) in [
            (Version::V1_9, true, true),
            (Version::V1_10, false, true),
            (Version::V1_10, true, false),
        ] {
            for is_cancelled in [false, true] {
                let mut commands = Commands::new(0, version);
                commands.submit(at(0), look(), SECOND);
                if has_started {
                    commands.start_next(at(0));
                }
                if is_cancelled {
                    commands.cancel(at(1), 1);
                }
                commands.submit(at(60_000), look(), SECOND);
                assert_eq!(commands.start_next(at(60_000)).is_some(), next_starts, "{version}");
            }
        }
    }

    #[test]
    fn a_look_fails_while_another_is_under_way() {
        let mut commands = Commands::new(0, Version::NEWEST);
        for _ in 0..2 {
            commands.submit(at(0), CommandKind::Look { target: LookTarget::Ahead }, SECOND);
            commands.start_next(at(0));
        }
        assert_eq!([1, 2].map(|id| state(&mut commands, 1, id)), [Accepted, Failed].map(Some));
    }
}
