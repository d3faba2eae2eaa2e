//! The details of events about effects, movement, abilities, actions, the legend and sound.

use super::*;

unions! {
    /// A change to the character's effects.
    enum EffectUpdate {
        1 => Added {
            /// The effect, as it is after the change.
            effect: Effect,
        },
        2 => Removed {
            /// The `icon` of the effect that ended.
            icon: u16,
        },
        3 => Changed {
            /// The effect, as it is after the change.
            effect: Effect,
        },
    };

    /// The start or end of a walk.
    enum MovementUpdate {
        1 => Started {
            /// Who started the walk.
            source: ActionSource as Since<8>,
            /// The character's tile.
            current: TilePosition,
            /// Where the walk leads, if known.
            destination: Option<TilePosition>,
        },
        2 => Stopped {
            /// Who started the walk.
            source: ActionSource as Since<8>,
            /// The character's tile.
            current: TilePosition,
            /// Where the walk leads, if known.
            destination: Option<TilePosition>,
            /// Whether the character arrived. It is present exactly when `destination` is.
            reached_destination: Option<bool> as TriState,
            /// Why the walk ended.
            reason: MovementStopReason,
        },
        /// A step was blocked. It changes no state.
        3 => Obstructed {
            /// Who started the walk.
            source: ActionSource as Since<8>,
            /// The map's id.
            map_id: u32,
            /// The character's tile.
            current: TilePosition,
            /// The tile that could not be entered.
            attempted: TilePosition,
            /// The direction of the blocked step.
            direction: Direction,
            /// Where the walk leads, if known.
            destination: Option<TilePosition>,
            /// How the character was walking.
            mode: WalkMode,
        },
    } where rules::arrival_needs_destination;

    /// The use of a skill or spell.
    enum AbilityUpdate {
        1 => SkillUsed {
            /// The skillbook slot, counted from 1.
            slot: u8 as In<1, 90>,
        },
        /// Sets the character's `is_casting`.
        2 => SpellBegin {
            /// How many lines the chant has.
            total_lines: u8 as NonZero,
            /// The spellbook slot, counted from 1.
            slot: u8 as In<1, 90>,
        },
        3 => SpellChant {
            /// Which line this is, from 1 to `total_lines`.
            line: u8 as NonZero,
            /// How many lines the chant has.
            total_lines: u8 as NonZero,
            /// The spellbook slot, counted from 1.
            slot: u8 as In<1, 90>,
        },
        /// Clears `is_casting`.
        4 => SpellCast {
            /// What the spell was cast with.
            arguments: SpellCastArguments,
            /// The spellbook slot, counted from 1.
            slot: u8 as In<1, 90>,
        },
        /// Clears `is_casting`.
        5 => SpellCancelled {
            /// Who ended the cast.
            source: SpellCancellationSource,
            /// The spellbook slot, counted from 1.
            slot: u8 as In<1, 90>,
        },
    } where rules::chant_line;

    /// What a spell was cast with.
    enum SpellCastArguments {
        0 => None,
        1 => Target {
            /// The id of the [`WorldObject`] that it was cast on, if any.
            id: Option<u32>,
            /// The tile's column, counted from the west.
            x: i32,
            /// The tile's row, counted from the north.
            y: i32,
        },
        2 => Input {
            /// The text that it was cast with.
            input: Text as Utf8<u16, 0, 100>,
        },
        3 => Values {
            /// The numbers that it was cast with. Their meaning is not specified.
            values: Vec<u16> as List<u8, 1, 4>,
        },
        4 => Unknown,
    };

    /// Something that the character did.
    enum ActionUpdate {
        1 => ItemUsed {
            /// The inventory slot, counted from 1.
            slot: u8,
        },
        2 => ItemDropped {
            /// The inventory slot, counted from 1.
            slot: u8,
            /// How many of the item.
            quantity: u32,
            /// The tile on the ground.
            position: TilePosition,
        },
        3 => ItemGiven {
            /// The inventory slot, counted from 1.
            slot: u8,
            /// How many of the item.
            quantity: u32,
            /// The id of the [`WorldObject`] that got it.
            object_id: u32,
        },
        4 => GoldDropped {
            /// How much gold.
            amount: u32,
            /// The tile on the ground.
            position: TilePosition,
        },
        5 => GoldGiven {
            /// How much gold.
            amount: u32,
            /// The id of the [`WorldObject`] that got it.
            object_id: u32,
        },
        6 => ItemPickedUp {
            /// The inventory slot that the item went to.
            destination_slot: u8,
            /// The tile on the ground.
            position: TilePosition,
        },
        7 => EquipmentUnequipped {
            /// The equipment slot that was emptied.
            slot: EquipmentSlot,
        },
        8 => Emoted {
            /// The emote's number. The game has 0 to 8 and 12 to 35, such as 0 for a smile and 13
            /// for a wave.
            code: u8,
        },
        9 => Turned {
            /// Who turned the character.
            source: ActionSource as Since<8>,
            /// The direction that it faces.
            direction: Direction,
        },
        /// The game began to refresh its screen.
        10 => Resync {
            /// The id of this refresh.
            resync_id: u32 as NonZero,
        },
        11 => ResyncCompleted {
            /// The id of this refresh.
            resync_id: u32 as NonZero,
        },
        /// The reference decodes this, but never sends it.
        12 => ResyncTimedOut {
            /// The id of this refresh.
            resync_id: u32 as NonZero,
        },
    };

    /// Something that was shown on an object.
    enum EntityUpdate {
        1 => Animated {
            /// The object that it was shown on.
            entity: WorldObject,
            /// The game's number for the animation.
            animation: u8,
            /// How long it lasts, in units of 10 ms.
            duration_10ms: u16,
        },
        2 => Effect {
            /// The object that it was shown on.
            entity: WorldObject,
            /// The game's number for the visual effect.
            effect: u16,
            /// The object that caused it, if known.
            source: Option<WorldObject>,
            /// The time between its frames in milliseconds, if known. What a negative one means is
            /// not specified.
            frame_interval_ms: Option<i16>,
        },
        3 => Damaged {
            /// The object that it was shown on.
            entity: WorldObject,
            /// The health that the object has left, in percent.
            health_percent: u8 as In<0, 100>,
        },
    };

    /// A change to the character's history.
    enum LegendUpdate {
        1 => MarkAdded {
            /// The legend mark.
            mark: LegendMark,
        },
        2 => MarkChanged {
            /// The mark before. The first mark that equals it in every field is replaced.
            previous: LegendMark,
            /// The mark after.
            current: LegendMark,
        },
        3 => MarkRemoved {
            /// The legend mark.
            mark: LegendMark,
        },
    };

    /// A sound or music.
    enum AudioUpdate {
        0 => SoundPlayed {
            /// The game's number for the sound.
            effect: u8,
        },
        1 => MusicStarted {
            /// The game's number for the music.
            track: u8,
        },
        2 => MusicStopped,
    };
}

enumerations! {
    /// Why a walk ended.
    enum MovementStopReason: u8 {
        1 => Completed, 2 => Obstructed, 3 => Replaced, 4 => Cancelled, 5 => PositionCorrected,
    };

    /// How the character was walking.
    enum WalkMode: u8 {
        0 => Direct, 1 => NativeRoute, 2 => ExactRoute, 3 => Pursuit,
    };

    /// Who ended a cast.
    enum SpellCancellationSource: u8 {
        1 => Client, 2 => Server, 3 => Replaced,
    };
}
