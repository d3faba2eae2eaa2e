//! Finding peers, and deciding when to dial them.

mod destination;
mod dials;
mod neighbours;

pub use destination::{Destination, DestinationError};
pub(crate) use dials::{Dials, Setback, Target};
pub use neighbours::Nearby;
pub(crate) use neighbours::{Neighbours, Novelty};
