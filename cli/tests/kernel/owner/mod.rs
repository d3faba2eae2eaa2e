//! Whole devices: from a real one's kernel driver, through both nodes, to a game and back.

mod cycles;
mod dualsense;
mod exclusive;
mod hardware_test;
mod unanswering;
mod wheel;
