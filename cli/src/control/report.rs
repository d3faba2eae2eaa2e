//! The node's status, as the control socket sends it to `status`, `peers`, `devices` and `watch`.

use std::collections::BTreeSet;
use std::net::SocketAddr;
use std::time::Duration;

use padlink_hw::Exclusivity;
use padlink_link::map::PadMap;
use padlink_link::wire::device_list::DeviceInfo;
use padlink_link::wire::input::InputState;
use padlink_link::{
    Access, Fingerprint, LinkStatus, Node, Pairings, Path, Peer, Placement, Playing, Recipient,
    Sas, Sharing,
};
use serde::{Deserialize, Serialize};

use super::{RunState, Setup};
use crate::home::Role;
use crate::output::class_name;

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Report {
    pub(crate) name: String,
    pub(crate) fingerprint: Fingerprint,
    /// That of the running padlink. An older one leaves it out.
    pub(crate) version: Option<String>,
    pub(crate) role: Option<Role>,
    pub(crate) port: u16,
    /// The pad page's, while that is served.
    pub(crate) web_port: Option<u16>,
    pub(crate) pairing_open: bool,
    /// How long whoever is approved now would stay, if not for good.
    pub(crate) guest_for_s: Option<u64>,
    /// What the threads that carry input have been granted. An older node leaves out both.
    pub(crate) priority: Option<String>,
    /// The same, as words that complete "Input has".
    pub(crate) priority_text: Option<String>,
    /// The pairing prompt that is waiting for an answer.
    pub(crate) confirm: Option<PromptReport>,
    /// The latest problem and what to do about it, or the code that a peer has yet to confirm.
    pub(crate) notice: Option<String>,
    pub(crate) code: Option<String>,
    pub(crate) code_expiry_unix: Option<u64>,
    pub(crate) peers: Vec<PeerReport>,
    pub(crate) devices: Vec<DeviceReport>,
    /// The players that are pads plugged into this computer.
    #[serde(default)]
    pub(crate) local: Vec<LocalReport>,
    pub(crate) nearby: Vec<NearbyReport>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct LocalReport {
    pub(crate) player: u8,
    pub(crate) name: String,
    pub(crate) vendor_id: u16,
    pub(crate) product_id: u16,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct PromptReport {
    pub(crate) sas: Sas,
    pub(crate) peer: Fingerprint,
    pub(crate) name: String,
    #[serde(default)]
    pub(crate) browser: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct PeerReport {
    pub(crate) peer: Fingerprint,
    pub(crate) name: String,
    /// The name, with its short fingerprint if another peer has that name too.
    label: Option<String>,
    /// It plays through the pad page.
    #[serde(default)]
    pub(crate) browser: bool,
    pub(crate) address: Option<SocketAddr>,
    pub(crate) paired_unix_s: u64,
    /// When a link with it last began or ended.
    pub(crate) last_seen_unix_s: Option<u64>,
    pub(crate) gamepad_only: bool,
    pub(crate) allow_assignments: bool,
    pub(crate) reconnect: bool,
    pub(crate) internet: bool,
    /// `None` shares every device.
    pub(crate) share_only: Option<BTreeSet<String>>,
    /// When it is unpaired, if it is a guest.
    pub(crate) expiry_unix_s: Option<u64>,
    /// What its pads may do here.
    #[serde(default)]
    pub(crate) access: Access,
    pub(crate) linked: bool,
    #[serde(flatten)]
    pub(crate) link: Option<LinkReport>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct LinkReport {
    pub(crate) path: Path,
    pub(crate) padlink: bool,
    pub(crate) version: Option<String>,
    /// Whether any datagram has arrived.
    pub(crate) heard: bool,
    pub(crate) round_trip_ms: f64,
    pub(crate) jitter_ms: f64,
    /// From 0 to 1.
    pub(crate) loss: f64,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct DeviceReport {
    pub(crate) id: String,
    pub(crate) name: String,
    pub(crate) vendor_id: u16,
    pub(crate) product_id: u16,
    pub(crate) device_type: u16,
    /// Empty from a node that is too old to say.
    #[serde(default)]
    pub(crate) class: String,
    pub(crate) battery_percent: Option<u8>,
    pub(crate) charging: bool,
    pub(crate) input: InputState,
    pub(crate) playing: Playing,
    /// Its owner, unless that is this computer.
    pub(crate) peer: Option<Fingerprint>,
    /// For a peer's device.
    #[serde(flatten)]
    pub(crate) placement: Option<Placement>,
    /// For a peer's device, every player that it feeds.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) players: Vec<u8>,
    /// Only a peer's device can be.
    #[serde(default)]
    pub(crate) muted: bool,
    /// For a peer's device, if it changes anything.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) map: Option<PadMap>,
    /// One of our own has been switched to nobody.
    #[serde(default)]
    pub(crate) taken_back: bool,
    /// For one of our own.
    pub(crate) consumers: Vec<ConsumerReport>,
    /// For one of our own, under `--exclusive`.
    pub(crate) exclusive: Option<ExclusiveReport>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct ExclusiveReport {
    /// `yes`, `partly` or `no`.
    pub(crate) hidden: String,
    /// Why it is not `yes`.
    pub(crate) reason: Option<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct ConsumerReport {
    pub(crate) peer: Fingerprint,
    pub(crate) player: Option<u8>,
    /// What it has said that it does with the device.
    #[serde(default)]
    pub(crate) access: Access,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct NearbyReport {
    pub(crate) peer: Fingerprint,
    pub(crate) name: String,
    pub(crate) address: SocketAddr,
}

impl Report {
    pub(super) fn of(node: &Node, setup: Setup, state: &RunState, port: u16) -> Self {
        let pairings = node.pairings();
        let status = node.status();
        let prompt = state.open_prompt();
        let shared = status.shared.iter().map(|device| {
            let consumers = device.consumers.iter().map(|&(peer, player)| {
                let restriction = device.restrictions.iter().find(|&&(other, _)| other == peer);
                let access = restriction.map_or(Access::Allowed, |&(_, access)| access);
                ConsumerReport { peer, player: player.filter(|_| !access.is_kept_out()), access }
            });
            let exclusive = setup.claims.get(&device.info.id).map(ExclusiveReport::of);
            DeviceReport {
                consumers: consumers.collect(),
                exclusive,
                taken_back: device.recipient == Recipient::Nobody,
                ..DeviceReport::of(&device.info, &device.input, device.playing)
            }
        });
        let remote = status.remote.iter().map(|device| {
            let peer = Some(device.peer);
            let placement = Some(device.placement);
            let maps = pairings.peers.get(&device.peer).map(|owner| &owner.maps);
            let map = maps.map(|maps| maps.get(Some(&device.info.id)));
            DeviceReport {
                map: map.filter(|&map| *map != PadMap::default()).cloned(),
                peer,
                placement,
                muted: device.is_muted,
                players: device.players.iter().map(|player| player.number()).collect(),
                ..DeviceReport::of(&device.info, &device.input, device.playing)
            }
        });
        let mut labels = pairings.distinct_labels();
        let peers = status.peers.iter().map(|entry| PeerReport {
            access: entry.access,
            label: labels.remove(&entry.peer.public_key.fingerprint()),
            ..PeerReport::of(&entry.peer, entry.link.as_ref())
        });
        let local = status.local.iter().map(|(player, pad)| LocalReport {
            player: player.number(),
            name: pad.name.clone(),
            vendor_id: pad.usb_ids[0],
            product_id: pad.usb_ids[1],
        });
        let nearby = status.nearby.iter().cloned();
        let priority = padlink_hw::priority::granted();
        Self {
            name: setup.name.clone(),
            role: Some(setup.role),
            fingerprint: node.fingerprint(),
            version: Some(env!("CARGO_PKG_VERSION").into()),
            port,
            web_port: None,
            pairing_open: status.pairing_open,
            guest_for_s: node.guest_time().map(|span| span.as_secs()),
            priority: Some(priority.name().into()),
            priority_text: Some(priority.to_string()),
            confirm: prompt.map(|prompt| PromptReport {
                sas: prompt.sas,
                peer: prompt.peer,
                name: prompt.name,
                browser: prompt.is_browser,
            }),
            notice: state.current_notice(&status),
            code: status.code.as_ref().map(ToString::to_string),
            code_expiry_unix: status.code.as_ref().map(|code| code.expiry().as_secs()),
            peers: peers.collect(),
            local: local.collect(),
            devices: shared.chain(remote).collect(),
            nearby: nearby
                .map(|nearby| NearbyReport {
                    peer: nearby.peer,
                    name: nearby.name,
                    address: nearby.address,
                })
                .collect(),
        }
    }

    pub(crate) fn name_of(&self, peer: Fingerprint) -> String {
        let found = self.peers.iter().find(|report| report.peer == peer);
        found.map_or_else(|| peer.short(), |report| report.label().to_owned())
    }
}

impl PeerReport {
    /// Every stored peer, for when no node is running.
    pub(crate) fn all_of(pairings: &Pairings) -> Vec<Self> {
        let labelled = pairings.peers.values().zip(pairings.distinct_labels().into_values());
        labelled.map(|(peer, label)| Self { label: Some(label), ..Self::of(peer, None) }).collect()
    }

    /// What to call it, so that it is not taken for another of the same name.
    pub(crate) fn label(&self) -> &str {
        self.label.as_deref().unwrap_or(&self.name)
    }

    fn of(peer: &Peer, link: Option<&LinkStatus>) -> Self {
        let milliseconds = |span: Duration| span.as_micros() as f64 / 1e3;
        Self {
            peer: peer.public_key.fingerprint(),
            name: peer.label(),
            label: None,
            browser: peer.is_browser,
            last_seen_unix_s: peer.last_linked_unix_s,
            address: peer.last_address,
            paired_unix_s: peer.paired_unix_s,
            gamepad_only: peer.gamepad_only,
            allow_assignments: peer.allow_assignments,
            reconnect: peer.reconnect,
            internet: peer.internet,
            share_only: match &peer.sharing {
                Sharing::Only(ids) => Some(ids.clone()),
                _ => None,
            },
            expiry_unix_s: peer.expiry_unix_s(),
            access: Access::Allowed,
            linked: link.is_some(),
            link: link.map(|link| LinkReport {
                path: link.path,
                padlink: link.padlink,
                version: link.version.map(|version| version.to_string()),
                heard: link.heard,
                round_trip_ms: milliseconds(link.quality.round_trip),
                jitter_ms: milliseconds(link.quality.jitter),
                loss: link.quality.loss,
            }),
        }
    }
}

impl DeviceReport {
    fn of(info: &DeviceInfo, input: &InputState, playing: Playing) -> Self {
        Self {
            id: info.id.clone(),
            name: info.name.clone(),
            vendor_id: info.vendor_id,
            product_id: info.product_id,
            device_type: info.device_type,
            class: class_name(info).into(),
            battery_percent: input.battery.percent,
            charging: input.battery.charging,
            input: input.clone(),
            playing,
            peer: None,
            placement: None,
            players: Vec::new(),
            muted: false,
            map: None,
            taken_back: false,
            consumers: Vec::new(),
            exclusive: None,
        }
    }
}

impl ExclusiveReport {
    fn of(exclusivity: Exclusivity) -> Self {
        let (hidden, reason) = match exclusivity {
            Exclusivity::Held => ("yes", None),
            Exclusivity::Partial(reason) => ("partly", Some(reason)),
            Exclusivity::Failed(reason) => ("no", Some(reason)),
            _ => ("no", None),
        };
        Self { hidden: hidden.into(), reason }
    }
}
