//! Telling when a walk is over. The game counts one as executed as soon as it has begun.

use padlink_core::Instant;
use serde::Serialize;

use crate::limits::{WALK_PAUSE, WALK_STUCK};
use crate::model::{ActionSource, ClientSnapshot, Direction, TilePosition, WalkTarget};

/// Follows one walk by the game's state, so it needs no event that a new snapshot could swallow.
#[derive(Debug)]
pub struct WalkTracker {
    command_id: u32,
    map_id: u32,
    goal: Goal,
    position: TilePosition,
    last_moved: Instant,
    /// Since when the character has not been on this walk.
    paused_since: Option<Instant>,
}

#[derive(Clone, Copy, Debug)]
enum Goal {
    Tile(TilePosition),
    /// Any tile further in this direction than `from`. A step has no one tile, since a character that
    /// is already walking may have left `from` by the time that it takes it.
    Step {
        from: TilePosition,
        direction: Direction,
    },
}

impl Goal {
    fn is_reached_at(self, tile: TilePosition) -> bool {
        match self {
            Self::Tile(goal) => tile == goal,
            Self::Step { from, direction: Direction::North } => tile.y < from.y,
            Self::Step { from, direction: Direction::East } => tile.x > from.x,
            Self::Step { from, direction: Direction::South } => tile.y > from.y,
            Self::Step { from, direction: Direction::West } => tile.x < from.x,
        }
    }
}

/// How a walk ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
#[non_exhaustive]
pub enum WalkEnd {
    /// The character stands on the walk's last tile.
    Arrived {
        /// That tile.
        position: TilePosition,
    },
    /// The walk led to another map, as through a door.
    ChangedMap {
        /// The new map.
        map_id: u32,
    },
    /// It was blocked, cancelled or replaced, or got no further for ten seconds.
    Stopped {
        /// Where the character was last seen.
        position: TilePosition,
    },
}

impl WalkTracker {
    /// Tracks the walk to `target` that the command `command_id` began when the game was in `start`.
    /// `None` if it leads nowhere, or the character's tile is not known.
    pub fn new(
        now: Instant,
        command_id: u32,
        target: &WalkTarget,
        start: &ClientSnapshot,
    ) -> Option<Self> {
        let location = start.character.as_ref()?.location.as_ref()?;
        let position = location.position?;
        let goal = match *target {
            WalkTarget::Direction { direction } => Goal::Step { from: position, direction },
            WalkTarget::Destination { x, y } => Goal::Tile(TilePosition { x, y }),
            WalkTarget::Route { ref tiles, .. } => {
                let last = tiles.last()?;
                Goal::Tile(TilePosition { x: last.x.into(), y: last.y.into() })
            }
            WalkTarget::Cancel => return None,
        };
        Some(Self {
            command_id,
            map_id: location.id,
            goal,
            position,
            last_moved: now,
            paused_since: None,
        })
    }

    /// Call this after each update, and at [`WalkTracker::deadline`], until it returns an end.
    pub fn observe(&mut self, now: Instant, state: Option<&ClientSnapshot>) -> Option<WalkEnd> {
        let character = state.and_then(|state| state.character.as_ref());
        if let Some(character) = character
            && let Some(location) = &character.location
        {
            if location.id != self.map_id {
                return Some(WalkEnd::ChangedMap { map_id: location.id });
            }
            if let Some(position) = location.position.filter(|&tile| tile != self.position) {
                self.position = position;
                self.last_moved = now;
            }
            if character.movement_source.is_some_and(|source| self.may_be_ours(source)) {
                self.paused_since = None;
            } else if self.goal.is_reached_at(self.position) {
                return Some(WalkEnd::Arrived { position: self.position });
            } else {
                self.paused_since.get_or_insert(now);
            }
        } else {
            // With no state, as while the map changes, nothing says that it has stopped.
            self.paused_since = None;
        }
        (now >= self.deadline()).then_some(WalkEnd::Stopped { position: self.position })
    }

    /// When the walk counts as stopped, unless the state changes first.
    pub fn deadline(&self) -> Instant {
        let paused_for_good = self.paused_since.map_or(Instant::NEVER, |since| since + WALK_PAUSE);
        paused_for_good.min(self.last_moved + WALK_STUCK)
    }

    /// Version 1.7 gives no source.
    fn may_be_ours(&self, source: ActionSource) -> bool {
        let ours = ActionSource::Command { command_id: self.command_id };
        source == ours || source == ActionSource::Unknown
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Game, SimulatedGame};

    const OURS: Option<ActionSource> = Some(ActionSource::Command { command_id: 7 });

    fn state(map_id: u32, x: i32, source: Option<ActionSource>) -> ClientSnapshot {
        let mut state = SimulatedGame::default().snapshot().unwrap();
        let character = state.character.as_mut().unwrap();
        character.movement_source = source;
        let location = character.location.as_mut().unwrap();
        location.id = map_id;
        location.position = Some(TilePosition { x, y: 0 });
        state
    }

    /// The first end of a step east from 0 0, and when it came.
    fn end_of(states: &[(u64, Option<ClientSnapshot>)]) -> Option<(u64, WalkEnd)> {
        let east = WalkTarget::Direction { direction: Direction::East };
        let mut walk = WalkTracker::new(Instant::default(), 7, &east, &state(1, 0, None)).unwrap();
        states.iter().find_map(|(ms, state)| {
            Some((*ms, walk.observe(Instant::from_micros(ms * 1000), state.as_ref())?))
        })
    }

    #[test]
    fn a_walk_has_arrived_once_it_is_over_on_its_last_tile() {
        let arrived = WalkEnd::Arrived { position: TilePosition { x: 1, y: 0 } };
        for source in [OURS, Some(ActionSource::Unknown)] {
            let states = [(0, 0, None), (900, 0, source), (2000, 1, source), (2200, 1, None)];
            let states = states.map(|(ms, x, source)| (ms, Some(state(1, x, source))));
            assert_eq!(end_of(&states), Some((2200, arrived)));
        }
    }

    #[test]
    fn a_walk_that_is_blocked_replaced_or_stuck_has_stopped() {
        let stopped = WalkEnd::Stopped { position: TilePosition { x: 0, y: 0 } };
        for (source, ms) in [(None, 1000), (Some(ActionSource::Client), 1000), (OURS, 10_000)] {
            let states = [0, 999, 1000, 9999, 10_000].map(|ms| (ms, Some(state(1, 0, source))));
            assert_eq!(end_of(&states), Some((ms, stopped)));
        }
    }

    #[test]
    fn a_walk_through_a_door_outlasts_the_time_with_no_state() {
        let states = [
            (0, Some(state(1, 0, None))),
            (500, None),
            (3000, None),
            (4000, Some(state(2, 5, None))),
        ];
        assert_eq!(end_of(&states), Some((4000, WalkEnd::ChangedMap { map_id: 2 })));
    }

    #[test]
    fn a_step_arrives_though_an_earlier_walk_has_moved_the_character_meanwhile() {
        let arrived = WalkEnd::Arrived { position: TilePosition { x: 2, y: 0 } };
        assert_eq!(end_of(&[(300, Some(state(1, 2, None)))]), Some((300, arrived)));
    }
}
