//! How a declaration in the model becomes both a reader and a writer.

mod declare;
mod error;
pub(crate) mod forms;

use std::fmt::Display;

use padlink_core::{Reader, Writer};

pub(crate) use declare::{enumerations, fields, masked_record, records, unions};
pub use error::CodecError;

use crate::Version;

pub(crate) type Result<T = ()> = std::result::Result<T, CodecError>;
/// The result of checking a value, which was read or is to be written. An error says what is wrong.
pub(crate) type CheckResult = std::result::Result<(), String>;

pub(crate) struct Decoder<'a> {
    pub(crate) reader: Reader<'a>,
    pub(crate) version: Version,
}

pub(crate) struct Encoder {
    pub(crate) bytes: Vec<u8>,
    pub(crate) version: Version,
}

impl Decoder<'_> {
    #[inline]
    pub(crate) fn offset(&self) -> usize {
        self.reader.offset()
    }
}

impl Encoder {
    pub(crate) fn offset(&self) -> usize {
        self.bytes.len()
    }

    pub(crate) fn writer(&mut self) -> Writer<'_> {
        Writer::new(&mut self.bytes)
    }
}

/// A type with one natural layout.
pub(crate) trait Wire: Sized {
    fn read(from: &mut Decoder<'_>) -> Result<Self>;
    fn write(&self, to: &mut Encoder) -> Result;
}

/// A type whose layout is a tag and then that variant's fields.
pub(crate) trait Union: Sized {
    fn tag(&self) -> u8;
    /// `start` is where the tag was.
    fn read_variant(tag: u8, start: usize, from: &mut Decoder<'_>) -> Result<Self>;
    fn write_variant(&self, start: usize, to: &mut Encoder) -> Result;
}

/// One of the layouts that a `T` can have.
pub(crate) trait Form<T> {
    fn read(from: &mut Decoder<'_>) -> Result<T>;
    fn write(value: &T, to: &mut Encoder) -> Result;
}

/// The natural layout.
pub(crate) struct Plain;

impl<T: Wire> Form<T> for Plain {
    #[inline]
    fn read(from: &mut Decoder<'_>) -> Result<T> {
        T::read(from)
    }

    #[inline]
    fn write(value: &T, to: &mut Encoder) -> Result {
        value.write(to)
    }
}

/// A check on values of the layout `Base`, made both when reading and when writing.
pub(crate) trait Rule<T> {
    type Base: Form<T>;
    fn check(value: &T, version: Version) -> CheckResult;
}

/// The layout `R::Base`, with the rule `R` enforced.
pub(crate) struct Ruled<R>(R);

impl<T, R: Rule<T>> Form<T> for Ruled<R> {
    #[inline]
    fn read(from: &mut Decoder<'_>) -> Result<T> {
        let start = from.offset();
        let value = R::Base::read(from)?;
        enforce(start, R::check(&value, from.version)).map(|()| value)
    }

    #[inline]
    fn write(value: &T, to: &mut Encoder) -> Result {
        enforce(to.offset(), R::check(value, to.version))?;
        R::Base::write(value, to)
    }
}

/// Turns a failed check into an error at the offset `start`.
#[inline]
pub(crate) fn enforce(start: usize, result: CheckResult) -> Result {
    result.map_err(|problem| CodecError::new(start, problem))
}

#[cold]
pub(crate) fn unknown(
    start: usize,
    kind: &str,
    number: impl Display,
    version: Version,
) -> CodecError {
    CodecError::new(start, format_args!("version {version} has no {kind} {number}"))
}

#[inline]
pub(crate) fn require(holds: bool, problem: &str) -> CheckResult {
    if holds { Ok(()) } else { Err(problem.to_owned()) }
}

macro_rules! numbers {
    ($($number:ident)*) => {$(
        impl Wire for $number {
            #[inline]
            fn read(from: &mut Decoder<'_>) -> Result<Self> {
                Ok(from.reader.$number()?)
            }

            #[inline]
            fn write(&self, to: &mut Encoder) -> Result {
                to.writer().$number(*self);
                Ok(())
            }
        }
    )*};
}
numbers!(u8 u16 u32 u64 i8 i16 i32);

impl Wire for bool {
    #[inline]
    fn read(from: &mut Decoder<'_>) -> Result<Self> {
        <forms::In<0, 1> as Form<u8>>::read(from).map(|byte| byte == 1)
    }

    #[inline]
    fn write(&self, to: &mut Encoder) -> Result {
        u8::from(*self).write(to)
    }
}

impl<const N: usize> Wire for [u8; N] {
    fn read(from: &mut Decoder<'_>) -> Result<Self> {
        Ok(from.reader.array()?)
    }

    fn write(&self, to: &mut Encoder) -> Result {
        to.writer().bytes(self);
        Ok(())
    }
}

impl Wire for Version {
    fn read(from: &mut Decoder<'_>) -> Result<Self> {
        Wire::read(from).map(|[minor, major]: [u8; 2]| Self { major, minor })
    }

    fn write(&self, to: &mut Encoder) -> Result {
        [self.minor, self.major].write(to)
    }
}

impl<T: Wire> Wire for Option<T> {
    #[inline]
    fn read(from: &mut Decoder<'_>) -> Result<Self> {
        forms::Opt::<Plain>::read(from)
    }

    #[inline]
    fn write(&self, to: &mut Encoder) -> Result {
        forms::Opt::<Plain>::write(self, to)
    }
}

impl<T: Wire> Wire for Box<T> {
    #[inline]
    fn read(from: &mut Decoder<'_>) -> Result<Self> {
        T::read(from).map(Box::new)
    }

    fn write(&self, to: &mut Encoder) -> Result {
        T::write(self, to)
    }
}
