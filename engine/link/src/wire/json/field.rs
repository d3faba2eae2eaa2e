//! How each type of field is written, and read within its limits.

use std::collections::BTreeSet;
use std::fmt;
use std::marker::PhantomData;

use serde::de::{DeserializeSeed, Error, MapAccess, SeqAccess, Unexpected, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use smallvec::SmallVec;
use uuid::Uuid;

use crate::wire::BitSet;
use crate::wire::device_list::LinkType;
use crate::wire::input::axis;

/// A type with a JSON form.
pub(super) trait Field: Sized {
    fn write<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error>;

    fn read<'de, D: Deserializer<'de>>(from: D, limits: Limits) -> Result<Self, D::Error>;
}

/// What a field allows, where that is less than its type can hold.
#[derive(Clone, Copy)]
pub(super) struct Limits {
    min: i64,
    max: i64,
    items: usize,
}

impl Limits {
    pub(super) const NONE: Self = Self { min: i64::MIN, max: i64::MAX, items: usize::MAX };

    /// The intersection of two sets of limits.
    pub(super) fn and(self, other: Self) -> Self {
        Self {
            min: self.min.max(other.min),
            max: self.max.min(other.max),
            items: self.items.min(other.items),
        }
    }
}

/// Limits an integer, or each integer of a list.
pub(super) fn between<N: Into<i64>>(min: N, max: N) -> Limits {
    Limits { min: min.into(), max: max.into(), ..Limits::NONE }
}

/// Limits the length of a list.
pub(super) fn at_most(items: usize) -> Limits {
    Limits { items, ..Limits::NONE }
}

/// Adapts a [`Field`] to serde's `Serialize`.
pub(super) struct Serializable<'a, T>(pub(super) &'a T);

impl<T: Field> Serialize for Serializable<'_, T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.write(serializer)
    }
}

/// Adapts a [`Field`] and its limits to serde's `DeserializeSeed`.
struct FieldSeed<T>(Limits, PhantomData<T>);

impl<'de, T: Field> DeserializeSeed<'de> for FieldSeed<T> {
    type Value = T;

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<T, D::Error> {
        T::read(from, self.0)
    }
}

/// Reads the value of the key `name`, and puts that name in front of any error.
pub(super) fn next_value<'de, T: Field, M: MapAccess<'de>>(
    map: &mut M,
    name: &str,
    limits: Limits,
) -> Result<T, M::Error> {
    let value = map.next_value_seed(FieldSeed(limits, PhantomData));
    value.map_err(|error| M::Error::custom(format_args!("{name}: {error}")))
}

/// Implements [`Field`] from an expression that writes and one that reads.
macro_rules! field {
    (
        [$($generics:tt)*] $type:ty,
        |$value:ident, $to:ident| $write:expr,
        |$from:ident, $limits:pat_param| $read:expr
    ) => {
        impl<$($generics)*> Field for $type {
            fn write<S: Serializer>(&self, $to: S) -> Result<S::Ok, S::Error> {
                let $value = self;
                $write
            }

            fn read<'de, D: Deserializer<'de>>($from: D, $limits: Limits) -> Result<Self, D::Error> {
                $read
            }
        }
    };
}

macro_rules! integer_fields {
    ($($integer:ident),*) => {$(
        field!([] $integer, |value, to| value.serialize(to), |from, limits| {
            let limits = limits.and(between($integer::MIN, $integer::MAX));
            from.deserialize_i64(IntegerVisitor(limits, PhantomData))
        });
    )*};
}

integer_fields!(u8, u16, i16, u32, i32);

field!([] bool, |value, to| value.serialize(to), |from, _| Self::deserialize(from));

field!([] String, |value, to| value.serialize(to), |from, _| Self::deserialize(from));

field!([] LinkType, |value, to| value.serialize(to), |from, _| Self::deserialize(from));

// The only 16 bytes are a GUID, which is written as text.
field!([] [u8; 16], |guid, to| to.collect_str(&Uuid::from_bytes_le(*guid)), |from, _| {
    let guid = Uuid::parse_str(&String::deserialize(from)?).map_err(D::Error::custom)?;
    Ok(guid.to_bytes_le())
});

field!([] f32, |value, to| value.serialize(to), |from, _| match Self::deserialize(from)? {
    value if value.is_finite() => Ok(value),
    _ => Err(D::Error::custom("expected a finite number from -3.4e38 to 3.4e38")),
});

field!([T: Field] Option<T>, |value, to| value.as_ref().map(Serializable).serialize(to), |from, limits| {
    T::read(from, limits).map(Some)
});

field!([T: Field] Vec<T>, |items, to| to.collect_seq(items.iter().map(Serializable)), |from, limits| {
    from.deserialize_seq(ListVisitor(limits, PhantomData))
});

field!(
    [T: Field, const N: usize] SmallVec<[T; N]>,
    |items, to| to.collect_seq(items.iter().map(Serializable)),
    |from, limits| Vec::read(from, limits).map(Self::from_iter)
);

field!([] BTreeSet<u16>, |set, to| set.serialize(to), |from, limits| {
    Vec::read(from, limits).map(Self::from_iter)
});

field!([const BYTES: usize] BitSet<BYTES>, |set, to| to.collect_seq(set.iter()), |from, limits| {
    let last = i64::try_from(BYTES * 8 - 1).unwrap_or(i64::MAX);
    let members = Vec::<u16>::read(from, limits.and(between(0, last)))?;
    Ok(members.into_iter().map(usize::from).collect())
});

field!([const N: usize] [f32; N], |items, to| to.collect_seq(items), |from, _| read_array(from));

field!([] [i32; 2], |items, to| to.collect_seq(items), |from, _| read_array(from));

/// Implements [`Field`] for arrays that are written as a map from index to value, leaving out the
/// neutral entries.
macro_rules! sparse_fields {
    ($($array:ty = $neutral:expr;)*) => {$(
        field!(
            [] $array,
            |values, to| {
                let entries = values.iter().enumerate();
                let moved = entries.filter(|&(index, value)| *value != $neutral[index]);
                to.collect_map(moved.map(|(index, value)| (index, Serializable(value))))
            },
            |from, _| from.deserialize_map(SparseVisitor($neutral))
        );
    )*};
}

sparse_fields! {
    [u16; 24] = axis::NEUTRAL;
    [u16; 8] = [0; 8];
    [Option<u16>; 4] = [None; 4];
    [u8; 128] = [0; 128];
}

fn read_array<'de, T: Field, D: Deserializer<'de>, const N: usize>(
    from: D,
) -> Result<[T; N], D::Error> {
    let wrong_length =
        |items: Vec<T>| D::Error::invalid_length(items.len(), &format!("{N} numbers").as_str());
    Vec::read(from, Limits::NONE)?.try_into().map_err(wrong_length)
}

struct IntegerVisitor<N>(Limits, PhantomData<N>);

impl<N: TryFrom<i64>> Visitor<'_> for IntegerVisitor<N> {
    type Value = N;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "a whole number from {} to {}", self.0.min, self.0.max)
    }

    fn visit_i64<E: Error>(self, value: i64) -> Result<N, E> {
        let allowed =
            N::try_from(value).ok().filter(|_| (self.0.min..=self.0.max).contains(&value));
        allowed.ok_or_else(|| E::invalid_value(Unexpected::Signed(value), &self))
    }

    fn visit_u64<E: Error>(self, value: u64) -> Result<N, E> {
        match i64::try_from(value) {
            Ok(value) => self.visit_i64(value),
            Err(_) => Err(E::invalid_value(Unexpected::Unsigned(value), &self)),
        }
    }
}

struct ListVisitor<T>(Limits, PhantomData<T>);

impl<'de, T: Field> Visitor<'de> for ListVisitor<T> {
    type Value = Vec<T>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a list")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Vec<T>, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = list.next_element_seed(FieldSeed(self.0, PhantomData))? {
            if items.len() == self.0.items {
                return Err(A::Error::custom(format_args!(
                    "expected at most {} items",
                    items.len()
                )));
            }
            items.push(item);
        }
        Ok(items)
    }
}

/// Reads a map from indices to values over an array of neutral ones.
struct SparseVisitor<T, const N: usize>([T; N]);

impl<'de, T: Field, const N: usize> Visitor<'de> for SparseVisitor<T, N> {
    type Value = [T; N];

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "an object with keys from \"0\" to \"{}\"", N - 1)
    }

    fn visit_map<M: MapAccess<'de>>(mut self, mut map: M) -> Result<[T; N], M::Error> {
        while let Some(key) = map.next_key::<String>()? {
            let Some(index) = key.parse::<usize>().ok().filter(|&index| index < N) else {
                return Err(M::Error::invalid_value(Unexpected::Str(&key), &self));
            };
            self.0[index] = next_value(&mut map, &key, Limits::NONE)?;
        }
        Ok(self.0)
    }
}
