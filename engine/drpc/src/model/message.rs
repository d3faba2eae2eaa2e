//! The sixteen messages, and the small records that only they carry.

use super::*;

unions! {
    /// One request, one response, or one half of the handshake.
    enum Message {
        /// The endpoint's first message.
        1 => Hello(hello: Hello),
        /// The controller's first message.
        2 => HelloAck {
            /// The version that both ends use from here on. The endpoint must have offered it.
            selected_version: Version,
            /// The id from the endpoint's [`Hello`].
            #[serde(with = "hex")]
            dll_instance_id: [u8; 16],
        },
        3 => Ping {
            /// Chosen by the controller, and repeated in the response.
            request_id: u32,
        },
        4 => Pong {
            /// Chosen by the controller, and repeated in the response.
            request_id: u32,
        },
        5 => EchoRequest {
            /// Chosen by the controller, and repeated in the response.
            request_id: u32,
            /// The text to send back.
            text: Text as Utf8<u16, 0, 4096>,
        },
        6 => EchoResponse {
            /// Chosen by the controller, and repeated in the response.
            request_id: u32,
            /// The request's text.
            text: Text as Utf8<u16, 0, 4096>,
        },
        7 => TickHealthRequest {
            /// Chosen by the controller, and repeated in the response.
            request_id: u32,
        },
        8 => TickHealthResponse {
            /// Chosen by the controller, and repeated in the response.
            request_id: u32,
            /// The state of the game's main loop.
            health: TickHealth,
        },
        /// Uses up a revision, and discards the queued events that the snapshot covers.
        9 => SnapshotRequest {
            /// Chosen by the controller, and repeated in the response.
            request_id: u32,
        },
        10 => SnapshotResponse {
            /// Chosen by the controller, and repeated in the response.
            request_id: u32,
            /// The answer.
            result: SnapshotResult,
        },
        /// Consumes events, so asking again does not repeat them.
        11 => EventPollRequest {
            /// Chosen by the controller, and repeated in the response.
            request_id: u32,
            /// The sequence of the last event that the controller has, or its snapshot's
            /// `event_sequence`.
            after_sequence: u32,
            /// The most events to return. An endpoint disconnects unless it is from 1 to 192.
            max_events: u16,
            /// How long to wait for a first event, in milliseconds. An endpoint disconnects if it
            /// is over 1,000.
            wait_ms: u16,
        },
        12 => EventPollResponse {
            /// Chosen by the controller, and repeated in the response.
            request_id: u32,
            /// The answer.
            result: EventPollResult,
        },
        13 => CommandRequest {
            /// Chosen by the controller, and repeated in the response.
            request_id: u32,
            /// Whether to submit, query or cancel a command.
            operation: CommandOperation,
        },
        14 => CommandResponse {
            /// Chosen by the controller, and repeated in the response.
            request_id: u32,
            /// The answer.
            result: Box<CommandResult>,
        },
        15 => DiagnosticsRequest {
            /// Chosen by the controller, and repeated in the response.
            request_id: u32,
            /// What to do with hook timing.
            operation: DiagnosticsOperation,
        },
        16 => DiagnosticsResponse {
            /// Chosen by the controller, and repeated in the response.
            request_id: u32,
            /// The timing of the hooks.
            diagnostics: Box<Diagnostics>,
        },
    };

    /// The answer to a request for a snapshot.
    enum SnapshotResult {
        0 => Unavailable {
            /// Why no snapshot was taken.
            reason: SnapshotUnavailableReason,
        },
        1 => Ready {
            /// The game's state.
            snapshot: Box<ClientSnapshot>,
        },
    };

    /// The answer to a poll.
    enum EventPollResult {
        0 => Events {
            /// The next events, in order. It is empty if none came in time.
            events: Vec<StateEvent> as List<u16, 0, 192>,
        },
        /// An event is lost, so the controller must take a new snapshot.
        1 => ResyncRequired {
            /// The sequence of an event that the endpoint cannot deliver.
            missing_sequence: u32,
            /// The newest sequence that it has issued.
            latest_sequence: u32,
        },
    };
}

records! {
    /// How an endpoint introduces itself.
    struct Hello {
        /// The oldest version on offer. It is not 0.0, nor above `protocol_max`.
        protocol_min: Version,
        /// The newest version on offer.
        protocol_max: Version,
        /// Identifies this instance of the endpoint. It stays the same across connections.
        #[serde(with = "hex")]
        dll_instance_id: [u8; 16],
        /// The game's process id, which is also in the pipe's name.
        process_id: u32,
        /// When the game's process started. The unit is not specified:
        /// [`Endpoint`](crate::Endpoint) sends a Windows `FILETIME`, in 100 ns since 1601.
        process_creation_time: u64,
        /// The game's instruction set. The reference's daemon accepts only x86.
        architecture: Architecture,
        /// The major version of the DLL, not of the protocol.
        major: u16,
        /// The DLL's minor version.
        minor: u16,
        /// The DLL's patch version.
        patch: u16,
        /// Identifies the build of the game. The reference's daemon accepts only one.
        #[serde(with = "hex")]
        executable_fingerprint: [u8; 32],
        /// The game's version, as 741 for 7.41.
        client_version: u32,
    } where rules::version_range;

    /// Whether the game's main loop is hooked, and how often it has run.
    struct TickHealth {
        /// Whether the game's main loop is hooked. Snapshots and commands need that.
        installed: bool,
        /// How many bytes of the game's code the hook moved.
        relocated_bytes: u8,
        /// How many times the main loop has run.
        tick_count: u32,
    };

    /// How long the endpoint's hooks take.
    struct Diagnostics {
        /// Whether hooks are being timed.
        mode: DiagnosticsMode,
        /// One record for each stage. The codec allows any order, and repeats.
        hook_timings: [HookTiming; 7] as Array,
    };

    /// The cost of one hook.
    struct HookTiming {
        /// Which hook this is about.
        stage: HookStage,
        /// What one call may take, in microseconds: 10,000 for the tick, and 5,000 for the others.
        budget_us: u32,
        /// How many calls were timed.
        call_count: u64,
        /// The time of all those calls, in microseconds.
        total_duration_us: u64,
        /// The longest call, in microseconds.
        maximum_duration_us: u32,
        /// How many calls took longer than `budget_us`.
        over_budget_count: u64,
        /// The latest call, in microseconds.
        last_duration_us: u32,
    };
}

enumerations! {
    /// The game's instruction set.
    enum Architecture: u8 {
        1 => X86, 2 => X86_64,
    };

    /// One of the endpoint's hooks in the game.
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
