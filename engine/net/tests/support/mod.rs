//! Real nodes on real sockets, for the tests and the benchmark.

mod bridge;
mod cast;
mod dualsense;

pub use bridge::Bridge;
pub use cast::{Parts, Screen, plug};
pub use dualsense::busy_dualsense;
