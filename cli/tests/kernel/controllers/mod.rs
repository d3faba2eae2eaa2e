//! Controllers of every shape, from the owner's evdev node to the game's.

mod evdev_node;
mod rebuilt;

mod classes;
mod copies;
mod rest;
mod rules;
mod saved;
mod spares;
mod torque;
