//! The words for items and gold, and for the order of slots.

use padlink_drpc::model::{
    CommandKind, EquipmentSlot, ExchangeCommand, SlotSwap, TilePosition, TransferTarget,
};

use super::names::by_name;
use super::{Names, named};

#[derive(Clone, Debug, clap::Subcommand)]
pub(in crate::commands::drpc) enum GoodsWords {
    /// Use an item
    #[command(visible_alias = "use")]
    Item(ItemWords),
    /// Drop an item on a tile
    Drop {
        /// Its name, or its slot from 1 to 59
        item: String,
        #[command(flatten)]
        tile: Tile,
        #[arg(default_value_t = 1)]
        quantity: u32,
    },
    /// Give an item to a character
    Give {
        /// Its name, or its slot from 1 to 59
        item: String,
        /// A name or an id
        who: String,
        #[arg(default_value_t = 1)]
        quantity: u32,
    },
    /// Pick up the item on a tile
    Pickup(Tile),
    /// Drop gold on a tile
    DropGold {
        amount: u32,
        #[command(flatten)]
        tile: Tile,
    },
    /// Give gold to a character
    GiveGold {
        amount: u32,
        /// A name or an id
        who: String,
    },
    /// Take something off
    Unequip {
        /// Its name, or where it is worn: weapon, armor, left_ring and so on
        #[arg(required = true)]
        what: Vec<String>,
    },
    /// Exchange two slots, each given by its number or by the name of what is in it
    Swap { of: Collection, one: String, other: String },
    /// Ask a shopkeeper nearby to buy an item
    Sell {
        #[command(flatten)]
        item: ItemWords,
        /// Every one that the character has
        #[arg(long)]
        all: bool,
    },
    /// Ask a banker nearby to keep an item
    Deposit(ItemWords),
    /// Ask a banker nearby for an item back
    Withdraw {
        /// Its name, as the game spells it
        #[arg(required = true)]
        name: Vec<String>,
    },
    /// Ask a smith nearby to repair an item, or else everything
    Repair {
        /// Its name, or its slot from 1 to 59
        item: Vec<String>,
    },
    /// Take part in the trade that is open
    #[command(subcommand)]
    Exchange(ExchangeWords),
}

#[derive(Clone, Debug, clap::Args)]
pub(in crate::commands::drpc) struct ItemWords {
    /// Its name, or its slot from 1 to 59
    #[arg(required = true)]
    item: Vec<String>,
}

#[derive(Clone, Copy, Debug, clap::Args)]
pub(in crate::commands::drpc) struct Tile {
    /// The tile's column [default: the character's]
    #[arg(requires = "y")]
    x: Option<i32>,
    /// The tile's row
    y: Option<i32>,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub(in crate::commands::drpc) enum Collection {
    Items,
    Spells,
    Skills,
}

#[derive(Clone, Debug, clap::Subcommand)]
pub(in crate::commands::drpc) enum ExchangeWords {
    /// Offer an item
    Item {
        /// Its name, or its slot from 1 to 59
        item: String,
        #[arg(default_value_t = 1)]
        quantity: u8,
    },
    /// Offer gold
    Gold { amount: u32 },
    /// Agree to the trade
    Accept,
    /// Call the trade off
    Cancel,
}

impl GoodsWords {
    pub(super) fn command(&self, names: Names) -> anyhow::Result<CommandKind> {
        let ground =
            |tile: &Tile| anyhow::Ok(TransferTarget::Tile { position: tile.position(names)? });
        let hands = |who: &str| anyhow::Ok(TransferTarget::Object { id: names.recipient(who)? });
        // The game has no commands for shops. Their keepers listen for these phrases.
        let ask = |phrase: String| CommandKind::Chant { text: phrase.into() };
        Ok(match self {
            Self::Item(words) => CommandKind::UseItem { slot: names.item(&words.item.join(" "))? },
            Self::Drop { item, tile, quantity } => CommandKind::DropItem {
                slot: names.item(item)?,
                quantity: *quantity,
                target: ground(tile)?,
            },
            Self::Give { item, who, quantity } => CommandKind::GiveItem {
                slot: names.item(item)?,
                quantity: *quantity,
                target: hands(who)?,
            },
            Self::Pickup(tile) => CommandKind::PickupItem { position: tile.position(names)? },
            Self::DropGold { amount, tile } => {
                CommandKind::DropGold { amount: *amount, target: ground(tile)? }
            }
            Self::GiveGold { amount, who } => {
                CommandKind::GiveGold { amount: *amount, target: hands(who)? }
            }
            Self::Unequip { what } => CommandKind::Unequip { slot: worn(&what.join(" "), names)? },
            Self::Swap { of, one, other } => {
                CommandKind::SwapSlots { swap: of.swap(one, other, names)? }
            }
            Self::Sell { item, all: false } => {
                ask(format!("buy my {}", spelled(&item.item, names)?))
            }
            Self::Sell { item, all: true } => {
                ask(format!("buy my all {}", spelled(&item.item, names)?))
            }
            Self::Deposit(words) => ask(format!("i will deposit {}", spelled(&words.item, names)?)),
            Self::Withdraw { name } => ask(format!("give my {} back", name.join(" "))),
            Self::Repair { item } if item.is_empty() => ask("repair all".to_owned()),
            Self::Repair { item } => ask(format!("repair my {}", spelled(item, names)?)),
            Self::Exchange(words) => CommandKind::Exchange { command: words.command(names)? },
        })
    }
}

impl Tile {
    fn position(self, names: Names) -> anyhow::Result<TilePosition> {
        match self {
            Self { x: Some(x), y: Some(y) } => Ok(TilePosition { x, y }),
            _ => Ok(names.position()?),
        }
    }
}

impl Collection {
    fn swap(self, one: &str, other: &str, names: Names) -> anyhow::Result<SlotSwap> {
        Ok(match self {
            Self::Items => {
                SlotSwap::Inventory { source: names.item(one)?, destination: names.item(other)? }
            }
            Self::Spells => {
                SlotSwap::Spellbook { source: names.spell(one)?, destination: names.spell(other)? }
            }
            Self::Skills => {
                SlotSwap::Skillbook { source: names.skill(one)?, destination: names.skill(other)? }
            }
        })
    }
}

impl ExchangeWords {
    fn command(&self, names: Names) -> anyhow::Result<ExchangeCommand> {
        Ok(match *self {
            Self::Item { ref item, quantity } => {
                ExchangeCommand::AddItem { slot: names.item(item)?, quantity }
            }
            Self::Gold { amount } => ExchangeCommand::SetGold { amount },
            Self::Accept => ExchangeCommand::Accept,
            Self::Cancel => ExchangeCommand::Cancel,
        })
    }
}

/// The name of an item that the character carries, as the game spells it.
fn spelled<'a>(words: &[String], names: Names<'a>) -> anyhow::Result<&'a str> {
    let slot = names.item(&words.join(" "))?;
    let item = names.character()?.inventory.iter().flatten().find(|item| item.slot == slot);
    let name = item.and_then(|item| item.name.as_deref());
    name.ok_or_else(|| anyhow::anyhow!("slot {slot} holds no item with a name"))
}

fn worn(word: &str, names: Names) -> anyhow::Result<EquipmentSlot> {
    let not_a_slot = match named(word) {
        Ok(slot) => return Ok(slot),
        Err(error) => error,
    };
    let equipment = names.character()?.equipment.iter().flatten();
    let found =
        by_name("thing that is worn", word, equipment.map(|it| (it.name.as_deref(), it.slot)));
    found.map_err(|error| anyhow::anyhow!("{error}. Nor is it a place: {not_a_slot}"))
}
