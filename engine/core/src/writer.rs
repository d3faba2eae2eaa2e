//! Appending numbers and bytes to a buffer.

/// Appends values to a buffer, as [`Reader`](crate::Reader) reads them. A buffer that is cleared
/// and reused makes encoding free of allocation.
#[derive(Debug)]
pub struct Writer<'a> {
    buffer: &'a mut Vec<u8>,
}

macro_rules! write_numbers {
    ($($name:ident: $number:ident::$to:ident),*) => {$(
        #[doc = concat!("Appends one `", stringify!($number), "`.")]
        #[inline]
        pub fn $name(&mut self, value: $number) -> &mut Self {
            self.bytes(&value.$to())
        }
    )*};
}

impl<'a> Writer<'a> {
    /// Writes after whatever `buffer` already holds.
    #[inline]
    pub fn new(buffer: &'a mut Vec<u8>) -> Self {
        Self { buffer }
    }

    /// Appends `bytes` as they are.
    #[inline]
    pub fn bytes(&mut self, bytes: &[u8]) -> &mut Self {
        self.buffer.extend_from_slice(bytes);
        self
    }

    write_numbers!(
        u8: u8::to_le_bytes, i8: i8::to_le_bytes,
        u16: u16::to_le_bytes, i16: i16::to_le_bytes, u16_be: u16::to_be_bytes,
        u32: u32::to_le_bytes, i32: i32::to_le_bytes, u32_be: u32::to_be_bytes,
        u64: u64::to_le_bytes, i64: i64::to_le_bytes, i64_be: i64::to_be_bytes,
        f32: f32::to_le_bytes
    );
}
