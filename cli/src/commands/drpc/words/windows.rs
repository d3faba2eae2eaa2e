//! The words for conversations, the world map and message windows.
//!
//! An answer has to quote the revision of the window that it answers, which comes from the state.

use anyhow::Context;
use padlink_drpc::model::{CommandKind, DialogAction, DialogInteraction};

use super::names::number_or_name;
use super::{Names, NotYet, TextWords};

#[derive(Clone, Debug, clap::Subcommand)]
pub(in crate::commands::drpc) enum WindowWords {
    /// Speak to a character
    Interact {
        /// A name or an id
        #[arg(required = true)]
        who: Vec<String>,
    },
    /// Answer the conversation that is open
    #[command(subcommand)]
    Dialog(DialogWords),
    /// Choose a place on the world map that is open
    Travel {
        /// Its name, or its index from 0
        #[arg(required = true)]
        place: Vec<String>,
    },
    /// Close a message window
    Dismiss {
        /// Its id [default: the first]
        id: Option<u32>,
    },
}

#[derive(Clone, Debug, clap::Subcommand)]
pub(in crate::commands::drpc) enum DialogWords {
    /// Choose a row
    Select {
        /// Its text, or its index
        #[arg(required = true)]
        row: Vec<String>,
        /// How many, for a row of goods
        #[arg(long, value_name = "N", default_value_t = 1)]
        quantity: u8,
    },
    /// Type an answer
    Input(TextWords),
    /// Go back a page
    Previous,
    /// Go on a page
    Next,
    /// End it
    Close,
}

impl WindowWords {
    pub(super) fn command(&self, names: Names) -> anyhow::Result<CommandKind> {
        match self {
            Self::Interact { who } => {
                Ok(CommandKind::Interact { id: names.target(&who.join(" "))? })
            }
            Self::Dialog(words) => words.command(names),
            Self::Travel { place } => travel(&place.join(" "), names),
            Self::Dismiss { id } => {
                let open = &names.state()?.message_dialogs;
                let first = open.dialogs.first().ok_or(NotYet("no message window is open"))?;
                let id = id.unwrap_or(first.id);
                Ok(CommandKind::DismissMessageDialog { revision: open.revision, id })
            }
        }
    }
}

impl DialogWords {
    fn command(&self, names: Names) -> anyhow::Result<CommandKind> {
        let dialog = names.state()?.dialog.as_ref().ok_or(NotYet("no conversation is open"))?;
        if dialog.response_pending && !matches!(self, Self::Close) {
            return Err(NotYet("the game's server has not answered the last choice").into());
        }
        let action = match self {
            Self::Select { row, quantity } => {
                let rows = rows(&dialog.interaction).context("this page has no rows to select")?;
                let index = number_or_name("row", &row.join(" "), || Ok(rows.into_iter()))?;
                DialogAction::Select { index, quantity: *quantity }
            }
            Self::Input(text) => DialogAction::Input { input: text.joined() },
            Self::Previous => DialogAction::Previous,
            Self::Next => DialogAction::Next,
            Self::Close => DialogAction::Close,
        };
        Ok(CommandKind::Dialog { revision: dialog.revision, action })
    }
}

/// Each row's text and index.
fn rows(interaction: &DialogInteraction) -> Option<Vec<(Option<&str>, u16)>> {
    Some(match interaction {
        DialogInteraction::Choices { rows } => {
            rows.iter().map(|row| (Some(&*row.text), row.index)).collect()
        }
        DialogInteraction::Items { rows } => {
            rows.iter().map(|row| (row.name.as_deref(), row.index)).collect()
        }
        DialogInteraction::Inventory { rows }
        | DialogInteraction::Spells { rows }
        | DialogInteraction::Skills { rows } => {
            rows.iter().map(|row| (row.name.as_deref(), row.index)).collect()
        }
        _ => return None,
    })
}

fn travel(place: &str, names: Names) -> anyhow::Result<CommandKind> {
    let map =
        names.state()?.active_field_map.as_ref().ok_or(NotYet("the world map is not open"))?;
    let places = map.destinations.iter().map(|place| (Some(&*place.name), place.index));
    let destination_index = number_or_name("place", place, || Ok(places))?;
    Ok(CommandKind::SelectFieldMapDestination { revision: map.revision, destination_index })
}
