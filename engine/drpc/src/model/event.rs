//! What happens between snapshots.

use super::*;

records! {
    /// One change. Both counters go up by one each time, and skip zero.
    struct StateEvent {
        sequence: u32,
        revision: u32,
        tick_ms: u32,
        update: StateUpdate,
    };

    /// Levels, maximums and attributes.
    struct CoreStatus {
        level: u8,
        ability_level: u8,
        max_health: u32,
        max_mana: u32,
        weight: u32,
        max_weight: u32,
        stats: CharacterStats,
    };

    /// Health and mana now.
    struct CurrentVitals {
        health: u32,
        mana: u32,
    };

    /// Experience, and how far the next levels are.
    struct ProgressionStatus {
        experience: u32,
        ability_points: u32,
        experience_to_next_level: u32,
        ability_to_next_level: u32,
    };

    /// The map that has just been entered.
    struct MapChange {
        id: u32,
        name: Option<Text> as Opt<Utf8<u16, 0, 255>>,
        width: i32,
        height: i32,
    };
}

unions! {
    /// What changed. Values are absolute, never differences.
    enum StateUpdate {
        1 => Status(status: StatusUpdate),
        2 => Location { x: i32, y: i32, map: Option<MapChange> },
        3 => Effect { update: EffectUpdate },
        4 => Object { change: ObjectChange, object: WorldObject },
        5 => Message {
            kind: MessageKind,
            sender: Option<Text> as Opt<Utf8<u16, 0, 15>>,
            recipient: Option<Text> as Opt<Utf8<u16, 0, 15>>,
            text: Text as Utf8<u16, 0, 4096>,
        },
        6 => Inventory(update: Box<SlotUpdate<InventoryItem>>),
        7 => Spellbook(update: Box<SlotUpdate<Spell>>),
        8 => Skillbook(update: Box<SlotUpdate<Skill>>),
        9 => Movement { update: MovementUpdate },
        10 => Ability { update: AbilityUpdate },
        11 => Action { update: ActionUpdate },
        12 => Entity { update: Box<EntityUpdate> },
        13 => Dialog { update: Box<DialogUpdate> },
        14 => Group { update: Box<GroupUpdate> },
        15 => Exchange { update: Box<ExchangeUpdate> },
        16 => Legend { update: Box<LegendUpdate> },
        17 => Lifecycle { previous: ClientLifecycle, current: ClientLifecycle },
        18 => Audio { update: AudioUpdate },
        19 => Command {
            command: Text as Utf8<u16, 0, 255>,
            args: Vec<Text> as List<u8, 0, 255, Utf8<u16, 0, 255>>,
        },
        20 => Player {
            player: WorldObject as OnlyPlayer,
            profile: Box<PlayerProfile>,
            changes: u8 as In<0, 7>,
            trigger: InspectionTrigger,
        },
        21 => CharacterProfile {
            previous: Option<Box<PlayerIdentity>>,
            current: Box<PlayerIdentity>,
        },
        22 => PlannedRoute { route: PlannedRoute },
        24 => FieldMap { change: FieldMapChange, state: FieldMapState },
        25 => MessageDialogs { state: MessageDialogsState },
        26 => MapDownload { change: MapDownloadChange, map_id: u32, width: u8, height: u8 },
        27 => Look {
            command_id: u32 as NonZero,
            target: LookResultKind,
            x: u16,
            y: u16,
            text: Text as Utf8<u16, 0, 4096>,
        },
        28 => Bulletin { update: Box<BulletinUpdate> } since 9,
    };

    /// A change to the character's effects.
    enum EffectUpdate {
        1 => Added { effect: Effect },
        2 => Removed { icon: u16 },
        3 => Changed { effect: Effect },
    };

    /// The start or end of a walk.
    enum MovementUpdate {
        1 => Started {
            source: ActionSource as Since<8>,
            current: TilePosition,
            destination: Option<TilePosition>,
        },
        2 => Stopped {
            source: ActionSource as Since<8>,
            current: TilePosition,
            destination: Option<TilePosition>,
            reached_destination: Option<bool> as TriState,
            reason: MovementStopReason,
        },
        3 => Obstructed {
            source: ActionSource as Since<8>,
            map_id: u32,
            current: TilePosition,
            attempted: TilePosition,
            direction: Direction,
            destination: Option<TilePosition>,
            mode: WalkMode,
        },
    } where rules::arrival_needs_destination;

    /// The use of a skill or spell.
    enum AbilityUpdate {
        1 => SkillUsed { slot: u8 as In<1, 90> },
        2 => SpellBegin { total_lines: u8 as NonZero, slot: u8 as In<1, 90> },
        3 => SpellChant { line: u8 as NonZero, total_lines: u8 as NonZero, slot: u8 as In<1, 90> },
        4 => SpellCast { arguments: SpellCastArguments, slot: u8 as In<1, 90> },
        5 => SpellCancelled { source: SpellCancellationSource, slot: u8 as In<1, 90> },
    } where rules::chant_line;

    /// What a spell was cast with.
    enum SpellCastArguments {
        0 => None,
        1 => Target { id: Option<u32>, x: i32, y: i32 },
        2 => Input { input: Text as Utf8<u16, 0, 100> },
        3 => Values { values: Vec<u16> as List<u8, 1, 4> },
        4 => Unknown,
    };

    /// Something that the character did.
    enum ActionUpdate {
        1 => ItemUsed { slot: u8 },
        2 => ItemDropped { slot: u8, quantity: u32, position: TilePosition },
        3 => ItemGiven { slot: u8, quantity: u32, object_id: u32 },
        4 => GoldDropped { amount: u32, position: TilePosition },
        5 => GoldGiven { amount: u32, object_id: u32 },
        6 => ItemPickedUp { destination_slot: u8, position: TilePosition },
        7 => EquipmentUnequipped { slot: EquipmentSlot },
        8 => Emoted { code: u8 },
        9 => Turned { source: ActionSource as Since<8>, direction: Direction },
        10 => Resync { resync_id: u32 as NonZero },
        11 => ResyncCompleted { resync_id: u32 as NonZero },
        12 => ResyncTimedOut { resync_id: u32 as NonZero },
    };

    /// Something that was shown on an object.
    enum EntityUpdate {
        1 => Animated { entity: WorldObject, animation: u8, duration_10ms: u16 },
        2 => Effect {
            entity: WorldObject,
            effect: u16,
            source: Option<WorldObject>,
            frame_interval_ms: Option<i16>,
        },
        3 => Damaged { entity: WorldObject, health_percent: u8 as In<0, 100> },
    };

    /// A change to the character's history.
    enum LegendUpdate {
        1 => MarkAdded { mark: LegendMark },
        2 => MarkChanged { previous: LegendMark, current: LegendMark },
        3 => MarkRemoved { mark: LegendMark },
    };

    /// A sound or music.
    enum AudioUpdate {
        0 => SoundPlayed { effect: u8 },
        1 => MusicStarted { track: u8 },
        2 => MusicStopped,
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
