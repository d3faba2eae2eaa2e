//! Feedback that a script sends to a remote device, as a line of JSON on standard input.

use anyhow::{Context, bail};
use padlink_link::wire::output::Effect;
use padlink_link::{Demand, Feedback, Fingerprint, Node};
use serde::Deserialize;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Command {
    /// Needed only if two peers have a device with this id.
    peer: Option<Fingerprint>,
    id: String,
    effect: Option<Effect>,
    pcm: Option<Pcm>,
    demand: Option<Demand>,
    on: Option<bool>,
    /// Ignored, so that an owner's event can be passed on as it is.
    #[serde(rename = "event")]
    _event: Option<String>,
}

#[derive(Deserialize)]
struct Pcm(#[serde(with = "hex")] Vec<u8>);

pub(super) fn execute(node: &Node, line: &str) -> anyhow::Result<()> {
    let Command { peer, id, effect, pcm, demand, on, .. } = serde_json::from_str(line)?;
    let feedback = match (&effect, &pcm, demand) {
        (Some(effect), None, None) => Feedback::Effect(effect),
        (None, Some(Pcm(pcm)), None) if pcm.len() % 4 == 0 => Feedback::Audio(pcm),
        (None, Some(_), None) => bail!("`pcm` must be whole stereo frames of 4 bytes"),
        (None, None, Some(demand)) => Feedback::Demand(demand, on.unwrap_or(true)),
        _ => bail!("it needs exactly one of `effect`, `pcm` and `demand`"),
    };
    let owner = match peer {
        Some(peer) => peer,
        None => sole_owner(node, &id)?,
    };
    node.feed_back(owner, &id, feedback).with_context(|| format!("`{id}`"))
}

fn sole_owner(node: &Node, id: &str) -> anyhow::Result<Fingerprint> {
    let remote = node.status().remote;
    match remote.iter().filter(|device| device.info.id == id).collect::<Vec<_>>()[..] {
        [device] => Ok(device.peer),
        [] => bail!("no peer has a device with the id `{id}`"),
        _ => bail!("several peers have a device with the id `{id}`. Add `peer`"),
    }
}
