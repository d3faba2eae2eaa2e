//! Real nodes on real sockets, for the tests and the benchmark.

mod bridge;
mod dualsense;
mod nodes;

pub use bridge::Bridge;
pub use dualsense::busy_dualsense;
pub use nodes::{PadCallback, Parts, plug};
