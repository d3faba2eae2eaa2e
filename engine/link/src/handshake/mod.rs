//! The four-message handshake, over any [`ControlChannel`].
//!
//! ```text
//! initiator                              responder
//!     | -- commit to its hello ------------> |
//!     | <----------------------- its hello --|
//!     | -- its hello, signed transcript ---> |
//!     | <--------------- signed transcript --|
//!     | <== sealed device lists, once each user approves ==> |
//! ```

mod exchange;
mod framing;
mod keys;

use std::io;

use padlink_core::{ControlChannel, DecodeError};

pub use exchange::{Commitment, Contribution};
pub use framing::Framed;
#[cfg(feature = "testing")]
pub use keys::rendezvous_secret;
pub use keys::{Authenticated, Sas};

use crate::trust::Identity;
use exchange::{AwaitingInitiator, AwaitingResponder};

/// Why a handshake ended without an authenticated peer.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum HandshakeError {
    /// The connection closed or failed.
    #[error("{0}")]
    Io(#[from] io::Error),
    /// A message was not what the protocol has at that step.
    #[error("malformed message: {0}")]
    Malformed(#[from] DecodeError),
    /// A message failed a cryptographic check.
    #[error("{0}")]
    Forged(&'static str),
    /// The other end presented our own key.
    #[error("it has the same identity as this computer")]
    OwnIdentity,
}

/// Runs the dialling side. `on_reply` is called when the peer first answers.
pub async fn initiate(
    channel: &mut dyn ControlChannel,
    identity: &Identity,
    ours: Contribution,
    on_reply: impl FnOnce(),
) -> Result<Authenticated, HandshakeError> {
    let (state, commit) = AwaitingResponder::start(ours);
    channel.send(&commit).await?;
    let reply = channel.receive().await?;
    on_reply();
    let (state, reveal) = state.handle(&reply, identity)?;
    channel.send(&reveal).await?;
    state.handle(&channel.receive().await?)
}

/// Runs the accepting side, from its first message on. `on_reply` is as for [`initiate`].
pub async fn respond(
    channel: &mut dyn ControlChannel,
    identity: &Identity,
    ours: Contribution,
    commitment: Commitment,
    on_reply: impl FnOnce(),
) -> Result<Authenticated, HandshakeError> {
    let (state, reveal) = AwaitingInitiator::start(ours, commitment);
    channel.send(&reveal).await?;
    let reply = channel.receive().await?;
    on_reply();
    let (peer, confirm) = state.handle(&reply, identity)?;
    channel.send(&confirm).await?;
    Ok(peer)
}
