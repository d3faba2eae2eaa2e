//! The updates that say by a mask which of their fields are present.

use super::*;

masked_record! {
    /// New values for some of the character's figures.
    #[derive(Default)]
    struct StatusUpdate {
        0 => core: CoreStatus,
        1 => vitals: CurrentVitals,
        2 => progression: ProgressionStatus,
        3 => gold: u32,
        4 => modifiers: CharacterModifiers,
        5 => is_blinded: bool,
        6 => is_action_restricted: bool,
        7 => is_casting: bool,
    }
}

records! {
    /// A change to one slot of the inventory or a book. A batch of them is one change to the game,
    /// so it is never split between polls, nor shown in part.
    struct SlotUpdate<T> {
        batch_index: u8,
        batch_count: u8 as NonZero,
        change: CollectionChange,
        slot: u8,
        entry: SlotEntries<T>,
    } where rules::slot_update;
}

masked_record! {
    /// What a slot held, and what it holds now.
    struct SlotEntries<T> {
        0 => before: T,
        1 => after: T,
    }
}
