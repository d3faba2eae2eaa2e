//! Boards and mail, which came with version 1.9.

use super::*;

records! {
    /// The open board or mailbox.
    struct BulletinState {
        revision: u32,
        pending: Option<BulletinOperation>,
        last_operation_result: Option<BulletinOperationResult>,
        can_go_back: bool,
        can_go_forward: bool,
        view: BulletinView,
    };

    /// One board or mailbox.
    struct BulletinSection {
        id: u16,
        kind: BulletinSectionKind,
        source: BulletinSource,
        name: Text as Utf8<u16, 0, 255>,
    };

    /// A line in a list of posts.
    struct BulletinEntrySummary {
        id: i16,
        flags: u8,
        month: u8,
        day: u8,
        author: Text as Utf8<u16, 0, 255>,
        subject: Text as Utf8<u16, 0, 255>,
    };

    /// A whole post.
    struct BulletinEntry {
        id: i16,
        flags: Option<u8>,
        month: u8,
        day: u8,
        navigation_flags: u8,
        unknown_before_id: u8,
        author: Text as Utf8<u16, 0, 255>,
        subject: Text as Utf8<u16, 0, 255>,
        body: Text as Utf8<u16, 0, 32767>,
    };

    /// How far the page is scrolled.
    struct BulletinViewport {
        position: i32,
        maximum: i32,
    };

    /// What the server said to an operation.
    struct BulletinOperationResult {
        operation: BulletinOperation,
        raw_status: u8,
        message: Option<Text> as Opt<Utf8<u16, 0, 255>>,
    };
}

unions! {
    /// The page that is shown.
    enum BulletinView {
        1 => Sections {
            heading: Text as Utf8<u16, 0, 255>,
            sections: Vec<BulletinSection> as List<u8, 0, 64>,
            selected_section_id: Option<u16>,
            viewport: BulletinViewport,
            truncated: bool,
        },
        2 => Entries {
            section: BulletinSection,
            entries: Vec<BulletinEntrySummary> as List<u16, 0, 128>,
            selected_entry_id: Option<i16>,
            viewport: BulletinViewport,
            pagination: BulletinPagination,
            truncated: bool,
        },
        3 => Entry { section: BulletinSection, entry: BulletinEntry, viewport: BulletinViewport },
        4 => BoardPost {
            section: BulletinSection,
            author: Text as Utf8<u16, 0, 255>,
            subject: Text as Utf8<u16, 0, 255>,
            body: Text as Utf8<u16, 0, 32767>,
        },
        5 => PlayerMail {
            mailbox: BulletinSection,
            recipient: Text as Utf8<u16, 0, 255>,
            recipient_editable: bool,
            subject: Text as Utf8<u16, 0, 255>,
            body: Text as Utf8<u16, 0, 32767>,
        },
    };

    /// A change to the window.
    enum BulletinUpdate {
        1 => Opened { state: BulletinState },
        2 => Changed { state: BulletinState },
        3 => ActionSubmitted { operation: BulletinOperation, state: Option<BulletinState> },
        4 => OperationResult { state: BulletinState, result: BulletinOperationResult },
        5 => Closed { previous: BulletinState },
    };

    /// Something to do in it.
    enum BulletinAction {
        1 => OpenServerList,
        2 => OpenWorldBoard { x: u16, y: u16 },
        3 => OpenSection { section_id: u16 },
        4 => SelectSection { section_id: u16 },
        5 => OpenEntry { entry_id: i16 },
        6 => SelectEntry { entry_id: i16 },
        7 => LoadOlder,
        8 => Scroll { position: i32 },
        9 => Navigate { direction: BulletinNavigation },
        10 => BeginCompose { kind: BulletinComposeKind },
        11 => UpdateBoardPost {
            subject: Text as AsciiNoNul<u8, 0, 60>,
            body: Text as AsciiNoNul<u16, 0, 3000>,
        },
        12 => UpdatePlayerMail {
            recipient: Text as AsciiNoNul<u8, 0, 15>,
            subject: Text as AsciiNoNul<u8, 0, 60>,
            body: Text as AsciiNoNul<u16, 0, 3000>,
        },
        13 => SubmitCompose,
        14 => DeleteEntry { entry_id: i16 },
        15 => HighlightEntry { entry_id: i16 },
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

    /// Something that was, or is being, done.
    enum BulletinOperation: u8 {
        0 => Unknown, 1 => OpenSections, 2 => OpenWorldBoard, 3 => OpenSection, 4 => LoadOlder,
        5 => OpenEntry, 6 => PreviousEntry, 7 => NextEntry, 8 => PostArticle, 9 => DeleteEntry,
        10 => SendMail, 11 => HighlightArticle, 12 => SelectSection, 13 => SelectEntry,
        14 => Scroll, 15 => Back, 16 => Forward, 17 => BeginBoardPost, 18 => BeginPlayerMail,
        19 => BeginReply, 20 => UpdateCompose, 21 => Close,
    };
}
