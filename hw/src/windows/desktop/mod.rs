//! Keyboards and mice on Windows: `input` shares this computer's, and `output` plays a peer's.

mod input;
mod keys;
mod output;

#[cfg(windows)]
pub use {input::KeyboardsAndMice, output::VirtualKeyboardsAndMice};

/// Goes with all input that a padlink makes, so that no padlink shares it again. It spells "PLNK".
const OUR_MARK: usize = 0x504C_4E4B;
