//! Bulletin boards and mail, which need version 1.9.

use super::*;

records! {
    /// The open board or mailbox.
    struct BulletinState {
        /// The version of this state, which a [`CommandKind::Bulletin`] quotes.
        revision: u32,
        /// The operation that is in progress, if any.
        pending: Option<BulletinOperation>,
        /// The result of the latest operation, if there is one.
        last_operation_result: Option<BulletinOperationResult>,
        /// Whether there is a page to go back to.
        can_go_back: bool,
        /// Whether there is a page to go forward to.
        can_go_forward: bool,
        /// The page that is shown.
        view: BulletinView,
    };

    /// One board or mailbox.
    struct BulletinSection {
        /// The game's id for it.
        id: u16,
        /// Whether it is a board or a mailbox.
        kind: BulletinSectionKind,
        /// How it was reached.
        source: BulletinSource,
        /// Its name, as the game shows it.
        name: Text as Utf8<u16, 0, 255>,
    };

    /// A line in a list of posts.
    struct BulletinEntrySummary {
        /// The post's id. It is signed, and what a negative one means is not specified.
        id: i16,
        /// The game's flag bits for it. The bits are not specified.
        flags: u8,
        /// The month of its date. It is not validated.
        month: u8,
        /// The day of that month. It is not validated.
        day: u8,
        /// Who wrote it.
        author: Text as Utf8<u16, 0, 255>,
        /// Its subject line.
        subject: Text as Utf8<u16, 0, 255>,
    };

    /// A whole post.
    struct BulletinEntry {
        /// The post's id, as in its [`BulletinEntrySummary`].
        id: i16,
        /// The game's flag bits for it. The bits are not specified.
        flags: Option<u8>,
        /// The month of its date. It is not validated.
        month: u8,
        /// The day of that month. It is not validated.
        day: u8,
        /// The game's flag bits for moving between posts. The bits are not specified.
        navigation_flags: u8,
        /// A byte from the game. Its meaning is not specified.
        unknown_before_id: u8,
        /// Who wrote it.
        author: Text as Utf8<u16, 0, 255>,
        /// Its subject line.
        subject: Text as Utf8<u16, 0, 255>,
        /// Its text.
        body: Text as Utf8<u16, 0, 32767>,
    };

    /// How far the page is scrolled.
    struct BulletinViewport {
        /// The scroll position. The unit is not specified.
        position: i32,
        /// The largest `position`.
        maximum: i32,
    };

    /// What the server said to an operation.
    struct BulletinOperationResult {
        /// The operation that this answers.
        operation: BulletinOperation,
        /// The game's own status byte. Its values are not specified.
        raw_status: u8,
        /// The game's message about it.
        message: Option<Text> as Opt<Utf8<u16, 0, 255>>,
    };
}

unions! {
    /// The page that is shown.
    enum BulletinView {
        /// The list of boards and mailboxes.
        1 => Sections {
            /// The list's heading.
            heading: Text as Utf8<u16, 0, 255>,
            /// The boards and mailboxes.
            sections: Vec<BulletinSection> as List<u8, 0, 64>,
            /// The `id` of the selected one, if any. It is not checked against `sections`.
            selected_section_id: Option<u16>,
            /// How far the page is scrolled.
            viewport: BulletinViewport,
            /// Whether the game has more than is given here.
            truncated: bool,
        },
        /// The list of posts in one of them.
        2 => Entries {
            /// The board or mailbox.
            section: BulletinSection,
            /// The posts.
            entries: Vec<BulletinEntrySummary> as List<u16, 0, 128>,
            /// The `id` of the selected post, if any. It is not checked against `entries`.
            selected_entry_id: Option<i16>,
            /// How far the page is scrolled.
            viewport: BulletinViewport,
            /// Whether older posts can be loaded.
            pagination: BulletinPagination,
            /// Whether the game has more than is given here.
            truncated: bool,
        },
        /// One post.
        3 => Entry {
            /// The board or mailbox.
            section: BulletinSection,
            /// The post.
            entry: BulletinEntry,
            /// How far the page is scrolled.
            viewport: BulletinViewport,
        },
        /// A post that is being written.
        4 => BoardPost {
            /// The board or mailbox.
            section: BulletinSection,
            /// Who wrote it.
            author: Text as Utf8<u16, 0, 255>,
            /// Its subject line.
            subject: Text as Utf8<u16, 0, 255>,
            /// Its text.
            body: Text as Utf8<u16, 0, 32767>,
        },
        /// A mail that is being written.
        5 => PlayerMail {
            /// The mailbox that it is sent from.
            mailbox: BulletinSection,
            /// The name of the player that it is for.
            recipient: Text as Utf8<u16, 0, 255>,
            /// Whether the recipient can be changed.
            recipient_editable: bool,
            /// Its subject line.
            subject: Text as Utf8<u16, 0, 255>,
            /// Its text.
            body: Text as Utf8<u16, 0, 32767>,
        },
    };

    /// A change to the bulletin window.
    enum BulletinUpdate {
        1 => Opened {
            /// The window's whole state after the change.
            state: BulletinState,
        },
        2 => Changed {
            /// The window's whole state after the change.
            state: BulletinState,
        },
        3 => ActionSubmitted {
            /// The operation that was submitted.
            operation: BulletinOperation,
            /// The window's new state. `None` leaves it as it was.
            state: Option<BulletinState>,
        },
        4 => OperationResult {
            /// The window's whole state after the change.
            state: BulletinState,
            /// The operation's result.
            result: BulletinOperationResult,
        },
        5 => Closed {
            /// The window's last state.
            previous: BulletinState,
        },
    };

    /// Something to do in the bulletin window.
    enum BulletinAction {
        1 => OpenServerList,
        2 => OpenWorldBoard {
            /// The tile's column, counted from the west.
            x: u16,
            /// The tile's row, counted from the north.
            y: u16,
        },
        3 => OpenSection {
            /// The `id` of a [`BulletinSection`].
            section_id: u16,
        },
        4 => SelectSection {
            /// The `id` of a [`BulletinSection`].
            section_id: u16,
        },
        5 => OpenEntry {
            /// The `id` of a [`BulletinEntrySummary`].
            entry_id: i16,
        },
        6 => SelectEntry {
            /// The `id` of a [`BulletinEntrySummary`].
            entry_id: i16,
        },
        7 => LoadOlder,
        8 => Scroll {
            /// The scroll position, as in [`BulletinViewport`].
            position: i32,
        },
        9 => Navigate {
            /// Which page to go to.
            direction: BulletinNavigation,
        },
        10 => BeginCompose {
            /// What to write.
            kind: BulletinComposeKind,
        },
        11 => UpdateBoardPost {
            /// Its subject line.
            subject: Text as AsciiNoNul<u8, 0, 60>,
            /// Its text.
            body: Text as AsciiNoNul<u16, 0, 3000>,
        },
        12 => UpdatePlayerMail {
            /// The name of the player that it is for.
            recipient: Text as AsciiNoNul<u8, 0, 15>,
            /// Its subject line.
            subject: Text as AsciiNoNul<u8, 0, 60>,
            /// Its text.
            body: Text as AsciiNoNul<u16, 0, 3000>,
        },
        13 => SubmitCompose,
        14 => DeleteEntry {
            /// The `id` of a [`BulletinEntrySummary`].
            entry_id: i16,
        },
        15 => HighlightEntry {
            /// The `id` of a [`BulletinEntrySummary`].
            entry_id: i16,
        },
        16 => Close,
    };
}

enumerations! {
    /// A board or a mailbox.
    enum BulletinSectionKind: u8 {
        0 => Unknown, 1 => Board, 2 => Mailbox,
    };

    /// How a section was reached.
    enum BulletinSource: u8 {
        1 => Global, 2 => Clicked, 3 => Mail,
    } or Other;

    /// Whether older posts can be loaded.
    enum BulletinPagination: u8 {
        0 => Unknown, 1 => Ready, 2 => Loading, 3 => Exhausted,
    };

    /// Which way to turn the page.
    enum BulletinNavigation: u8 {
        1 => Back, 2 => Forward, 3 => PreviousEntry, 4 => NextEntry,
    };

    /// What to write.
    enum BulletinComposeKind: u8 {
        1 => BoardPost, 2 => PlayerMail, 3 => Reply,
    };

    /// An operation in the bulletin window, pending or finished.
    enum BulletinOperation: u8 {
        0 => Unknown, 1 => OpenSections, 2 => OpenWorldBoard, 3 => OpenSection, 4 => LoadOlder,
        5 => OpenEntry, 6 => PreviousEntry, 7 => NextEntry, 8 => PostArticle, 9 => DeleteEntry,
        10 => SendMail, 11 => HighlightArticle, 12 => SelectSection, 13 => SelectEntry,
        14 => Scroll, 15 => Back, 16 => Forward, 17 => BeginBoardPost, 18 => BeginPlayerMail,
        19 => BeginReply, 20 => UpdateCompose, 21 => Close,
    };
}
