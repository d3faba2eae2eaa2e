//! A game command in plain words, as typed after `drpc command` or bound to a button.
//!
//! Words become a [`CommandKind`] only when they are sent, since a name means whatever has it then.

mod bulletin;
mod goods;
mod line;
mod movement;
mod names;
mod social;
mod spells;
mod windows;

use anyhow::Context;
use clap::Subcommand;
use padlink_drpc::Version;
use padlink_drpc::model::{ClientSnapshot, CommandKind, RawDirection, StatFlag};
use serde::de::{DeserializeOwned, IntoDeserializer, value};

pub(super) use line::parse;
use names::Names;
pub(super) use names::NotYet;

#[derive(Clone, Debug, Subcommand)]
pub(super) enum Words {
    #[command(flatten)]
    Movement(movement::MovementWords),
    /// Attack whatever is ahead
    Assail,
    /// Use a skill
    Skill {
        /// Its name, or its slot from 1 to 90
        #[arg(required = true)]
        skill: Vec<String>,
    },
    /// Cast a spell
    #[command(visible_alias = "cast")]
    Spell(spells::SpellWords),
    /// Spend a point on strength, dexterity, intelligence, wisdom or constitution
    Stat {
        #[arg(value_parser = named::<StatFlag>)]
        stat: StatFlag,
    },
    #[command(flatten)]
    Goods(goods::GoodsWords),
    #[command(flatten)]
    Social(social::SocialWords),
    #[command(flatten)]
    Window(windows::WindowWords),
    /// Read and write on the bulletin boards, and mail
    #[command(subcommand)]
    Bulletin(bulletin::BulletinWords),
    /// Have the game ask its server where everything is
    Resync,
    /// Do nothing, to test the queue
    Diagnostic,
    /// Inject a packet of the game's own protocol
    Raw {
        /// Who it seems to come from: client or server
        #[arg(value_parser = named::<RawDirection>)]
        sender: RawDirection,
        /// Its bytes in hex, the command byte first
        #[arg(required = true)]
        hex: Vec<String>,
    },
    /// Any command, such as '{"type":"turn","direction":"west"}'. See docs/drpc-json.md
    Json { command: String },
}

impl Words {
    /// The command that the words mean while the game is in `state`. If they need something that it
    /// may soon have, the error is a [`NotYet`].
    pub(super) fn command(&self, state: Option<&ClientSnapshot>) -> anyhow::Result<CommandKind> {
        let names = Names::new(state);
        let command = match self {
            Self::Movement(words) => words.command(names)?,
            Self::Assail => CommandKind::Assail,
            Self::Skill { skill } => CommandKind::UseSkill { slot: names.skill(&skill.join(" "))? },
            Self::Spell(words) => words.command(names)?,
            &Self::Stat { stat } => CommandKind::AddStat { stat },
            Self::Goods(words) => words.command(names)?,
            Self::Social(words) => words.command(names)?,
            Self::Window(words) => words.command(names)?,
            Self::Bulletin(words) => words.command(names)?,
            Self::Resync => CommandKind::Resync,
            Self::Diagnostic => CommandKind::Diagnostic,
            Self::Raw { sender, hex } => {
                let bytes = hex::decode(hex.concat()).context("the packet is not hex")?;
                let (&command, payload) = bytes.split_first().context("the packet is empty")?;
                CommandKind::Raw { direction: *sender, command, payload: payload.into() }
            }
            Self::Json { command } => serde_json::from_str(command)?,
        };
        command.check(*Version::SUPPORTED.end())?;
        Ok(command)
    }

    /// Finds the mistakes that show without a game.
    pub(super) fn check(&self) -> anyhow::Result<()> {
        match self.command(None) {
            Err(error) if !error.is::<NotYet>() => Err(error),
            _ => Ok(()),
        }
    }

    /// Whether they ask to wait until the character has arrived.
    pub(super) fn waits_for_arrival(&self) -> bool {
        matches!(self, Self::Movement(words) if words.waits_for_arrival())
    }
}

#[derive(Clone, Debug, clap::Args)]
pub(super) struct TextWords {
    /// In ASCII. A line of chat has up to 100 characters
    #[arg(required = true, allow_hyphen_values = true)]
    text: Vec<String>,
}

impl TextWords {
    fn joined(&self) -> padlink_drpc::model::Text {
        self.text.join(" ").into()
    }
}

/// The value that has this name in JSON.
fn named<T: DeserializeOwned>(name: &str) -> Result<T, value::Error> {
    T::deserialize(name.to_lowercase().replace(['-', ' '], "_").into_deserializer())
}

#[cfg(test)]
mod tests;
