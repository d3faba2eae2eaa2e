//! Each problem as one message: what happened, and what to do about it.

use std::io;
use std::time::Duration;

use padlink_link::internet::Code;
use padlink_link::{ConnectError, HandshakeError, Problem};
use padlink_net::BindError;

use super::Narrator;
use crate::text::{printable, printable_lines};

/// Off a terminal nobody is there to give up, so an unpaired computer is tried only this long.
pub(crate) const SCRIPT_PATIENCE: Duration = Duration::from_secs(5);

pub(super) fn explain(narrator: &Narrator, problem: Problem<'_>) -> Option<String> {
    let message = match problem {
        Problem::DialFailed { name, paired, retrying, error } => {
            let next = match (retrying, paired) {
                (false, _) => "",
                (true, false) if narrator.impatient_with.as_deref() == Some(name) => {
                    &format!(" Trying for {} more seconds.", SCRIPT_PATIENCE.as_secs())
                }
                (true, _) => " Still trying.",
            };
            match name.parse::<Code>() {
                Ok(_) => format!("Cannot link by that code: {error}. {}{next}", code_remedy(error)),
                Err(_) => {
                    let (remedy, nearby) = (remedy(error), suggest_nearby(narrator, error));
                    format!("Cannot link with {name}: {error}. {remedy}{nearby}{next}")
                }
            }
        }
        // It called us, so its own pairing was not closed.
        Problem::PairingFailed { name, error: ConnectError::TurnedAway } => {
            format!("Not paired with {name}: it refused the code, or hung up. {PAIR_AGAIN}")
        }
        Problem::PairingFailed { name, error } => {
            format!("Not paired with {name}: {error}. {}", remedy(error))
        }
        Problem::PairingClosed { name } => format!(
            "{name} asked to pair, but pairing is closed. To let it, run `padlink pair` here."
        ),
        Problem::HandshakesAbandoned { address } => format!(
            "Callers keep starting to pair and hanging up, the last from {}. Someone may be \
             hunting for a matching code: compare all six digits before you confirm.",
            address.map_or_else(|| "a relay".into(), |address| address.ip().to_string())
        ),
        Problem::NoDatagrams { name, .. } => format!(
            "{name} answered over TCP, but nothing arrives over UDP. Let UDP through the \
             firewalls of both computers, on the same port as TCP ({} here).",
            narrator.port
        ),
        Problem::NobodyConsumes { peer } => format!(
            "{} is sharing too. On the computer with the game, run `padlink use` instead.",
            narrator.name(peer)
        ),
        Problem::ListTooLarge { peer } => format!(
            "The device list is too large for {}, which keeps the last one. Share fewer devices \
             with it, or update it.",
            narrator.name(peer)
        ),
        Problem::ListFits { peer } => {
            format!("The device list fits {} again.", narrator.name(peer))
        }
        Problem::DescriptionRefused { peer, device, error } => format!(
            "{}'s description of {} is refused: {error}. It is used without one, so its codes and \
             rest may differ from the real one's. Update padlink on both computers.",
            narrator.name(peer),
            device.name
        ),
        Problem::SaveFailed { error } => format!(
            "A change to the pairings is not saved yet: {error}. {DISK_REMEDY} Still trying."
        ),
        Problem::BeaconFailed { error } => no_discovery(error),
        Problem::PadFailed { player, reason } => {
            return Some(printable_lines(&format!("There is no pad for {player}: {reason}")));
        }
        _ => return None,
    };
    Some(printable(message.trim_end()))
}

pub(crate) fn no_discovery(error: &io::Error) -> String {
    format!("Computers nearby may not find this one by name: {error}. Give its IP address instead.")
}

pub(crate) fn no_pads(peer: &str) -> String {
    printable(&format!(
        "{peer} shares no pad with this computer yet. Check that it runs `padlink share`, and has \
         one plugged in."
    ))
}

pub(crate) fn explain_bind(error: BindError) -> anyhow::Error {
    anyhow::anyhow!("{error}. {}", bind_remedy(&error))
}

pub(crate) fn bind_remedy(error: &BindError) -> &'static str {
    match error.error.kind() {
        io::ErrorKind::AddrInUse => "Stop the program that has it, or choose another with --port",
        io::ErrorKind::AddrNotAvailable => "Give --bind one of this computer's own addresses",
        io::ErrorKind::PermissionDenied => "Choose a --port of 1024 or above",
        _ => "Check --bind and --port",
    }
}

/// The name that was meant is likely among these.
fn suggest_nearby(narrator: &Narrator, error: &ConnectError) -> String {
    match error {
        ConnectError::NotFound if !narrator.nearby.is_empty() => {
            format!(" Nearby: {}.", Vec::from_iter(narrator.nearby.iter().cloned()).join(", "))
        }
        _ => String::new(),
    }
}

const PAIR_AGAIN: &str = "To pair, try again and answer y on both computers if the codes match.";
const DISK_REMEDY: &str = "Free some disk space, or check the directory's permissions.";

fn code_remedy(error: &ConnectError) -> &'static str {
    match error {
        ConnectError::NobodyAnswers => {
            "The code may be mistyped: compare it with the one that the other computer shows now."
        }
        ConnectError::CodeExpired => {
            "Ask for the one that the other computer shows now. If this is that one, check the \
             date, time and time zone of both computers' clocks."
        }
        ConnectError::WrongIdentity(_) => {
            "It is not the one that made the code, so someone else may have the code. Restart \
             padlink there for a new one."
        }
        ConnectError::Handshake(HandshakeError::OwnIdentity) => {
            "This is this computer's own code: run the command on the other computer."
        }
        ConnectError::Handshake(_) => "Try again.",
        _ => remedy(error),
    }
}

fn remedy(error: &ConnectError) -> &'static str {
    match error {
        ConnectError::NotFound => {
            "Check the spelling and that padlink is running there, or give its IP address."
        }
        ConnectError::Unreachable(_) => {
            "Check that padlink or PadForge is running there, that the address and port are \
             right, and that its firewall lets the port through for TCP and UDP."
        }
        ConnectError::Handshake(HandshakeError::OwnIdentity) => {
            "Name the other computer, and give each its own --home."
        }
        ConnectError::Handshake(_) => "Check that the port is padlink's or PadForge's.",
        ConnectError::WrongIdentity(_) => {
            "If it was reinstalled, run `padlink peers revoke` for it here and pair again."
        }
        ConnectError::NobodyAnswers => {
            "Check that it is running and online, and may use the internet for this computer."
        }
        ConnectError::NoRelay => "Run `padlink netcheck` to see what this network lets through.",
        ConnectError::NoInternet => "Install a padlink with the `internet` feature.",
        ConnectError::TurnedAway => {
            "Either the code was refused there or pairing is closed: run `padlink pair` there, \
             and try again."
        }
        ConnectError::Declined | ConnectError::Unanswered => PAIR_AGAIN,
        ConnectError::PairingClosed => "Run `padlink pair` here, and try again.",
        ConnectError::NotSaved(_) => DISK_REMEDY,
        _ => "",
    }
}
