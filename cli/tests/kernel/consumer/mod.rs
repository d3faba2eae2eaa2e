//! What games and the desktop get from the virtual devices.

mod bluetooth;
pub mod dualsense;
pub mod events;
pub mod feed_link;
mod motion;
mod retry;
pub mod sdl;
pub mod wheel;
