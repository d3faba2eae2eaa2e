//! A line of chat, which from version 1.10 can say more of its sender.
//!
//! The two new fields could not join [`StateUpdate::Message`] without breaking the programs that
//! match on it. So one layout on the wire stands for two variants.

use super::*;
use crate::codec::{Decoder, Encoder, Form, Result, fields};

records! {
    /// A line of chat. It changes no state.
    struct AttributedMessage {
        /// The channel.
        kind: MessageKind,
        /// The id of the sender's [`WorldObject`], if known.
        sender_id: Option<u32> as Since<10>,
        /// What the sender is.
        sender_type: SenderType as Since<10>,
        /// Who sent it, if known.
        sender: Option<Text> as Opt<Utf8<u16, 0, 15>>,
        /// Who it was sent to, if known.
        recipient: Option<Text> as Opt<Utf8<u16, 0, 15>>,
        /// The line's text.
        text: Text as Utf8<u16, 0, 4096>,
    };
}

enumerations! {
    /// What sent a line of chat. A mundane is one of the game's own people, such as a merchant.
    #[derive(Default)]
    enum SenderType: u8 {
        #[default] 0 => Unknown, 1 => Player, 2 => Monster, 3 => Mundane,
    };
}

impl AttributedMessage {
    /// The line as versions before 1.10 have it.
    pub(crate) fn without_attribution(self) -> StateUpdate {
        let Self { kind, sender, recipient, text, .. } = self;
        StateUpdate::Message { kind, sender, recipient, text }
    }
}

/// The layout of both variants.
pub(super) struct ChatLine;

impl Form<StateUpdate> for ChatLine {
    fn read(from: &mut Decoder<'_>) -> Result<StateUpdate> {
        let line = fields!(read from, "Message", AttributedMessage);
        if line.sender_id.is_none() && line.sender_type == SenderType::Unknown {
            return Ok(line.without_attribution());
        }
        Ok(StateUpdate::AttributedMessage(line.into()))
    }

    fn write(update: &StateUpdate, to: &mut Encoder) -> Result {
        let line = match update.clone() {
            StateUpdate::AttributedMessage(line) => *line,
            StateUpdate::Message { kind, sender, recipient, text } => AttributedMessage {
                kind,
                sender_id: None,
                sender_type: SenderType::Unknown,
                sender,
                recipient,
                text,
            },
            _ => unreachable!("every other update has a tag of its own"),
        };
        fields!(write to, "Message", &line, AttributedMessage);
        Ok(())
    }
}

#[cfg(feature = "testing")]
impl ChatLine {
    pub(super) fn variant(page: &mut reference::Page) -> reference::Variant {
        reference::Variant {
            name: "Message",
            attributes: &[
                r#"doc = "`sender_id` and `sender_type` are left out if neither is known.""#,
            ],
            since_minor: None,
            record: Some(<AttributedMessage as reference::Described>::describe(page)),
            fields: Vec::new(),
        }
    }
}

/// Gives an attributed line the JSON type of a plain one, so that a script sees two more fields.
pub(super) mod as_message {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    #[derive(Serialize, Deserialize)]
    #[serde(tag = "type", rename_all = "snake_case")]
    enum Tagged<T> {
        Message(T),
    }

    pub(in crate::model) fn serialize<S: Serializer>(
        line: &impl Serialize,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        Tagged::Message(line).serialize(serializer)
    }

    pub(in crate::model) fn deserialize<'de, T: Deserialize<'de>, D: Deserializer<'de>>(
        deserializer: D,
    ) -> Result<T, D::Error> {
        let Tagged::Message(line) = Tagged::deserialize(deserializer)?;
        Ok(line)
    }
}
