//! Counts the runs that reach each rare path. A checker proves nothing about a path never taken.

use std::fmt;

use padlink_link::{Path, Placement, UnlinkReason};

use crate::conditions::Impairment;
use crate::datagram::{Datagram, Header};
use crate::trace::{FaultEvent, ProblemKind, Trace, TraceEvent, UserAction};

macro_rules! paths {
    ($($name:literal: $pattern:pat $(if $guard:expr)?,)+) => {
        &[$(($name, |event| matches!(event, $pattern $(if $guard)?)),)+]
    };
}

/// A name, and the test for an event that shows that the path was reached.
type NamedPath = (&'static str, fn(&TraceEvent) -> bool);

/// The length of each fragment but the last.
const FULL_DATAGRAM_BYTES: usize = 1200;

const PATHS: &[NamedPath] = paths! {
    "datagram lost": TraceEvent::Impaired(Impairment::Lost),
    "burst of loss": TraceEvent::Impaired(Impairment::LostInBurst),
    "datagram held up": TraceEvent::Impaired(Impairment::Delayed),
    "radio dozing": TraceEvent::Impaired(Impairment::HeldForBeacon),
    "datagram doubled": TraceEvent::Impaired(Impairment::Duplicated),
    "datagram corrupted": TraceEvent::Impaired(Impairment::Corrupted),
    "datagram replayed": TraceEvent::Impaired(Impairment::Replayed),
    "packets spliced": TraceEvent::Impaired(Impairment::Spliced),
    "capabilities stripped": TraceEvent::Impaired(Impairment::Downgraded),
    "one-way partition": TraceEvent::Fault(FaultEvent::Partition(_)),
    "power lost": TraceEvent::Fault(FaultEvent::PowerLost),
    "sleep": TraceEvent::Fault(FaultEvent::Asleep(true)),
    "clock drift": TraceEvent::Fault(FaultEvent::ClockDrift(_)),
    "clock step": TraceEvent::Fault(FaultEvent::ClockStep(_)),
    "new address": TraceEvent::Fault(FaultEvent::MovedTo(_)),
    "list in fragments": TraceEvent::Sent(datagram) if datagram.bytes.len() == FULL_DATAGRAM_BYTES,
    "second address": TraceEvent::Fault(FaultEvent::SecondAddress(_)),
    "firewall": TraceEvent::Fault(FaultEvent::Firewalled),
    "absent peers": TraceEvent::Fault(FaultEvent::AbsentPeers(_)),
    "id too long": TraceEvent::Problem(ProblemKind::IdTooLong),
    "slow pad driver": TraceEvent::Fault(FaultEvent::DriverStalled(true)),
    "virtual pad failed": TraceEvent::Problem(ProblemKind::PadFailed),
    "pad assigned": TraceEvent::User(UserAction::Assigned(..)),
    "device muted": TraceEvent::User(UserAction::Muted(_, true)),
    "peer kicked": TraceEvent::User(UserAction::Kicked(_, true)),
    "guest expired": TraceEvent::GuestExpired(_),
    "pairing refused": TraceEvent::User(UserAction::Answered(_, false)),
    "prompt withdrawn": TraceEvent::ConfirmWithdrawn(_),
    "peer slow to approve": TraceEvent::AwaitingApproval(_),
    "stranger met closed pairing": TraceEvent::Problem(ProblemKind::PairingClosed),
    "pairing not saved": TraceEvent::Problem(ProblemKind::NotSaved),
    "link timed out": TraceEvent::Unlinked(_, UnlinkReason::Timeout),
    "link closed": TraceEvent::Unlinked(_, UnlinkReason::Closed),
    "link replaced": TraceEvent::Unlinked(_, UnlinkReason::Replaced),
    "peer said goodbye": TraceEvent::Unlinked(_, UnlinkReason::Goodbye),
    "peer unpaired us": TraceEvent::Unlinked(_, UnlinkReason::Unpaired),
    "counter due for a rekey": TraceEvent::Sent(datagram)
        if sequence(datagram) == Header::REKEY_SEQUENCE,
    "counter used up": TraceEvent::Sent(datagram) if sequence(datagram) == Header::LAST_SEQUENCE,
    "rekey by hanging up": TraceEvent::Unlinked(_, UnlinkReason::Rekey),
    "moved to a direct path": TraceEvent::PathChanged(_, Path::Direct),
    "fell back to the relay": TraceEvent::PathChanged(_, Path::Relay),
    "device unplugged": TraceEvent::Unplugged { .. },
    "device went offline": TraceEvent::Placed { placement: Placement::Offline, .. },
    "no player free": TraceEvent::Placed { placement: Placement::Waiting, .. },
    "keyboard kept out": TraceEvent::KeptOut { .. },
    "pointer allowed": TraceEvent::PointerAllowed(_, true),
    "keyboard let in": TraceEvent::Placed { placement: Placement::Desktop, .. },
    "game rumbled": TraceEvent::User(UserAction::Rumbled(_, 1..)),
};

fn sequence(datagram: &Datagram) -> u32 {
    Header::of(datagram).map_or(0, |header| header.sequence)
}

/// How many runs have reached each rare path.
#[derive(Clone, Debug)]
pub struct Coverage([u64; PATHS.len()]);

impl Coverage {
    /// A sweep of at least this many seeds must reach every path.
    pub const COMPLETE_FROM: u64 = 300;

    pub(crate) const NONE: Self = Self([0; PATHS.len()]);
    #[cfg(test)]
    pub(crate) const ALL: Self = Self([1; PATHS.len()]);

    pub(crate) fn of(trace: &Trace) -> Self {
        let records = trace.records();
        // Most events are ordinary datagrams, so they are filtered out once for all paths.
        let is_ordinary = |event: &TraceEvent| match event {
            TraceEvent::Sent(datagram) => {
                sequence(datagram) < Header::REKEY_SEQUENCE
                    && datagram.bytes.len() < FULL_DATAGRAM_BYTES
            }
            other => matches!(other, TraceEvent::Arrived { .. }),
        };
        let events = records.iter().map(|record| &record.event);
        let notable: Vec<_> = events.filter(|event| !is_ordinary(event)).collect();
        Self(std::array::from_fn(|index| {
            let (_, shows_path) = PATHS[index];
            notable.iter().copied().any(shows_path).into()
        }))
    }

    pub(crate) fn add(&mut self, other: &Self) {
        self.0.iter_mut().zip(other.0).for_each(|(runs, more)| *runs += more);
    }

    /// Each path's name, and how many runs reached it.
    pub fn runs_by_path(&self) -> impl Iterator<Item = (&'static str, u64)> {
        PATHS.iter().map(|&(name, _)| name).zip(self.0)
    }

    /// The paths that no run reached.
    pub fn missed(&self) -> Vec<&'static str> {
        self.runs_by_path().filter(|&(_, runs)| runs == 0).map(|(name, _)| name).collect()
    }
}

impl fmt::Display for Coverage {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.runs_by_path().try_for_each(|(name, runs)| writeln!(out, "{runs:>7}  {name}"))
    }
}
