//! The GUID by which SDL, its mappings and games' saved bindings know an evdev device.

use std::fmt;

use sdl3_sys::stdinc::SDL_crc16;

pub(crate) struct Guid<'a> {
    pub(crate) bus: u16,
    pub(crate) vendor_id: u16,
    pub(crate) product_id: u16,
    pub(crate) version: u16,
    pub(crate) name: &'a [u8],
}

impl fmt::Display for Guid<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        // SAFETY: SDL reads that many bytes.
        let checksum = unsafe { SDL_crc16(0, self.name.as_ptr().cast(), self.name.len()) };
        let words = [self.bus, checksum, self.vendor_id, 0, self.product_id, 0, self.version, 0];
        let mut bytes = words.map(u16::to_le_bytes).concat();
        if self.vendor_id == 0 {
            // The start of the name, and a NUL, stand in for the ids.
            bytes.truncate(4);
            bytes.extend(self.name.iter().take(11));
            bytes.resize(16, 0);
        }
        formatter.write_str(&hex::encode(bytes))
    }
}
