//! The Remote Link part of `PadForge.xml`.

use std::collections::BTreeSet;
use std::time::UNIX_EPOCH;

use anyhow::{Context, anyhow, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use padlink_link::{Peer, PublicKey, Secret};
use quick_xml::DeError;
use quick_xml::de::Deserializer;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use zeroize::Zeroizing;

use crate::home::Settings;

#[derive(Deserialize)]
struct Document {
    #[serde(rename = "AppSettings")]
    app: Option<AppSettings>,
}

/// Values are kept as text, so that a bad one spoils no more than its own entry.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
pub(super) struct AppSettings {
    remote_link_identity_private: Zeroizing<String>,
    remote_link_peers: Entries,
    remote_link_auto_reconnect: String,
    remote_link_port: String,
}

#[derive(Default, Deserialize)]
struct Entries {
    #[serde(default, rename = "Peer")]
    peers: Vec<Entry>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Entry {
    #[serde(rename = "@PublicKeyBase64")]
    public_key: String,
    #[serde(rename = "@Name")]
    name: String,
    #[serde(rename = "@HostName")]
    host_name: String,
    #[serde(rename = "@PairedUtc")]
    paired_utc: String,
    #[serde(rename = "@ReconnectEnabled")]
    reconnect: Option<String>,
    #[serde(rename = "@GamepadOnly")]
    gamepad_only: Option<String>,
    #[serde(rename = "@AllowRemoteAssignments")]
    allow_assignments: Option<String>,
    #[serde(rename = "@RendezvousCapabilityBase64")]
    rendezvous: Zeroizing<String>,
}

/// A `Peer` element that was not taken over.
#[derive(Serialize)]
pub(super) struct Skipped {
    /// Its place in the list, from 1.
    pub(super) entry: usize,
    pub(super) name: String,
    pub(super) reason: String,
}

impl AppSettings {
    pub(super) fn parse(text: &str) -> anyhow::Result<Self> {
        // The parser's complaint about plain text would quote all of it.
        ensure!(
            text.trim_start().starts_with('<'),
            "it is not XML, so it is not PadForge's settings file"
        );
        let mut reader = Deserializer::from_str(text);
        let document = Document::deserialize(&mut reader).map_err(|error| {
            let reader = reader.get_ref().get_ref();
            let offset = match error {
                DeError::InvalidXml(_) if reader.error_position() > 0 => reader.error_position(),
                _ => reader.buffer_position(),
            };
            let before = text.bytes().zip(0..offset);
            let line = 1 + before.filter(|&(byte, _)| byte == b'\n').count();
            anyhow!("it is damaged, or not PadForge's settings file. At line {line}: {error}")
        })?;
        document.app.context("it has no AppSettings, so it is not PadForge's settings file")
    }

    /// The identity blob, in base64.
    pub(super) fn identity(&self) -> &str {
        &self.remote_link_identity_private
    }

    pub(super) fn peers(&self, own_key: PublicKey) -> (Vec<Peer>, Vec<Skipped>) {
        let mut peers = Vec::new();
        let mut skipped = Vec::new();
        let mut seen = BTreeSet::new();
        for (number, entry) in (1..).zip(&self.remote_link_peers.peers) {
            let reason = match entry.to_peer() {
                Err(error) => error.to_string(),
                Ok(peer) if peer.public_key == own_key => "its key is this computer's own".into(),
                Ok(peer) if !seen.insert(peer.public_key.0) => {
                    "an earlier entry has its key".into()
                }
                Ok(peer) => {
                    peers.push(peer);
                    continue;
                }
            };
            let name = if entry.name.trim().is_empty() { &entry.host_name } else { &entry.name };
            skipped.push(Skipped { entry: number, name: name.clone(), reason });
        }
        (peers, skipped)
    }

    /// The lines that `settings.toml` would need in order to behave as PadForge did.
    pub(super) fn differences_from(&self, ours: &Settings) -> Map<String, Value> {
        let port =
            self.remote_link_port.trim().parse().ok().filter(|&port: &u16| port != ours.port);
        let reconnect = boolean(&self.remote_link_auto_reconnect)
            .filter(|&reconnect| reconnect != ours.auto_reconnect);
        [("port", port.map(Value::from)), ("auto_reconnect", reconnect.map(Value::from))]
            .into_iter()
            .filter_map(|(key, value)| Some((key.to_owned(), value?)))
            .collect()
    }
}

impl Entry {
    /// What is absent takes PadForge's default, not ours: that is what the user had.
    fn to_peer(&self) -> anyhow::Result<Peer> {
        let switch = |name, text: &Option<String>, default| {
            let value = text.as_deref().map_or(Some(default), boolean);
            value.with_context(|| format!("its {name} is neither true nor false"))
        };
        let key = key_bytes(&self.public_key).context("its PublicKeyBase64 is not a key")?;
        let mut peer = Peer::new(PublicKey(*key.expose()));
        peer.name = self.name.trim().to_owned();
        peer.host_name = self.host_name.clone();
        peer.paired_unix_s = unix_s(&self.paired_utc).unwrap_or(0);
        peer.reconnect = switch("ReconnectEnabled", &self.reconnect, true)?;
        peer.gamepad_only = switch("GamepadOnly", &self.gamepad_only, false)?;
        peer.allow_assignments = switch("AllowRemoteAssignments", &self.allow_assignments, false)?;
        peer.rendezvous = key_bytes(&self.rendezvous);
        Ok(peer)
    }
}

fn key_bytes(base64: &str) -> Option<Secret> {
    Secret::from_slice(&Zeroizing::new(BASE64_STANDARD.decode(base64.trim()).ok()?))
}

fn boolean(text: &str) -> Option<bool> {
    match text.trim().to_ascii_lowercase().as_str() {
        "true" | "1" => Some(true),
        "false" | "0" => Some(false),
        _ => None,
    }
}

fn unix_s(utc: &str) -> Option<u64> {
    let time = humantime::parse_rfc3339_weak(utc.trim()).ok()?;
    Some(time.duration_since(UNIX_EPOCH).ok()?.as_secs())
}
