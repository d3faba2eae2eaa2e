//! The JSON forms of the payloads, which scripts depend on.
//!
//! serde's derives say neither which field was wrong nor what it allows, and cannot omit a field
//! for being neutral. So each object is a table of its fields, given to [`json_object`].

mod device_list;
mod field;
mod input;
mod output;

/// Implements serde's traits and [`field::Field`] for a struct, from a row for each field:
///
/// - `sparse` is omitted while it has its starting value, and may be missing;
/// - `always` is always written, and may be missing;
/// - `required` is always written, and must be given.
///
/// A row may end in its [`field::Limits`]. `then` names a last check on the whole value.
macro_rules! json_object {
    (
        $type:ident = $start:expr, { $($presence:ident $field:ident $(: $limits:expr)?,)* }
        $(then $check:expr)?
    ) => { const _: () = {
        use std::fmt;

        use serde::de::{Error, MapAccess, Visitor};
        use serde::ser::SerializeMap;
        use serde::{Deserialize, Deserializer, Serialize, Serializer};

        use super::field::{Field, Limits, Serializable, next_value};

        struct Object;

        impl Serialize for $type {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                let start: Self = $start;
                let mut map = serializer.serialize_map(None)?;
                $(if !json_object!(@is sparse $presence) || self.$field != start.$field {
                    map.serialize_entry(stringify!($field), &Serializable(&self.$field))?;
                })*
                map.end()
            }
        }

        impl<'de> Deserialize<'de> for $type {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                deserializer.deserialize_map(Object)
            }
        }

        impl<'de> Visitor<'de> for Object {
            type Value = $type;

            fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                formatter.write_str("an object")
            }

            fn visit_map<M: MapAccess<'de>>(self, mut map: M) -> Result<$type, M::Error> {
                const NAMES: &[&str] = &[$(stringify!($field)),*];
                let mut value: $type = $start;
                $(let mut $field = false;)*
                while let Some(name) = map.next_key::<String>()? {
                    match name.as_str() {
                        $(stringify!($field) => {
                            if std::mem::replace(&mut $field, true) {
                                return Err(M::Error::duplicate_field(stringify!($field)));
                            }
                            let limits = Limits::NONE $(.and($limits))?;
                            value.$field = next_value(&mut map, &name, limits)?;
                        })*
                        _ => return Err(M::Error::unknown_field(&name, NAMES)),
                    }
                }
                $(if json_object!(@is required $presence) && !$field {
                    return Err(M::Error::missing_field(stringify!($field)));
                })*
                $($check(&mut value).map_err(M::Error::custom)?;)?
                Ok(value)
            }
        }

        impl Field for $type {
            fn write<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                self.serialize(serializer)
            }

            fn read<'de, D: Deserializer<'de>>(from: D, _: Limits) -> Result<Self, D::Error> {
                Self::deserialize(from)
            }
        }
    }; };
    (@is sparse sparse) => { true };
    (@is required required) => { true };
    (@is $wanted:ident $other:ident) => { false };
}
use json_object;
