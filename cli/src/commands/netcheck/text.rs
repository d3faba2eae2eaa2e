//! `netcheck` as people read it.

use super::report::{CheckResult, Outlook, Report};
use crate::home::Settings;
use crate::output::{describe_nat, enabled_labels, printable};

const TURNED_OFF: &str = "turned off in the settings";

pub(super) fn progress(settings: &Settings) -> String {
    let asked = enabled_labels([
        (!settings.stun_servers.is_empty(), "the STUN servers"),
        (!settings.relays.is_empty(), "the relays"),
        (!settings.dht_routers.is_empty(), "the DHT"),
        (settings.port_mapping, "the router"),
    ]);
    let asked = match asked.split_last() {
        None => return "The settings leave nobody to ask.".into(),
        Some((only, [])) => (*only).to_owned(),
        Some((last, rest)) => format!("{} and {last}", rest.join(", ")),
    };
    format!("Asking {asked}. This takes up to 20 seconds.")
}

pub(super) fn to_text(report: &Report) -> String {
    let local: Vec<_> = report.local.iter().map(|address| address.ip().to_string()).collect();
    let mut rows = vec![
        ("This computer", if local.is_empty() { "on no network".into() } else { local.join(", ") }),
        (
            "Public address",
            report.public.map_or("unknown".into(), |address| address.ip().to_string()),
        ),
        ("Router", router(report)),
        ("Port mapping", mapping(report)),
    ];
    rows.extend(report.stun.iter().map(|stun| {
        let answer = stun.seen_as.map_or("no answer".into(), |address| format!("sees {address}"));
        ("STUN", format!("{}: {answer}", stun.server))
    }));
    rows.extend(report.stun.is_empty().then(|| ("STUN", TURNED_OFF.into())));
    let relays = report.relays.iter();
    rows.extend(
        relays.map(|relay| ("Relay", format!("{}: {}", relay.relay, outcome(&relay.result)))),
    );
    rows.extend(report.relays.is_empty().then(|| ("Relay", TURNED_OFF.into())));
    rows.push(("DHT", report.dht.as_ref().map_or(TURNED_OFF.into(), outcome)));

    let rows = rows.iter().map(|(label, value)| format!("{label:<16}{}\n", printable(value)));
    format!("{}\n{}", rows.collect::<String>(), expectation(report).join("\n"))
}

fn router(report: &Report) -> String {
    match report.public {
        Some(public) if report.local.contains(&public) => "none: the address is public".into(),
        _ => describe_nat(report.nat),
    }
}

fn mapping(report: &Report) -> String {
    match (report.mapping.address, report.public) {
        (Some(outside), Some(public)) if outside.ip() != public.ip() => {
            format!("of no use: the router forwards {outside}, but is behind another router")
        }
        (Some(outside), _) => format!("the router forwards {outside}"),
        (None, _) => format!("none: {}", report.mapping.error.as_deref().unwrap_or_default()),
    }
}

fn outcome(result: &CheckResult) -> String {
    match result.ms {
        Some(ms) => format!("reached in {ms} ms"),
        None => format!("not reached: {}", result.error.as_deref().unwrap_or_default()),
    }
}

fn expectation(report: &Report) -> Vec<&'static str> {
    let mut sentences = vec![match report.outlook {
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
    let reachable_relays = report.relays.iter().filter(|relay| relay.result.ok).count();
    let has_dht = report.dht.as_ref().is_some_and(|dht| dht.ok);
    sentences.extend(match (reachable_relays, has_dht) {
        (0, true) => {
            Some("With no relay, linking is slower, and fails where no direct path exists.")
        }
        (0, false) => Some("With no relay and no DHT, only a computer with an open port is found."),
        (some, _) if some < report.relays.len() => {
            Some("Some relays are out of reach, so linking may take longer.")
        }
        _ => None,
    });
    sentences
}
