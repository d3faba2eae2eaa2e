//! What padlink's protocol engines share: the ports through which they reach the world, and one
//! bounds-checked way to read and write bytes.
//!
//! An engine never reads a clock, draws randomness or opens a socket. It is handed a [`Clock`],
//! an [`Entropy`] and the network ports, so the same code runs on a real machine and in the
//! simulator. `padlink-net` has the real ones, so implement these traits only for a transport or a
//! test of your own. The asynchronous ones take `#[async_trait]`, and a [`Stream`] is tokio's
//! `AsyncRead` and `AsyncWrite`.
//!
//! Every codec reads through a [`Reader`], fails with a [`DecodeError`], and writes through a
//! [`Writer`].

mod entropy;
mod network;
mod reader;
pub mod sync;
mod time;
mod writer;

pub use entropy::Entropy;
pub use network::{
    ControlChannel, DatagramSocket, Dialer, Listener, LocalDialer, LocalListener, Stream,
};
pub use reader::{DecodeError, DecodeErrorKind, Reader};
pub use time::{Clock, Instant, before};
pub use writer::Writer;
