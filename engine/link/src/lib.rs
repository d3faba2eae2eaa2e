//! Remote Link: game controllers over a network.

pub mod ports;
pub mod wire;
