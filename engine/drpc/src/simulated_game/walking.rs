//! The character's walks, and the rat's.

use std::collections::{BTreeSet, VecDeque};
use std::time::Duration;

use padlink_core::Instant;

use super::content::{MAP_ID, MAP_SIZE, RAT_ID};
use super::{Result, SimulatedGame};
use crate::Outcome;
use crate::model::Direction::{East, North, South, West};
use crate::model::*;

const STEP: Duration = Duration::from_millis(200);
const CLOCKWISE: [Direction; 4] = [North, East, South, West];

pub(super) struct Walk {
    source: ActionSource,
    mode: WalkMode,
    tiles: VecDeque<TilePosition>,
    destination: TilePosition,
    next_step: Instant,
}

fn direction_to(from: TilePosition, to: TilePosition) -> Option<Direction> {
    CLOCKWISE.into_iter().find(|&direction| from.neighbour(direction) == to)
}

pub(super) fn is_on_map(TilePosition { x, y }: TilePosition) -> bool {
    [x, y].iter().all(|it| (0..MAP_SIZE.into()).contains(it))
}

impl SimulatedGame {
    pub(super) fn position(&self) -> TilePosition {
        self.state.position().expect("the character is somewhere")
    }

    pub(super) fn turn(&mut self, source: ActionSource, direction: Direction) {
        self.facing = direction;
        self.emit_action(ActionUpdate::Turned { source, direction });
    }

    pub(super) fn start_walk(
        &mut self,
        source: ActionSource,
        target: &WalkTarget,
    ) -> Result<Outcome> {
        let current = self.position();
        let (tiles, mode) = match *target {
            WalkTarget::Cancel => (Vec::new(), WalkMode::Direct),
            WalkTarget::Direction { direction } => {
                (vec![current.neighbour(direction)], WalkMode::Direct)
            }
            WalkTarget::Destination { x, y } => {
                (self.path_to(TilePosition { x, y })?, WalkMode::NativeRoute)
            }
            WalkTarget::Route { map_id, ref tiles } => {
                let tiles: Vec<_> = tiles
                    .iter()
                    .map(|tile| TilePosition { x: tile.x.into(), y: tile.y.into() })
                    .collect();
                if map_id != MAP_ID || tiles.first() != Some(&current) {
                    return Ok(Outcome::RouteRefused(refusal(map_id, current)));
                }
                let is_contiguous =
                    tiles.array_windows().all(|&[from, to]| direction_to(from, to).is_some());
                if !is_contiguous {
                    return Err(CommandFailure::InvalidDestination);
                }
                (tiles[1..].into(), WalkMode::ExactRoute)
            }
        };
        self.stop(if tiles.is_empty() {
            MovementStopReason::Cancelled
        } else {
            MovementStopReason::Replaced
        });
        if let Some(&destination) = tiles.last() {
            let update =
                MovementUpdate::Started { source, current, destination: Some(destination) };
            self.emit(StateUpdate::Movement { update });
            self.walk =
                Some(Walk { source, mode, tiles: tiles.into(), destination, next_step: self.now });
        }
        Ok(Outcome::Executed)
    }

    pub(super) fn continue_walk(&mut self) {
        let now = self.now;
        let current = self.position();
        let Some(walk) = self.walk.as_mut().filter(|walk| now >= walk.next_step) else { return };
        let Some(attempted) = walk.tiles.pop_front() else {
            return self.stop(MovementStopReason::Completed);
        };
        walk.next_step = now + STEP;
        let Walk { source, mode, destination, .. } = *walk;
        self.facing = direction_to(current, attempted).unwrap_or(self.facing);
        if self.is_free(attempted) {
            return self.emit(StateUpdate::Location { x: attempted.x, y: attempted.y, map: None });
        }
        let update = MovementUpdate::Obstructed {
            source,
            map_id: MAP_ID,
            current,
            attempted,
            direction: self.facing,
            destination: Some(destination),
            mode,
        };
        self.emit(StateUpdate::Movement { update });
        self.stop(MovementStopReason::Obstructed);
    }

    /// The rat goes straight until it is blocked, and then turns right.
    pub(super) fn move_rat(&mut self) {
        let Ok(mut object) = self.object(RAT_ID) else { return };
        let here = object.position();
        let WorldObject::Creature { x, y, direction, .. } = &mut object else { return };
        let ahead = here.neighbour(*direction);
        let change = if self.is_free(ahead) {
            *x = ahead.x;
            *y = ahead.y;
            ObjectChange::Moved
        } else {
            *direction = CLOCKWISE[usize::from(direction.number() + 1) % CLOCKWISE.len()];
            ObjectChange::DirectionChanged
        };
        self.emit(StateUpdate::Object { change, object });
    }

    fn stop(&mut self, reason: MovementStopReason) {
        let Some(Walk { source, destination, .. }) = self.walk.take() else { return };
        let current = self.position();
        let update = MovementUpdate::Stopped {
            source,
            current,
            destination: Some(destination),
            reached_destination: Some(current == destination),
            reason,
        };
        self.emit(StateUpdate::Movement { update });
    }

    fn is_free(&self, tile: TilePosition) -> bool {
        let blocks = |object: &WorldObject| {
            object.position() == tile && !matches!(object, WorldObject::Item { .. })
        };
        is_on_map(tile) && tile != self.position() && !self.objects().any(blocks)
    }

    /// A shortest path over free tiles, by breadth-first search.
    fn path_to(&self, goal: TilePosition) -> Result<Vec<TilePosition>> {
        if !is_on_map(goal) {
            return Err(CommandFailure::InvalidDestination);
        }
        let mut paths = VecDeque::from([Vec::new()]);
        let mut seen = BTreeSet::new();
        while let Some(path) = paths.pop_front() {
            let end = path.last().copied().unwrap_or(self.position());
            if end == goal {
                return Ok(path);
            }
            let steps = CLOCKWISE.map(|direction| end.neighbour(direction)).into_iter();
            let steps = steps.filter(|&tile| self.is_free(tile) && seen.insert((tile.x, tile.y)));
            paths.extend(steps.map(|tile| [&path[..], &[tile]].concat()));
        }
        Err(CommandFailure::NoPath)
    }
}

fn refusal(route_map_id: u32, position: TilePosition) -> RouteRefusal {
    RouteRefusal {
        reason: match route_map_id {
            MAP_ID => ExactRouteReason::ConfirmedPositionMismatch,
            _ => ExactRouteReason::ConfirmedMapMismatch,
        },
        route_map_id,
        packet_map_id: Some(MAP_ID),
        native_map_id: Some(MAP_ID),
        packet_position: Some(position),
        native_position: Some(position),
        staged_position: None,
        transition_active: Some(false),
        route_mode: None,
        current_destination: None,
    }
}
