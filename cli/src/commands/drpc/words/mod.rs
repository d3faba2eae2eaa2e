//! Parses a game command, as typed after `drpc command` or bound to a button.

use anyhow::{Context, anyhow, bail};
use clap::{Parser, Subcommand};
use padlink_drpc::Version;
use padlink_drpc::model::*;
use serde::de::{DeserializeOwned, IntoDeserializer, value};

#[derive(Clone, Debug, Subcommand)]
pub(super) enum CommandArgs {
    /// Take a step north, east, south or west, walk to the tile X Y, or cancel the walk
    Walk {
        #[arg(required = true, num_args = 1..=2, value_name = "DIRECTION | X Y | cancel")]
        to: Vec<String>,
    },
    /// Face north, east, south or west
    Turn {
        #[arg(value_parser = named::<Direction>)]
        direction: Direction,
    },
    /// Attack whatever is ahead
    Assail,
    /// Use the skill in a slot, 1 to 90
    Skill { slot: u8 },
    /// Cast the spell in a slot, 1 to 90
    #[command(visible_alias = "cast")]
    Spell {
        slot: u8,
        /// On the object with this id
        #[arg(long, value_name = "ID", group = "with")]
        on: Option<u32>,
        /// At this tile
        #[arg(long, num_args = 2, value_names = ["X", "Y"], group = "with", action = clap::ArgAction::Set)]
        at: Option<Vec<i32>>,
        /// With this answer to its prompt
        #[arg(long, value_name = "TEXT", group = "with")]
        input: Option<String>,
    },
    /// Use the item in a slot, 1 to 59
    #[command(visible_alias = "use")]
    Item { slot: u8 },
    /// Drop the item in a slot on a tile
    Drop {
        slot: u8,
        x: i32,
        y: i32,
        #[arg(default_value_t = 1)]
        quantity: u32,
    },
    /// Give the item in a slot to the object with an id
    Give {
        slot: u8,
        id: u32,
        #[arg(default_value_t = 1)]
        quantity: u32,
    },
    /// Pick up the item on a tile
    Pickup { x: i32, y: i32 },
    /// Take off what is worn as weapon, armor, left_ring and so on
    Unequip {
        #[arg(value_parser = named::<EquipmentSlot>)]
        slot: EquipmentSlot,
    },
    /// Spend a point on strength, dexterity, intelligence, wisdom or constitution
    Stat {
        #[arg(value_parser = named::<StatFlag>)]
        stat: StatFlag,
    },
    /// Show the emote with a number
    Emote { code: u8 },
    /// Speak to the object with an id
    Interact { id: u32 },
    /// Show the profile of the player with an id
    Inspect { id: u32 },
    /// List who is online
    Who,
    /// Show the character's history
    Legend,
    /// Say something
    Say(Text),
    /// Shout something
    Shout(Text),
    /// Say something to one player
    Whisper {
        recipient: String,
        #[command(flatten)]
        text: Text,
    },
    /// Have the game ask its server where everything is
    Resync,
    /// Do nothing, to test the queue
    Diagnostic,
    /// Any command, such as '{"type":"swap_slots","swap":{"type":"inventory","source":1,"destination":2}}'
    Json { command: String },
}

#[derive(Clone, Debug, clap::Args)]
pub(super) struct Text {
    /// 1 to 100 characters of ASCII
    #[arg(required = true, allow_hyphen_values = true)]
    text: Vec<String>,
}

#[derive(Parser)]
#[command(no_binary_name = true, disable_help_flag = true, disable_help_subcommand = true)]
struct Line {
    #[command(subcommand)]
    words: CommandArgs,
}

/// The command on one line: plain words, or its JSON.
pub(super) fn parse(line: &str) -> anyhow::Result<CommandKind> {
    let line = line.trim();
    if line.starts_with('{') {
        return CommandArgs::Json { command: line.into() }.command();
    }
    let mut words = line.split_whitespace().map(str::to_owned);
    let verb = words.next().context("it is empty")?.to_lowercase();
    let parsed = Line::try_parse_from([verb].into_iter().chain(words)).map_err(|error| {
        let message = error.to_string();
        let cause = message.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
        let cause = Vec::from_iter(cause.split_whitespace()).join(" ");
        anyhow!("{cause}. For the words, see `padlink drpc command --help`")
    })?;
    parsed.words.command()
}

impl CommandArgs {
    /// Fails for a command that no protocol version can carry.
    pub(super) fn command(self) -> anyhow::Result<CommandKind> {
        use CommandKind as C;
        let message = |command| C::Message { command };
        let command = match self {
            Self::Walk { to } => C::Walk { target: walk_target(&to)? },
            Self::Turn { direction } => C::Turn { direction },
            Self::Assail => C::Assail,
            Self::Skill { slot } => C::UseSkill { slot },
            Self::Spell { slot, on, at, input } => {
                let arguments = match (on, at.as_deref(), input) {
                    (Some(id), ..) => SpellArguments::ObjectTarget { id },
                    (_, Some(&[x, y]), _) => SpellArguments::TileTarget { x, y },
                    (.., Some(input)) => SpellArguments::Input { input: input.into() },
                    _ => SpellArguments::None,
                };
                C::CastSpell { slot, arguments }
            }
            Self::Item { slot } => C::UseItem { slot },
            Self::Drop { slot, x, y, quantity } => {
                let target = TransferTarget::Tile { position: TilePosition { x, y } };
                C::DropItem { slot, quantity, target }
            }
            Self::Give { slot, id, quantity } => {
                C::GiveItem { slot, quantity, target: TransferTarget::Object { id } }
            }
            Self::Pickup { x, y } => C::PickupItem { position: TilePosition { x, y } },
            Self::Unequip { slot } => C::Unequip { slot },
            Self::Stat { stat } => C::AddStat { stat },
            Self::Emote { code } => C::Emote { code },
            Self::Interact { id } => C::Interact { id },
            Self::Inspect { id } => C::InspectPlayer { id },
            Self::Who => C::Who,
            Self::Legend => C::Legend,
            Self::Say(words) => {
                message(MessageCommand::Say { content: words.text.join(" ").into() })
            }
            Self::Shout(words) => {
                message(MessageCommand::Shout { content: words.text.join(" ").into() })
            }
            Self::Whisper { recipient, text } => message(MessageCommand::Whisper {
                recipient: recipient.into(),
                content: text.text.join(" ").into(),
            }),
            Self::Resync => C::Resync,
            Self::Diagnostic => C::Diagnostic,
            Self::Json { command } => serde_json::from_str(&command)?,
        };
        command.check(*Version::SUPPORTED.end())?;
        Ok(command)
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

/// The value that has this name in JSON.
fn named<T: DeserializeOwned>(name: &str) -> Result<T, value::Error> {
    T::deserialize(name.to_lowercase().replace('-', "_").into_deserializer())
}
