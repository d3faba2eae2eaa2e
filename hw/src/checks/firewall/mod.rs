//! What Windows Firewall does with traffic that comes for padlink. The judging is tested on every
//! system.

#[cfg(windows)]
mod read;

use super::{Check, Repair};

const NAME: &str = "firewall";
const OPEN_POWERSHELL: &str = "Run `padlink doctor --fix`, or in an administrator's PowerShell:";
const PROTOCOLS: [(&str, i32); 2] = [("TCP", 6), ("UDP", 17)];
const ANY_PROTOCOL: i32 = 256;

/// The settings for one kind of network that the computer is on now.
struct Profile {
    /// `Domain`, `Private` or `Public`.
    name: &'static str,
    is_on: bool,
    /// "Block all incoming connections", which overrides every rule.
    blocks_everything: bool,
    allows_by_default: bool,
    rules: Vec<Rule>,
}

/// An enabled rule for incoming traffic.
#[derive(Clone)]
struct Rule {
    allows: bool,
    /// A path, or empty for every program.
    program: String,
    protocol: i32,
    /// `*`, or a list such as `80,5000-5020`. It is empty if the rule is for any protocol.
    local_ports: String,
    /// `*`, or a list of addresses and words such as `LocalSubnet`.
    remote_addresses: String,
}

/// Where traffic is headed.
struct Destination<'a> {
    program: &'a str,
    port: u16,
}

#[cfg(windows)]
pub(super) fn check(port: u16) -> Check {
    let unknown = |error: &dyn std::fmt::Display| {
        let detail =
            format!("Windows Firewall cannot be read: {error}. It must let port {port} in");
        Check::warning(NAME, "error", detail)
    };
    match (read::active_profiles(), std::env::current_exe()) {
        (Ok(profiles), Ok(program)) => {
            judge(&profiles, &Destination { program: &program.to_string_lossy(), port })
        }
        (Err(error), _) => unknown(&error),
        (_, Err(error)) => unknown(&error),
    }
}

/// A problem is only a warning, since this computer can still call another.
fn judge(profiles: &[Profile], to: &Destination) -> Check {
    if profiles.iter().all(|profile| !profile.is_on) {
        return Check::ok(NAME, "Windows Firewall is off");
    }
    let problem = profiles.iter().filter(|it| it.is_on).find_map(|it| it.problem(to));
    problem.unwrap_or_else(|| {
        Check::ok(NAME, format!("Windows Firewall lets TCP and UDP port {} in", to.port))
    })
}

impl Profile {
    fn problem(&self, to: &Destination) -> Option<Check> {
        let network = self.name;
        let port = to.port;
        let describe = |finding: &str| format!("On {network} networks, Windows Firewall {finding}");
        let warn = |cause, finding: &str, commands: &[String]| {
            let repair = Repair {
                question: format!("{}. Change that?", describe(finding)),
                commands: commands.into(),
                needs_administrator: true,
                afterwards: None,
            };
            let check = Check::warning(NAME, cause, describe(finding));
            Some(check.with_fix([OPEN_POWERSHELL]).with_fix(commands).with_repair(repair))
        };
        if self.blocks_everything {
            let heed_rules = format!("Set-NetFirewallProfile {network} -AllowInboundRules True");
            return warn("blocks_everything", "blocks all incoming connections", &[heed_rules]);
        }
        let program = quote(to.program);
        let allow = format!(
            "New-NetFirewallRule -DisplayName padlink -Program {program} -Profile {network} \
             -Direction Inbound -Action Allow"
        );
        for (protocol, number) in PROTOCOLS {
            let mut rules = self.rules.iter().filter(|rule| rule.covers(to, number));
            // A rule that blocks wins over any that allows.
            if let Some(block) = rules.clone().find(|rule| !rule.allows) {
                let finding = format!("has a rule that blocks {protocol} port {port}");
                if block.program.is_empty() {
                    // It is about other programs too, so it is not ours to remove.
                    let disable = "Run wf.msc, and disable that rule under Inbound Rules";
                    let check = Check::warning(NAME, "blocked", describe(&finding));
                    return Some(check.with_fix([disable]));
                }
                // Windows makes such a rule when its own question is answered with Cancel.
                let remove = format!(
                    "Get-NetFirewallApplicationFilter -Program {program} | Get-NetFirewallRule | \
                     Where-Object Action -eq Block | Remove-NetFirewallRule"
                );
                return warn("blocked", &finding, &[remove, allow]);
            }
            if !self.allows_by_default && rules.next().is_none() {
                let finding = format!("has no rule that lets {protocol} port {port} in");
                return warn("no_rule", &finding, &[allow]);
            }
        }
        None
    }
}

impl Rule {
    /// A rule for certain addresses is passed over, as the other computer's is not known.
    fn covers(&self, to: &Destination, protocol: i32) -> bool {
        let mut senders = self.remote_addresses.split(',');
        (self.program.is_empty() || self.program.to_lowercase() == to.program.to_lowercase())
            && [protocol, ANY_PROTOCOL].contains(&self.protocol)
            && self.local_ports.split(',').any(|ports| includes_port(ports, to.port))
            && senders.any(|sender| sender == "*" || sender.starts_with("LocalSubnet"))
    }
}

/// `text` as a PowerShell string. There a curly quote ends a string as a straight one does.
fn quote(text: &str) -> String {
    let mut quoted = String::from("'");
    for character in text.chars() {
        if matches!(character, '\'' | '\u{2018}'..='\u{201b}') {
            quoted.push(character);
        }
        quoted.push(character);
    }
    quoted + "'"
}

fn includes_port(ports: &str, port: u16) -> bool {
    let (first, last) = ports.split_once('-').unwrap_or((ports, ports));
    match (first.parse(), last.parse()) {
        (Ok(first), Ok(last)) => (first..=last).contains(&port),
        // Other words, such as `RPC`, stand for the ports of Windows' own services.
        _ => matches!(ports, "*" | ""),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PADLINK: Destination =
        Destination { program: r"C:\Users\O'Neil\padlink.exe", port: 27500 };

    fn allow_everything() -> Rule {
        Rule {
            allows: true,
            program: String::new(),
            protocol: ANY_PROTOCOL,
            local_ports: String::new(),
            remote_addresses: "*".into(),
        }
    }

    fn private(rules: &[Rule]) -> Profile {
        Profile {
            name: "Private",
            is_on: true,
            blocks_everything: false,
            allows_by_default: false,
            rules: rules.into(),
        }
    }

    fn cause(profile: Profile) -> Option<&'static str> {
        judge(&[profile], &PADLINK).cause
    }

    #[test]
    fn a_rule_counts_only_if_it_covers_our_program_port_and_network() {
        let any = allow_everything;
        for (rule, expected) in [
            (Rule { program: r"c:\users\o'neil\PADLINK.EXE".into(), ..any() }, None),
            (Rule { program: r"C:\Games\other.exe".into(), ..any() }, Some("no_rule")),
            (Rule { local_ports: "80,27000-27500".into(), ..any() }, None),
            (Rule { local_ports: "2750,27501-28000,RPC".into(), ..any() }, Some("no_rule")),
            (Rule { remote_addresses: "LocalSubnet".into(), ..any() }, None),
            (Rule { remote_addresses: "192.0.2.7".into(), ..any() }, Some("no_rule")),
        ] {
            assert_eq!(cause(private(&[rule])), expected);
        }
    }

    #[test]
    fn both_protocols_must_get_in() {
        let [tcp, udp] = [6, 17].map(|protocol| Rule { protocol, ..allow_everything() });
        assert_eq!(cause(private(&[tcp.clone(), udp])), None);
        let detail = judge(&[private(&[tcp])], &PADLINK).detail;
        assert!(detail.ends_with("no rule that lets UDP port 27500 in"), "{detail}");
    }

    #[test]
    fn a_block_wins_and_its_fix_removes_it_before_allowing() {
        let block = Rule { allows: false, program: PADLINK.program.into(), ..allow_everything() };
        let check = judge(&[private(&[allow_everything(), block])], &PADLINK);
        assert_eq!(check.cause, Some("blocked"));
        assert!(check.fix[1].ends_with("Remove-NetFirewallRule"), "{check:?}");
        assert!(check.fix[2].contains(r"'C:\Users\O''Neil\padlink.exe' -Profile Private"));
        assert_eq!(check.repair.unwrap().commands, check.fix[1..]);
    }

    #[test]
    fn a_block_on_every_program_is_left_to_the_user() {
        let check = judge(&[private(&[Rule { allows: false, ..allow_everything() }])], &PADLINK);
        assert_eq!((check.cause, check.repair), (Some("blocked"), None));
    }

    #[test]
    fn no_quote_in_a_path_ends_its_string() {
        assert_eq!(quote("O’Neil's $pad"), "'O’’Neil''s $pad'");
    }

    #[test]
    fn a_profiles_own_settings_count_and_so_does_every_network() {
        let open = || private(&[allow_everything()]);
        assert_eq!(cause(Profile { is_on: false, ..private(&[]) }), None);
        assert_eq!(cause(Profile { allows_by_default: true, ..private(&[]) }), None);
        assert_eq!(cause(Profile { blocks_everything: true, ..open() }), Some("blocks_everything"));
        let check = judge(&[open(), Profile { name: "Public", ..private(&[]) }], &PADLINK);
        assert!(check.detail.starts_with("On Public networks"), "{check:?}");
    }
}
