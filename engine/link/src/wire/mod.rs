//! The beacon, the payloads that travel inside sealed messages, and their JSON forms.
//!
//! Each payload has a model, `encode` and `decode` for its bytes, and serde's traits for its JSON.
//! A decoder accepts exactly what PadForge's does. JSON is written by people and programs, so it
//! is read strictly, and an error names the field and what it allows.

/// Declares numbered constants, and a `name` function that gives each one's words.
macro_rules! named_constants {
    ($number:ty, $what:literal: $($constant:ident = $value:literal $name:literal,)*) => {
        $(
            #[doc = concat!("The ", $what, " \"", $name, "\".")]
            pub const $constant: $number = $value;
        )*

        #[doc = concat!("What a person calls this ", $what, ", if it is a known one.")]
        pub fn name(value: $number) -> Option<&'static str> {
            match value {
                $($constant => Some($name),)*
                _ => None,
            }
        }
    };
}

pub mod assignments;
pub mod beacon;
mod bit_set;
pub(crate) mod description;
pub mod device_list;
pub(crate) mod fields;
pub mod input;
mod json;
pub mod output;
mod short_text;

pub use bit_set::BitSet;

/// `value`, or zero in place of NaN or an infinity, which would get the whole frame refused.
#[inline]
fn finite(value: f32) -> f32 {
    if value.is_finite() { value } else { 0.0 }
}

/// Splits off a suffix whose length is in the last two bytes of `payload`. Returns what comes before
/// it and the suffix itself, or `None` if that length does not fit.
///
/// padlink's own additions follow PadForge's payloads in this form, since those have no length.
#[inline]
pub(crate) fn split_suffix(payload: &[u8]) -> Option<(&[u8], &[u8])> {
    let (body, length) = payload.split_last_chunk()?;
    let start = body.len().checked_sub(u16::from_le_bytes(*length).into())?;
    Some(body.split_at(start))
}

/// The length of `items` as a one-byte count, and the items that it covers: at most the first 255.
#[inline]
fn counted<T>(items: &[T]) -> (u8, &[T]) {
    let count = u8::try_from(items.len()).unwrap_or(u8::MAX);
    (count, &items[..count.into()])
}
