//! The events that a poll returns, each of which is one change to the game.

use super::*;

records! {
    /// One change. Both counters go up by one each time, and skip zero.
    struct StateEvent {
        /// Counts events. The event applies only to a snapshot whose `event_sequence` is the one
        /// before.
        sequence: u32,
        /// Counts events and snapshots. The event applies only to a snapshot whose `revision` is
        /// the one before.
        revision: u32,
        /// When it happened. In milliseconds on the endpoint's wrapping clock.
        tick_ms: u32,
        /// What changed.
        update: StateUpdate,
    };

    /// Levels, maximums and attributes.
    struct CoreStatus {
        /// The character's level.
        level: u8,
        /// The character's ability level.
        ability_level: u8,
        /// The most health points that it can have.
        max_health: u32,
        /// The most mana points that it can have.
        max_mana: u32,
        /// The weight that the character carries. The unit is not specified.
        weight: u32,
        /// The most that it can carry, in the unit of `weight`.
        max_weight: u32,
        /// The character's attributes.
        stats: CharacterStats,
    };

    /// The character's health and mana.
    struct CurrentVitals {
        /// The health points that the character has.
        health: u32,
        /// The mana points that the character has.
        mana: u32,
    };

    /// Experience, and how far the next levels are.
    struct ProgressionStatus {
        /// The character's experience points.
        experience: u32,
        /// The character's ability points.
        ability_points: u32,
        /// The experience points to the next level.
        experience_to_next_level: u32,
        /// The ability points to the next ability level.
        ability_to_next_level: u32,
    };

    /// The map that has just been entered.
    struct MapChange {
        /// The map's id.
        id: u32,
        /// The map's name, if known.
        name: Option<Text> as Opt<Utf8<u16, 0, 255>>,
        /// The map's width in tiles.
        width: i32,
        /// The map's height in tiles.
        height: i32,
    };
}

unions! {
    /// What changed. Values are absolute, never differences.
    enum StateUpdate {
        /// New values for some of the character's status.
        1 => Status(status: StatusUpdate),
        /// The character is on another tile.
        2 => Location {
            /// The tile's column, counted from the west.
            x: i32,
            /// The tile's row, counted from the north.
            y: i32,
            /// The new map, if the character has changed maps. That ends any walk, and empties the
            /// planned route.
            map: Option<MapChange>,
        },
        3 => Effect {
            /// What changed.
            update: EffectUpdate,
        },
        /// An object on the map came, went, moved or turned.
        4 => Object {
            /// What happened to the object.
            change: ObjectChange,
            /// The whole object. A player with no name keeps the name that was known.
            object: WorldObject,
        },
        6 => Inventory(update: Box<SlotUpdate<InventoryItem>>),
        7 => Spellbook(update: Box<SlotUpdate<Spell>>),
        8 => Skillbook(update: Box<SlotUpdate<Skill>>),
        9 => Movement {
            /// What changed.
            update: MovementUpdate,
        },
        10 => Ability {
            /// What changed.
            update: AbilityUpdate,
        },
        /// Something that the character did. It changes no state.
        11 => Action {
            /// What changed.
            update: ActionUpdate,
        },
        /// An animation or a hit. It changes no state.
        12 => Entity {
            /// What changed.
            update: Box<EntityUpdate>,
        },
        13 => Dialog {
            /// What changed.
            update: Box<DialogUpdate>,
        },
        14 => Group {
            /// What changed.
            update: Box<GroupUpdate>,
        },
        15 => Exchange {
            /// What changed.
            update: Box<ExchangeUpdate>,
        },
        16 => Legend {
            /// What changed.
            update: Box<LegendUpdate>,
        },
        17 => Lifecycle {
            /// The screen that was left, which must be the snapshot's `lifecycle`.
            previous: ClientLifecycle,
            /// The screen that the game is on.
            current: ClientLifecycle,
        },
        /// A sound or music. It changes no state.
        18 => Audio {
            /// What changed.
            update: AudioUpdate,
        },
        /// A text command, with its arguments. It changes no state.
        19 => Command {
            /// The command's name. The set of names is not specified.
            command: Text as Utf8<u16, 0, 255>,
            /// Its arguments.
            args: Vec<Text> as List<u8, 0, 255, Utf8<u16, 0, 255>>,
        },
        /// A player was inspected.
        20 => Player {
            /// The player's object on the map.
            player: WorldObject as OnlyPlayer,
            /// What inspecting the player showed.
            profile: Box<PlayerProfile>,
            /// What differs from the last inspection. Bit 0 is the identity, `user_state` or
            /// `is_group_open`, bit 1 the equipment and bit 2 the legend. A first inspection sets
            /// all three.
            changes: u8 as In<0, 7>,
            /// Why the player was inspected.
            trigger: InspectionTrigger,
        },
        /// The character's own nation, title or guild changed.
        21 => CharacterProfile {
            /// The identity before, if known. It is not checked against the snapshot.
            previous: Option<Box<PlayerIdentity>>,
            /// The new identity.
            current: Box<PlayerIdentity>,
        },
        22 => PlannedRoute {
            /// The new route, which may have no tiles.
            route: PlannedRoute,
        },
        24 => FieldMap {
            /// What happened to the world map.
            change: FieldMapChange,
            /// The window's whole state after the change.
            state: FieldMapState,
        },
        25 => MessageDialogs {
            /// The window's whole state after the change.
            state: MessageDialogsState,
        },
        26 => MapDownload {
            /// How far the download is.
            change: MapDownloadChange,
            /// The map's id.
            map_id: u32,
            /// The map's width in tiles.
            width: u8,
            /// The map's height in tiles.
            height: u8,
        },
        /// The answer to [`CommandKind::Look`]. It changes no state.
        27 => Look {
            /// The id of the command that this answers.
            command_id: u32 as NonZero,
            /// Whether the command looked ahead or at a given tile.
            target: LookResultKind,
            /// The tile's column, counted from the west.
            x: u16,
            /// The tile's row, counted from the north.
            y: u16,
            /// What the game says is there. It may be empty.
            text: Text as Utf8<u16, 0, 4096>,
        },
        28 => Bulletin {
            /// What changed.
            update: Box<BulletinUpdate>,
        } since 9,
    } shared 5 as chat::ChatLine {
        /// A line of chat. It changes no state. Tag 5.
        Message {
            /// The channel.
            kind: MessageKind,
            /// Who sent it, if known. At most 15 bytes.
            sender: Option<Text>,
            /// Who it was sent to, if known. At most 15 bytes.
            recipient: Option<Text>,
            /// The line's text. At most 4,096 bytes.
            text: Text,
        },
        /// A line of chat whose sender's id or type is known. Tag 5, since version 1.10.
        ///
        /// A [`Client`](crate::Client) gives it as a [`StateUpdate::Message`] unless its options ask
        /// for [`attributed_messages`](crate::ClientOptions::attributed_messages). In JSON both have
        /// the type `message`.
        #[serde(untagged, with = "chat::as_message")]
        AttributedMessage(Box<AttributedMessage>),
    };
}

enumerations! {
    /// What happened to an object.
    enum ObjectChange: u8 {
        1 => Appeared, 2 => Disappeared, 3 => Moved, 4 => DirectionChanged,
    };

    /// Whether the total in a collection rose, fell or stayed.
    enum CollectionChange: u8 {
        1 => Added, 2 => Removed, 3 => Changed,
    };

    /// How far a map's download is.
    enum MapDownloadChange: u8 {
        1 => Requested, 2 => Downloaded,
    };

    /// Which kind of look this answers.
    enum LookResultKind: u8 {
        0 => Ahead, 1 => Tile,
    };

    /// The channel of a line of chat.
    enum MessageKind: u8 {
        1 => Say, 2 => Shout, 3 => Whisper, 4 => Guild, 5 => Group, 6 => System, 7 => World,
        8 => Chant,
    };

    /// Why a player was inspected.
    enum InspectionTrigger: u8 {
        0 => Appeared, 1 => Manual, 2 => User,
    };
}
