//! What `netcheck` found, in the shape of its JSON, and what follows from it.

use std::net::SocketAddr;

use padlink_link::internet::{Check, InternetReport, Nat};
use serde::Serialize;

#[derive(Serialize)]
pub(super) struct Report {
    pub(super) local: Vec<SocketAddr>,
    pub(super) public: Option<SocketAddr>,
    pub(super) nat: Nat,
    pub(super) stun: Vec<StunResult>,
    pub(super) mapping: Mapping,
    pub(super) relays: Vec<Relay>,
    pub(super) dht: Option<CheckResult>,
    pub(super) outlook: Outlook,
}

#[derive(Serialize)]
pub(super) struct StunResult {
    pub(super) server: String,
    pub(super) seen_as: Option<SocketAddr>,
}

#[derive(Serialize)]
pub(super) struct Mapping {
    pub(super) address: Option<SocketAddr>,
    pub(super) error: Option<String>,
}

#[derive(Serialize)]
pub(super) struct Relay {
    pub(super) relay: String,
    #[serde(flatten)]
    pub(super) result: CheckResult,
}

#[derive(Serialize)]
pub(super) struct CheckResult {
    pub(super) ok: bool,
    pub(super) ms: Option<u128>,
    pub(super) error: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Outlook {
    /// Direct with nearly everyone.
    Direct,
    /// Direct only if the other side's NAT allows it.
    Mixed,
    /// No datagram gets out, but a relay answers.
    Relay,
    Unreachable,
}

impl From<Check> for CheckResult {
    fn from(check: Check) -> Self {
        let error = check.as_ref().err().map(ToString::to_string);
        Self { ok: check.is_ok(), ms: check.ok().map(|taken| taken.as_millis()), error }
    }
}

impl From<InternetReport> for Report {
    fn from(reach: InternetReport) -> Self {
        let public = reach.stun.iter().find_map(|(_, seen_as)| *seen_as);
        let error = reach.mapped.as_ref().err().map(ToString::to_string);
        let mapping = Mapping { address: reach.mapped.ok(), error };
        let relayed = reach.relays.iter().any(|(_, check)| check.is_ok());
        let outlook = match public {
            None if relayed => Outlook::Relay,
            None => Outlook::Unreachable,
            Some(public) if mapping.address.is_some_and(|mapped| mapped.ip() == public.ip()) => {
                Outlook::Direct
            }
            Some(_) if reach.nat == Nat::Cone => Outlook::Direct,
            Some(_) => Outlook::Mixed,
        };
        let stun = reach.stun.into_iter().map(|(server, seen_as)| StunResult { server, seen_as });
        let relays =
            reach.relays.into_iter().map(|(relay, check)| Relay { relay, result: check.into() });
        Self {
            local: reach.local,
            public,
            nat: reach.nat,
            stun: stun.collect(),
            mapping,
            relays: relays.collect(),
            dht: reach.dht.map(CheckResult::from),
            outlook,
        }
    }
}
