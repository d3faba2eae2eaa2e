//! A small game, to develop a controller against.

mod abilities;
mod belongings;
mod scenery;
mod talk;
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

/// What the game's server takes to answer a question.
const SERVER_DELAY: Duration = Duration::from_millis(50);

/// A walled square of 20 by 20 tiles, with a merchant, another player and a rat that wanders.
///
/// The character can walk, fight, cast, and use, drop and pick up what it carries. It has no world
/// map, message window or trading partner, so commands for those fail as they would with none open.
pub struct Village {
    state: ClientSnapshot,
    /// Updates that have been applied, and not yet reported.
    news: Vec<StateUpdate>,
    now: Instant,
    facing: Direction,
    walk: Option<Walk>,
    /// Answers from the server, and when each arrives.
    answers: VecDeque<(Instant, u32, Outcome)>,
    /// Skills that are resting, and until when.
    resting: Vec<(u8, Instant)>,
    next_beat: Instant,
    last_id: u32,
}

/// Whether a command could be carried out.
type Attempt<T = ()> = Result<T, CommandFailure>;

impl Default for Village {
    fn default() -> Self {
        Self {
            state: scenery::opening_state(),
            news: Vec::new(),
            now: Instant::default(),
            facing: Direction::South,
            walk: None,
            answers: VecDeque::new(),
            resting: Vec::new(),
            next_beat: Instant::default(),
            last_id: scenery::LAST_ID,
        }
    }
}

impl Game for Village {
    fn tick(&mut self, now: Instant, reports: &mut Reports) {
        self.now = now;
        self.continue_walk();
        self.end_rests();
        if now >= self.next_beat {
            self.next_beat = now + Duration::from_secs(1);
            self.recover();
            self.move_rat();
        }
        while let Some((_, id, outcome)) = self.answers.pop_front_if(|(due, ..)| now >= *due) {
            reports.finish(id, outcome);
        }
        self.news.drain(..).for_each(|update| reports.emit(update));
    }

    fn execute(
        &mut self,
        id: u32,
        command: &CommandKind,
        reports: &mut Reports,
    ) -> Option<Outcome> {
        let outcome =
            self.attempt(id, command).unwrap_or_else(|failure| Some(Outcome::Failed(failure)));
        self.news.drain(..).for_each(|update| reports.emit(update));
        outcome
    }

    fn snapshot(&self) -> Result<ClientSnapshot, SnapshotUnavailableReason> {
        Ok(self.state.clone())
    }
}

impl Village {
    fn attempt(&mut self, id: u32, command: &CommandKind) -> Attempt<Option<Outcome>> {
        use CommandKind as C;
        let source = ActionSource::Command { command_id: id };
        match *command {
            C::Diagnostic => {}
            C::Turn { direction } => self.turn(source, direction),
            C::Walk { ref target } => return self.start_walk(source, target).map(Some),
            C::UseSkill { slot } => self.use_skill(slot)?,
            C::Assail => self.strike(),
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
            C::Emote { code } => self.act(ActionUpdate::Emoted { code }),
            C::Resync => {
                self.act(ActionUpdate::Resync { resync_id: id });
                self.act(ActionUpdate::ResyncCompleted { resync_id: id });
            }
            C::Chant { ref text } => self.chant(text),
            C::Message { ref command } => self.say(command),
            C::Interact { id } => self.greet(id)?,
            C::Dialog { revision, ref action } => self.answer_dialog(revision, action)?,
            C::Group { ref command } => self.group(command)?,
            C::Bulletin { revision, ref action } => self.use_board(revision, action)?,
            C::Look { ref target } => self.look(id, target),
            C::Who => return Ok(self.ask_server(id, Outcome::Who(scenery::who()))),
            C::Legend => return Ok(self.ask_server(id, Outcome::Legend(scenery::legend()))),
            C::InspectPlayer { id: player } => {
                return self.inspect(player).map(|it| self.ask_server(id, it));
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

    fn ask_server(&mut self, id: u32, answer: Outcome) -> Option<Outcome> {
        self.answers.push_back((self.now + SERVER_DELAY, id, answer));
        None
    }

    /// The only way in which the state changes, so that no change goes unreported.
    fn emit(&mut self, update: StateUpdate) {
        self.state.apply(&update).expect("the village makes its updates from its own state");
        self.news.push(update);
    }

    fn act(&mut self, update: ActionUpdate) {
        self.emit(StateUpdate::Action { update });
    }

    fn character(&self) -> &CharacterSnapshot {
        self.state.character.as_ref().expect("the village always has its character")
    }

    fn objects(&self) -> impl Iterator<Item = &WorldObject> {
        self.state.objects.iter().flatten()
    }

    fn object(&self, id: u32) -> Attempt<WorldObject> {
        self.objects().find(|it| it.id() == id).cloned().ok_or(CommandFailure::InvalidTarget)
    }
}
