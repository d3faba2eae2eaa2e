//! Every value that daRPC carries.
//!
//! Each type is declared once, with its fields in wire order and their limits, and that one
//! declaration reads and writes it. A field's documentation gives its form where that has limits:
//!
//! | Form | On the wire |
//! |---|---|
//! | `In<A, B>`, `NonZero` | A number from A to B, or any but 0 |
//! | `Utf8<L, A, B>`, `Ascii<..>`, `AsciiNoNul<..>` | A length of type L, from A to B, and that many bytes |
//! | `List<L, A, B>` | A count of type L, from A to B, and that many items. `Unique` ones never share a slot or id |
//! | `Opt<F>` | A boolean, and if it is true an F |
//! | `Since<N>` | Nothing before version 1.N, where it reads as its default |
//! | `Tail` | Read as its default if the payload has ended |
//!
//! The protocol defines the counters, times, slots and limits. For most of the game's own values it
//! gives only a name and a type, and the description here follows that name. "Not specified" marks
//! a unit or a list of values that it leaves open. The codec passes such a value through unchanged.
//! No field has been checked against a live game.
//!
//! In JSON a variant is an object whose `type` is its name in snake case, and bytes are hex.

mod accessors;
mod bulletin;
mod character;
mod chat;
mod command;
mod dialog;
mod event;
mod field_map;
mod masked;
mod message;
mod objects;
mod outcome;
#[cfg(feature = "testing")]
pub(crate) mod reference;
pub(crate) mod rules;
mod snapshot;
mod social;
mod text;
mod update;

pub(crate) use accessors::BatchPosition;
pub use bulletin::*;
pub use character::*;
pub use chat::{AttributedMessage, SenderType};
pub use command::*;
pub use dialog::*;
pub use event::*;
pub use field_map::*;
pub use masked::*;
pub use message::*;
pub use objects::*;
pub use outcome::*;
#[cfg(feature = "testing")]
pub use reference::json_reference;
use rules::{Objects, OnlyPlayer, Recipient, Unique};
pub use snapshot::*;
pub use social::*;
pub use text::Text;
pub use update::*;

use crate::Version;
use crate::codec::forms::{
    Array, Ascii, AsciiNoNul, In, List, NonZero, Opt, Since, Tail, TriState, Utf8,
};
use crate::codec::{enumerations, masked_record, records, unions};
