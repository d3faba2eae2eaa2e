//! Controllers of every shape, from the owner's evdev node to the game's.

mod device_file;
pub mod evdev_node;

mod classes;
mod extra_buttons;
mod passthrough;
mod rest;
mod rules;
mod saved;
mod torque;
