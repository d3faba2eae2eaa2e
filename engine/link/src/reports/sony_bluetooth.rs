//! The checksum that ends each report of a Sony pad over Bluetooth.

/// The size of an input report, and of an output report.
pub const REPORT_BYTES: usize = 78;

const CHECKSUM_BYTES: usize = 4;

/// The byte that Bluetooth sends before each kind of report. The checksum covers it too.
#[derive(Clone, Copy)]
pub(super) enum ReportKind {
    Input = 0xa1,
    Output = 0xa2,
    Feature = 0xa3,
}

impl ReportKind {
    /// Overwrites the end of `report` with its checksum. One too short for that is left alone.
    pub(super) fn sign(self, report: &mut [u8]) {
        if let Some((signed, end)) = report.split_last_chunk_mut() {
            *end = self.checksum(signed);
        }
    }

    /// All of `report` but its checksum, if that is right.
    pub(super) fn verify(self, report: &[u8]) -> Option<&[u8]> {
        let (signed, stated) = report.split_last_chunk()?;
        (*stated == self.checksum(signed)).then_some(signed)
    }

    fn checksum(self, bytes: &[u8]) -> [u8; CHECKSUM_BYTES] {
        let mut crc = crc32fast::Hasher::new();
        crc.update(&[self as u8]);
        crc.update(bytes);
        crc.finalize().to_le_bytes()
    }
}
