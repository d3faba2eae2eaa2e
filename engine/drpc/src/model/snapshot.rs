//! All of the game's state at one moment.

use super::*;

records! {
    /// All of the game's state. It includes the events up to `event_sequence`.
    #[derive(Default)]
    struct ClientSnapshot {
        revision: u32,
        event_sequence: u32,
        captured_tick_ms: u32,
        updated_tick_ms: u32,
        capture_duration_us: u32,
        world_generation: u32,
        lifecycle: ClientLifecycle,
        character: Option<CharacterSnapshot>,
        objects: Option<Vec<WorldObject>> as Opt<Objects>,
        dialog: Option<DialogState> as Tail,
        group: Option<GroupState> as Tail,
        exchange: Option<ExchangeState> as Tail,
        legend: Option<Vec<LegendMark>> as Tail<Opt<List<u8, 0, 255>>>,
        identity: Option<PlayerIdentity> as Tail,
        profiles: Vec<ProfileEntry> as Tail<Unique<List<u16, 0, 65535>>>,
        planned_route: Option<PlannedRoute> as Tail,
        active_field_map: Option<FieldMapState> as Tail,
        message_dialogs: MessageDialogsState as Tail,
        active_bulletin: Option<BulletinState> as Since<9, Tail>,
    } where rules::profiles_name_players, then rules::tidy_snapshot;

    /// The profile of the player with this id.
    struct ProfileEntry {
        id: u32,
        profile: PlayerProfile,
    };

    /// The tiles that the character is about to walk.
    struct PlannedRoute {
        generation: u32,
        source: ActionSource as Since<8>,
        tiles: Vec<RouteTile> as List<u32, 0, 160001>,
    };

    /// One of them.
    #[derive(Copy)]
    struct RouteTile {
        x: u16,
        y: u16,
    };
}

unions! {
    /// Who set something in motion. Version 1.7 does not say.
    #[derive(Default)]
    #[derive(Copy)]
    enum ActionSource {
        #[default]
        0 => Unknown,
        1 => Client,
        2 => Command { command_id: u32 as NonZero },
    };
}

enumerations! {
    /// Which screen the game is on.
    #[derive(Default)]
    enum ClientLifecycle: u8 {
        #[default] 0 => Unknown, 1 => Title, 2 => Transition, 3 => InGame, 4 => Disconnected,
    };
}
