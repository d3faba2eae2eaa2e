//! Real binaries behind nftables NATs, with coturn, an iroh relay and a DHT of the test's own.

mod gateway;
mod linking;
mod mistakes;
mod netcheck;
mod privacy;
mod recovery;
mod servers;
mod session;
mod topology;
