//! The rare paths that daRPC seeds must reach.

/// Something rare that a run went through. Each is noted where its effect shows, so a fault that
/// was planned and changed nothing does not count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum RarePath {
    /// A read gave only part of a header or payload.
    SplitRead,
    /// The pipe broke inside a frame.
    TornFrame,
    /// A stall outlasted the controller's timeout.
    TimedOut,
    /// The controller came back to the same endpoint.
    Reconnected,
    /// The controller connected to a restarted game.
    NewInstance,
    /// The endpoint's queue dropped an event.
    Overflow,
    /// No snapshot could be taken.
    Unavailable,
    /// A poll left events behind, to keep a batch whole.
    BatchHeldBack,
    /// A batch of more than two updates arrived.
    LongBatch,
    /// A walk was obstructed.
    Obstructed,
    /// An event's sequence wrapped.
    SequenceWrap,
    /// An event's tick wrapped.
    TickWrap,
    /// A command's id wrapped.
    CommandIdWrap,
    /// A command lost its connection.
    CommandCutOff,
    /// A command missed its deadline.
    CommandTimedOut,
    /// Too many commands were waiting to be sent.
    Backlog,
    /// A version before 1.10 was agreed.
    OlderVersion,
    /// A line of chat came with its sender's id or type.
    AttributedMessage,
    /// A look was refused, as another was under way or had been given up.
    LookRefused,
    /// The game ran a command that came through a proxy.
    GuestCommand,
    /// A proxy had a guest take a new snapshot.
    GuestResynced,
}

impl RarePath {
    /// Every one.
    pub const ALL: [Self; 21] = [
        Self::SplitRead,
        Self::TornFrame,
        Self::TimedOut,
        Self::Reconnected,
        Self::NewInstance,
        Self::Overflow,
        Self::Unavailable,
        Self::BatchHeldBack,
        Self::LongBatch,
        Self::Obstructed,
        Self::SequenceWrap,
        Self::TickWrap,
        Self::CommandIdWrap,
        Self::CommandCutOff,
        Self::CommandTimedOut,
        Self::Backlog,
        Self::OlderVersion,
        Self::AttributedMessage,
        Self::LookRefused,
        Self::GuestCommand,
        Self::GuestResynced,
    ];
}
