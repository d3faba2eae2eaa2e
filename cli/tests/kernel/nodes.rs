use tempfile::TempDir;

use crate::support::Node;

/// Two nodes that have just paired.
pub struct Nodes {
    pub owner: Node,
    pub consumer: Node,
    _homes: [TempDir; 2],
}

impl Nodes {
    pub fn share_and_use() -> Self {
        Self::link(&["share"], &["use"])
    }

    /// Starts each with its arguments. The consumer dials.
    pub fn link(owner: &[&str], consumer: &[&str]) -> Self {
        let homes = [TempDir::new().unwrap(), TempDir::new().unwrap()];
        let mut owner = Node::start(homes[0].path(), owner);
        let mut consumer = Node::start(homes[1].path(), &[consumer, &[&owner.address()]].concat());
        owner.pair_with(&mut consumer);
        Self { owner, consumer, _homes: homes }
    }
}
