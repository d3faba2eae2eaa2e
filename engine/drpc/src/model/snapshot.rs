//! All of the game's state at one moment.

use super::*;

records! {
    /// All of the game's state. It includes the events up to `event_sequence`.
    #[derive(Default)]
    struct ClientSnapshot {
        /// Counts events and snapshots. Each snapshot takes the next number, so only the latest can
        /// be reduced further.
        revision: u32,
        /// The sequence of the last event that this state includes. It is 0 before the first.
        event_sequence: u32,
        /// When the snapshot was taken. Events do not change it. In milliseconds on the endpoint's
        /// wrapping clock.
        captured_tick_ms: u32,
        /// The `tick_ms` of the last event that was applied.
        updated_tick_ms: u32,
        /// How long taking the snapshot took, in microseconds.
        capture_duration_us: u32,
        /// A counter that changes only with a new snapshot. What advances it is not specified.
        world_generation: u32,
        /// Which screen the game is on.
        lifecycle: ClientLifecycle,
        /// The player's own character, if there is one.
        character: Option<CharacterSnapshot>,
        /// What is on the map, if known. At most 1,024, or 512 in version 1.7.
        objects: Option<Vec<WorldObject>> as Opt<Objects>,
        /// The open conversation, if any.
        dialog: Option<DialogState> as Tail,
        /// The character's group and invitations, if known.
        group: Option<GroupState> as Tail,
        /// The open trade, if any.
        exchange: Option<ExchangeState> as Tail,
        /// The character's legend, if known.
        legend: Option<Vec<LegendMark>> as Tail<Opt<List<u8, 0, 255>>>,
        /// The character's nation, title and guild, if known. It is dropped if there is no
        /// `character`.
        identity: Option<PlayerIdentity> as Tail,
        /// The profiles of inspected players. Each belongs to a player in `objects`, and they are
        /// kept in that order.
        profiles: Vec<ProfileEntry> as Tail<Unique<List<u16, 0, 65535>>>,
        /// The route that the character is to walk, if any.
        planned_route: Option<PlannedRoute> as Tail,
        /// The open world map, if any.
        active_field_map: Option<FieldMapState> as Tail,
        /// The open message windows.
        message_dialogs: MessageDialogsState as Tail,
        /// The open board or mailbox, if any.
        active_bulletin: Option<BulletinState> as Since<9, Tail>,
    } where rules::profiles_name_players, then rules::normalize_snapshot;

    /// The profile of the player with this id.
    struct ProfileEntry {
        /// The id of a player in the snapshot's `objects`.
        id: u32,
        /// What inspecting the player showed.
        profile: PlayerProfile,
    };

    /// The tiles that the character is about to walk.
    struct PlannedRoute {
        /// The game's counter for routes. What advances it is not specified.
        generation: u32,
        /// Who asked for the route.
        source: ActionSource as Since<8>,
        /// The tiles, in order. They are not checked against the map's size, and a change of map
        /// empties them.
        tiles: Vec<RouteTile> as List<u32, 0, 160001>,
    };

    /// One tile of a route.
    #[derive(Copy)]
    struct RouteTile {
        /// The tile's column, counted from the west.
        x: u16,
        /// The tile's row, counted from the north.
        y: u16,
    };
}

unions! {
    /// Who started a walk or a turn. Version 1.7 does not say.
    #[derive(Default)]
    #[derive(Copy)]
    enum ActionSource {
        #[default]
        0 => Unknown,
        1 => Client,
        2 => Command {
            /// The id that the endpoint gave the command.
            command_id: u32 as NonZero,
        },
    };
}

enumerations! {
    /// Which screen the game is on.
    #[derive(Default)]
    enum ClientLifecycle: u8 {
        #[default] 0 => Unknown, 1 => Title, 2 => Transition, 3 => InGame, 4 => Disconnected,
    };
}
