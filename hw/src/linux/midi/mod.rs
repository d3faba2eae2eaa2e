//! MIDI devices, real and virtual, through the ALSA sequencer.

mod inputs;
mod messages;
mod sequencer;
mod virtual_port;

pub use inputs::MidiInputs;
pub(super) use virtual_port::VirtualPort;

/// Begins the name of every sequencer client that any padlink makes.
const CLIENT_PREFIX: &str = "padlink";
