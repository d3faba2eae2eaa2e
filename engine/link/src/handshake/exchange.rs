//! The handshake's steps. Each awaited message is a type, consumed to make the next, so a step
//! cannot be skipped or repeated.

use padlink_core::{DecodeError, Entropy, Reader};
use subtle::ConstantTimeEq;
use x25519_dalek::StaticSecret;

use super::{Authenticated, HandshakeError};
use crate::side::Side;
use crate::trust::{Identity, PublicKey, Secret};
use crate::wire::fields;

const COMMIT_LABEL: &[u8] = b"padforge-link v1 commit";

/// What we bring to one handshake: a fresh key and nonce, our identity and our capabilities.
pub struct Contribution {
    ephemeral: StaticSecret,
    hello: Hello,
}

impl Contribution {
    /// Draws the key, then the nonce, from `entropy`.
    pub fn new(entropy: &dyn Entropy, identity: PublicKey, capabilities: Vec<u8>) -> Self {
        let ephemeral = StaticSecret::from(*Secret::random(entropy).expose());
        let mut nonce = vec![0; 16];
        entropy.fill(&mut nonce);
        let public = x25519_dalek::PublicKey::from(&ephemeral).to_bytes();
        Self { ephemeral, hello: Hello { ephemeral: public, nonce, capabilities, identity } }
    }

    /// The keys that follow from both hellos. Until the peer's signature has been checked, the
    /// result must not leave this file.
    fn agree(
        self,
        side: Side,
        theirs: Hello,
        transcript: [u8; 32],
    ) -> Result<Authenticated, HandshakeError> {
        // Both sides sign the same bytes, so our own signature could simply be sent back to us.
        if theirs.identity == self.hello.identity {
            return Err(HandshakeError::OwnIdentity);
        }
        let shared = self.ephemeral.diffie_hellman(&theirs.ephemeral.into());
        if !shared.was_contributory() {
            return Err(HandshakeError::Forged("its key exchange value is degenerate"));
        }
        let keys = [self.hello.identity, theirs.identity];
        Ok(Authenticated::derive(side, keys, theirs.capabilities, shared.as_bytes(), transcript))
    }
}

/// The first message: it binds the initiator to a hello before it has seen the responder's, so
/// that neither can steer the six-digit code.
#[derive(Debug)]
pub struct Commitment([u8; 32]);

impl Commitment {
    /// Reads a connection's first message.
    pub fn decode(message: &[u8]) -> Result<Self, DecodeError> {
        let mut reader = Reader::new("commitment", message);
        let digest = fields::fixed(&mut reader)?;
        reader.finish().map(|()| Self(digest))
    }

    fn to(hello: &Hello) -> Self {
        let Hello { ephemeral, nonce, capabilities, identity } = hello;
        Self(fields::hash(&[COMMIT_LABEL, ephemeral, nonce, capabilities, &identity.0]))
    }

    fn encode(&self) -> Vec<u8> {
        fields::join(&[&self.0])
    }
}

/// The initiator, after sending its commitment.
pub(super) struct AwaitingResponder {
    ours: Contribution,
    commit: Vec<u8>,
}

impl AwaitingResponder {
    pub(super) fn start(ours: Contribution) -> (Self, Vec<u8>) {
        let commit = Commitment::to(&ours.hello).encode();
        (Self { ours, commit: commit.clone() }, commit)
    }

    pub(super) fn handle(
        self,
        their_hello: &[u8],
        identity: &Identity,
    ) -> Result<(AwaitingConfirm, Vec<u8>), HandshakeError> {
        let theirs = Hello::decode(their_hello)?;
        let our_hello = self.ours.hello.encode();
        let transcript = fields::hash(&[&self.commit, their_hello, &our_hello]);
        let unverified = self.ours.agree(Side::Initiator, theirs, transcript)?;
        let reveal = fields::join(&[&our_hello, &identity.sign(&transcript)]);
        Ok((AwaitingConfirm { unverified, transcript }, reveal))
    }
}

/// The initiator, after revealing itself.
pub(super) struct AwaitingConfirm {
    unverified: Authenticated,
    transcript: [u8; 32],
}

impl AwaitingConfirm {
    pub(super) fn handle(self, message: &[u8]) -> Result<Authenticated, HandshakeError> {
        let signature = last_signature(Reader::new("confirmation", message))?;
        verify(self.unverified.peer_key(), &self.transcript, &signature)?;
        Ok(self.unverified)
    }
}

/// The responder, after revealing itself.
pub(super) struct AwaitingInitiator {
    ours: Contribution,
    commitment: Commitment,
}

impl AwaitingInitiator {
    pub(super) fn start(ours: Contribution, commitment: Commitment) -> (Self, Vec<u8>) {
        let reveal = ours.hello.encode();
        (Self { ours, commitment }, reveal)
    }

    pub(super) fn handle(
        self,
        message: &[u8],
        identity: &Identity,
    ) -> Result<(Authenticated, Vec<u8>), HandshakeError> {
        let mut reader = Reader::new("reveal", message);
        let their_hello = fields::variable(&mut reader)?;
        let signature = last_signature(reader)?;
        let theirs = Hello::decode(their_hello)?;
        if !bool::from(Commitment::to(&theirs).0.ct_eq(&self.commitment.0)) {
            return Err(HandshakeError::Forged("its hello is not the one it committed to"));
        }
        let transcript =
            fields::hash(&[&self.commitment.encode(), &self.ours.hello.encode(), their_hello]);
        verify(theirs.identity, &transcript, &signature)?;
        let peer = self.ours.agree(Side::Responder, theirs, transcript)?;
        Ok((peer, fields::join(&[&identity.sign(&transcript)])))
    }
}

fn last_signature(mut reader: Reader<'_>) -> Result<[u8; 64], DecodeError> {
    let signature = fields::fixed(reader.field("signature"))?;
    reader.finish().map(|()| signature)
}

fn verify(key: PublicKey, transcript: &[u8], signature: &[u8; 64]) -> Result<(), HandshakeError> {
    if !key.signed(transcript, signature) {
        return Err(HandshakeError::Forged("its signature is wrong"));
    }
    Ok(())
}

struct Hello {
    ephemeral: [u8; 32],
    nonce: Vec<u8>,
    capabilities: Vec<u8>,
    identity: PublicKey,
}

impl Hello {
    fn encode(&self) -> Vec<u8> {
        fields::join(&[&self.ephemeral, &self.nonce, &self.capabilities, &self.identity.0])
    }

    fn decode(bytes: &[u8]) -> Result<Self, DecodeError> {
        let mut reader = Reader::new("hello", bytes);
        let hello = Self {
            ephemeral: fields::fixed(reader.field("ephemeral key"))?,
            nonce: fields::variable(reader.field("nonce"))?.to_vec(),
            capabilities: fields::variable(reader.field("capabilities"))?.to_vec(),
            identity: PublicKey(fields::fixed(reader.field("identity key"))?),
        };
        reader.finish().map(|()| hello)
    }
}
