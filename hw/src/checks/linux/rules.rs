//! The files that let a user reach devices without root.

use std::ffi::CString;
use std::fs;
use std::path::Path;

use crate::checks::Check;

const RULES_NAME: &str = "60-padlink.rules";
const RULES: &str = include_str!("../../../60-padlink.rules");
/// Where udev looks, with the one that wins first. A package puts the rules in the later ones.
const RULE_DIRECTORIES: [&str; 3] =
    ["/etc/udev/rules.d", "/usr/lib/udev/rules.d", "/lib/udev/rules.d"];

/// The path and text of each file that an installation needs: the udev rules, and the list of
/// modules to load at boot.
pub const SYSTEM_FILES: [(&str, &str); 2] = [
    ("/etc/udev/rules.d/60-padlink.rules", RULES),
    ("/etc/modules-load.d/padlink.conf", "# For padlink's virtual devices.\nuinput\nuhid\n"),
];

pub(super) const FIX_COMMAND: &str = "padlink doctor --fix";
pub(super) const JOIN_GROUP: [&str; 2] =
    [crate::permissions::JOIN_INPUT_GROUP, "Log out and in again"];

pub(super) fn check() -> Check {
    match installed() {
        Some(rules) if rules == RULES => Check::ok("udev_rules", "The rules are installed"),
        _ if rustix::process::geteuid().is_root() => Check::ok(
            "udev_rules",
            "Root needs no rules. For other users, run `padlink doctor --fix`",
        ),
        Some(_) => {
            let detail = format!("The installed {RULES_NAME} is not this version's");
            Check::warning("udev_rules", "outdated", detail).with_fix([FIX_COMMAND])
        }
        None => {
            let detail =
                format!("{RULES_NAME}, which opens controllers to users, is not installed");
            Check::warning("udev_rules", "not_installed", detail).with_fix([FIX_COMMAND])
        }
    }
}

/// What is left to do for a user who is refused a node that the rules cover. They give it to
/// whoever is at the seat, which someone on SSH or a service is not.
pub(super) fn permission_fix() -> Vec<String> {
    match installed() {
        Some(rules) if rules == RULES => JOIN_GROUP.map(Into::into).into(),
        _ => vec![FIX_COMMAND.into()],
    }
}

fn installed() -> Option<String> {
    RULE_DIRECTORIES.iter().find_map(|it| fs::read_to_string(Path::new(it).join(RULES_NAME)).ok())
}

/// Whether the rules name the HID device `id`, which is like `0003:054C:0CE6.0001`.
pub(super) fn names_controller(id: &str) -> bool {
    let lists =
        RULES.lines().filter_map(|line| line.strip_prefix("KERNELS==\"")?.split('"').next());
    lists.flat_map(|list| list.split('|')).any(|pattern| matches_glob(pattern, id))
}

/// As udev matches.
fn matches_glob(pattern: &str, text: &str) -> bool {
    let (Ok(pattern), Ok(text)) = (CString::new(pattern), CString::new(text)) else { return false };
    // SAFETY: both strings end in a NUL.
    unsafe { libc::fnmatch(pattern.as_ptr(), text.as_ptr(), 0) == 0 }
}

#[cfg(test)]
mod tests {
    use padlink_link::models::Fact;

    use super::*;

    #[test]
    fn the_rules_agree_with_the_table_of_models() {
        for (vendor_id, fact, is_named) in [
            (0x2dc8, Fact::EightBitDoProtocol, true),
            (0x046d, Fact::LogitechRange, true),
            (0x057e, Fact::Switch2, false),
        ] {
            let products: Vec<_> =
                (0..=u16::MAX).filter(|it| fact.holds_for(vendor_id, *it)).collect();
            assert!(!products.is_empty(), "{fact:?}");
            for product_id in products {
                let id = format!("0003:{vendor_id:04X}:{product_id:04X}.0001");
                assert_eq!(names_controller(&id), is_named, "{id}");
            }
        }
    }

    #[test]
    fn the_rules_name_controllers_and_not_their_makers_keyboards_and_mice() {
        let named = |product| names_controller(&format!("0003:{product}.00C2"));
        for controller in [
            "054C:0CE6",
            "057E:2009",
            "28DE:1205",
            "28DE:1302",
            "28DE:1305",
            "045E:0B13",
            "046D:C24F",
            "044F:B66E",
            "0EB7:0020",
        ] {
            assert!(named(controller), "{controller}");
        }
        // Logitech's receivers, G15 and G710 keyboards and G502 mouse, and those of Microsoft,
        // Sony and 8BitDo.
        for other in [
            "046D:C52B",
            "046D:C548",
            "046D:C222",
            "046D:C24D",
            "046D:C08B",
            "045E:07A5",
            "054C:03A0",
            "2DC8:5200",
        ] {
            assert!(!named(other), "{other}");
        }
    }
}
