//! The port for random bytes.

/// A source of random bytes. Outside a simulation it must be fit for making keys.
pub trait Entropy: Send + Sync {
    /// Overwrites all of `bytes`.
    fn fill(&self, bytes: &mut [u8]);
}
