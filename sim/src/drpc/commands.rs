//! Random commands for the simulated game. Some of them are bound to fail.

use padlink_drpc::model::*;
use rand::RngExt;
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;

const DIRECTIONS: [Direction; 4] =
    [Direction::North, Direction::East, Direction::South, Direction::West];

/// `state` is what the controller knows, if anything.
pub(super) fn draw_command(rng: &mut ChaCha8Rng, state: Option<&ClientSnapshot>) -> CommandKind {
    use CommandKind as C;
    let slot = rng.random_range(1..=4);
    let other = rng.random_range(1..=4);
    let id = rng.random_range(1..=5);
    // Near the merchant, who is in the way of some walks.
    let position @ TilePosition { x, y } =
        TilePosition { x: rng.random_range(3..6), y: rng.random_range(0..4) };
    let direction = *DIRECTIONS.choose(rng).expect("there are four");
    let dialog = state.and_then(|it| it.dialog.as_ref()).map_or(0, |it| it.revision);
    let board = state.and_then(|it| it.active_bulletin.as_ref()).map(|it| it.revision);
    match rng.random_range(0..27) {
        0..4 => C::Walk { target: WalkTarget::Direction { direction } },
        4..6 => C::Walk { target: WalkTarget::Destination { x, y } },
        6..9 => C::SwapSlots { swap: SlotSwap::Inventory { source: slot, destination: other } },
        9 => C::SwapSlots { swap: SlotSwap::Spellbook { source: slot, destination: other } },
        10 => C::SwapSlots { swap: SlotSwap::Skillbook { source: slot, destination: other } },
        11 => C::UseSkill { slot },
        12 => C::CastSpell { slot, arguments: SpellArguments::None },
        13 => C::UseItem { slot },
        14 => C::DropItem { slot, quantity: 1, target: TransferTarget::Tile { position } },
        15 => C::PickupItem { position },
        16 => C::GiveGold { amount: 3, target: TransferTarget::Object { id } },
        17 => C::Interact { id: 2 },
        18 => {
            C::Dialog { revision: dialog, action: DialogAction::Select { index: 0, quantity: 1 } }
        }
        19 => C::Group { command: GroupCommand::Toggle },
        20 => C::InspectPlayer { id },
        21 => C::AddStat { stat: StatFlag::Wisdom },
        22 => C::Who,
        23 | 24 => C::Look { target: LookTarget::Ahead },
        25 => C::Message { command: MessageCommand::Say { content: "Well met".into() } },
        _ => C::Bulletin {
            revision: board.unwrap_or(0),
            action: board.map_or(BulletinAction::OpenServerList, |_| BulletinAction::Close),
        },
    }
}
