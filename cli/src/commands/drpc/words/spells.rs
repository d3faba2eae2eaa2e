//! The words for casting a spell.

use padlink_drpc::model::{CommandKind, SpellArguments};

use super::Names;

#[derive(Clone, Debug, clap::Args)]
pub(in crate::commands::drpc) struct SpellWords {
    /// Its name, or its slot from 1 to 90
    #[arg(required = true)]
    spell: Vec<String>,
    /// On a character: a name or an id, `self`, or the `nearest` monster
    #[arg(long, value_name = "WHO", group = "with")]
    on: Option<String>,
    /// At this tile
    #[arg(long, num_args = 2, value_names = ["X", "Y"], group = "with", action = clap::ArgAction::Set)]
    at: Option<Vec<i32>>,
    /// With this answer to its prompt
    #[arg(long, value_name = "TEXT", group = "with")]
    input: Option<String>,
}

impl SpellWords {
    pub(super) fn command(&self, names: Names) -> anyhow::Result<CommandKind> {
        let slot = names.spell(&self.spell.join(" "))?;
        let arguments = match (&self.on, self.at.as_deref(), &self.input) {
            (Some(who), ..) => SpellArguments::ObjectTarget { id: names.target(who)? },
            (_, Some(&[x, y]), _) => SpellArguments::TileTarget { x, y },
            (.., Some(input)) => SpellArguments::Input { input: input.as_str().into() },
            _ => SpellArguments::None,
        };
        Ok(CommandKind::CastSpell { slot, arguments })
    }
}
