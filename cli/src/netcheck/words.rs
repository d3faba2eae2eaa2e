//! `netcheck` as people read it.

use super::findings::{Findings, Outlook, Trial};
use crate::home::Settings;
use crate::present::describe_nat;
use crate::text::printable;

const TURNED_OFF: &str = "turned off in the settings";

pub(super) fn progress(settings: &Settings) -> String {
    let parts = [
        (!settings.stun_servers.is_empty(), "the STUN servers"),
        (!settings.relays.is_empty(), "the relays"),
        (!settings.dht_routers.is_empty(), "the DHT"),
        (settings.port_mapping, "the router"),
    ];
    let asked: Vec<_> = parts.into_iter().filter_map(|(on, it)| on.then_some(it)).collect();
    let asked = match asked.split_last() {
        None => return "The settings leave nobody to ask.".into(),
        Some((only, [])) => (*only).to_owned(),
        Some((last, rest)) => format!("{} and {last}", rest.join(", ")),
    };
    format!("Asking {asked}. This takes up to 20 seconds.")
}

pub(super) fn tell(findings: &Findings) -> String {
    let local: Vec<_> = findings.local.iter().map(|it| it.ip().to_string()).collect();
    let mut rows = vec![
        ("This computer", if local.is_empty() { "on no network".into() } else { local.join(", ") }),
        ("Public address", findings.public.map_or("unknown".into(), |it| it.ip().to_string())),
        ("Router", router(findings)),
        ("Port mapping", mapping(findings)),
    ];
    rows.extend(findings.stun.iter().map(|it| {
        let answer = it.seen_as.map_or("no answer".into(), |address| format!("sees {address}"));
        ("STUN", format!("{}: {answer}", it.server))
    }));
    rows.extend(findings.stun.is_empty().then(|| ("STUN", TURNED_OFF.into())));
    let relays = findings.relays.iter();
    rows.extend(relays.map(|it| ("Relay", format!("{}: {}", it.relay, outcome(&it.trial)))));
    rows.extend(findings.relays.is_empty().then(|| ("Relay", TURNED_OFF.into())));
    rows.push(("DHT", findings.dht.as_ref().map_or(TURNED_OFF.into(), outcome)));

    let rows = rows.iter().map(|(label, value)| format!("{label:<16}{}\n", printable(value)));
    format!("{}\n{}", rows.collect::<String>(), expectation(findings).join("\n"))
}

fn router(findings: &Findings) -> String {
    match findings.public {
        Some(public) if findings.local.contains(&public) => "none: the address is public".into(),
        _ => describe_nat(findings.nat),
    }
}

fn mapping(findings: &Findings) -> String {
    match (findings.mapping.address, findings.public) {
        (Some(outside), Some(public)) if outside.ip() != public.ip() => {
            format!("of no use: the router forwards {outside}, but is behind another router")
        }
        (Some(outside), _) => format!("the router forwards {outside}"),
        (None, _) => format!("none: {}", findings.mapping.error.as_deref().unwrap_or_default()),
    }
}

fn outcome(trial: &Trial) -> String {
    match trial.ms {
        Some(ms) => format!("reached in {ms} ms"),
        None => format!("not reached: {}", trial.error.as_deref().unwrap_or_default()),
    }
}

fn expectation(findings: &Findings) -> Vec<&'static str> {
    let mut sentences = vec![match findings.outlook {
        Outlook::Direct => "Expect a direct link with most computers.",
        Outlook::Mixed => {
            "Expect a direct link only where the other router allows one. Turning on UPnP or \
             NAT-PMP in this router would help."
        }
        Outlook::Relay => {
            "Expect links to go through a relay, which adds delay: no STUN server answered over UDP."
        }
        Outlook::Unreachable => {
            return vec![
                "Expect no link across the internet. Check the connection, the firewall, --bind, \
                 and the servers in settings.toml.",
            ];
        }
    }];
    let relays = findings.relays.iter().filter(|it| it.trial.ok).count();
    sentences.extend(match (relays, findings.dht.as_ref().is_some_and(|it| it.ok)) {
        (0, true) => {
            Some("With no relay, linking is slower, and fails where no direct path exists.")
        }
        (0, false) => Some("With no relay and no DHT, only a computer with an open port is found."),
        (some, _) if some < findings.relays.len() => {
            Some("Some relays are out of reach, so linking may take longer.")
        }
        _ => None,
    });
    sentences
}
