//! The real `padlink` between real kernel drivers. `ci/kernel` runs these in a guest.

#![cfg(target_os = "linux")]
#![allow(clippy::unwrap_used, reason = "a panic in a helper is how a test fails")]

mod dualsense;
mod game;
mod nodes;
mod python;
#[path = "../support/mod.rs"]
mod support;
mod uhid;
mod usb_xbox;
mod user;
mod wait;
mod wheel;
mod xbox;

mod access;
mod consumer;
mod controllers;
mod doctor;
mod evening;
mod feedback;
mod hid_tools;
mod input;
mod keyboard_mouse;
mod lifetime;
mod midi;
mod owner;
mod pointers;
mod priority;
mod steam_deck;
mod usb;
