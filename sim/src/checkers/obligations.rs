//! Counts what the checkers really judged. One that excuses every case passes too, and only its
//! count shows that.

use std::fmt;

macro_rules! obligations {
    ($($variant:ident: $name:literal, $floor:literal;)+) => {
        /// One kind of thing that a checker demands.
        #[derive(Clone, Copy)]
        pub(super) enum Obligation {
            $($variant,)+
        }

        const NAMES_AND_FLOORS: &[(&str, f64)] = &[$(($name, $floor),)+];
    };
}

// Each has its checker, its name, and the least mean count for a seed. A floor is about half of
// what a long sweep measures, and less for a rare obligation, whose count varies more.
obligations! {
    Prompt: "trust: prompts invited", 3.0;
    Approval: "trust: pairings approved", 2.5;
    Privilege: "trust: acts for a paired peer", 900.0;
    DesktopAllowed: "desktop: keyboards and pointers allowed", 2.0;
    DesktopKeptOut: "desktop: keyboards kept out", 6.0;
    StateInOrder: "order: states in order", 50.0;
    DeviceConverged: "convergence: devices caught up", 6.0;
    EveryControl: "convergence: devices with every control shown", 2.0;
    MouseMove: "amounts: mouse moves", 0.2;
    Sound: "amounts: sounds played once", 0.6;
    Colour: "amounts: colours asked for", 0.6;
    HapticsBlock: "haptics: blocks in order and unaltered", 1.0;
    Merge: "players: changes on a shared player", 0.1;
    Copy: "copies: pads like their devices", 2.0;
    DescribedCopy: "copies: wheels and pedals described", 0.5;
    GameTorque: "torque: within a game's forces", 2.0;
    OwnTorque: "torque: within a quarter", 3.0;
    InputMuted: "access: changes of a muted device", 0.3;
    InputKeptOut: "access: changes of a kicked peer's device", 0.3;
    GuestExpired: "expiry: guests unpaired on time", 0.02;
    MoveFollowed: "moves: input back in time", 0.003;
    CloneNamed: "clones: clones named", 0.003;
    MotorStill: "convergence: padlink motors still", 1.0;
    PadForgeMotorStill: "convergence: PadForge motors still", 0.08;
    SilenceTimed: "silence: releases timed", 0.04;
    OfflineTimed: "silence: going offline timed", 0.04;
    HoldKept: "holds: frames that kept a control held", 200.0;
    RekeyInPlay: "rekeys: handshake messages in mid-play", 0.003;
    StopRepeated: "forces: stops repeated", 0.3;
    ForceEnded: "forces: forces ended", 0.3;
    NumberKept: "pads: player numbers kept", 0.5;
    DropoutOutlived: "pads: dropouts outlived", 0.3;
    Removal: "pads: removals justified", 0.2;
    PressShown: "presses: changes in order and fresh", 9.0;
    PressOwed: "presses: changes that had to be shown", 7.0;
    PressRecovered: "presses: changes that had to be recovered", 0.4;
    PullRecovered: "presses: trigger pulls that had to be recovered", 0.1;
    MotionDeclined: "convergence: unused motion left out", 0.05;
    PressDropped: "presses: changes too old to show", 0.1;
    SentToPadForge: "extensions: datagrams to a PadForge", 100.0;
    OfferKnown: "extensions: offers known", 140.0;
    Contact: "third_parties: contacts", 1100.0;
    Ping: "probes: pings paced", 15.0;
    PairingSaved: "storage: pairings saved first", 2.5;
    PairingKept: "storage: pairings kept by a save", 6.0;
    Ciphertext: "nonces: ciphertexts fresh", 1200.0;
    CounterRestart: "nonces: counters restarted", 8.0;
    Timeout: "links: timeouts earned", 0.02;
    Packet: "bounds: datagrams that fit a packet", 1100.0;
    Snapshot: "bounds: snapshots bounded", 120.0;
}

/// How many obligations of each kind the checkers have judged.
#[derive(Clone, Debug)]
pub struct Judged([u64; NAMES_AND_FLOORS.len()]);

impl Judged {
    pub(crate) const NONE: Self = Self([0; NAMES_AND_FLOORS.len()]);

    pub(super) fn count(&mut self, obligation: Obligation) {
        self.0[obligation as usize] += 1;
    }

    pub(crate) fn add(&mut self, other: &Self) {
        self.0.iter_mut().zip(other.0).for_each(|(count, more)| *count += more);
    }

    /// Each obligation's name, and how often it was judged.
    pub fn counts(&self) -> impl Iterator<Item = (&'static str, u64)> {
        NAMES_AND_FLOORS.iter().map(|&(name, _)| name).zip(self.0)
    }

    /// The obligations that were judged less often than their floors demand of this many runs.
    pub fn too_rare(&self, runs: u64) -> Vec<&'static str> {
        let all = NAMES_AND_FLOORS.iter().zip(self.0);
        let rare = all.filter(|&(&(_, floor), count)| (count as f64) < floor * runs as f64);
        rare.map(|(&(name, _), _)| name).collect()
    }

    /// A line for each obligation: its count, its mean over this many runs, and its floor.
    pub fn table(&self, runs: u64) -> impl fmt::Display {
        fmt::from_fn(move |out| {
            writeln!(out, "   Judged  Per seed    Floor  Obligation")?;
            for (&(name, floor), count) in NAMES_AND_FLOORS.iter().zip(self.0) {
                let mean = count as f64 / runs as f64;
                writeln!(out, "{count:>9} {mean:>9.2} {floor:>8.2}  {name}")?;
            }
            Ok(())
        })
    }
}

#[cfg(test)]
impl Judged {
    /// Counts that just reach every floor in this many runs.
    #[expect(clippy::cast_possible_truncation, reason = "a count is far below 2^64")]
    pub(crate) fn at_floors(runs: u64) -> Self {
        Self(std::array::from_fn(|index| (NAMES_AND_FLOORS[index].1 * runs as f64).ceil() as u64))
    }
}
