//! Conversations with non-player characters, and plain message windows.

use super::*;

records! {
    /// An open conversation.
    struct DialogState {
        /// The version of this state, which a [`CommandKind::Dialog`] quotes.
        revision: u32,
        /// Whether it is a shop or a scripted conversation.
        kind: DialogKind,
        /// The game's id for the other party.
        target_id: u32,
        /// Who is talking.
        speaker: DialogSpeaker,
        /// The text that is shown, if any.
        content: Option<Text> as Opt<Utf8<u16, 0, 4096>>,
        /// Whether the dialog is waiting for a response.
        response_pending: bool,
        /// Which buttons it has.
        navigation: DialogNavigation,
        /// What it asks the player for.
        interaction: DialogInteraction,
    };

    /// Who is talking.
    struct DialogSpeaker {
        /// Its name, as the game shows it.
        name: Option<Text> as Opt<Utf8<u16, 0, 4096>>,
        /// The game's number for its picture.
        sprite: u16,
        /// Whether `sprite` is a creature's or an item's.
        sprite_type: DialogSpriteType,
        /// Its colour. The palette is not specified.
        color: u8,
        /// Whether the picture is shown.
        show_graphic: bool,
    };

    /// Which buttons a dialog has.
    struct DialogNavigation {
        /// Whether it has a button for the previous page.
        previous: bool,
        /// Whether it has a button for the next page.
        next: bool,
        /// Whether it has a close button.
        close: bool,
    };

    /// One answer on offer.
    struct DialogChoice {
        /// The number that [`DialogAction::Select`] chooses it by.
        index: u16,
        /// The answer's text.
        text: Text as Utf8<u16, 0, 4096>,
    };

    /// One item on offer.
    struct DialogItem {
        /// The number that [`DialogAction::Select`] chooses it by.
        index: u16,
        /// The game's number for its picture.
        sprite: u16,
        /// Its colour. The palette is not specified.
        color: u8,
        /// Its name, as the game shows it.
        name: Option<Text> as Opt<Utf8<u16, 0, 4096>>,
        /// Its description, if it has one.
        description: Option<Text> as Opt<Utf8<u16, 0, 4096>>,
        /// The value that the dialog gives for it, if any. The unit is not specified.
        value: Option<u32>,
        /// How many are on offer, if the dialog says.
        available_quantity: Option<u8>,
    };

    /// One of the character's own items or abilities, to choose from.
    struct DialogSlot {
        /// The number that [`DialogAction::Select`] chooses it by.
        index: u16,
        /// Its slot in the inventory, spellbook or skillbook.
        slot: u8,
        /// The value that the dialog gives for it, if any. The unit is not specified.
        value: Option<u32>,
        /// Its name, as the game shows it.
        name: Option<Text> as Opt<Utf8<u16, 0, 4096>>,
        /// The game's number for its picture.
        sprite: Option<u16>,
        /// Its colour. The palette is not specified.
        color: Option<u8>,
    };

    /// The open message windows.
    #[derive(Default)]
    struct MessageDialogsState {
        /// The version of this state, which a [`CommandKind::DismissMessageDialog`] quotes. It is 0
        /// if the snapshot ends before this field.
        revision: u32,
        /// The open windows.
        dialogs: Vec<MessageDialog> as List<u8, 0, 8>,
    };

    /// One message window.
    struct MessageDialog {
        /// The id to dismiss it by. The codec allows repeats.
        id: u32,
        /// Its text, if known.
        text: Option<Text> as Opt<Utf8<u16, 0, 4096>>,
        /// Whether the game has more than is given here.
        truncated: bool,
    };
}

unions! {
    /// What a dialog asks the player for.
    enum DialogInteraction {
        0 => Message,
        1 => Choices {
            /// The rows to choose from.
            rows: Vec<DialogChoice> as List<u16, 0, 512>,
        },
        2 => Input {
            /// The text before the input box, if any.
            prolog: Option<Text> as Opt<Utf8<u16, 0, 4096>>,
            /// The longest answer that it takes, in bytes.
            maximum_bytes: u8,
            /// The text after the input box, if any.
            epilog: Option<Text> as Opt<Utf8<u16, 0, 4096>>,
        },
        3 => Items {
            /// The rows to choose from.
            rows: Vec<DialogItem> as List<u16, 0, 512>,
        },
        4 => Inventory {
            /// The rows to choose from.
            rows: Vec<DialogSlot> as List<u16, 0, 512>,
        },
        5 => Spells {
            /// The rows to choose from.
            rows: Vec<DialogSlot> as List<u16, 0, 512>,
        },
        6 => Skills {
            /// The rows to choose from.
            rows: Vec<DialogSlot> as List<u16, 0, 512>,
        },
        7 => Protected,
        8 => Unsupported,
    };

    /// A change to the conversation.
    enum DialogUpdate {
        1 => Opened {
            /// The window's whole state after the change.
            state: DialogState,
        },
        2 => Changed {
            /// The window's whole state after the change.
            state: DialogState,
        },
        3 => Submitted {
            /// The window's whole state after the change.
            state: DialogState,
            /// The `revision` that the dialog had before the answer.
            previous_revision: u32,
            /// The answer.
            submission: DialogSubmission,
        },
        4 => Closed {
            /// The dialog's last state, if known.
            previous: Option<DialogState>,
            /// Why it closed.
            reason: DialogCloseReason,
        },
    };

    /// What was answered.
    enum DialogSubmission {
        1 => Select {
            /// The `index` of the row that was chosen.
            index: u16,
            /// How many of the item.
            quantity: u8,
        },
        2 => Input {
            /// The text that was entered.
            input: Text as Utf8<u16, 0, 4096>,
        },
        3 => Previous,
        4 => Next,
        5 => Close,
    };

    /// An answer to give.
    enum DialogAction {
        1 => Select {
            /// The `index` of the row to choose.
            index: u16,
            /// How many of the item.
            quantity: u8,
        },
        2 => Input {
            /// The text to enter.
            input: Text as Ascii<u8, 1, 255>,
        },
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

    /// Why a dialog closed.
    enum DialogCloseReason: u8 {
        1 => Client, 2 => Server, 3 => WorldChanged, 4 => Disconnected, 5 => Replaced,
    };
}
