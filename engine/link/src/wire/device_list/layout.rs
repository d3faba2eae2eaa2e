//! What the list's encoder and decoder agree on.

/// A part of the list that follows the records. Its value is the marker byte that starts it.
/// Sections have no length field, so a reader must understand each one to find the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Section {
    Details = 0xE2,
    RawButtons,
    Capabilities,
    RawAxes,
    MachineName,
    SupportedButtons,
    SupportedAxes,
    EmptySets,
    AnalogKeyOrder,
    RestMask,
    Ds3Identity,
    CapSense,
    VoicePhrases,
    Hardware,
}

impl Section {
    /// The sections that every extended list has, in order.
    pub(super) const FIXED: [Self; 8] = [
        Self::Details,
        Self::RawButtons,
        Self::Capabilities,
        Self::RawAxes,
        Self::MachineName,
        Self::SupportedButtons,
        Self::SupportedAxes,
        Self::EmptySets,
    ];

    /// The sections that follow those, in order. Each has entries for only some devices.
    pub(super) const SPARSE: [Self; 6] = [
        Self::AnalogKeyOrder,
        Self::RestMask,
        Self::Ds3Identity,
        Self::CapSense,
        Self::VoicePhrases,
        Self::Hardware,
    ];

    pub(super) fn marker(self) -> u8 {
        self as u8
    }

    pub(super) fn is_sparse(self) -> bool {
        Self::SPARSE.contains(&self)
    }
}

/// Whether `identity` can be sent.
pub(super) fn is_ds3_identity(identity: &str) -> bool {
    !identity.is_empty() && is_short_text(identity)
}

/// Whether `text` fits a field of 64 characters. PadForge measures text in UTF-16 units.
pub(super) fn is_short_text(text: &str) -> bool {
    text.encode_utf16().count() <= 64
}
