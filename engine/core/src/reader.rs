//! Bounds-checked reading of untrusted bytes, and the error that it gives.

/// Why bytes could not be decoded, and where.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{field} at byte {offset}: {kind}")]
#[non_exhaustive]
pub struct DecodeError {
    /// The part of the message that was being read.
    pub field: &'static str,
    /// How far into the message the reader was.
    pub offset: usize,
    /// What was wrong there.
    pub kind: DecodeErrorKind,
}

/// The ways in which bytes fail to be a message.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum DecodeErrorKind {
    /// The message ended early.
    #[error("cut off, {missing} more byte(s) needed")]
    Truncated {
        /// How many bytes the read was short by.
        missing: usize,
    },
    /// The message went on after its end.
    #[error("{extra} byte(s) left over")]
    Trailing {
        /// How many bytes were left.
        extra: usize,
    },
    /// A value that the protocol forbids.
    #[error("{0}")]
    Invalid(&'static str),
}

/// A cursor over untrusted bytes. Every read is bounds-checked, and integers are little-endian
/// unless the method says otherwise.
#[derive(Clone, Debug)]
pub struct Reader<'a> {
    rest: &'a [u8],
    length: usize,
    field: &'static str,
}

macro_rules! read_numbers {
    ($($name:ident: $number:ident::$from:ident),*) => {$(
        #[doc = concat!("Reads one `", stringify!($number), "`.")]
        #[inline]
        pub fn $name(&mut self) -> Result<$number, DecodeError> {
            self.array().map($number::$from)
        }
    )*};
}

impl<'a> Reader<'a> {
    /// Starts at the first byte. Errors name `message` until [`Reader::field`] is called.
    #[inline]
    pub fn new(message: &'static str, bytes: &'a [u8]) -> Self {
        Self { rest: bytes, length: bytes.len(), field: message }
    }

    /// Names what the following reads belong to, for their errors.
    #[inline]
    pub fn field(&mut self, field: &'static str) -> &mut Self {
        self.field = field;
        self
    }

    /// The unread bytes, which stay unread.
    #[inline]
    pub fn rest(&self) -> &'a [u8] {
        self.rest
    }

    /// How many bytes have been read.
    #[inline]
    pub fn offset(&self) -> usize {
        self.length - self.rest.len()
    }

    /// Reads `count` bytes.
    #[inline]
    pub fn bytes(&mut self, count: usize) -> Result<&'a [u8], DecodeError> {
        let (bytes, rest) =
            self.rest.split_at_checked(count).ok_or_else(|| self.truncated(count))?;
        self.rest = rest;
        Ok(bytes)
    }

    /// Reads `N` bytes.
    #[inline]
    pub fn array<const N: usize>(&mut self) -> Result<[u8; N], DecodeError> {
        let (bytes, rest) = self.rest.split_first_chunk().ok_or_else(|| self.truncated(N))?;
        self.rest = rest;
        Ok(*bytes)
    }

    read_numbers!(
        u8: u8::from_le_bytes, i8: i8::from_le_bytes,
        u16: u16::from_le_bytes, i16: i16::from_le_bytes, u16_be: u16::from_be_bytes,
        u32: u32::from_le_bytes, i32: i32::from_le_bytes, u32_be: u32::from_be_bytes,
        u64: u64::from_le_bytes, i64: i64::from_le_bytes, i64_be: i64::from_be_bytes
    );

    /// Reads one `f32`, refusing NaN and the infinities.
    #[inline]
    pub fn finite_f32(&mut self) -> Result<f32, DecodeError> {
        let value = f32::from_le_bytes(self.array()?);
        if value.is_finite() { Ok(value) } else { Err(self.invalid("not a finite number")) }
    }

    /// Reads `marker` if it comes next, and says whether it did.
    #[inline]
    pub fn skip_if(&mut self, marker: &[u8]) -> bool {
        let Some(rest) = self.rest.strip_prefix(marker) else { return false };
        self.rest = rest;
        true
    }

    /// Fails unless every byte has been read.
    pub fn finish(&self) -> Result<(), DecodeError> {
        match self.rest.len() {
            0 => Ok(()),
            extra => Err(self.error(DecodeErrorKind::Trailing { extra })),
        }
    }

    /// An error saying that what was just read is forbidden, and why.
    #[inline]
    pub fn invalid(&self, why: &'static str) -> DecodeError {
        self.error(DecodeErrorKind::Invalid(why))
    }

    #[inline]
    fn truncated(&self, wanted: usize) -> DecodeError {
        self.error(DecodeErrorKind::Truncated { missing: wanted - self.rest.len() })
    }

    #[inline]
    fn error(&self, kind: DecodeErrorKind) -> DecodeError {
        std::hint::cold_path();
        DecodeError { field: self.field, offset: self.offset(), kind }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_short_read_names_the_field_and_consumes_nothing() {
        let mut reader = Reader::new("frame", &[1, 2, 3]);
        assert_eq!(reader.u16(), Ok(0x0201));
        let error = reader.field("gyro").u32().unwrap_err();
        assert_eq!(error.to_string(), "gyro at byte 2: cut off, 3 more byte(s) needed");
        assert_eq!(reader.rest(), [3]);
    }

    #[test]
    fn leftover_bytes_are_counted() {
        let error = Reader::new("frame", &[0, 0]).finish().unwrap_err();
        assert_eq!(error.kind, DecodeErrorKind::Trailing { extra: 2 });
    }

    #[test]
    fn only_finite_floats_are_read() {
        let read = |value: f32| Reader::new("float", &value.to_le_bytes()).finite_f32().ok();
        assert_eq!([read(1.5), read(f32::NAN), read(f32::INFINITY)], [Some(1.5), None, None]);
    }
}
