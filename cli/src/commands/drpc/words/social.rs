//! The words for chat, groups and other players.

use anyhow::bail;
use padlink_drpc::model::{CommandKind, GroupCommand, MessageCommand};

use super::names::number_or_name;
use super::{Names, TextWords};

/// The game's emotes that have names. It also has 14 to 24.
const EMOTES: [(&str, u8); 22] = [
    ("smile", 0),
    ("cry", 1),
    ("sad", 2),
    ("wink", 3),
    ("stunned", 4),
    ("raz", 5),
    ("surprise", 6),
    ("sleepy", 7),
    ("yawn", 8),
    ("kiss", 12),
    ("wave", 13),
    ("rock", 25),
    ("scissors", 26),
    ("paper", 27),
    ("oof", 28),
    ("speechless", 29),
    ("blue", 30),
    ("blush", 31),
    ("heart", 32),
    ("sweat", 33),
    ("sing", 34),
    ("ack", 35),
];

#[derive(Clone, Debug, clap::Subcommand)]
pub(in crate::commands::drpc) enum SocialWords {
    /// Say something
    Say(TextWords),
    /// Shout something
    Shout(TextWords),
    /// Say something to one player
    Whisper {
        recipient: String,
        #[command(flatten)]
        text: TextWords,
    },
    /// Say something to the guild
    Guild(TextWords),
    /// Chant a line, as before a spell
    Chant(TextWords),
    /// Show an emote
    Emote {
        /// Its number, or a name such as smile, wink or wave
        emote: String,
    },
    /// Talk to the group, or change who is in it
    #[command(subcommand)]
    Group(GroupWords),
    /// Show a player's profile
    Inspect {
        /// A name or an id
        who: String,
    },
    /// List who is online
    Who,
    /// Show the character's history
    Legend,
}

#[derive(Clone, Debug, clap::Subcommand)]
pub(in crate::commands::drpc) enum GroupWords {
    /// Say something to the group
    Say(TextWords),
    /// Invite a player
    Invite { name: String },
    /// Accept an invitation
    Accept(Invitation),
    /// Decline an invitation
    Decline(Invitation),
    /// Open or close the character to groups
    Toggle,
}

#[derive(Clone, Debug, clap::Args)]
pub(in crate::commands::drpc) struct Invitation {
    /// Its sender's name, or its id [default: the only one]
    from: Option<String>,
}

impl SocialWords {
    pub(super) fn command(&self, names: Names) -> anyhow::Result<CommandKind> {
        let message = |command| CommandKind::Message { command };
        Ok(match self {
            Self::Say(text) => message(MessageCommand::Say { content: text.joined() }),
            Self::Shout(text) => message(MessageCommand::Shout { content: text.joined() }),
            Self::Whisper { recipient, text } => message(MessageCommand::Whisper {
                recipient: recipient.as_str().into(),
                content: text.joined(),
            }),
            Self::Guild(text) => message(MessageCommand::Guild { content: text.joined() }),
            Self::Chant(text) => CommandKind::Chant { text: text.joined() },
            Self::Emote { emote } => {
                let emotes = || Ok(EMOTES.into_iter().map(|(name, code)| (Some(name), code)));
                CommandKind::Emote { code: number_or_name("emote", emote, emotes)? }
            }
            Self::Group(words) => words.command(names)?,
            Self::Inspect { who } => CommandKind::InspectPlayer { id: names.player(who)? },
            Self::Who => CommandKind::Who,
            Self::Legend => CommandKind::Legend,
        })
    }
}

impl GroupWords {
    fn command(&self, names: Names) -> anyhow::Result<CommandKind> {
        let command = match self {
            Self::Say(text) => {
                let command = MessageCommand::Group { content: text.joined() };
                return Ok(CommandKind::Message { command });
            }
            Self::Invite { name } => GroupCommand::Invite { target: name.as_str().into() },
            Self::Accept(invitation) => {
                GroupCommand::Accept { invitation_id: invitation.id(names)? }
            }
            Self::Decline(invitation) => {
                GroupCommand::Decline { invitation_id: invitation.id(names)? }
            }
            Self::Toggle => GroupCommand::Toggle,
        };
        Ok(CommandKind::Group { command })
    }
}

impl Invitation {
    fn id(&self, names: Names) -> anyhow::Result<u32> {
        let open = || {
            let invitations = names.state()?.group.iter().flat_map(|group| &group.invitations);
            anyhow::Ok(invitations.map(|invitation| (Some(&*invitation.inviter), invitation.id)))
        };
        if let Some(from) = &self.from {
            return number_or_name("inviter", from, open);
        }
        match Vec::from_iter(open()?)[..] {
            [(_, id)] => Ok(id),
            [] => bail!("there is no invitation"),
            _ => bail!("there are several invitations. Name the sender of one"),
        }
    }
}
