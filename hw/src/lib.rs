//! Device ports.
