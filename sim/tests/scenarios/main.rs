//! Short stories about the shipped node, each in a world of its own.

mod determinism;
mod intruders;
mod pairing;
mod rumble;
mod stage;
mod streaming;
mod vanishing;
