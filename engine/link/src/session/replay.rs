//! The window that stops a recorded datagram from being played again.

/// Lets each sequence number through once, and none that is 64 or more behind the highest.
#[derive(Debug, Default)]
pub struct ReplayWindow {
    highest: Option<u32>,
    /// Bit `n` is set if `highest - n` has been seen.
    seen: u64,
}

impl ReplayWindow {
    /// The newest sequence accepted.
    pub fn highest(&self) -> Option<u32> {
        self.highest
    }

    /// Says whether `sequence` is new, and records it. Call this only for authentic datagrams.
    pub fn accept(&mut self, sequence: u32) -> bool {
        let ahead = self.highest.map_or(u64::BITS, |highest| sequence.wrapping_sub(highest));
        if ahead.cast_signed() > 0 {
            self.seen = self.seen.unbounded_shl(ahead) | 1;
            self.highest = Some(sequence);
            return true;
        }
        let bit = 1_u64.unbounded_shl(ahead.wrapping_neg());
        let new = bit & !self.seen != 0;
        self.seen |= bit;
        new
    }
}
