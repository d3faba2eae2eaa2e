//! What games and the desktop get from the virtual devices.

mod dualsense;
mod events;
mod rig;
mod sdl;
mod wheel;
