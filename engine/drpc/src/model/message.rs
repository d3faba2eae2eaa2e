//! The sixteen messages, and the small records that only they carry.

use super::*;

unions! {
    /// One request, one response, or one half of the greeting.
    enum Message {
        1 => Hello(hello: Hello),
        2 => HelloAck {
            selected_version: Version,
            #[serde(with = "hex")] dll_instance_id: [u8; 16],
        },
        3 => Ping { request_id: u32 },
        4 => Pong { request_id: u32 },
        5 => EchoRequest { request_id: u32, text: Text as Utf8<u16, 0, 4096> },
        6 => EchoResponse { request_id: u32, text: Text as Utf8<u16, 0, 4096> },
        7 => TickHealthRequest { request_id: u32 },
        8 => TickHealthResponse { request_id: u32, health: TickHealth },
        9 => SnapshotRequest { request_id: u32 },
        10 => SnapshotResponse { request_id: u32, result: SnapshotResult },
        11 => EventPollRequest {
            request_id: u32,
            after_sequence: u32,
            max_events: u16,
            wait_ms: u16,
        },
        12 => EventPollResponse { request_id: u32, result: EventPollResult },
        13 => CommandRequest { request_id: u32, operation: CommandOperation },
        14 => CommandResponse { request_id: u32, result: Box<CommandResult> },
        15 => DiagnosticsRequest { request_id: u32, operation: DiagnosticsOperation },
        16 => DiagnosticsResponse { request_id: u32, diagnostics: Box<Diagnostics> },
    };

    /// The answer to a request for a snapshot.
    enum SnapshotResult {
        0 => Unavailable { reason: SnapshotUnavailableReason },
        1 => Ready { snapshot: Box<ClientSnapshot> },
    };

    /// The answer to a poll.
    enum EventPollResult {
        0 => Events { events: Vec<StateEvent> as List<u16, 0, 192> },
        1 => ResyncRequired { missing_sequence: u32, latest_sequence: u32 },
    };
}

records! {
    /// How an endpoint introduces itself. `major`, `minor` and `patch` are the DLL's own version.
    struct Hello {
        protocol_min: Version,
        protocol_max: Version,
        #[serde(with = "hex")] dll_instance_id: [u8; 16],
        process_id: u32,
        process_creation_time: u64,
        architecture: Architecture,
        major: u16,
        minor: u16,
        patch: u16,
        #[serde(with = "hex")] executable_fingerprint: [u8; 32],
        client_version: u32,
    } where rules::version_range;

    /// Whether the game's main loop is hooked, and how often it has run.
    struct TickHealth {
        installed: bool,
        relocated_bytes: u8,
        tick_count: u32,
    };

    /// How long the endpoint's hooks take.
    struct Diagnostics {
        mode: DiagnosticsMode,
        hook_timings: [HookTiming; 7] as Array,
    };

    /// The cost of one hook.
    struct HookTiming {
        stage: HookStage,
        budget_us: u32,
        call_count: u64,
        total_duration_us: u64,
        maximum_duration_us: u32,
        over_budget_count: u64,
        last_duration_us: u32,
    };
}

enumerations! {
    /// The game's instruction set.
    enum Architecture: u8 {
        1 => X86, 2 => X86_64,
    };

    /// Which hook.
    enum HookStage: u8 {
        0 => Tick, 1 => Movement, 2 => Commands, 3 => Player, 4 => State, 5 => Snapshot, 6 => Event,
    };

    /// What to do with hook timing.
    enum DiagnosticsOperation: u8 {
        0 => Query, 1 => EnableHookTiming, 2 => Disable, 3 => Reset,
    };

    /// Whether hooks are being timed.
    enum DiagnosticsMode: u8 {
        0 => Disabled, 1 => HookTiming,
    };

    /// Why no snapshot was taken.
    enum SnapshotUnavailableReason: u8 {
        1 => HookUnavailable, 2 => CaptureTimedOut, 3 => CaptureFailed,
    };
}
