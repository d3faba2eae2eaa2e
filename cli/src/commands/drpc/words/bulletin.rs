//! The words for bulletin boards and mail.

use padlink_drpc::model::{
    BulletinAction, BulletinComposeKind, BulletinNavigation, BulletinState, BulletinView,
    CommandKind,
};

use super::names::number_or_name;
use super::{Names, NotYet};

#[derive(Clone, Debug, clap::Subcommand)]
pub(in crate::commands::drpc) enum BulletinWords {
    /// Open the list of boards, or the board that stands on a tile
    Open {
        #[arg(requires = "y")]
        x: Option<u16>,
        y: Option<u16>,
    },
    /// Open one board of the list
    Board(Choice),
    /// Open one entry of the board
    Read(Choice),
    /// Load older entries
    Older,
    /// Move the scroll bar
    Scroll { position: i32 },
    /// Go back or forward a page, or to the previous or next entry
    Go { to: Page },
    /// Start a post, a mail or a reply
    Compose { what: Draft },
    /// Fill in what is being composed
    Write {
        subject: String,
        body: String,
        /// The player who gets it, for a mail
        #[arg(long, value_name = "NAME")]
        to: Option<String>,
    },
    /// Send what has been written
    Send,
    /// Delete an entry
    Delete { id: i16 },
    /// Highlight an entry
    Highlight { id: i16 },
    /// Close the window
    Close,
}

#[derive(Clone, Debug, clap::Args)]
pub(in crate::commands::drpc) struct Choice {
    /// A board's name or an entry's subject, or its id
    #[arg(required = true)]
    name: Vec<String>,
    /// Only select its row
    #[arg(long)]
    select: bool,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub(in crate::commands::drpc) enum Page {
    Back,
    Forward,
    Previous,
    Next,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub(in crate::commands::drpc) enum Draft {
    Post,
    Mail,
    Reply,
}

impl BulletinWords {
    pub(super) fn command(&self, names: Names) -> anyhow::Result<CommandKind> {
        let action = self.action(names)?;
        let revision = match self {
            // There is no window yet whose revision it could quote.
            Self::Open { .. } => 0,
            Self::Close => window(names)?.revision,
            _ => settled_window(names)?.revision,
        };
        Ok(CommandKind::Bulletin { revision, action })
    }

    fn action(&self, names: Names) -> anyhow::Result<BulletinAction> {
        Ok(match *self {
            Self::Open { x: Some(x), y: Some(y) } => BulletinAction::OpenWorldBoard { x, y },
            Self::Open { .. } => BulletinAction::OpenServerList,
            Self::Board(ref choice) => choice.board(settled_window(names)?)?,
            Self::Read(ref choice) => choice.entry(settled_window(names)?)?,
            Self::Older => BulletinAction::LoadOlder,
            Self::Scroll { position } => BulletinAction::Scroll { position },
            Self::Go { to } => BulletinAction::Navigate { direction: to.into() },
            Self::Compose { what } => BulletinAction::BeginCompose { kind: what.into() },
            Self::Write { ref subject, ref body, ref to } => {
                let subject = subject.as_str().into();
                let body = body.as_str().into();
                match (to, &settled_window(names)?.view) {
                    (Some(to), _) => BulletinAction::UpdatePlayerMail {
                        recipient: to.as_str().into(),
                        subject,
                        body,
                    },
                    // A reply has its recipient already.
                    (None, BulletinView::PlayerMail { recipient, .. }) => {
                        BulletinAction::UpdatePlayerMail {
                            recipient: recipient.clone(),
                            subject,
                            body,
                        }
                    }
                    (None, _) => BulletinAction::UpdateBoardPost { subject, body },
                }
            }
            Self::Send => BulletinAction::SubmitCompose,
            Self::Delete { id } => BulletinAction::DeleteEntry { entry_id: id },
            Self::Highlight { id } => BulletinAction::HighlightEntry { entry_id: id },
            Self::Close => BulletinAction::Close,
        })
    }
}

impl Choice {
    fn board(&self, window: &BulletinState) -> anyhow::Result<BulletinAction> {
        let section_id = number_or_name("board", &self.name.join(" "), || match &window.view {
            BulletinView::Sections { sections, .. } => {
                Ok(sections.iter().map(|it| (Some(&*it.name), it.id)))
            }
            _ => Err(NotYet("the list of boards is not open").into()),
        })?;
        Ok(if self.select {
            BulletinAction::SelectSection { section_id }
        } else {
            BulletinAction::OpenSection { section_id }
        })
    }

    fn entry(&self, window: &BulletinState) -> anyhow::Result<BulletinAction> {
        let entry_id = number_or_name("entry", &self.name.join(" "), || match &window.view {
            BulletinView::Entries { entries, .. } => {
                Ok(entries.iter().map(|it| (Some(&*it.subject), it.id)))
            }
            _ => Err(NotYet("no board's list of entries is open").into()),
        })?;
        Ok(if self.select {
            BulletinAction::SelectEntry { entry_id }
        } else {
            BulletinAction::OpenEntry { entry_id }
        })
    }
}

impl From<Page> for BulletinNavigation {
    fn from(page: Page) -> Self {
        match page {
            Page::Back => Self::Back,
            Page::Forward => Self::Forward,
            Page::Previous => Self::PreviousEntry,
            Page::Next => Self::NextEntry,
        }
    }
}

impl From<Draft> for BulletinComposeKind {
    fn from(draft: Draft) -> Self {
        match draft {
            Draft::Post => Self::BoardPost,
            Draft::Mail => Self::PlayerMail,
            Draft::Reply => Self::Reply,
        }
    }
}

fn window(names: Names<'_>) -> Result<&BulletinState, NotYet> {
    names.state()?.active_bulletin.as_ref().ok_or(NotYet("no bulletin board is open"))
}

/// The window, once the game's server has answered whatever was last done in it.
fn settled_window(names: Names<'_>) -> Result<&BulletinState, NotYet> {
    let window = window(names)?;
    match window.pending {
        Some(_) => Err(NotYet("the board is still waiting for the game's server")),
        None => Ok(window),
    }
}
