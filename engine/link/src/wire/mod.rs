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
pub mod device_list;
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

/// The count of `items` as one byte, and as many of them as that byte can announce.
#[inline]
fn counted<T>(items: &[T]) -> (u8, &[T]) {
    let count = u8::try_from(items.len()).unwrap_or(u8::MAX);
    (count, &items[..count.into()])
}
