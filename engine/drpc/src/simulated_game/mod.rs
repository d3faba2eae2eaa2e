//! A small simulated game, to develop a controller against.

mod abilities;
mod content;
mod inventory;
mod social;
mod walking;

use std::collections::VecDeque;
use std::time::Duration;

use padlink_core::Instant;

use crate::model::{
    ActionSource, ActionUpdate, CharacterSnapshot, ClientSnapshot, CommandFailure, CommandKind,
    Direction, SnapshotUnavailableReason, StateUpdate, WorldObject,
};
use crate::{Game, Outcome, Reports};
use walking::Walk;

/// How long the game's server takes to answer a query.
const SERVER_DELAY: Duration = Duration::from_millis(50);

/// A walled square of 20 by 20 tiles, with a merchant, another player and a rat that wanders.
///
/// The character can walk, fight, cast, and use, drop and pick up what it carries. It has no world
/// map, message window or trading partner, so commands for those fail as they would with none open.
pub struct SimulatedGame {
    state: ClientSnapshot,
    /// Updates that have been applied, and not yet reported.
    unreported: Vec<StateUpdate>,
    now: Instant,
    facing: Direction,
    walk: Option<Walk>,
    /// Answers from the server, and when each arrives.
    answers: VecDeque<(Instant, u32, Outcome)>,
    /// The slots of the skills on cooldown, and when each cooldown ends.
    cooldowns: Vec<(u8, Instant)>,
    /// When mana next regenerates and the rat next moves, which is once a second.
    next_world_update: Instant,
    /// The last number that was used as an object id or a revision.
    last_id: u32,
}

type Result<T = (), E = CommandFailure> = std::result::Result<T, E>;

impl Default for SimulatedGame {
    fn default() -> Self {
        Self {
            state: content::initial_state(),
            unreported: Vec::new(),
            now: Instant::default(),
            facing: Direction::South,
            walk: None,
            answers: VecDeque::new(),
            cooldowns: Vec::new(),
            next_world_update: Instant::default(),
            last_id: content::LAST_ID,
        }
    }
}

impl Game for SimulatedGame {
    fn tick(&mut self, now: Instant, reports: &mut Reports) {
        self.now = now;
        self.continue_walk();
        self.end_cooldowns();
        if now >= self.next_world_update {
            self.next_world_update = now + Duration::from_secs(1);
            self.regenerate_mana();
            self.move_rat();
        }
        while let Some((_, id, outcome)) = self.answers.pop_front_if(|(due, ..)| now >= *due) {
            reports.finish(id, outcome);
        }
        self.unreported.drain(..).for_each(|update| reports.emit(update));
    }

    fn execute(
        &mut self,
        id: u32,
        command: &CommandKind,
        reports: &mut Reports,
    ) -> Option<Outcome> {
        let outcome =
            self.run_command(id, command).unwrap_or_else(|failure| Some(Outcome::Failed(failure)));
        self.unreported.drain(..).for_each(|update| reports.emit(update));
        outcome
    }

    fn snapshot(&self) -> Result<ClientSnapshot, SnapshotUnavailableReason> {
        Ok(self.state.clone())
    }
}

impl SimulatedGame {
    /// `Ok(None)` means that the command stays pending.
    fn run_command(&mut self, id: u32, command: &CommandKind) -> Result<Option<Outcome>> {
        use CommandKind as C;
        let source = ActionSource::Command { command_id: id };
        match *command {
            C::Diagnostic => {}
            C::Turn { direction } => self.turn(source, direction),
            C::Walk { ref target } => return self.start_walk(source, target).map(Some),
            C::UseSkill { slot } => self.use_skill(slot)?,
            C::Assail => self.attack(),
            C::CastSpell { slot, ref arguments } => {
                return self.cast(slot, arguments).map(|()| None);
            }
            C::AddStat { stat } => self.add_stat(stat)?,
            C::UseItem { slot } => self.use_item(slot)?,
            C::DropItem { slot, quantity, ref target } => self.drop_item(slot, quantity, target)?,
            C::GiveItem { slot, quantity, ref target } => self.give_item(slot, quantity, target)?,
            C::DropGold { amount, ref target } => self.drop_gold(amount, target)?,
            C::GiveGold { amount, ref target } => self.give_gold(amount, target)?,
            C::PickupItem { position } => self.pick_up(position)?,
            C::SwapSlots { ref swap } => self.swap(swap)?,
            C::Emote { code } => self.emit_action(ActionUpdate::Emoted { code }),
            C::Resync => {
                self.emit_action(ActionUpdate::Resync { resync_id: id });
                self.emit_action(ActionUpdate::ResyncCompleted { resync_id: id });
            }
            C::Chant { ref text } => self.chant(text),
            C::Message { ref command } => self.say(command),
            C::Interact { id } => self.interact(id)?,
            C::Dialog { revision, ref action } => self.answer_dialog(revision, action)?,
            C::Group { ref command } => self.group(command)?,
            C::Bulletin { revision, ref action } => self.use_bulletin(revision, action)?,
            C::Look { ref target } => self.look(id, target),
            C::Who => return Ok(self.ask_server(id, Outcome::Who(content::who()))),
            C::Legend => return Ok(self.ask_server(id, Outcome::Legend(content::legend()))),
            C::InspectPlayer { id: player } => {
                return self.inspect(player).map(|answer| self.ask_server(id, answer));
            }
            C::Raw { .. } => return Err(CommandFailure::NotAllowed),
            C::Unequip { .. }
            | C::Exchange { .. }
            | C::SelectFieldMapDestination { .. }
            | C::DismissMessageDialog { .. } => {
                return Err(CommandFailure::InvalidState);
            }
        }
        Ok(Some(Outcome::Executed))
    }

    /// Schedules `answer` as the server's reply, and leaves the command pending.
    fn ask_server(&mut self, id: u32, answer: Outcome) -> Option<Outcome> {
        self.answers.push_back((self.now + SERVER_DELAY, id, answer));
        None
    }

    /// The only way in which the state changes, so that no change goes unreported.
    fn emit(&mut self, update: StateUpdate) {
        self.state.apply(&update).expect("updates are made from the game's own state");
        self.unreported.push(update);
    }

    fn emit_action(&mut self, update: ActionUpdate) {
        self.emit(StateUpdate::Action { update });
    }

    fn character(&self) -> &CharacterSnapshot {
        self.state.character.as_ref().expect("there is always a character")
    }

    fn objects(&self) -> impl Iterator<Item = &WorldObject> {
        self.state.objects.iter().flatten()
    }

    fn object(&self, id: u32) -> Result<WorldObject> {
        self.objects()
            .find(|object| object.id() == id)
            .cloned()
            .ok_or(CommandFailure::InvalidTarget)
    }
}
