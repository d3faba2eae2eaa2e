//! Short descriptions of devices, paths and times, for use in sentences and tables.

use std::time::{Duration, SystemTime};

use padlink_link::Path;
use padlink_link::internet::Nat;
use padlink_link::map::PadMap;
use padlink_link::wire::device_list::{DeviceInfo, device_type};

use super::printable;

/// The labels whose flags are set, in order.
pub(crate) fn enabled_labels<const N: usize>(flags: [(bool, &str); N]) -> Vec<&str> {
    flags.into_iter().filter(|&(enabled, _)| enabled).map(|(_, label)| label).collect()
}

/// A device's name and features, such as "DualSense (gyro, touchpad, rumble)".
pub(crate) fn describe_device(device: &DeviceInfo) -> String {
    let name = printable(&device.name);
    let features = enabled_labels([
        (device.gyro, "gyro"),
        (device.touchpad, "touchpad"),
        (device.rumble, "rumble"),
        (device.trigger_rumble, "trigger rumble"),
        (device.haptic, "force feedback"),
    ]);
    if features.is_empty() { name } else { format!("{name} ({})", features.join(", ")) }
}

/// The class of a shared device, as `padlink devices` shows it.
pub(crate) fn class_name(device: &DeviceInfo) -> &'static str {
    use device_type::{DRIVING, FIRST_PERSON, FLIGHT, GAMEPAD, JOYSTICK, SUPPLEMENTAL};
    match device.device_type {
        device_type::KEYBOARD => "keyboard",
        device_type::MOUSE => "mouse",
        _ if device.has_gamepad_layout() => "gamepad",
        GAMEPAD | JOYSTICK | DRIVING | FLIGHT | FIRST_PERSON | SUPPLEMENTAL => "controller",
        _ => "other",
    }
}

pub(crate) fn describe_path(path: Path) -> &'static str {
    if path == Path::Relay { "by relay" } else { "direct" }
}

pub(crate) fn describe_nat(nat: Nat) -> String {
    match nat {
        Nat::Cone => "cone NAT: it keeps one port for every destination".into(),
        Nat::Sequential { step } => {
            format!("symmetric NAT: each destination gets a new port, {step} after the last")
        }
        Nat::Random => "symmetric NAT: each destination gets a new port, at random".into(),
        _ => "unknown: finding out takes answers from two STUN servers".into(),
    }
}

/// What a map changes, such as "dead zone 20%, south=east swapped".
pub(crate) fn describe_map(map: &PadMap) -> String {
    let usual = PadMap::default();
    let levels = [
        ("dead zone", map.dead_zone, usual.dead_zone),
        ("trigger dead zone", map.trigger_dead_zone, usual.trigger_dead_zone),
        ("rumble", map.rumble, usual.rumble),
        ("force", map.force, usual.force),
    ];
    let changed = levels.into_iter().filter(|(_, level, usual)| level != usual);
    let mut parts: Vec<_> = changed.map(|(name, level, _)| format!("{name} {level}")).collect();
    parts.extend(map.swapped.iter().map(|swap| format!("{swap} swapped")));
    parts.extend(map.inverted.iter().map(|axis| format!("{axis} inverted")));
    parts.extend(map.blocked.iter().map(|control| format!("{control} blocked")));
    if map.moves_steering() {
        parts.push("no force feedback while axis_0 is inverted or swapped".into());
    }
    let model = map.model.map(|model| serde_json::json!(model));
    parts.extend(model.iter().filter_map(|model| Some(format!("shown as {}", model.as_str()?))));
    if parts.is_empty() { "nothing is changed".into() } else { parts.join(", ") }
}

/// A phrase such as "3 hours ago".
pub(crate) fn time_ago(then_unix_s: u64) -> String {
    let now_unix_s = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
    match now_unix_s.saturating_sub(then_unix_s) / 60 {
        0 | 1 => "just now".into(),
        minutes @ ..120 => format!("{minutes} minutes ago"),
        minutes @ ..2880 => format!("{} hours ago", minutes / 60),
        minutes => format!("{} days ago", minutes / 1440),
    }
}

/// A phrase such as "expires in 59 minutes". `expiry` counts from the Unix epoch.
pub(crate) fn time_left(expiry: Duration) -> String {
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
    match expiry.checked_sub(now).map(|left| left.as_secs().div_ceil(60)) {
        None => "has expired".into(),
        Some(0 | 1) => "expires within a minute".into(),
        Some(minutes @ ..120) => format!("expires in {minutes} minutes"),
        Some(minutes) => format!("expires in about {} hours", (minutes + 30) / 60),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_device_s_features_are_listed_only_if_it_has_some() {
        let mut device = DeviceInfo::default();
        device.name = "Pad".into();
        assert_eq!(describe_device(&device), "Pad");
        device.rumble = true;
        device.gyro = true;
        assert_eq!(describe_device(&device), "Pad (gyro, rumble)");
    }
}
