//! A store for programs that keep nothing between runs.

use std::io;
use std::sync::Arc;

use async_trait::async_trait;
use padlink_core::sync::Mutex;

use super::{Pairings, TrustStore};

/// A [`TrustStore`] that keeps the pairings only while the program runs. Clones share them.
#[derive(Clone, Debug, Default)]
pub struct MemoryStore(Arc<Mutex<Pairings>>);

impl MemoryStore {
    /// What was last saved, to start another node with.
    pub fn pairings(&self) -> Pairings {
        self.0.lock().clone()
    }
}

#[async_trait]
impl TrustStore for MemoryStore {
    async fn save(&self, pairings: &Pairings) -> io::Result<()> {
        self.0.lock().clone_from(pairings);
        Ok(())
    }
}
