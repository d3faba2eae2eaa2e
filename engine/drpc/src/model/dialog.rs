//! Conversations with non-player characters, and plain message windows.

use super::*;

records! {
    /// An open conversation. A command must quote its `revision`.
    struct DialogState {
        revision: u32,
        kind: DialogKind,
        target_id: u32,
        speaker: DialogSpeaker,
        content: Option<Text> as Opt<Utf8<u16, 0, 4096>>,
        response_pending: bool,
        navigation: DialogNavigation,
        interaction: DialogInteraction,
    };

    /// Who is talking.
    struct DialogSpeaker {
        name: Option<Text> as Opt<Utf8<u16, 0, 4096>>,
        sprite: u16,
        sprite_type: DialogSpriteType,
        color: u8,
        show_graphic: bool,
    };

    /// Which buttons it has.
    struct DialogNavigation {
        previous: bool,
        next: bool,
        close: bool,
    };

    /// One answer on offer.
    struct DialogChoice {
        index: u16,
        text: Text as Utf8<u16, 0, 4096>,
    };

    /// One item on offer.
    struct DialogItem {
        index: u16,
        sprite: u16,
        color: u8,
        name: Option<Text> as Opt<Utf8<u16, 0, 4096>>,
        description: Option<Text> as Opt<Utf8<u16, 0, 4096>>,
        value: Option<u32>,
        available_quantity: Option<u8>,
    };

    /// One of the character's own items or abilities, to choose from.
    struct DialogSlot {
        index: u16,
        slot: u8,
        value: Option<u32>,
        name: Option<Text> as Opt<Utf8<u16, 0, 4096>>,
        sprite: Option<u16>,
        color: Option<u8>,
    };

    /// The open message windows.
    #[derive(Default)]
    struct MessageDialogsState {
        revision: u32,
        dialogs: Vec<MessageDialog> as List<u8, 0, 8>,
    };

    /// One of them.
    struct MessageDialog {
        id: u32,
        text: Option<Text> as Opt<Utf8<u16, 0, 4096>>,
        truncated: bool,
    };
}

unions! {
    /// What it asks for.
    enum DialogInteraction {
        0 => Message,
        1 => Choices { rows: Vec<DialogChoice> as List<u16, 0, 512> },
        2 => Input {
            prolog: Option<Text> as Opt<Utf8<u16, 0, 4096>>,
            maximum_bytes: u8,
            epilog: Option<Text> as Opt<Utf8<u16, 0, 4096>>,
        },
        3 => Items { rows: Vec<DialogItem> as List<u16, 0, 512> },
        4 => Inventory { rows: Vec<DialogSlot> as List<u16, 0, 512> },
        5 => Spells { rows: Vec<DialogSlot> as List<u16, 0, 512> },
        6 => Skills { rows: Vec<DialogSlot> as List<u16, 0, 512> },
        7 => Protected,
        8 => Unsupported,
    };

    /// A change to the conversation.
    enum DialogUpdate {
        1 => Opened { state: DialogState },
        2 => Changed { state: DialogState },
        3 => Submitted { state: DialogState, previous_revision: u32, submission: DialogSubmission },
        4 => Closed { previous: Option<DialogState>, reason: DialogCloseReason },
    };

    /// What was answered.
    enum DialogSubmission {
        1 => Select { index: u16, quantity: u8 },
        2 => Input { input: Text as Utf8<u16, 0, 4096> },
        3 => Previous,
        4 => Next,
        5 => Close,
    };

    /// An answer to give.
    enum DialogAction {
        1 => Select { index: u16, quantity: u8 },
        2 => Input { input: Text as Ascii<u8, 1, 255> },
        3 => Previous,
        4 => Next,
        5 => Close,
    };
}

enumerations! {
    /// A shop, or a scripted conversation.
    enum DialogKind: u8 {
        1 => Merchant, 2 => Pursuit,
    };

    /// What the speaker's picture is of.
    enum DialogSpriteType: u8 {
        0 => Unknown, 1 => Creature, 2 => Item,
    };

    /// Why it closed.
    enum DialogCloseReason: u8 {
        1 => Client, 2 => Server, 3 => WorldChanged, 4 => Disconnected, 5 => Replaced,
    };
}
