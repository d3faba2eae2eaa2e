//! Either end of a handshake, reading a stream of bytes.
//!
//! Our end has the secrets of a golden row, so an undamaged stream goes all the way through. The
//! fuzzer holds no key, so no stream that it makes up may authenticate a new session.

use std::sync::LazyLock;

use futures_util::FutureExt;
use padlink_core::{ControlChannel, Entropy};
use padlink_link::testing::{
    Authenticated, Commitment, Contribution, Framed, Side, initiate, respond,
};
use padlink_link::{HandshakeError, Identity, Sas, Secret};
use serde_json::Value;
use tokio::io::{AsyncReadExt, join, sink};

use crate::golden::{self, bytes};

/// One end of a golden handshake, and what it was sent.
struct End {
    role: Side,
    identity: Identity,
    ephemeral: Vec<u8>,
    nonce: Vec<u8>,
    capabilities: Vec<u8>,
    stream: Vec<u8>,
}

/// Each end, and the pairing code that its own stream leads to, if any.
static ENDS: LazyLock<Vec<(End, Option<Sas>)>> = LazyLock::new(|| {
    let rows = golden::rows("handshake");
    let ends = rows.iter().flat_map(|row| match row["role"].as_str() {
        Some(role) => vec![End::new(role, row, &row["tcp_in"])],
        None => [("initiator", "responder"), ("responder", "initiator")]
            .map(|(ours, theirs)| End::new(ours, &row[ours], &row[theirs]["tcp_out"]))
            .into(),
    });
    let with_code = |end: End| {
        let code = end.run(&end.stream, &[]);
        (end, code)
    };
    ends.map(with_code).collect()
});

/// The input is a choice of end, the length of the first read, and the stream.
pub(crate) fn check(input: &[u8]) {
    let [choice, first_read, stream @ ..] = input else { return };
    let (end, golden_code) = &ENDS[usize::from(*choice) % ENDS.len()];
    let (first, rest) = stream.split_at(stream.len().min((*first_read).into()));
    let code = end.run(first, rest);
    assert!(
        code.is_none() || ENDS.iter().any(|(_, known)| *known == code),
        "a forged transcript was accepted"
    );
    if golden_code.is_some() && stream.starts_with(&end.stream) {
        assert_eq!(code, *golden_code, "it matters how the stream is split, or what follows it");
    }
}

pub(crate) fn seeds() -> Vec<Vec<u8>> {
    let ends = (0..=u8::MAX).zip(ENDS.iter());
    ends.map(|(choice, (end, _))| [&[choice, 2], &end.stream[..]].concat()).collect()
}

impl End {
    fn new(role: &str, secrets: &Value, stream: &Value) -> Self {
        let seed = Secret::from_slice(&bytes(&secrets["identity_seed"])).expect("a golden seed");
        Self {
            role: if role == "initiator" { Side::Initiator } else { Side::Responder },
            identity: Identity::from_seed(&seed),
            ephemeral: bytes(&secrets["ephemeral_secret"]),
            nonce: bytes(&secrets["nonce"]),
            capabilities: bytes(&secrets["capabilities"]),
            stream: bytes(stream),
        }
    }

    fn run(&self, first: &[u8], rest: &[u8]) -> Option<Sas> {
        let channel = &mut Framed::new(join(first.chain(rest), sink()));
        let ours = Contribution::new(self, self.identity.public_key(), self.capabilities.clone());
        let connection = async {
            let peer = run_handshake(channel, self.role, &self.identity, ours).await.ok()?;
            if let Ok(list) = channel.receive().await {
                drop(peer.open_list(&list));
            }
            Some(peer.sas().clone())
        };
        connection.now_or_never().expect("a stream that has ended cannot keep us waiting")
    }
}

/// The row's key and nonce, which differ in length, as if they were random.
impl Entropy for End {
    fn fill(&self, bytes: &mut [u8]) {
        let is_nonce = bytes.len() == self.nonce.len();
        bytes.copy_from_slice(if is_nonce { &self.nonce } else { &self.ephemeral });
    }
}

pub(crate) async fn run_handshake(
    channel: &mut dyn ControlChannel,
    role: Side,
    identity: &Identity,
    ours: Contribution,
) -> Result<Authenticated, HandshakeError> {
    if role == Side::Initiator {
        return initiate(channel, identity, ours, || ()).await;
    }
    let commitment = Commitment::decode(&channel.receive().await?)?;
    respond(channel, identity, ours, commitment, || ()).await
}
