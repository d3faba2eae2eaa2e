//! The payloads that travel inside sealed messages, and their JSON forms.

mod bit_set;
pub mod device_list;
pub mod input;
pub mod output;

pub use bit_set::BitSet;
