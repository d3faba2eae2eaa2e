//! The layouts that the model's fields are declared with. The model's own page explains each.

use std::marker::PhantomData;

use super::{
    CheckResult, CodecError, Decoder, Encoder, Form, Plain, Result, Rule, Ruled, Wire, enforce,
    require,
};
use crate::Version;
use crate::model::Text;

pub(crate) type In<const MIN: u32, const MAX: u32> = Ruled<Between<MIN, MAX>>;
pub(crate) type NonZero = In<1, { u32::MAX }>;
pub(crate) type Ascii<L, const MIN: usize, const MAX: usize> =
    Ruled<AsciiFrom<0, Utf8<L, MIN, MAX>>>;
pub(crate) type AsciiNoNul<L, const MIN: usize, const MAX: usize> =
    Ruled<AsciiFrom<1, Utf8<L, MIN, MAX>>>;

pub(crate) struct Between<const MIN: u32, const MAX: u32>;

impl<T: Wire + Copy + Into<u32>, const MIN: u32, const MAX: u32> Rule<T> for Between<MIN, MAX> {
    type Base = Plain;

    #[inline]
    fn check(value: &T, _: Version) -> CheckResult {
        match (*value).into() {
            number if (MIN..=MAX).contains(&number) => Ok(()),
            _ if MAX == u32::MAX => Err("must not be 0".into()),
            number => Err(format!("must be from {MIN} to {MAX}, and is {number}")),
        }
    }
}

/// ASCII text in which no byte is below `LOWEST`.
pub(crate) struct AsciiFrom<const LOWEST: u8, F>(PhantomData<F>);

impl<const LOWEST: u8, F: Form<Text>> Rule<Text> for AsciiFrom<LOWEST, F> {
    type Base = F;

    fn check(text: &Text, _: Version) -> CheckResult {
        require(text.is_ascii(), "must be ASCII")?;
        require(text.bytes().all(|byte| byte >= LOWEST), "must have no NUL")
    }
}

/// The number in front of a text or a list.
pub(crate) trait Length: Wire + Into<u32> + TryFrom<usize> {
    #[inline]
    fn read_length(from: &mut Decoder<'_>, limits: [usize; 2]) -> Result<usize> {
        let start = from.offset();
        let length = Self::read(from)?.into() as usize;
        enforce(start, fits(length, limits)).map(|()| length)
    }

    #[inline]
    fn write_length(length: usize, to: &mut Encoder, limits: [usize; 2]) -> Result {
        enforce(to.offset(), fits(length, limits))?;
        Self::try_from(length).ok().expect("a declared limit fits its length's type").write(to)
    }
}

impl<T: Wire + Into<u32> + TryFrom<usize>> Length for T {}

#[inline]
fn fits(length: usize, [least, most]: [usize; 2]) -> CheckResult {
    if (least..=most).contains(&length) {
        Ok(())
    } else {
        Err(format!("its length must be from {least} to {most}, and is {length}"))
    }
}

pub(crate) struct Utf8<L, const MIN: usize, const MAX: usize>(PhantomData<L>);

impl<L: Length, const MIN: usize, const MAX: usize> Form<Text> for Utf8<L, MIN, MAX> {
    // Unless this is inlined, each text is returned through memory, which is a sixth slower.
    #[inline(always)]
    fn read(from: &mut Decoder<'_>) -> Result<Text> {
        let start = from.offset();
        let length = L::read_length(from, [MIN, MAX])?;
        let text = str::from_utf8(from.reader.bytes(length)?);
        text.map(Text::from).map_err(|_| CodecError::new(start, "must be UTF-8"))
    }

    #[inline]
    fn write(text: &Text, to: &mut Encoder) -> Result {
        L::write_length(text.len(), to, [MIN, MAX])?;
        to.writer().bytes(text.as_bytes());
        Ok(())
    }
}

pub(crate) struct List<L, const MIN: usize, const MAX: usize, F = Plain>(PhantomData<(L, F)>);

impl<T, L: Length, const MIN: usize, const MAX: usize, F: Form<T>> Form<Vec<T>>
    for List<L, MIN, MAX, F>
{
    fn read(from: &mut Decoder<'_>) -> Result<Vec<T>> {
        let count = L::read_length(from, [MIN, MAX])?;
        // Every item takes a byte at least, so a false count cannot reserve much.
        read_items::<T, F>(from, count, count.min(from.reader.rest().len()))
    }

    fn write(items: &Vec<T>, to: &mut Encoder) -> Result {
        L::write_length(items.len(), to, [MIN, MAX])?;
        write_items::<T, F>(items, to)
    }
}

/// A fixed number of items, with no count.
pub(crate) struct Array;

impl<T: Wire, const N: usize> Form<[T; N]> for Array {
    fn read(from: &mut Decoder<'_>) -> Result<[T; N]> {
        Ok(read_items::<T, Plain>(from, N, N)?.try_into().ok().expect("that many were read"))
    }

    fn write(items: &[T; N], to: &mut Encoder) -> Result {
        write_items::<T, Plain>(items, to)
    }
}

#[inline]
fn read_items<T, F: Form<T>>(from: &mut Decoder<'_>, count: usize, room: usize) -> Result<Vec<T>> {
    let mut items = Vec::with_capacity(room);
    for index in 0..count {
        items.push(F::read(from).map_err(|error| error.at_index(index))?);
    }
    Ok(items)
}

fn write_items<T, F: Form<T>>(items: &[T], to: &mut Encoder) -> Result {
    let mut items = items.iter().enumerate();
    items.try_for_each(|(index, item)| F::write(item, to).map_err(|error| error.at_index(index)))
}

pub(crate) struct Opt<F>(PhantomData<F>);

impl<T, F: Form<T>> Form<Option<T>> for Opt<F> {
    #[inline(always)]
    fn read(from: &mut Decoder<'_>) -> Result<Option<T>> {
        Ok(if bool::read(from)? { Some(F::read(from)?) } else { None })
    }

    #[inline]
    fn write(value: &Option<T>, to: &mut Encoder) -> Result {
        value.is_some().write(to)?;
        value.iter().try_for_each(|value| F::write(value, to))
    }
}

/// An optional boolean in one byte: 0 is absent, 1 false and 2 true.
pub(crate) struct TriState;

impl Form<Option<bool>> for TriState {
    fn read(from: &mut Decoder<'_>) -> Result<Option<bool>> {
        let byte = <In<0, 2> as Form<u8>>::read(from)?;
        Ok((byte != 0).then_some(byte == 2))
    }

    fn write(value: &Option<bool>, to: &mut Encoder) -> Result {
        value.map_or(0, |flag| 1 + u8::from(flag)).write(to)
    }
}

/// A field that exists from version 1.`MINOR` on, and reads as its default before.
pub(crate) struct Since<const MINOR: u8, F = Plain>(PhantomData<F>);

impl<T: Default, const MINOR: u8, F: Form<T>> Form<T> for Since<MINOR, F> {
    #[inline]
    fn read(from: &mut Decoder<'_>) -> Result<T> {
        if from.version.has(MINOR) { F::read(from) } else { Ok(T::default()) }
    }

    fn write(value: &T, to: &mut Encoder) -> Result {
        if to.version.has(MINOR) { F::write(value, to) } else { Ok(()) }
    }
}

/// A field that reads as its default if the payload has ended. It is always written.
pub(crate) struct Tail<F = Plain>(PhantomData<F>);

impl<T: Default, F: Form<T>> Form<T> for Tail<F> {
    fn read(from: &mut Decoder<'_>) -> Result<T> {
        if from.reader.rest().is_empty() { Ok(T::default()) } else { F::read(from) }
    }

    fn write(value: &T, to: &mut Encoder) -> Result {
        F::write(value, to)
    }
}
