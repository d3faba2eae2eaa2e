//! What becomes of a command.

use super::*;

unions! {
    /// The answer to a [`CommandOperation`].
    enum CommandResult {
        0 => Status { status: CommandStatus },
        1 => Busy,
        2 => NotFound,
        3 => Unavailable,
        4 => Who { status: CommandStatus, list: WhoList },
        5 => Legend { status: CommandStatus, marks: Vec<LegendMark> as List<u8, 0, 255> },
        6 => Player {
            status: CommandStatus,
            player: WorldObject as OnlyPlayer,
            profile: PlayerProfile,
        },
        7 => ExactRouteInvalidState { status: CommandStatus, refusal: RouteRefusal },
    };
}

records! {
    /// Where a command stands.
    struct CommandStatus {
        command_id: u32 as NonZero,
        kind: CommandKind,
        state: CommandState,
        enqueued_tick_ms: u32,
        deadline_tick_ms: u32,
        started_tick_ms: Option<u32>,
        completed_tick_ms: Option<u32>,
        execution_us: Option<u32>,
        main_thread_id: Option<u32>,
        failure: Option<CommandFailure>,
    };

    /// Who is online.
    struct WhoList {
        world_count: u16,
        country_count: u16,
        players: Vec<WhoPlayer> as List<u16, 0, 768>,
    };

    /// One of them.
    struct WhoPlayer {
        name: Text as Utf8<u8, 0, 24>,
        title: Text as Utf8<u8, 0, 48>,
        class: CharacterClass,
        state: UserState,
        color: u8,
        is_master: bool,
        is_guildmate: bool,
    };

    /// What the game believed when it refused an exact route.
    struct RouteRefusal {
        reason: ExactRouteReason,
        route_map_id: u32,
        packet_map_id: Option<u32>,
        native_map_id: Option<u32>,
        packet_position: Option<TilePosition>,
        native_position: Option<TilePosition>,
        staged_position: Option<TilePosition>,
        transition_active: Option<bool>,
        route_mode: Option<RouteMode>,
        current_destination: Option<TilePosition>,
    };
}

enumerations! {
    /// Whether it has ended, and how.
    enum CommandState: u8 {
        0 => Accepted, 1 => Executed, 2 => Failed, 3 => Cancelled, 4 => TimedOut,
    };

    /// Why it failed.
    enum CommandFailure: u8 {
        0 => Internal, 1 => InvalidState, 2 => InvalidDestination, 3 => Rejected, 4 => NoPath,
        5 => InvalidSkill, 6 => InvalidSpell, 7 => InvalidArguments, 8 => InvalidTarget,
        9 => InsufficientMana, 10 => Resist, 11 => NotAllowed,
    };

    /// Why it did.
    enum ExactRouteReason: u8 {
        0 => MapTransitionPending, 1 => NativeMapUnavailable, 2 => NativeMapMismatch,
        3 => NativeTransitionUnavailable, 4 => ConfirmedMapMismatch, 5 => ConfirmedPositionMismatch,
        6 => MapDimensionsUnavailable,
    };

    /// How the character was walking then. The numbers are not those of [`WalkMode`].
    enum RouteMode: u8 {
        0 => NativeRoute, 1 => ExactRoute, 2 => Direct, 3 => Pursuit,
    };
}
