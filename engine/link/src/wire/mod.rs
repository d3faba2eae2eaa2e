//! The payloads that travel inside sealed messages, and their JSON forms.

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

mod bit_set;
pub mod device_list;
pub mod input;
pub mod output;

pub use bit_set::BitSet;
