//! `settings.toml`: the user's standing choices. padlink writes it once and then only reads it.

use std::net::IpAddr;
use std::path::PathBuf;

use anyhow::{Context, anyhow};
use padlink_link::DEFAULT_PORT;
use padlink_link::internet::{DEFAULT_DHT_ROUTERS, DEFAULT_RELAYS, DEFAULT_STUN_SERVERS};
use toml::Value;

use super::server_address::{check_relay_name, host_and_port};
use super::toml_table::{self, take};
use super::{ClassRule, Home, Lock, files};

const FILE: &str = "settings.toml";
const TEMPLATE: &str = include_str!("settings.toml");
const KEYS: &str = "name, bind, port, auto_reconnect, discovery, real_time, devices, classes, \
                    stun_servers, relays, relay_ca, dht_routers, port_mapping and version";

/// What the file says, with defaults for what it leaves out.
#[derive(Debug, PartialEq)]
pub(crate) struct Settings {
    pub(crate) name: Option<String>,
    pub(crate) bind: Option<IpAddr>,
    pub(crate) port: u16,
    pub(crate) auto_reconnect: bool,
    pub(crate) discovery: bool,
    pub(crate) real_time: bool,
    pub(crate) devices: Vec<String>,
    pub(crate) classes: Vec<ClassRule>,
    pub(crate) stun_servers: Vec<(String, u16)>,
    pub(crate) relays: Vec<String>,
    /// Relative to the home.
    pub(crate) relay_ca: Option<PathBuf>,
    pub(crate) dht_routers: Vec<(String, u16)>,
    pub(crate) port_mapping: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            name: None,
            bind: None,
            port: DEFAULT_PORT,
            auto_reconnect: true,
            discovery: true,
            real_time: true,
            devices: vec![],
            classes: vec![],
            stun_servers: DEFAULT_STUN_SERVERS.into_iter().filter_map(host_and_port).collect(),
            relays: DEFAULT_RELAYS.map(String::from).into(),
            relay_ca: None,
            dht_routers: DEFAULT_DHT_ROUTERS.into_iter().filter_map(host_and_port).collect(),
            port_mapping: true,
        }
    }
}

impl Home {
    pub(crate) fn settings(&self) -> anyhow::Result<Settings> {
        let path = self.path().join(FILE);
        let Some(text) = files::read_text(&path)? else { return Ok(Settings::default()) };
        Settings::parse(&text).map_err(|error| anyhow!("{}, {error}", path.display()))
    }
}

impl Lock {
    /// Writes a commented settings file for the user to edit, unless there is one.
    pub(crate) fn write_settings_template(&self) {
        let path = self.home.path().join(FILE);
        // A dangling symbolic link counts as a file, and is not replaced.
        if path.symlink_metadata().is_err()
            && let Err(error) = files::replace(&path, TEMPLATE.as_bytes())
        {
            tracing::warn!("{error}");
        }
    }
}

impl Settings {
    fn parse(text: &str) -> anyhow::Result<Self> {
        let mut settings = Self::default();
        let example = "Settings look like `name = \"den\"` or `port = 27500`";
        toml_table::read(text, example, |key, value| settings.set(key, value))?;
        Ok(settings)
    }

    fn set(&mut self, key: &str, value: Value) -> anyhow::Result<()> {
        const BOOLEAN: &str = "true or false, without quotes";
        match key {
            "name" => self.name = Some(take(value, "text in quotes")?),
            "bind" => self.bind = Some(take(value, "an IP address in quotes, with no port")?),
            "port" => self.port = take(value, "a number from 0 to 65535, without quotes")?,
            "auto_reconnect" => self.auto_reconnect = take(value, BOOLEAN)?,
            "discovery" => self.discovery = take(value, BOOLEAN)?,
            "real_time" => self.real_time = take(value, BOOLEAN)?,
            "devices" => self.devices = take(value, "a list such as [\"DualSense\"]")?,
            "classes" => self.classes = take_classes(value)?,
            "stun_servers" => self.stun_servers = take_servers(value, "stun.example.org:3478")?,
            "relays" => self.relays = take_relays(value)?,
            "relay_ca" => self.relay_ca = Some(take(value, "the path of a PEM file, in quotes")?),
            "dht_routers" => self.dht_routers = take_servers(value, "dht.example.org:6881")?,
            "port_mapping" => self.port_mapping = take(value, BOOLEAN)?,
            _ => anyhow::bail!("is not a setting. The settings are {KEYS}"),
        }
        Ok(())
    }
}

fn take_list(value: Value, example: &str) -> anyhow::Result<Vec<String>> {
    take(value, &format!("a list such as [\"{example}\"], or [] for none"))
}

fn take_classes(value: Value) -> anyhow::Result<Vec<ClassRule>> {
    let rule = |text: &String| text.parse().with_context(|| format!("has a mistake in {text:?}"));
    take_list(value, "8BitDo=gamepad")?.iter().map(rule).collect()
}

fn take_servers(value: Value, example: &str) -> anyhow::Result<Vec<(String, u16)>> {
    let server = |text: &String| {
        host_and_port(text)
            .with_context(|| format!("has {text:?}, which is not a host and port like {example:?}"))
    };
    take_list(value, example)?.iter().map(server).collect()
}

fn take_relays(value: Value) -> anyhow::Result<Vec<String>> {
    let relay = |text: &String| match check_relay_name(text.trim()) {
        Ok(()) => Ok(text.trim().to_owned()),
        Err(error) => Err(anyhow!("has a mistake: {error}")),
    };
    take_list(value, "relay.example.org")?.iter().map(relay).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_template_changes_nothing_and_has_a_valid_example_of_every_key() {
        assert_eq!(Settings::parse(TEMPLATE).unwrap(), Settings::default());

        let settings = TEMPLATE.lines().filter(|line| !line.is_empty() && !line.starts_with("# "));
        let examples: Vec<_> = settings.map(|line| line.trim_start_matches('#')).collect();
        Settings::parse(&examples.join("\n")).unwrap();
        for key in KEYS.replace(" and", ",").split(", ") {
            assert!(examples.iter().any(|line| line.starts_with(key)), "{key}");
        }
    }
}
