//! Short stories about the shipped node, each in a world of its own.

mod assignments;
mod codes;
mod desktop;
mod determinism;
mod discovery;
mod feedback;
mod forces;
mod intruders;
mod lifetime;
mod lists;
mod load;
mod mesh;
mod padforge;
mod pairing;
mod paths;
mod plans;
mod players;
mod recovery;
mod rekey;
mod reunions;
mod rumble;
mod stage;
mod streaming;
mod trust;
mod unasked;
mod vanishing;
