//! How a computer is named: by what a user types, and by what its beacons claim.

mod destination;
mod neighbours;

pub use destination::{Destination, DestinationError};
pub use neighbours::Nearby;
pub(crate) use neighbours::{Discovered, Neighbours};
