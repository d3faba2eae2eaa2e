//! Deterministic pseudo-random bytes, for the engine and for seeds.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::atomic::{AtomicU64, Ordering};

use padlink_core::Entropy;

/// Bytes that look random and are the same on every run, so that an input replays.
#[derive(Default)]
pub(crate) struct FixedEntropy(AtomicU64);

impl Entropy for FixedEntropy {
    fn fill(&self, bytes: &mut [u8]) {
        for chunk in bytes.chunks_mut(8) {
            let mut hasher = DefaultHasher::new();
            self.0.fetch_add(1, Ordering::Relaxed).hash(&mut hasher);
            chunk.copy_from_slice(&hasher.finish().to_le_bytes()[..chunk.len()]);
        }
    }
}

/// Seeds for a check that reads its input as a series of choices.
pub(crate) fn seeds() -> Vec<Vec<u8>> {
    let entropy = FixedEntropy::default();
    let mut seeds = vec![vec![0; 1024]; 24];
    seeds.iter_mut().for_each(|seed| entropy.fill(seed));
    seeds
}
