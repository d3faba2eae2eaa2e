//! Finding peers, and deciding when to dial them.

mod destination;
mod dials;

pub use destination::{Destination, DestinationError};
pub(crate) use dials::{Dials, Setback, Target};
