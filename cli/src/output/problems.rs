//! Each problem as one message: what happened, and what to do about it.

use std::io;
use std::time::Duration;

use padlink_link::internet::Code;
use padlink_link::{ConnectError, HandshakeError, MAX_ID_BYTES, Problem, SWITCH_CHORD};
use padlink_net::BindError;

use super::EventFormatter;
use crate::output::{printable, printable_lines};

/// How long a script's node keeps dialling an unpaired computer, as nobody is there to stop it.
pub(crate) const SCRIPT_DIAL_TIMEOUT: Duration = Duration::from_secs(5);

pub(super) fn explain(formatter: &EventFormatter, problem: Problem<'_>) -> Option<String> {
    let message = match problem {
        Problem::DialFailed { name, paired, retrying, error } => {
            let next = match (retrying, paired) {
                (false, _) => "",
                (true, false) if formatter.peer_with_timeout.as_deref() == Some(name) => {
                    &format!(" Trying for {} more seconds.", SCRIPT_DIAL_TIMEOUT.as_secs())
                }
                (true, _) => " Still trying.",
            };
            match name.parse::<Code>() {
                Ok(_) => format!("Cannot link by that code: {error}. {}{next}", code_remedy(error)),
                Err(_) => {
                    let remedy = remedy(error);
                    let nearby = suggest_nearby(formatter, error);
                    format!("Cannot link with {name}: {error}. {remedy}{nearby}{next}")
                }
            }
        }
        // It called us, so its own pairing was not closed.
        Problem::PairingFailed { name, error: ConnectError::TurnedAway } => {
            format!("Not paired with {name}: its user said no, or it hung up. {PAIR_AGAIN}")
        }
        Problem::PairingFailed { name, error } => {
            format!("Not paired with {name}: {error}. {}", remedy(error))
        }
        Problem::PairingClosed { name } => format!(
            "{name} asked to pair, but pairing is closed. To let it, run `padlink pair` here."
        ),
        Problem::HandshakesAbandoned { address } => format!(
            "Callers keep starting to pair and hanging up, the last from {}. Someone may be \
             hunting for digits that match: compare all six before you confirm.",
            address.map_or_else(|| "a relay".into(), |address| address.ip().to_string())
        ),
        Problem::NoDatagrams { name, .. } => format!(
            "{name} answered over TCP, but nothing arrives over UDP. Let UDP through the \
             firewalls of both computers, on the same port as TCP ({} here).",
            formatter.port
        ),
        Problem::NobodyConsumes { peer } => format!(
            "{} is sharing too. On the computer with the game, run `padlink use` instead.",
            formatter.name(peer)
        ),
        Problem::ListTooLarge { peer } => format!(
            "The device list is too large for {}, which keeps the last one. Share fewer devices \
             with it, or update it.",
            formatter.name(peer)
        ),
        Problem::ListFits { peer } => {
            format!("The device list fits {} again.", formatter.name(peer))
        }
        Problem::DescriptionRefused { peer, device, error } => format!(
            "{}'s description of {} is refused: {error}. It is used without one, so its codes and \
             rest may differ from the real one's. Update padlink on both computers.",
            formatter.name(peer),
            device.name
        ),
        Problem::SaveFailed { error } => format!(
            "A change to the pairings is not saved yet: {error}. {DISK_REMEDY} Still trying."
        ),
        Problem::BeaconFailed { error } => explain_no_discovery(error),
        Problem::PadFailed { player, reason } => {
            return Some(printable_lines(&format!("There is no pad for {player}: {reason}")));
        }
        Problem::DesktopDeviceFailed { device, reason, .. } => {
            let name = printable(&device.name);
            return Some(printable_lines(&format!("{name} does nothing here: {reason}")));
        }
        Problem::SharedIdentity { name, address, .. } => format!(
            "A second computer{} has the same identity as {name}, and is kept out while the first \
             is linked. {CLONE_REMEDY}",
            address.map(|address| format!(", at {},", address.ip())).unwrap_or_default()
        ),
        Problem::IdTooLong { peer } => format!(
            "{} offers a device whose id is longer than {MAX_ID_BYTES} bytes, which is ignored. \
             Give it a shorter one there.",
            formatter.name(peer)
        ),
        Problem::RelayRateLimited { relay } => format!(
            "The relay {relay} is limiting how much this computer sends. Presses still go at once, \
             but movement now goes 30 times a second, and sound not at all. Run `padlink netcheck` \
             to see what a direct link needs."
        ),
        Problem::PadMadeAhead { player, device } => format!(
            "{} plays through the pad that was made ahead for {player}, which has no motion \
             sensors or touchpad. For one that has, run `padlink map {} --as dualsense`.",
            device.name,
            player.number()
        ),
        _ => return None,
    };
    Some(printable(message.trim_end()))
}

pub(crate) fn explain_no_discovery(error: &io::Error) -> String {
    format!("Computers nearby may not find this one by name: {error}. Give its IP address instead.")
}

/// It is not escaped for a terminal.
pub(crate) fn explain_several_games(device: &str, computers: &[String]) -> String {
    format!(
        "{device} is playing on {} at once. To give it to one at a time, run `padlink switch`, or \
         on a gamepad press {SWITCH_CHORD}.",
        computers.join(" and ")
    )
}

pub(crate) fn explain_no_pads(peer: &str) -> String {
    printable(&format!(
        "{peer} shares no pad with this computer yet. Check that it runs `padlink share`, and has \
         one plugged in."
    ))
}

/// Prints `message` and exits with status 2, as for any other mistake on the command line.
pub(crate) fn exit_with_usage_error(message: &str) -> ! {
    let message = printable(message) + "\n";
    clap::Error::raw(clap::error::ErrorKind::ValueValidation, message).exit()
}

/// Fails, with an explanation, if this build lacks the `internet` feature.
pub(crate) fn require_internet_feature() -> anyhow::Result<()> {
    anyhow::ensure!(
        cfg!(feature = "internet"),
        "this padlink was built without the `internet` feature, which codes, --internet and \
         netcheck need. Install one with the default features"
    );
    Ok(())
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

/// Lists the nearby computers after a name was not found, in case it was mistyped.
fn suggest_nearby(formatter: &EventFormatter, error: &ConnectError) -> String {
    match error {
        ConnectError::NotFound if !formatter.nearby_names.is_empty() => {
            format!(
                " Nearby: {}.",
                Vec::from_iter(formatter.nearby_names.iter().cloned()).join(", ")
            )
        }
        _ => String::new(),
    }
}

const PAIR_AGAIN: &str = "To pair, try again and answer y on both computers if the digits match.";
const CLONE_REMEDY: &str = "That happens when a disk or padlink's folder is copied. On one of the \
    two, stop padlink, remove identity.json and pairings.json from its folder, and pair again.";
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
        ConnectError::TurnedAway => {
            "Either the answer there was no, or pairing is closed: run `padlink pair` there, \
             and try again. After an attempt that was cut short, a PadForge may need 3 minutes."
        }
        ConnectError::Declined | ConnectError::Unanswered => {
            "To pair, try again and answer y on both computers if the digits match. If the other is \
             a PadForge that still shows the digits, it may need 3 minutes first."
        }
        _ => remedy(error),
    }
}

fn remedy(error: &ConnectError) -> &'static str {
    match error {
        ConnectError::NotFound => {
            "Check the spelling, that padlink is running there, and that the firewall here lets in \
             UDP port 27501, on which names are announced. Or give its IP address."
        }
        ConnectError::Namesakes(_) => "Give one of those in place of the name.",
        ConnectError::Unreachable(_) => {
            "Check that padlink or PadForge is running there, that the address and port are \
             right, and that its firewall lets the port through for TCP and UDP."
        }
        ConnectError::Handshake(HandshakeError::OwnIdentity) => {
            "If that is this computer, name the other one, and give each node its own --home. If \
             it is a copy, stop padlink there, remove identity.json and pairings.json from its \
             folder, and pair again."
        }
        ConnectError::IdentityInUse => CLONE_REMEDY,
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
            "Either the answer there was no, or pairing is closed: run `padlink pair` there, \
             and try again."
        }
        ConnectError::Declined | ConnectError::Unanswered => PAIR_AGAIN,
        ConnectError::PairingClosed => "Run `padlink pair` here, and try again.",
        ConnectError::NotSaved(_) => DISK_REMEDY,
        _ => "",
    }
}
