//! A DualSense's reports, in their USB form. [`bluetooth`] wraps the same bodies.

pub mod bluetooth;
mod input;
mod output;
mod replica;
mod trigger_vibration;

pub use input::{COUNTS_PER_DEGREE_PER_S, COUNTS_PER_G, INPUT_REPORT_BYTES, InputEncoder};
pub(super) use output::{FLAG_OFFSETS, OUTPUT_LAYOUT};
pub use output::{
    OUTPUT_BODY_BYTES, OUTPUT_REPORT_ID, TriggerMode, adaptive_triggers, is_lightbar_reset,
    route_audio_to_speaker,
};
pub(crate) use output::{has_improved_rumble, is_trigger_active, rumble, select_legacy_rumble};
pub use replica::{Address, Bus, Replica};
pub(crate) use trigger_vibration::{is_trigger_vibration, trigger_vibration, trigger_zone};
