//! Proof that a sweep gets to the rare paths, since a checker says nothing of what never happens.

use std::fmt;

use padlink_link::{Path as Way, Placement, UnlinkReason};

use crate::network::{Datagram, Harm, Header};
use crate::trace::{Deed, Fault, Happening, Trace};
use crate::trouble::Trouble;

macro_rules! paths {
    ($($name:literal: $pattern:pat $(if $guard:expr)?,)+) => {
        &[$(($name, |what| matches!(what, $pattern $(if $guard)?)),)+]
    };
}

type Path = (&'static str, fn(&Happening) -> bool);

const PATHS: &[Path] = paths! {
    "datagram lost": Happening::Harmed(Harm::Lost),
    "burst of loss": Happening::Harmed(Harm::LostInBurst),
    "datagram held up": Happening::Harmed(Harm::HeldUp),
    "datagram doubled": Happening::Harmed(Harm::Doubled),
    "datagram corrupted": Happening::Harmed(Harm::Corrupted),
    "datagram replayed": Happening::Harmed(Harm::Replayed),
    "packets spliced": Happening::Harmed(Harm::Spliced),
    "capabilities stripped": Happening::Harmed(Harm::Downgraded),
    "one-way partition": Happening::Fault(Fault::CutOffFrom(_)),
    "power lost": Happening::Fault(Fault::PowerLost),
    "sleep": Happening::Fault(Fault::Asleep(true)),
    "clock drift": Happening::Fault(Fault::ClockDrift(_)),
    "clock step": Happening::Fault(Fault::ClockStep(_)),
    "new address": Happening::Fault(Fault::MovedTo(_)),
    "pairing refused": Happening::Deed(Deed::Answered(_, false)),
    "prompt withdrawn": Happening::ConfirmWithdrawn(_),
    "peer slow to approve": Happening::AwaitingApproval(_),
    "stranger met closed pairing": Happening::Problem(Trouble::PairingClosed),
    "pairing not saved": Happening::Problem(Trouble::NotSaved),
    "link timed out": Happening::Unlinked(_, UnlinkReason::Timeout),
    "link closed": Happening::Unlinked(_, UnlinkReason::Closed),
    "link replaced": Happening::Unlinked(_, UnlinkReason::Replaced),
    "peer said goodbye": Happening::Unlinked(_, UnlinkReason::Goodbye),
    "peer unpaired us": Happening::Unlinked(_, UnlinkReason::Unpaired),
    "counter due for a rekey": Happening::Sent(datagram) if sequence(datagram) == Header::WORN,
    "counter used up": Happening::Sent(datagram) if sequence(datagram) == Header::LAST,
    "rekey by hanging up": Happening::Unlinked(_, UnlinkReason::Rekey),
    "moved to a direct path": Happening::PathChanged(_, Way::Direct),
    "fell back to the relay": Happening::PathChanged(_, Way::Relay),
    "device unplugged": Happening::Unplugged { .. },
    "device went offline": Happening::Placed { placement: Placement::Offline, .. },
    "no player free": Happening::Placed { placement: Placement::Waiting, .. },
    "keyboard kept out": Happening::KeptOut { .. },
    "pointer allowed": Happening::PointerAllowed(_, true),
    "keyboard let in": Happening::Placed { placement: Placement::Desktop, .. },
    "game rumbled": Happening::Deed(Deed::Rumbled(_, 1..)),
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

    pub(crate) fn of(trace: &Trace) -> Self {
        let records = trace.records();
        let commonplace = |it: &&Happening| match it {
            Happening::Sent(datagram) => sequence(datagram) < Header::WORN,
            other => matches!(other, Happening::Arrived { .. }),
        };
        let rest: Vec<_> =
            records.iter().map(|it| &it.what).filter(|it| !commonplace(it)).collect();
        Self(std::array::from_fn(|path| rest.iter().copied().any(PATHS[path].1).into()))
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
