//! The classes of NAT, and how one is told from the ports that it gives out.

use serde::{Deserialize, Serialize};

/// Ports further apart than this were not counted out.
const LARGEST_STEP: u16 = 256;
/// Other traffic may take this many ports between two of our queries.
const STEP_SLACK: u16 = 16;

/// How a router chooses the public port for a socket.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "class", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Nat {
    /// Fewer than two servers answered.
    #[default]
    Unknown,
    /// The same port for every destination. So it is with no router at all.
    Cone,
    /// A new port for each destination, counted out.
    Sequential {
        /// From one port to the next.
        step: u16,
    },
    /// A new port for each destination, which cannot be foreseen.
    Random,
}

/// The class of a router that gave these ports to destinations in this order.
pub fn classify_nat(ports: &[u16]) -> Nat {
    let steps = ports.array_windows().map(|[earlier, later]| later.checked_sub(*earlier));
    let Some(mut steps) = steps.collect::<Option<Vec<_>>>() else { return Nat::Random };
    steps.sort_unstable();
    match (steps.first(), steps.last()) {
        (None, _) => Nat::Unknown,
        (_, Some(0)) => Nat::Cone,
        (Some(least @ 1..), Some(most @ ..=LARGEST_STEP)) if most - least <= STEP_SLACK => {
            Nat::Sequential { step: steps[steps.len() / 2] }
        }
        _ => Nat::Random,
    }
}

/// A [`Nat`] as codes, records and offers carry it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct NatBytes {
    /// The class. Any value may arrive.
    pub kind: u8,
    /// The step of a sequential one.
    pub step: u8,
}

impl From<Nat> for NatBytes {
    fn from(nat: Nat) -> Self {
        let (kind, step) = match nat {
            Nat::Unknown => (0, 0),
            Nat::Cone => (1, 0),
            Nat::Sequential { step } => (2, step.try_into().unwrap_or(u8::MAX)),
            Nat::Random => (3, 0),
        };
        Self { kind, step }
    }
}

impl From<NatBytes> for Nat {
    fn from(NatBytes { kind, step }: NatBytes) -> Self {
        match kind {
            1 => Self::Cone,
            2 => Self::Sequential { step: step.max(1).into() },
            3 => Self::Random,
            _ => Self::Unknown,
        }
    }
}
