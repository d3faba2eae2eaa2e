//! Empty: only the `iroh-relay` binary of the dependency is built.
