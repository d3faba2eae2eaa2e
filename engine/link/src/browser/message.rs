//! What the pad page and the node say to each other, as JSON. `docs/pages.md` describes it.

use serde::{Deserialize, Serialize};

use crate::access::Access;
use crate::handshake::Sas;
use crate::trust::Secret;

/// The pages come from the node itself, so only one that was loaded before an upgrade can differ.
pub(super) const VERSION: u32 = 1;

/// What a page has said. A shell reads it from the page's JSON.
#[derive(Debug, Deserialize)]
#[serde(transparent)]
pub struct PageMessage(pub(super) FromPage);

impl PageMessage {
    /// The longest JSON that a shell should read. A list of eight pads with long names is shorter.
    pub const MAX_BYTES: usize = 4096;
}

/// What the node says to a page. A shell writes it as JSON.
#[derive(Debug, Serialize)]
#[serde(transparent)]
pub struct NodeMessage(pub(super) ToPage);

#[derive(Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum FromPage {
    Hello(Hello),
    /// Every pad that it has now.
    Pads(Vec<ListedPad>),
    Input(Input),
    Pong(u64),
    /// The person has chosen to go.
    Leave,
}

#[derive(Debug, Deserialize)]
pub(super) struct Hello {
    pub(super) version: u32,
    /// The secret in the link that was opened.
    pub(super) link: String,
    /// The browser's own secret, by which it is known again.
    pub(super) key: Secret,
    pub(super) name: String,
}

#[derive(Debug, Deserialize)]
pub(super) struct ListedPad {
    pub(super) pad: u8,
    pub(super) name: String,
    #[serde(default)]
    pub(super) motion: bool,
}

#[derive(Debug, Deserialize)]
pub(super) struct Input {
    pub(super) pad: u8,
    /// When it was sent, on the page's own clock.
    pub(super) at_ms: f64,
    /// Bit N is button N of the W3C's standard gamepad.
    pub(super) buttons: u32,
    /// Left and then right, each from -1 to 1, with right and down positive.
    pub(super) sticks: [f32; 4],
    /// Left and right, from 0 to 1.
    pub(super) triggers: [f32; 2],
    pub(super) motion: Option<Motion>,
}

/// In the units and directions of an input state.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq)]
pub(super) struct Motion {
    pub(super) gyro: [f32; 3],
    pub(super) accel: [f32; 3],
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum ToPage {
    Waiting { host: String, digits: Sas },
    Playing(News),
    Ping { token: u64, round_trip_ms: Option<f64> },
    Refused { reason: &'static str, message: String },
}

/// All that a page which has been let in needs to know.
#[derive(Clone, Debug, Serialize)]
pub(super) struct News {
    pub(super) host: String,
    pub(super) pads: Vec<PadNews>,
    /// It is on the computer with the game. It must then pass on no controller, or its own virtual
    /// pad would hold its buttons down.
    pub(super) sees_virtual_pads: bool,
}

/// What has become of one pad.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub(super) struct PadNews {
    pub(super) pad: u8,
    pub(super) player: Option<u8>,
    /// The name of the computer with the game, if that is another.
    pub(super) at: Option<String>,
    pub(super) access: Access,
    /// The strong and weak motors, and those of the left and right triggers.
    pub(super) rumble: [u16; 4],
}

/// Why a page is sent away. It shows the person these words.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub(super) enum Dismissal {
    #[error("This link is no longer valid. Ask the host for the new one.")]
    WrongLink,
    #[error("The host did not let this browser in.")]
    Declined,
    #[error("Nobody answered at the host's computer in time.")]
    Unanswered,
    #[error("The host's computer could not store its approval.")]
    NotSaved,
    #[error("The host has removed this browser, or its time as a guest is up.")]
    Revoked,
    #[error("This browser has opened the page again, in another tab or window.")]
    Replaced,
    #[error("As many browsers are here as padlink takes. Try again when one has left.")]
    Full,
    #[error("The page was silent for too long.")]
    Silent,
    #[error("The host has stopped serving this page.")]
    Stopping,
    #[error("This page is from another version of padlink. Reload it.")]
    Version,
    #[error("The page sent more than 4,000 messages a second.")]
    TooFast,
    #[error("padlink cannot use what the page sent: {0}.")]
    BadMessage(String),
}

impl Dismissal {
    pub(super) fn bad_message(cause: &str) -> Self {
        Self::BadMessage(cause.to_owned())
    }

    pub(super) fn to_message(&self) -> ToPage {
        let reason = match self {
            Self::WrongLink => "wrong_link",
            Self::Declined => "declined",
            Self::Unanswered => "unanswered",
            Self::NotSaved => "not_saved",
            Self::Revoked => "revoked",
            Self::Replaced => "replaced",
            Self::Full => "full",
            Self::Silent => "silent",
            Self::Stopping => "stopping",
            Self::Version => "version",
            Self::TooFast => "too_fast",
            Self::BadMessage(_) => "bad_message",
        };
        ToPage::Refused { reason, message: self.to_string() }
    }
}
