//! The updates that say by a mask which of their fields are present.

use super::*;

masked_record! {
    /// New values for some of the character's status. At least one field is present.
    #[derive(Default)]
    struct StatusUpdate {
        /// The levels, maximums, weights and attributes.
        0 => core: CoreStatus,
        /// The health and mana.
        1 => vitals: CurrentVitals,
        /// The experience and ability points.
        2 => progression: ProgressionStatus,
        /// The gold that the character carries.
        3 => gold: u32,
        /// The character's combat modifiers.
        4 => modifiers: CharacterModifiers,
        /// Whether the character is blinded.
        5 => is_blinded: bool,
        /// Whether the game restricts the character's actions. Which ones is not specified.
        6 => is_action_restricted: bool,
        /// Whether the character is casting a spell.
        7 => is_casting: bool,
    }
}

records! {
    /// A change to one slot of the inventory or a book. A batch of them is one change to the game,
    /// so it is never split between polls, nor shown in part.
    struct SlotUpdate<T> {
        /// Its position in the batch, from 0 to `batch_count - 1`.
        batch_index: u8,
        /// How many updates the batch has.
        batch_count: u8 as NonZero,
        /// The kind of change. The reducer ignores it, and goes by `entry`.
        change: CollectionChange,
        /// The slot, counted from 1. Each entry's own `slot` must equal it.
        slot: u8,
        /// The slot's contents before and after.
        entry: SlotEntries<T>,
    } where rules::slot_update;
}

masked_record! {
    /// A slot's contents before and after a change. At least one is present.
    struct SlotEntries<T> {
        /// What the slot held, which must match the snapshot. Absent if it was empty.
        0 => before: T,
        /// What the slot holds. Absent if it is empty.
        1 => after: T,
    }
}
