//! The status and results of commands.

use super::*;

unions! {
    /// The answer to a [`CommandOperation`].
    enum CommandResult {
        0 => Status {
            /// The command's status.
            status: CommandStatus,
        },
        /// All 64 of the endpoint's slots hold pending commands.
        1 => Busy,
        /// The id is unknown, or the command has been evicted.
        2 => NotFound,
        /// The game's main loop is not hooked.
        3 => Unavailable,
        4 => Who {
            /// The command's status.
            status: CommandStatus,
            /// Who is online.
            list: WhoList,
        },
        5 => Legend {
            /// The command's status.
            status: CommandStatus,
            /// The character's legend.
            marks: Vec<LegendMark> as List<u8, 0, 255>,
        },
        6 => Player {
            /// The command's status.
            status: CommandStatus,
            /// The player's object on the map.
            player: WorldObject as OnlyPlayer,
            /// What inspecting the player showed.
            profile: PlayerProfile,
        },
        /// A [`WalkTarget::Route`] failed with [`CommandFailure::InvalidState`].
        7 => ExactRouteInvalidState {
            /// The command's status.
            status: CommandStatus,
            /// Why the route was refused.
            refusal: RouteRefusal,
        },
    };
}

records! {
    /// A command's state and timing.
    struct CommandStatus {
        /// The id that the endpoint gave the command. Ids count up from 1, and skip 0.
        command_id: u32 as NonZero,
        /// The whole command, with its arguments.
        kind: CommandKind,
        /// Whether it has ended, and how. A started command that waits for the game's server is
        /// still accepted.
        state: CommandState,
        /// When it was queued. In milliseconds on the endpoint's wrapping clock.
        enqueued_tick_ms: u32,
        /// When it times out: `enqueued_tick_ms` plus its timeout, wrapping.
        deadline_tick_ms: u32,
        /// When it started. `None` while it is queued, and once it is cancelled or has timed out.
        started_tick_ms: Option<u32>,
        /// When it ended. `None` while it is accepted.
        completed_tick_ms: Option<u32>,
        /// How long it ran, in microseconds. Present only if it was executed or failed.
        execution_us: Option<u32>,
        /// The id of the game's thread that ran it. Present when `started_tick_ms` is.
        main_thread_id: Option<u32>,
        /// Why it failed. Present only if it did.
        failure: Option<CommandFailure>,
    };

    /// Who is online.
    struct WhoList {
        /// The server's count of players in the world.
        world_count: u16,
        /// Its count for the country. What a country covers is not specified.
        country_count: u16,
        /// The players that it lists.
        players: Vec<WhoPlayer> as List<u16, 0, 768>,
    };

    /// One player who is online.
    struct WhoPlayer {
        /// The player's name.
        name: Text as Utf8<u8, 0, 24>,
        /// The player's title.
        title: Text as Utf8<u8, 0, 48>,
        /// The character's class.
        class: CharacterClass,
        /// The status that the player shows to others.
        state: UserState,
        /// Its colour. The palette is not specified.
        color: u8,
        /// Whether the game marks the player as a master.
        is_master: bool,
        /// Whether the player is in the character's guild.
        is_guildmate: bool,
    };

    /// The game's state when it refused an exact route.
    struct RouteRefusal {
        /// Which check failed.
        reason: ExactRouteReason,
        /// The map id in the command.
        route_map_id: u32,
        /// The map id according to the game's packets, if known.
        packet_map_id: Option<u32>,
        /// The map id according to the game client itself, if known.
        native_map_id: Option<u32>,
        /// The character's tile according to the game's packets, if known.
        packet_position: Option<TilePosition>,
        /// Its tile according to the game client itself, if known.
        native_position: Option<TilePosition>,
        /// A position that the game has staged, if any. When it has one is not specified.
        staged_position: Option<TilePosition>,
        /// Whether a change of map was in progress, if known.
        transition_active: Option<bool>,
        /// How the character was walking, if known.
        route_mode: Option<RouteMode>,
        /// Where it was walking to, if known.
        current_destination: Option<TilePosition>,
    };
}

enumerations! {
    /// Whether a command has ended, and how.
    enum CommandState: u8 {
        0 => Accepted, 1 => Executed, 2 => Failed, 3 => Cancelled, 4 => TimedOut,
    };

    /// Why a command failed.
    enum CommandFailure: u8 {
        0 => Internal, 1 => InvalidState, 2 => InvalidDestination, 3 => Rejected, 4 => NoPath,
        5 => InvalidSkill, 6 => InvalidSpell, 7 => InvalidArguments, 8 => InvalidTarget,
        9 => InsufficientMana, 10 => Resist, 11 => NotAllowed,
    };

    /// Why an exact route was refused.
    enum ExactRouteReason: u8 {
        0 => MapTransitionPending, 1 => NativeMapUnavailable, 2 => NativeMapMismatch,
        3 => NativeTransitionUnavailable, 4 => ConfirmedMapMismatch, 5 => ConfirmedPositionMismatch,
        6 => MapDimensionsUnavailable,
    };

    /// How the character was walking when a route was refused. The numbers are not those of
    /// [`WalkMode`].
    enum RouteMode: u8 {
        0 => NativeRoute, 1 => ExactRoute, 2 => Direct, 3 => Pursuit,
    };
}
