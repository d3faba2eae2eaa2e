//! The words for walking, turning and looking.

use anyhow::{Context, bail};
use padlink_drpc::model::{CommandKind, Direction, LookTarget, RouteTile, WalkTarget};

use super::{Names, NotYet, named};

#[derive(Clone, Debug, clap::Subcommand)]
pub(in crate::commands::drpc) enum MovementWords {
    /// Take a step north, east, south or west, walk to the tile X Y, or cancel the walk
    Walk {
        #[arg(required = true, num_args = 1..=2, value_name = "DIRECTION | X Y | cancel")]
        to: Vec<String>,
        #[command(flatten)]
        wait: Wait,
    },
    /// Walk exactly these steps, and go round nothing
    Route {
        /// North, east, south or west
        #[arg(required = true, value_parser = named::<Direction>)]
        steps: Vec<Direction>,
        #[command(flatten)]
        wait: Wait,
    },
    /// Face north, east, south or west
    Turn {
        #[arg(value_parser = named::<Direction>)]
        direction: Direction,
    },
    /// Show what is on a tile, or else ahead
    Look {
        #[arg(requires = "y")]
        x: Option<u16>,
        y: Option<u16>,
    },
}

#[derive(Clone, Copy, Debug, clap::Args)]
pub(in crate::commands::drpc) struct Wait {
    /// Wait until the character has arrived, and fail if it stops short
    #[arg(long)]
    wait: bool,
}

impl MovementWords {
    pub(super) fn command(&self, names: Names) -> anyhow::Result<CommandKind> {
        let command = match *self {
            Self::Walk { ref to, .. } => CommandKind::Walk { target: walk_target(to)? },
            Self::Route { ref steps, .. } => CommandKind::Walk { target: route(steps, names)? },
            Self::Turn { direction } => CommandKind::Turn { direction },
            Self::Look { x: Some(x), y: Some(y) } => {
                CommandKind::Look { target: LookTarget::Tile { x, y } }
            }
            Self::Look { .. } => CommandKind::Look { target: LookTarget::Ahead },
        };
        if self.waits_for_arrival() {
            // The wait starts from the character's tile.
            names.position()?;
        }
        Ok(command)
    }

    pub(super) fn waits_for_arrival(&self) -> bool {
        matches!(self, Self::Walk { wait, .. } | Self::Route { wait, .. } if wait.wait)
    }
}

fn walk_target(words: &[String]) -> anyhow::Result<WalkTarget> {
    Ok(match words {
        [word] if word.eq_ignore_ascii_case("cancel") => WalkTarget::Cancel,
        [x] if x.parse::<i32>().is_ok() => bail!("a tile is two numbers, as in `walk {x} 14`"),
        [word] => WalkTarget::Direction { direction: named(word)? },
        [x, y] => {
            let number = |text: &str| text.parse().with_context(|| format!("`{text}` is no tile"));
            WalkTarget::Destination { x: number(x)?, y: number(y)? }
        }
        _ => bail!("walk in one direction, or to one tile"),
    })
}

/// A route starts on the character's own tile.
fn route(steps: &[Direction], names: Names) -> anyhow::Result<WalkTarget> {
    let location = names.character()?.location.as_ref().ok_or(NotYet("the map is not known"))?;
    let mut positions = vec![names.position()?];
    for (index, &step) in steps.iter().enumerate() {
        positions.push(positions[index].neighbour(step));
    }
    let tiles = positions
        .iter()
        .map(|tile| anyhow::Ok(RouteTile { x: tile.x.try_into()?, y: tile.y.try_into()? }));
    let tiles = tiles.collect::<anyhow::Result<_>>().ok().context("the route leaves the map")?;
    Ok(WalkTarget::Route { map_id: location.id, tiles })
}
